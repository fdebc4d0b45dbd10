//! What has been said in the conversation, for a site that was not there.

use std::path::PathBuf;

use crate::input::fenced;

/// Opens the conversation where it is added to a message.
pub const HEADING: &str = "For context, here is our conversation before the message above.";

pub struct Exchange {
    /// The message with its files.
    pub question: String,
    pub attachments: Vec<PathBuf>,
    pub answered_by: String,
    pub answer: String,
}

/// Empty if there are no exchanges. A question keeps its layout, since the search for secrets goes by its files' names.
pub fn as_context(exchanges: &[Exchange]) -> String {
    let said = exchanges.iter().map(|Exchange { question, answered_by, answer, .. }| {
        format!("I wrote:\n\n{}\n\nThe answer from {answered_by}:\n{}", question.trim_end(), fenced(answer))
    });
    let heading = (!exchanges.is_empty()).then(|| HEADING.to_owned());
    Vec::from_iter(heading.into_iter().chain(said)).join("\n\n")
}

/// The uploads that a new chat needs again. One that has since been deleted cannot go.
pub fn attachments(exchanges: &[Exchange]) -> impl Iterator<Item = &PathBuf> {
    exchanges.iter().flat_map(|exchange| &exchange.attachments).filter(|path| path.is_file())
}

/// Such as `2 earlier messages and 1 attachment`. None if there are no exchanges.
pub fn summary(exchanges: &[Exchange]) -> Option<String> {
    let messages = counted(exchanges.len(), "earlier message")?;
    let uploads = counted(attachments(exchanges).count(), "attachment");
    Some(uploads.map_or(messages.clone(), |uploads| format!("{messages} and {uploads}")))
}

fn counted(count: usize, thing: &str) -> Option<String> {
    (count > 0).then(|| format!("{count} {thing}{}", if count == 1 { "" } else { "s" }))
}
