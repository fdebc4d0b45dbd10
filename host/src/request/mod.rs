//! What a caller can ask for, as one struct for each command that the command line and MCP share.
//!
//! The command line fills a struct with clap, and MCP fills it with serde. A field's documentation is its help.
//! A request then checks itself and reads its files, on the caller's side, and becomes a request to the host.

mod ask;
mod check;
mod context;
mod council;
mod flags;
mod format;
mod panel;
mod plan;
mod prepared;
mod project_copy;
mod refine;
mod reply;
mod runs;
mod save;
mod task;
pub mod values;

pub use ask::AskRequest;
pub use check::CheckFlag;
pub use context::{Context, Globals};
pub use council::CouncilRequest;
pub use flags::{ExecutionFlags, JudgeFlags, RunFlags};
pub use format::{Format, FormatFlags};
pub use panel::PanelRequest;
pub use plan::PlanRequest;
pub use prepared::{FileEntry, PreparedRun, StartRequest};
pub use refine::RefineRequest;
pub use reply::{PreparedReply, ReplyRequest};
pub use runs::{ListRequest, SHORT_LIST, ShowRequest, StopRequest, UndoRequest, WaitRequest};
pub use save::SaveFlag;
pub use task::TaskRequest;
