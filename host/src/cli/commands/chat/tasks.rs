//! The tasks that run behind the conversation: listing them, steering them, and telling of their endings.

use tokio::task::JoinHandle;

use super::Chat;
use super::line::TaskCommand;
use crate::model::{RunKind, RunState, RunView, UserError};
use crate::render;
use crate::request::ReplyRequest;
use crate::request::values::provider_name;
use crate::service::{Detail, Event, HostRequest, RunNotice};
use crate::workflow::task::{TaskResult, TaskStatus};

/// How many finished runs are searched for tasks to list.
const RECENT: u32 = 30;

impl Chat<'_> {
    pub(super) async fn address(&self, number: u64, what: TaskCommand<'_>) -> Result<(), UserError> {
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
    pub(super) async fn tasks(&self) -> Result<Vec<render::ListedRun>, UserError> {
        let runs: Vec<render::ListedRun> =
            self.context.client().call(&HostRequest::List { limit: Some(RECENT) }).await?;
        Ok(runs.into_iter().filter(|run| run.kind == RunKind::Task).collect())
    }

    pub(super) fn watch_tasks(&self) -> JoinHandle<Result<(), UserError>> {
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
    render::paragraphs([render::headline(run), render::task_work(run), format!("Next: {choices}")])
}
