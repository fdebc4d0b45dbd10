//! One prompt on one site. Start at `exchange`, which runs the `stages` in order.
//!
//! A script in the tab pushes views of the page, and `page` keeps them with what `network` has tracked. Decisions are
//! plain functions of that state and of how long it has lasted: `blockers` before the send, and `end` after it.

mod address;
mod blockers;
mod bookmark;
mod connections;
mod controls;
mod delivery;
mod editor;
mod end;
mod exchange;
mod heal;
mod inspection;
pub mod markdown;
mod network;
mod outputs;
mod page;
mod probe;
mod request;
mod response;
mod rules;
mod saved;
mod script;
mod session;
mod sign_in;
mod stages;
mod stopwatch;
mod tabs;
mod timer;

pub use bookmark::{Bookmark, Observer};
pub use connections::profile_in_sign_in;
pub use controls::listing::{AccountControls, ListedModel};
pub use heal::findings::Findings;
pub use inspection::{Inspection, ShownCode, ShownTurn, Stopping};
pub use probe::{Readiness, Survey};
pub use request::{ChatAnswer, ChatTarget, ExchangeRequest};
pub use response::DecoderResult;
pub use saved::survey_saved;
pub use session::{ChatSession, Chats};
pub use sign_in::SignIn;
