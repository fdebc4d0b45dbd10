//! How one prompt on one site can end.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::Display;

use super::Part;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Answered,
    SignedOut,
    Challenge,
    RateLimited,
    Refused,
    PageChanged,
    SiteError,
    Timeout,
    TooLong,
    ModelUnavailable,
    /// Turned down by the role's quality gate.
    Rejected,
    PluginFault,
    BrowserLost,
    Cancelled,
    /// The turn holds something that could not be read.
    Incomplete,
    /// The site waits for the person's choice or permission.
    NeedsPerson,
}

impl Outcome {
    /// Whether another site may be asked. It may not where this one has done the work, or is waiting to.
    pub fn allows_fallback(self) -> bool {
        !matches!(self, Self::Incomplete | Self::NeedsPerson)
    }
}

/// Whether the site got the prompt. Only `No` allows sending it there again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Sent {
    Yes,
    No,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{outcome}: {detail}")]
pub struct Failure {
    pub outcome: Outcome,
    pub sent: Sent,
    pub detail: String,
    /// For `PageChanged`: the part that could not be found.
    pub element: Option<Part>,
    /// What had been written so far. Never an answer.
    pub partial: Option<String>,
    /// For `RateLimited`: when the site says that it will serve again.
    pub retry_after: Option<Duration>,
}

impl Failure {
    /// A failure from before the send; [`Failure::sent`] changes that.
    pub fn new(outcome: Outcome, detail: impl Into<String>) -> Self {
        Self {
            outcome,
            sent: Sent::No,
            detail: detail.into(),
            element: None,
            partial: None,
            retry_after: None,
        }
    }

    pub fn page_changed(element: Part, detail: impl Into<String>) -> Self {
        Self { element: Some(element), ..Self::new(Outcome::PageChanged, detail) }
    }

    pub fn sent(self, sent: Sent) -> Self {
        Self { sent, ..self }
    }
}

/// A page that an answer cites.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub title: String,
    pub url: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Tier {
    Fast,
    // Leaves the person's choice of model alone.
    Standard,
    Strongest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TierWish {
    /// The caller asked for it: without it, nothing is sent.
    Required(Tier),
    /// A role or the routing chose it: without it, the current model will do.
    Preferred(Tier),
}

impl TierWish {
    pub fn tier(self) -> Tier {
        let (Self::Required(tier) | Self::Preferred(tier)) = self;
        tier
    }
}
