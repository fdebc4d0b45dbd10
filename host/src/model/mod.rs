//! Plain data that every layer shares. Most of it is stored or printed as JSON, so names may be added but not changed.

mod check;
mod controls;
mod error;
pub mod limits;
mod live_text;
mod outcome;
mod output;
mod quota;
mod run;
mod settings;
mod site;

pub use check::{Check, Health};
pub use controls::{ControlOption, Mode, PLAIN_CHAT, Picker, TEMPORARY};
pub use error::{ErrorKind, UserError};
pub use live_text::LiveText;
pub use outcome::{Failure, Outcome, Sent, Source, Tier, TierWish};
pub use output::{Output, OutputKind};
pub use quota::Quota;
pub use run::{
    AnswerSource, Attempt, Ending, Exit, Need, Progress, Receipt, Reply, RunKind, RunState, RunView,
    StepState, StepView, Trust,
};
pub use settings::{BUILT_IN_ORDER, ChromeSettings, RunOptions, Settings};
pub use site::{InputMethod, Layout, Notice, NoticeKind, Part, Site, Suffix};
