//! `tabcouncil chat`: a conversation in front, with numbered tasks running behind it.

pub(super) mod history;
mod line;
mod screen;

use tokio::task::JoinHandle;

use line::{ChatInput, TaskCommand};
use screen::{Keyboard, Printer};

use crate::cli::follow::follow_run;
use crate::model::{Exit, RunKind, RunState, RunView, UserError};
use crate::render::{self, Focus};
use crate::request::values::provider_name;
use crate::request::{AskRequest, Context, ReplyRequest, RunFlags, StartRequest, TaskRequest};
use crate::service::{Detail, Event, FollowOutcome, HostRequest, RunNotice};
use crate::workflow::task::{TaskResult, TaskStatus};

const HELP: &str = "\
A short message is answered here; a long one, or one with over three list items, becomes a numbered task.
  /task TEXT            make it a task anyway
  tasks                 list the tasks (任务列表, 有哪些在跑)
  #3 TEXT               reply to task 3 (task 3 TEXT, 3号任务 TEXT); #3 alone shows it
  #3 /provider NAME     give task 3 to another provider; also #3 /tier fast|standard|strongest
  stop                  stop the newest task (interrupt, 停, 打断); #3 stop stops task 3
  /new                  start a new chat
  /quit or Ctrl-D       leave; tasks go on";

/// How many finished runs are searched for tasks to list.
const RECENT: u32 = 30;

/// Talk in the terminal while tasks run behind the conversation
#[derive(clap::Args)]
#[command(after_help = format!("{HELP}\n\nExample:\n  tabcouncil chat --provider claude"))]
pub struct Args {
    /// The provider to ask; it falls back only to a `chain` that you have set
    #[arg(long, value_parser = provider_name)]
    provider: Option<String>,
    /// Send nothing to this provider; can be repeated
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    exclude: Vec<String>,
    /// Never fall back to another provider
    #[arg(long)]
    only: bool,
}

struct Chat<'a> {
    args: Args,
    context: &'a Context,
    printer: Printer,
    /// The `ask` run whose chat the short messages continue.
    conversation: Option<u64>,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        context.settings()?;
        crate::input::stdin::reserve();
        let (keyboard, printer) = Keyboard::open(&context.home)?;
        let mut chat = Chat { args: self, context, printer, conversation: None };
        chat.printer.print("Type a message, or /help.");
        let mut unfinished = chat.tasks().await?;
        unfinished.retain(|run| run.state.is_unfinished());
        if !unfinished.is_empty() {
            chat.printer.print(&render::list(&unfinished));
        }
        let mut news = chat.watch_tasks();
        while let Some(text) = keyboard.read_line().await {
            if news.is_finished() {
                news = chat.watch_tasks();
            }
            match ChatInput::parse(&text) {
                ChatInput::Quit => break,
                line => chat.handle(line).await.unwrap_or_else(|error| {
                    chat.printer.print(&format!("error: {}\nhint: {}", error.message, error.hint));
                }),
            }
        }
        Ok(Exit::Success)
    }
}

impl Chat<'_> {
    async fn handle(&mut self, line: ChatInput<'_>) -> Result<(), UserError> {
        match line {
            ChatInput::Empty | ChatInput::Quit => {}
            ChatInput::Help => self.printer.print(HELP),
            ChatInput::New => {
                self.conversation = None;
                self.printer.print("The next message starts a new chat.");
            }
            ChatInput::List => match &self.tasks().await?[..] {
                [] => self.printer.print("There are no tasks."),
                tasks => self.printer.print(&render::list(tasks)),
            },
            ChatInput::StopNewest => match self.tasks().await?.iter().find(|run| run.state.is_unfinished()) {
                Some(newest) => self.address(newest.number, TaskCommand::Stop).await?,
                None => self.printer.print("No task is running."),
            },
            ChatInput::To(number, what) => self.address(number, what).await?,
            ChatInput::Unknown(command) => return Err(line::unknown_command(command)),
            ChatInput::Task(text) => self.route_message(text, true).await?,
            ChatInput::Message(text) => self.route_message(text, false).await?,
        }
        Ok(())
    }

    fn flags(&self, background: bool) -> RunFlags {
        let mut flags = RunFlags::default();
        (flags.execution.background, flags.execution.only) = (background, self.args.only);
        flags.execution.exclude.clone_from(&self.args.exclude);
        flags
    }

    /// Routes a message as `task` would, and keeps it in front if it is small.
    async fn route_message(&mut self, text: &str, background: bool) -> Result<(), UserError> {
        let (provider, flags) = (self.args.provider.clone(), self.flags(background));
        let steps = Some(line::list_items(text).max(1));
        let task = TaskRequest { text: text.into(), provider, steps, flags, ..Default::default() };
        let task = task.prepare(self.context)?;
        if !task.flags.execution.background {
            return self.converse(text).await;
        }
        let RunView { number, .. } =
            self.context.client().call(&task.start_request(self.context, false)?).await?;
        self.printer.print(&format!("Task {number} started ({}).", task.notes.join(". ")));
        Ok(())
    }

    async fn converse(&mut self, text: &str) -> Result<(), UserError> {
        let (provider, flags) = (self.args.provider.clone(), self.flags(false));
        let request = match self.conversation {
            Some(run) => {
                let (run, text) = (run.to_string(), Some(text.into()));
                ReplyRequest { run, text, execution: flags.execution, ..Default::default() }
                    .prepare(self.context, false)
                    .await?
                    .request
            }
            None => AskRequest { prompt: text.into(), provider, flags }
                .prepare(self.context)?
                .start_request(self.context, false)?,
        };
        let Some(FollowOutcome::Ended(run)) = follow_run(self.context, request, &[], None).await? else {
            return Ok(());
        };
        self.conversation = run.steps.iter().any(|step| step.answer.is_some()).then_some(run.number);
        let failed_reply = run.state == RunState::Failed && self.conversation.is_some();
        let text = render::run(&run, Focus::Reply);
        let advice = if failed_reply { "/new starts a new chat." } else { "" };
        self.printer.print(&render::paragraphs([&text.result, &text.aside, advice]));
        Ok(())
    }

    async fn address(&self, number: u64, what: TaskCommand<'_>) -> Result<(), UserError> {
        let client = self.context.client();
        let mut reply = ReplyRequest {
            run: number.to_string(),
            execution: self.flags(true).execution,
            ..Default::default()
        };
        match what {
            TaskCommand::Show => {
                let run =
                    client.call(&HostRequest::Show { run: number.into(), detail: Detail::Usual }).await?;
                self.printer.print(&announcement(&run));
                return Ok(());
            }
            // Its ending is announced like any other.
            TaskCommand::Stop => {
                let request = HostRequest::Stop { run: Some(number.into()), directory: Default::default() };
                return client.call::<RunView>(&request).await.map(drop);
            }
            TaskCommand::Say(text) => reply.text = Some(text.into()),
            TaskCommand::Provider(name) => reply.provider = provider_name(name).ok(),
            TaskCommand::Tier(tier) => reply.tier = Some(tier),
        }
        client.call::<RunView>(&reply.prepare(self.context, false).await?.request).await?;
        self.printer.print(&format!("Passed on to task {number}."));
        Ok(())
    }

    /// Newest first.
    async fn tasks(&self) -> Result<Vec<render::ListedRun>, UserError> {
        let runs: Vec<render::ListedRun> =
            self.context.client().call(&HostRequest::List { limit: Some(RECENT) }).await?;
        Ok(runs.into_iter().filter(|run| run.kind == RunKind::Task).collect())
    }

    fn watch_tasks(&self) -> JoinHandle<Result<(), UserError>> {
        let (client, printer) = (self.context.client(), self.printer.clone());
        let announce = move |event| match event {
            Event::Notice(RunNotice::Ended(run)) if run.kind == RunKind::Task => {
                printer.print(&announcement(&run))
            }
            Event::Notice(RunNotice::Stuck { number, title }) => {
                printer.print(&format!(
                    "Run {number} is stuck: {title}\nNext: #{number} to see it, or #{number} stop"
                ));
            }
            _ => {}
        };
        tokio::spawn(async move { client.call_with(&HostRequest::Observe, announce).await })
    }
}

fn announcement(run: &RunView) -> String {
    let number = run.number;
    let status = serde_json::from_value::<TaskResult>(run.result.clone()).ok().map(|result| result.status);
    let choices = match (run.state, status) {
        (RunState::Waiting, Some(TaskStatus::Blocked)) => {
            format!(
                "#{number} TEXT to reply, #{number} /provider NAME, #{number} /tier strongest, or #{number} stop"
            )
        }
        (RunState::Waiting, _) => format!("#{number} TEXT to answer it, or #{number} stop"),
        (RunState::Queued | RunState::Running, _) => {
            format!("#{number} TEXT to add to it, or #{number} stop")
        }
        (RunState::Done, _) => format!("#{number} TEXT to follow up, or carry on"),
        (RunState::Failed | RunState::Cancelled, _) => {
            format!("#{number} /provider NAME to try again, or carry on")
        }
        (RunState::Expired, _) => "start it again with /task TEXT".into(),
    };
    let receipt = render::receipt(run).unwrap_or_default();
    render::paragraphs([render::headline(run), render::task_work(run), receipt, format!("Next: {choices}")])
}
