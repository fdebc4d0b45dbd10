//! Asks the caller to run `--check` on a draft.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::result::{JudgedBy, RoundVerdict};
use super::round::Interruption;
use crate::engine::Run;
use crate::input::fenced;

#[derive(Debug, Serialize, Deserialize)]
pub struct CheckRequest {
    /// The draft's one file, or its folder.
    pub draft: PathBuf,
    /// None without `--out`.
    #[serde(default)]
    pub overlay: Option<Overlay>,
}

/// Where the draft's files would be written.
#[derive(Debug, Serialize, Deserialize)]
pub struct Overlay {
    pub from: PathBuf,
    pub to: PathBuf,
    /// Relative to both.
    pub paths: Vec<String>,
}

/// A caller that could not set the check up answers with `{error}` in place of this.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckOutcome {
    pub passed: bool,
    /// Such as "exit status: 1".
    pub status: String,
    pub output: String,
}

/// Gives a verdict only if the check fails.
pub async fn check(
    run: &Run,
    key: &str,
    request: &CheckRequest,
) -> Result<Option<RoundVerdict>, Interruption> {
    let mut key = key.to_owned();
    loop {
        let answer = run.ask_caller(&key, json!(request)).await?.ok_or(Interruption::NoCheck(None))?;
        if let Ok(outcome) = CheckOutcome::deserialize(&answer) {
            return Ok((!outcome.passed).then(|| failure(outcome)));
        }
        // That is no fault of the draft's. The person is told once, and their `resume` tries again.
        let mut is_news = false;
        run.once(&format!("{key}-reported"), || {
            is_news = true;
            Ok(())
        })?;
        if is_news {
            return Err(Interruption::NoCheck(answer["error"].as_str().map(str::to_owned)));
        }
        key += "-again";
    }
}

fn failure(CheckOutcome { status, output, .. }: CheckOutcome) -> RoundVerdict {
    let notes = format!("The user's check failed ({status}). Its output:\n{}", fenced(&output));
    // A check that says nothing may be failing for a new reason.
    RoundVerdict::retry(JudgedBy::Check, notes, Some(output).filter(|output| !output.trim().is_empty()))
}
