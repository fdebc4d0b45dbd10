//! Finds the parts of a chat page without selectors. The scripts find elements; `ending` judges the end of a turn.

mod calm;
mod carriage;
pub(super) mod ending;
mod findings;
mod page_copy;

pub(super) use carriage::Carriage;
pub use findings::Findings;
