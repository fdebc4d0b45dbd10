//! What the response has said so far about the end of the answer.

use super::agreement::agrees;
use crate::chat::rules::LONGEST_NOTICE;
use crate::model::{Failure, NoticeKind, Outcome, limits};
use crate::plugin::{DecodedResponse, ResponseEnd};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ResponseStatus {
    /// There is no decoder, or it has seen no end. That proves nothing.
    #[default]
    Unknown,
    Finished {
        /// The text, if it is short enough to be mistaken for a notice.
        short_text: Option<String>,
        /// An event said so. Otherwise the body has merely ended with no error.
        is_stated: bool,
    },
    /// An event said that the answer was cut, stopped, withdrawn or limited.
    Failed(Failure),
    /// Its text is past the limit of an answer.
    TooLong,
}

impl ResponseStatus {
    pub(super) fn of(decoded: &DecodedResponse, is_stated: bool, bytes_fed: usize) -> Self {
        match (&decoded.text, &decoded.end) {
            // A decoder cannot fail a turn by making up more text than it was given.
            (Some(text), _) if text.len().min(bytes_fed) > limits::ANSWER_BYTES => Self::TooLong,
            (_, Some(end)) if end.outcome != Outcome::Answered => Self::failed(end),
            (Some(text), Some(_)) => {
                Self::Finished { short_text: (text.len() <= LONGEST_NOTICE).then(|| text.clone()), is_stated }
            }
            _ => Self::Unknown,
        }
    }

    pub(super) fn failed(end: &ResponseEnd) -> Self {
        Self::Failed(Failure { retry_after: end.retry_after, ..Failure::new(end.outcome, &end.detail) })
    }

    pub fn is_finished(&self) -> bool {
        matches!(self, Self::Finished { .. })
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    /// Whether `shown`, which reads like one of the site's notices, is what the model wrote.
    pub fn confirms_answer(&self, shown: &str, reads_as: NoticeKind) -> bool {
        let Self::Finished { short_text: Some(text), is_stated } = self else { return false };
        // A site that marks no end sends its refusal just as it sends an answer.
        (*is_stated || reads_as != NoticeKind::Refused) && agrees(text, shown, &[])
    }
}
