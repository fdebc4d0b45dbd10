//! Finds the parts of a chat page without selectors. The scripts find elements; `ending` judges the end of a turn.

mod calm;
mod carriage;
pub(super) mod ending;
mod findings;
mod page_copy;

pub(super) use carriage::Carriage;
pub use findings::Findings;

pub(super) const SCRIPT: &str = concat!(
    include_str!("words.js"),
    include_str!("composer.js"),
    include_str!("question.js"),
    include_str!("pieces.js"),
    include_str!("answer.js"),
    include_str!("ending.js"),
    include_str!("naming.js"),
    include_str!("findings.js"),
    include_str!("redact.js"),
);
