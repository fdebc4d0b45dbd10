//! Carries out one tool call with the command line's own requests.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::FromArgMatches;
use rmcp::RoleServer;
use rmcp::model::CallToolResult;
use rmcp::service::RequestContext;

use super::Server;
use super::pages::Document;
use super::tools::Call;
use super::watch::watch;
use crate::cli::commands::Command;
use crate::cli::{Launch, render, usage_error};
use crate::model::{RunKind, RunState, RunView, UserError};
use crate::service::{Attach, Detail, Request};
use crate::store::RunRef;

const LISTED_RUNS: u32 = 20;
/// However long a call asks to wait.
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 60);

impl Server {
    pub(super) async fn call(
        &self,
        call: Call,
        caller: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, UserError> {
        let context = &self.context;
        let (_, given) = call.matches.subcommand().expect("a call names its tool");
        let text = |name| given.get_one::<String>(name).cloned();
        let project = || context.reader.cwd().to_owned();
        // Every tool that takes a run gets it from here, and so only one of this project.
        let run = async || {
            let request = Request::FindInProject { project: project(), run: text("run").map(RunRef) };
            context.client().call::<u64>(&request).await.map(RunRef::from)
        };
        let launch = match Command::from_arg_matches(&call.matches).map_err(|error| usage_error(&error))? {
            Command::Ask(args) => args.launch(context)?,
            Command::Council(args) => args.launch(context)?,
            Command::Run(args) => args.launch(context)?,
            Command::Panel(args) => args.launch(context)?,
            Command::Task(args) => args.launch(context)?,
            Command::Refine(args) => {
                given.get_one::<PathBuf>("out").map_or(Ok(()), |out| self.check_target(out))?;
                args.launch(context)?
            }
            Command::Reply(mut args) => {
                args.run = run().await?.0;
                let (request, notes) = args.request(context, true)?;
                return self.follow(request, call.wait, &notes, caller).await;
            }
            Command::Wait(_) => {
                let request = Request::Wait { run: run().await?, attach: Attach::Watch };
                return self.follow(request, given.get_one("timeout").copied(), &[], caller).await;
            }
            Command::Stop(_) => {
                let request = Request::Stop { run: Some(run().await?), directory: project() };
                return Document::of_run(&context.client().call(&request).await?).page(1);
            }
            Command::Show(_) => return self.show(run().await?, text("step")).await?.page(call.page),
            Command::List(_) => {
                let limit = given.get_one("limit").copied().or(Some(LISTED_RUNS));
                let request = Request::ListInProject { project: project(), limit };
                let runs: Vec<render::ListedRun> = context.client().call(&request).await?;
                return Document::plain(render::list(&runs), Some("`list`".into())).page(call.page);
            }
            _ => unreachable!("no other command is a tool"),
        };
        self.start(launch, call.wait, caller).await
    }

    async fn start(
        &self,
        launch: Launch,
        wait: Option<Duration>,
        caller: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, UserError> {
        if launch.flags.dry_run {
            return Document::plain(render::dry_run(&launch, &launch.dry_run(&self.context).await?), None)
                .page(1);
        }
        self.follow(launch.request(&self.context, true)?, wait, &launch.notes, caller).await
    }

    async fn follow(
        &self,
        request: Request,
        wait: Option<Duration>,
        notes: &[String],
        caller: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, UserError> {
        let wait = wait.unwrap_or(self.wait).min(LONGEST_WAIT);
        let run = watch(&self.context.client(), request, wait, caller).await?;
        let is_finished = !run.state.is_active() && run.kind != RunKind::Ask;
        let document = match run.steps.last().filter(|step| is_finished && step.is_follow_up()) {
            Some(follow_up) => Document::of_step(&run, follow_up),
            None => Document::of_run(&run),
        };
        let mut result = document.noting(notes).page(1)?;
        result.is_error = Some(matches!(run.state, RunState::Failed | RunState::Expired));
        Ok(result)
    }

    async fn show(&self, run: RunRef, step: Option<String>) -> Result<Document, UserError> {
        let detail = step.clone().map_or(Detail::Usual, Detail::Step);
        let run: RunView = self.context.client().call(&Request::Show { run, detail }).await?;
        Ok(match (step, &run.steps[..]) {
            (Some(_), [step]) => Document::of_step(&run, step),
            _ => Document::of_run(&run),
        })
    }

    /// A file in these places could grant an origin or run a command, even where they lie inside the project.
    fn check_target(&self, out: &Path) -> Result<(), UserError> {
        let target = self.context.reader.resolve(out)?;
        let home = self.context.home.root();
        let home = dunce::canonicalize(home).unwrap_or_else(|_| home.into());
        let in_git = target.iter().any(|part| part.eq_ignore_ascii_case(".git"));
        if in_git || home.starts_with(&target) {
            let message = format!("{} could change git's or tabcouncil's own files", out.display());
            return Err(UserError::input(message, "name another file or folder for `out`"));
        }
        Ok(())
    }
}
