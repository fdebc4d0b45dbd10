//! One prompt on one site: open, enter, read back, send, watch, extract Markdown.
//!
//! A script in the page (`page`) pushes views of it. The judging is done here, by plain functions of what has been
//! seen and for how long: `obstacles` before the send, and `ending` after it.

mod access;
mod address;
mod clock;
mod ending;
mod entry;
mod exchange;
mod heal;
pub mod markdown;
mod obstacles;
mod opening;
mod page;
mod probe;
mod request;
mod rules;
mod saved;
mod script;
mod seen;
mod sending;
mod session;
mod sign_in;
mod tabs;
mod traffic;
mod upload;

pub use heal::Findings;
pub use probe::{Readiness, Survey};
pub use request::{Answer, Bookmark, Exchange, Observer, Place};
pub use saved::survey_saved;
pub use session::{Chats, Session, profile_in_sign_in};
pub use sign_in::SignIn;
