//! Why a hook failed.

use std::fmt;

/// What hooks and page operations return.
pub type Result<T = ()> = std::result::Result<T, Error>;

/// Why a hook or a page operation failed.
///
/// Passing on a page's error with `?` is fine: in a picker or `select_tier` a missing element becomes
/// `model_unavailable`, and in the other hooks `page_changed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// One of an open set of names, such as `not_found`, `timeout` or `model_unavailable`.
    pub kind: String,
    /// For people.
    pub message: String,
}

impl Error {
    /// An error of any kind that `wit/provider.wit` lists.
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into() }
    }

    /// The account, or the page, does not offer the model.
    pub fn model_unavailable(message: impl Into<String>) -> Self {
        Self::new("model_unavailable", message)
    }

    /// The page is not as this plugin knows it.
    pub fn page_changed(message: impl Into<String>) -> Self {
        Self::new("page_changed", message)
    }

    /// The person has to sign in.
    pub fn signed_out(message: impl Into<String>) -> Self {
        Self::new("signed_out", message)
    }

    /// An element that was needed is not there.
    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new("not_found", message)
    }

    /// Whether something was not there, or did not come in time, so that another way is worth a try.
    pub fn is_missing(&self) -> bool {
        matches!(self.kind.as_str(), "not_found" | "timeout")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}
