//! The site's own controls: choosing a model and modes for a prompt, and leaving the person's settings as they were.
//!
//! Sites remember a choice for the whole account. So `borrow` records the person's value before it changes one, and
//! puts it back from a second tab as soon as the site has the prompt, while the first tab gets the answer.

pub mod borrow;
mod control;
pub mod ledger;
pub mod listing;
pub mod opening;
pub mod research;
pub mod restore;
pub mod setup;
mod switch;
pub mod wishes;
