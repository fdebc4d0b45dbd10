//! All that `watch` asks of the host. None of it keeps the keys waiting.

use std::time::Duration;

use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::cli::live;
use crate::home::Home;
use crate::model::{LiveText, Progress, RunView, StepView, UserError};
use crate::service::{Attach, Client, Detail, Event, FollowOutcome, HostRequest, HostState};

/// A large plan's steps end faster than anyone reads, and each summary holds them all.
const SUMMARY_PAUSE: Duration = Duration::from_millis(200);
/// No event says that a run has had a reply or a resume, or that a host is back.
const RESTART_CHECK: Duration = Duration::from_secs(1);

pub enum Update {
    /// The run is at work, and this has no answers.
    Summary(Box<RunView>),
    /// The run is over, or waits for the person.
    Ended(Box<RunView>),
    /// It is at work again, and any of its steps may be asked afresh.
    Restarted,
    Step(Box<StepView>),
    Progress(Progress),
    Text(LiveText),
    Remark(String),
}

type Updates = mpsc::UnboundedSender<Result<Update, UserError>>;

#[derive(Clone)]
struct RunReader {
    home: Home,
    client: Client,
    run: u64,
    updates: Updates,
}

pub struct Feed {
    reader: RunReader,
    updates: mpsc::UnboundedReceiver<Result<Update, UserError>>,
    tasks: JoinSet<()>,
}

impl Feed {
    pub fn start(home: &Home, run: u64) -> Self {
        let (sender, updates) = mpsc::unbounded_channel();
        // A remark on standard error would spoil the screen.
        let reader =
            RunReader { home: home.clone(), client: Client::new(home, |_| ()), run, updates: sender };
        let (following, mut tasks) = (reader.clone(), JoinSet::new());
        tasks.spawn(async move {
            let Err(error) = following.follow().await;
            let _ = following.updates.send(Err(error));
        });
        Self { reader, updates, tasks }
    }

    /// All that has come, once there is any.
    pub async fn next(&mut self) -> Vec<Result<Update, UserError>> {
        let mut updates = Vec::new();
        self.updates.recv_many(&mut updates, usize::MAX).await;
        updates
    }

    pub fn fetch_step(&mut self, id: String) {
        let request = HostRequest::Show { run: self.reader.run.into(), detail: Detail::Step(id) };
        self.ask(request, |mut run| run.steps.pop().map(|step| Update::Step(step.into())));
    }

    pub fn stop_run(&mut self) {
        let request = HostRequest::Stop { run: Some(self.reader.run.into()), directory: Default::default() };
        self.ask(request, |run| Some(Update::Ended(run.into())));
    }

    fn ask(&mut self, request: HostRequest, to_update: fn(RunView) -> Option<Update>) {
        let reader = self.reader.clone();
        self.tasks.spawn(async move {
            let answer = reader.client.call(&request).await;
            if let Some(update) = answer.map_or_else(|error| Some(Update::Remark(error.message)), to_update) {
                reader.send(update);
            }
        });
    }
}

impl RunReader {
    fn send(&self, update: Update) {
        let _ = self.updates.send(Ok(update));
    }

    async fn follow(&self) -> Result<std::convert::Infallible, UserError> {
        loop {
            self.send(match self.until_ended().await? {
                FollowOutcome::Ended(run) => Update::Ended(run),
                FollowOutcome::HostStopped => {
                    Update::Remark("The host was stopped; the run carries on with the next command.".into())
                }
            });
            self.until_active().await?;
            self.send(Update::Restarted);
        }
    }

    async fn until_ended(&self) -> Result<FollowOutcome, UserError> {
        let has_changed = Notify::new();
        let on_event = |event| match event {
            Event::Accepted(_) => has_changed.notify_one(),
            Event::Progress(progress) => {
                if !progress.passing {
                    has_changed.notify_one();
                }
                self.send(Update::Progress(progress));
            }
            _ => {}
        };
        let summaries = async {
            loop {
                has_changed.notified().await;
                let request = HostRequest::Show { run: self.run.into(), detail: Detail::Summary };
                if let Ok(run) = self.client.call::<Box<RunView>>(&request).await
                    && run.state.is_active()
                {
                    self.send(Update::Summary(run));
                }
                sleep(SUMMARY_PAUSE).await;
            }
        };
        let text = live::read_text(self.home.clone(), self.run, |text| self.send(Update::Text(text)));
        let request = HostRequest::Wait { run: self.run.into(), attach: Attach::Watch };
        tokio::select! {
            biased;
            outcome = self.client.follow(request, on_event, None) => outcome,
            ((), never) = futures::future::join(text, summaries) => never,
        }
    }

    /// Never starts a host.
    async fn until_active(&self) -> Result<(), UserError> {
        loop {
            sleep(RESTART_CHECK).await;
            if let HostState::Responding(status) = self.client.status().await?
                && status.active_runs.contains(&self.run)
            {
                return Ok(());
            }
        }
    }
}
