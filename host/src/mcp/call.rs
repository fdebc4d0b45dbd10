//! Carries out one tool call.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::CallToolResult;
use rmcp::service::RequestContext;

use super::Server;
use super::pages::Document;
use super::tools::{Call, ToolRequest};
use super::watch::watch;
use crate::model::{RunKind, RunState, UserError};
use crate::render;
use crate::request::{Format, PreparedReply, WaitRequest};
use crate::service::{Attach, HostRequest};

/// However long a call asks to wait. An agent that is kept longer looks hung to its user.
const LONGEST_WAIT: Duration = Duration::from_secs(10 * 60);

impl Server {
    pub(super) async fn call(
        &self,
        Call { request, wait, page, format }: Call,
        caller: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, UserError> {
        let context = &self.context.for_one_request();
        match request {
            ToolRequest::Start(prepare) => {
                let run = prepare(context)?;
                if run.flags.dry_run {
                    return Document::plain(render::dry_run(&run, &run.dry_run(context).await?), None)
                        .page(1);
                }
                self.follow(run.start_request(context, true)?, wait, format, &run.notes, caller).await
            }
            ToolRequest::Reply(reply) => {
                let PreparedReply { request, notes, .. } = reply.prepare(context, true).await?;
                self.follow(request, wait, format, &notes, caller).await
            }
            ToolRequest::Wait(WaitRequest { run, timeout, .. }) => {
                let request = HostRequest::Wait { run: context.find_run(run).await?, attach: Attach::Watch };
                self.follow(request, timeout, format, &[], caller).await
            }
            ToolRequest::Stop(stop) => {
                let request = stop.host_request(context).await?;
                Document::of_run(&context.client().call(&request).await?).page(1)
            }
            ToolRequest::Undo(undo) => {
                Document::plain(render::undone(&undo.send(context).await?), None).page(1)
            }
            ToolRequest::Show(show) if show.diff => {
                let patch = String::from_utf8_lossy(&show.patch(context).await?).into_owned();
                Document::plain(patch, Some(format!("`show` with run {} and diff", show.run))).page(page)
            }
            ToolRequest::Show(show) => {
                let run = show.fetch(context).await?;
                match &run.steps[..] {
                    _ if format != Format::Report => {
                        Document::formatted(&run, show.step.as_deref(), format)?.page(page)
                    }
                    [step] if show.step.is_some() => Document::of_step(&run, step).page(page),
                    _ => Document::of_run(&run).page(page),
                }
            }
            ToolRequest::List(list) => {
                let runs: Vec<render::ListedRun> =
                    context.client().call(&list.host_request(context, true)).await?;
                Document::plain(render::list(&runs), Some("`list`".into())).page(page)
            }
        }
    }

    async fn follow(
        &self,
        request: HostRequest,
        wait: Option<Duration>,
        format: Format,
        notes: &[String],
        caller: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, UserError> {
        let wait = wait.unwrap_or(self.wait).min(LONGEST_WAIT);
        let run = watch(&self.context.client(), request, wait, caller).await?;
        let is_finished = !run.state.is_active() && run.kind != RunKind::Ask;
        let document = match run.steps.last().filter(|step| is_finished && step.is_follow_up()) {
            step if format != Format::Report => {
                Document::formatted(&run, step.map(|step| &*step.id), format)?
            }
            Some(follow_up) => Document::of_step(&run, follow_up),
            None => Document::of_run(&run),
        };
        let mut result = document.noting(notes).page(1)?;
        result.is_error = Some(matches!(run.state, RunState::Failed | RunState::Expired));
        Ok(result)
    }
}
