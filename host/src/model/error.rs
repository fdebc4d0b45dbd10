//! The error that a person or an agent sees when a command cannot start.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Usage,
    Input,
    Limit,
    Config,
    Plugin,
    /// No such run or step, or one that cannot do what was asked.
    Run,
    Store,
    Host,
    /// The host stopped responding after it was given a run, so a prompt may have been sent.
    Unanswered,
}

/// What is wrong, and what to do about it. Nothing was sent, unless the kind is `Unanswered`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct UserError {
    pub kind: ErrorKind,
    pub message: String,
    pub hint: String,
}

impl UserError {
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message, hint)
    }

    pub fn input(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message, hint)
    }

    pub fn limit(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Limit, message, hint)
    }

    pub fn config(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message, hint)
    }

    pub fn plugin(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Plugin, message, hint)
    }

    pub fn run(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Run, message, hint)
    }
}
