//! The errors that end a run early.

use crate::store::StoreError;

/// Why a workflow cannot go on. A step that merely gets no answer is not one of these.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error("stopped")]
    Cancelled,
    /// A site has a question before it starts slow work, and the run cannot go on without the reply.
    #[error("{0}")]
    Waiting(String),
    /// Nothing more can be journalled. The run stays unfinished, and is taken up by a later command.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The run fails, with this as its reason.
    #[error(transparent)]
    Fault(#[from] anyhow::Error),
}
