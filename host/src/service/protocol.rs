//! What passes over the host's socket: lines of JSON, one request a connection.
//!
//! The host sends [`Hello`], reads a [`HostRequest`], and sends [`Frame`]s. The line after `Done` is the response.

use std::path::PathBuf;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::{Preview, Probe};
use crate::model::{LiveText, Progress, Receipt, Reply, RunOptions, RunState, RunView, Settings, UserError};
use crate::store::RunRef;
use crate::workflow::Job;

/// Tells builds apart, even two that carry one version number.
pub static BUILD: LazyLock<String> = LazyLock::new(|| {
    let size = std::env::current_exe().and_then(std::fs::metadata).map_or(0, |file| file.len());
    format!("{}+{size:x}", env!("CARGO_PKG_VERSION"))
});

/// Every release must read every other's, along with `Retire`, `Shutdown` and `Status`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub build: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HostRequest {
    /// Answers with a [`RunView`]. Repeating an `id` rejoins that run; so, with `rejoin`, does repeating the
    /// submission of a run that is unfinished.
    Start {
        id: String,
        submission: Box<Submission>,
        rejoin: bool,
        attach: Attach,
    },
    /// Answers with a [`DryRun`].
    Preview(Box<Submission>),
    /// These five answer with a [`RunView`].
    Wait {
        run: RunRef,
        attach: Attach,
    },
    Show {
        run: RunRef,
        detail: Detail,
    },
    Reply {
        run: RunRef,
        reply: Reply,
        #[serde(rename = "renewal")]
        caller_settings: Box<CallerSettings>,
        /// Repeating the reply that the run is still at work on only follows the run.
        #[serde(default)]
        rejoin: bool,
        attach: Attach,
    },
    Resume {
        run: RunRef,
        redo: Vec<String>,
        #[serde(default)]
        accept: Vec<String>,
        #[serde(rename = "renewal")]
        caller_settings: Box<CallerSettings>,
        attach: Attach,
    },
    Stop {
        run: Option<RunRef>,
        directory: PathBuf,
    },
    /// Answers with [`RunView`]s, newest first. `limit` never hides an unfinished run.
    List {
        limit: Option<u32>,
    },
    /// The same, of one project's runs.
    ListInProject {
        project: PathBuf,
        limit: Option<u32>,
    },
    /// Answers with the number of one of the project's runs: the one named, or else the newest unfinished one.
    FindInProject {
        project: PathBuf,
        run: Option<RunRef>,
    },
    /// Answers with the number of the newest run that was started there.
    FindLast {
        directory: PathBuf,
    },
    /// Answers with [`SearchHit`](crate::store::SearchHit)s.
    Search {
        words: String,
        limit: u32,
    },
    /// Answers with [`SiteUsage`](crate::store::SiteUsage)s.
    Usage(crate::store::UsagePeriods),
    /// Answers with [`Removed`].
    Remove {
        run: RunRef,
    },
    /// Answers with [`Undone`](crate::workflow::refine::Undone).
    Undo {
        run: RunRef,
    },
    /// Answers with a [`Verification`].
    Verify {
        receipt: String,
    },
    /// Answers with [`Check`](crate::model::Check)s.
    Doctor(Box<Settings>),
    /// These two answer with [`SiteReport`](super::SiteReport)s.
    Smoke(Box<super::Sites>),
    Login(Box<super::Sites>),
    /// Answers with [`SiteModels`](super::SiteModels) for each site.
    Models(Box<super::Sites>),
    /// Answers with a `Result` of the process id of a Chrome with no debugging, if it can be asked to quit.
    SignInWindow(Box<super::Sites>),
    /// Answers with a `Result` of the [`ProfilePath`](crate::browser::ProfilePath) in which a new tab would open.
    ChromeProfile(Box<crate::model::ChromeSettings>),
    /// Answers with a `Result` of a [`Survey`](crate::chat::Survey) of the provider's start page.
    Survey {
        settings: Box<Settings>,
        provider: String,
    },
    /// Answers with a `Result` of [`Probed`](crate::engine::Probed).
    Probe(Box<Probe>),
    /// Sends [`LiveText`] for as long as the run is being worked on. A page is read for it only meanwhile.
    LiveText {
        run: u64,
    },
    /// Answers with a `Result` of [`TestResults`](crate::engine::TestResults).
    TestProvider(Box<crate::engine::ProviderTest>),
    /// Sends [`RunNotice`]s until the caller leaves.
    Observe,
    /// Answers with a [`HostStatus`].
    Status,
    Shutdown,
    /// Asks the host to leave if it is idle. Answers with whether it will.
    Retire,
}

impl HostRequest {
    /// Whether sending it again is harmless when it is unknown whether the host acted on it.
    pub(super) fn is_repeatable(&self) -> bool {
        use HostRequest::{FindInProject, List, ListInProject, Observe, Preview, Show, Start, Verify, Wait};
        matches!(
            self,
            Start { .. }
                | Preview(_)
                | Wait { .. }
                | Show { .. }
                | List { .. }
                | ListInProject { .. }
                | FindInProject { .. }
                | Self::FindLast { .. }
                | Self::Search { .. }
                | Self::Usage(_)
                | Verify { .. }
                | Observe
                | Self::LiveText { .. }
        )
    }

    pub(super) fn attach(&self) -> Option<Attach> {
        use HostRequest::{Reply, Resume, Start, Wait};
        match self {
            Start { attach, .. } | Wait { attach, .. } | Reply { attach, .. } | Resume { attach, .. } => {
                Some(*attach)
            }
            _ => None,
        }
    }
}

/// A job with all that its caller resolved. It is stored, so fields can only be added.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submission {
    pub job: Job,
    pub settings: Settings,
    pub options: RunOptions,
    pub directory: PathBuf,
    /// What the caller noticed in the input.
    pub warnings: Vec<String>,
}

/// The settings of a caller that takes up an earlier run: Chrome may have moved since.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallerSettings {
    pub settings: Settings,
    pub options: RunOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attach {
    /// Answer at once.
    No,
    /// Send progress, and answer when the run ends or comes to waiting.
    Watch,
    /// The same, and the caller will handle client requests.
    Assist,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// No answers and no result.
    Summary,
    Usual,
    /// Only this step, with its prompt and answer.
    Step(String),
    /// Every prompt and answer.
    Everything,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    Event(Event),
    Error(UserError),
    /// `host stop` was run; the caller must not start another host.
    Leaving,
    Done,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Accepted(Accepted),
    Progress(Progress),
    /// The caller answers with one line of JSON.
    #[serde(rename = "errand")]
    ClientRequest(Value),
    Notice(RunNotice),
    LiveText(LiveText),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Accepted {
    pub number: u64,
    pub run_id: String,
    pub state: RunState,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunNotice {
    Ended(Box<RunView>),
    Stuck { number: u64, title: String },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DryRun {
    pub steps: Vec<Preview>,
    /// A plan's judge or a council's chair.
    pub judge: Option<Preview>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Removed {
    pub number: u64,
    /// What the person said to the run, so that the caller can erase its own copies.
    pub messages: Vec<String>,
    /// Why the database's file may still hold some of the run's text.
    pub leftovers: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Verification {
    pub genuine: bool,
    pub detail: String,
    /// The stored receipt that matches or, for a run id, its latest.
    pub receipt: Option<Receipt>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct HostStatus {
    pub running: bool,
    pub pid: u32,
    pub version: String,
    pub home: PathBuf,
    /// The numbers of the runs that are queued or running.
    pub active_runs: Vec<u64>,
}

/// The caller makes the id, so that it can repeat a start of which it never heard back.
pub fn new_run_id() -> String {
    format!("ac-{:016x}", getrandom::u64().expect("the system has a source of random numbers"))
}
