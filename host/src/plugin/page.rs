//! All that a provider's hook can do to its tab. `chat` implements it.

use std::time::Duration;

use futures::future::BoxFuture;

pub trait PageAccess: Send + Sync {
    /// Refuses unless the tab is on one of `origins` at that moment, and never reads a password field.
    fn perform<'a>(
        &'a self,
        origins: &'a [String],
        op: PageOp,
    ) -> BoxFuture<'a, Result<Vec<ElementInfo>, PageError>>;
}

/// `index` counts the matches as `Query` lists them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PageOp {
    Query { selector: String },
    Click { selector: String, index: u32 },
    Hover { selector: String, index: u32 },
    Focus { selector: String, index: u32 },
    Press { key: String },
    Wait { selector: String, present: bool, timeout: Duration },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ElementInfo {
    pub text: String,
    pub attributes: Vec<(String, String)>,
    pub visible: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PageError {
    /// Holds the origin that the tab is on.
    #[error("{0}")]
    OriginDenied(String),
    #[error("nothing matches {0}")]
    NotFound(String),
    #[error("waited in vain for {0}")]
    Timeout(String),
    #[error("{0}")]
    Lost(String),
    #[error("{0}")]
    Other(String),
}
