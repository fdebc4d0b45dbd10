//! `--check`: runs the person's own command on a draft. It runs here, on the caller's side, and never in the host.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::context::Context;
use super::flags::ExecutionFlags;
use crate::model::UserError;
use crate::platform::{self, Group};
use crate::service::Errands;
use crate::workflow::refine::{CheckOutcome, CheckRequest};

/// So much is kept from the start of each stream, and as much from its end.
const KEPT_BYTES: usize = 3000;
/// For a run with no time limit: long enough for a test suite, and it still ends a command that hangs.
const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, Default, clap::Args)]
pub struct CheckFlag {
    /// For a refine: run this shell command on each draft, whose path is in $TABCOUNCIL_DRAFT; a failure is a RETRY
    #[arg(long = "check", value_name = "CMD")]
    pub command: Option<String>,
}

impl CheckFlag {
    pub fn errands(&self, context: &Context, flags: &ExecutionFlags) -> Result<Option<Errands>, UserError> {
        let Some(command) = self.command.clone() else { return Ok(None) };
        if command.trim().is_empty() {
            return Err(UserError::usage(
                "--check is empty",
                "give a shell command that fails on a bad draft",
            ));
        }
        if flags.background || context.reader.is_confined() {
            return Err(UserError::usage(
                "--check is run by the command line that waits for the run, so it cannot go with --background",
                "drop --background or --check",
            ));
        }
        let limit = flags.step_timeout.or(flags.timeout).unwrap_or(TIME_LIMIT);
        Ok(Some(Arc::new(move |request| {
            let command = command.clone();
            Box::pin(async move {
                match serde_json::from_value(request) {
                    Ok(CheckRequest { draft }) => json!(check(&command, &draft, limit).await),
                    Err(error) => json!({ "error": error.to_string() }),
                }
            })
        })))
    }
}

async fn check(command: &str, draft: &Path, limit: Duration) -> CheckOutcome {
    let (passed, status, output) = match tokio::time::timeout(limit, execute(command, draft)).await {
        Ok(Ok((status, output))) => (status.success(), status.to_string(), output),
        Ok(Err(error)) => (false, "it could not be run".into(), error.to_string()),
        Err(_) => {
            (false, format!("it did not end within {}", humantime::format_duration(limit)), String::new())
        }
    };
    // The output goes to a site, which has no use for our paths; and they differ from round to round.
    let folder = if draft.is_dir() { draft } else { draft.parent().unwrap_or(draft) };
    let output = output.replace(&folder.join("").display().to_string(), "");
    CheckOutcome { passed, status, output }
}

async fn execute(command: &str, draft: &Path) -> io::Result<(ExitStatus, String)> {
    let input = if draft.is_file() { File::open(draft)?.into() } else { Stdio::null() };
    let mut shell = Command::from(platform::shell(command));
    shell.env("TABCOUNCIL_DRAFT", draft).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, group) = Group::spawn(&mut shell)?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let ended = async {
        let status = child.wait().await;
        // What it left running would hold the pipes open.
        drop(group);
        status
    };
    let (status, stdout, stderr) = tokio::try_join!(ended, both_ends(stdout), both_ends(stderr))?;
    Ok((status, stdout + &stderr))
}

async fn both_ends(stream: Option<impl AsyncRead + Unpin>) -> io::Result<String> {
    let Some(mut stream) = stream else { return Ok(String::new()) };
    let (mut kept, mut was_cut) = (Vec::new(), false);
    while stream.read_buf(&mut kept).await? > 0 {
        if kept.len() > 2 * KEPT_BYTES {
            kept.drain(KEPT_BYTES..kept.len() - KEPT_BYTES);
            was_cut = true;
        }
    }
    if was_cut {
        kept.splice(KEPT_BYTES..KEPT_BYTES, *b"\n[...]\n");
    }
    Ok(String::from_utf8_lossy(&kept).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    async fn outcome(command: &str, limit: Duration) -> CheckOutcome {
        let folder = tempfile::tempdir().unwrap();
        let draft = folder.path().join("a $(b).txt");
        std::fs::write(&draft, "text\n").unwrap();
        check(command, &draft, limit).await
    }

    #[tokio::test]
    async fn the_draft_is_on_standard_input_and_its_name_stays_text() {
        let outcome = outcome(r#"cat; echo "$TABCOUNCIL_DRAFT" >&2; sleep 600 & exit 3"#, TIME_LIMIT).await;
        assert_eq!((outcome.passed, &*outcome.status), (false, "exit status: 3"));
        assert_eq!(outcome.output, "text\na $(b).txt\n");
    }

    #[tokio::test]
    async fn long_output_keeps_both_ends() {
        let output = outcome("seq 100000", TIME_LIMIT).await.output;
        assert!(output.starts_with("1\n") && output.ends_with("100000\n") && output.len() < 3 * KEPT_BYTES);
    }

    #[tokio::test]
    async fn a_check_that_never_ends_fails() {
        let outcome = outcome("sleep 600", Duration::from_millis(50)).await;
        assert_eq!((outcome.passed, &*outcome.status), (false, "it did not end within 50ms"));
    }
}
