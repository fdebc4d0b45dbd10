//! `--check`: runs the person's own command on a draft. It runs here, on the caller's side, and never in the host.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;

use super::context::Context;
use super::flags::ExecutionFlags;
use super::project_copy::{Listing, ProjectCopy};
use crate::model::UserError;
use crate::platform::{self, Group};
use crate::service::ClientHandler;
use crate::workflow::refine::{CheckOutcome, CheckRequest};

/// Names the copy of the project, which is made only for a command that has this word in it.
const PROJECT_VARIABLE: &str = "TABCOUNCIL_PROJECT";
/// So much is kept from the start of each stream, and as much from its end.
const KEPT_BYTES: usize = 3000;
/// For a run with no time limit: long enough for a test suite, and it still ends a command that hangs.
const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Debug, Default, clap::Args)]
pub struct CheckFlag {
    /// For a refine: run this shell command on each draft, which is at $TABCOUNCIL_DRAFT, and in a copy of the project
    /// at $TABCOUNCIL_PROJECT; a failure is a RETRY
    #[arg(long = "check", value_name = "CMD")]
    pub command: Option<String>,
}

impl CheckFlag {
    pub fn client_handler(
        &self,
        context: &Context,
        flags: &ExecutionFlags,
    ) -> Result<Option<ClientHandler>, UserError> {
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
        let cwd = context.reader.cwd().to_owned();
        Ok(Some(Arc::new(move |request| {
            let (command, cwd) = (command.clone(), cwd.clone());
            Box::pin(async move {
                match set_up_and_check(&command, cwd, request, limit).await {
                    Ok(outcome) => json!(outcome),
                    Err(error) => json!({ "error": error.to_string() }),
                }
            })
        })))
    }

    /// Refuses a project that is too large to copy, before anything is sent.
    pub(super) fn check_project_size(&self, cwd: &Path, out: Option<&Path>) -> Result<(), UserError> {
        if !self.command.as_ref().is_some_and(|command| command.contains(PROJECT_VARIABLE)) {
            return Ok(());
        }
        Listing::new(cwd, out).map(drop).map_err(|error| {
            let hint = "add the large files to .gitignore, or check only $TABCOUNCIL_DRAFT";
            UserError::limit(format!("--check cannot have a copy of the project: {error}"), hint)
        })
    }
}

async fn set_up_and_check(
    command: &str,
    cwd: PathBuf,
    request: Value,
    limit: Duration,
) -> io::Result<CheckOutcome> {
    let CheckRequest { draft, overlay } = serde_json::from_value(request)?;
    let copy = match command.contains(PROJECT_VARIABLE) {
        true => Some(tokio::task::spawn_blocking(move || ProjectCopy::new(&cwd, overlay.as_ref())).await??),
        false => None,
    };
    Ok(check(command, &draft, copy.as_ref().map(|copy| &*copy.folder), limit).await)
}

async fn check(command: &str, draft: &Path, project: Option<&Path>, limit: Duration) -> CheckOutcome {
    let (passed, status, output) = match tokio::time::timeout(limit, execute(command, draft, project)).await {
        Ok(Ok((status, output))) => (status.success(), status.to_string(), output),
        Ok(Err(error)) => (false, "it could not be run".into(), error.to_string()),
        Err(_) => {
            (false, format!("it did not end within {}", humantime::format_duration(limit)), String::new())
        }
    };
    // The output goes to a site, which has no use for our paths; and they differ from round to round.
    let folder = if draft.is_dir() { draft } else { draft.parent().unwrap_or(draft) };
    let output = [folder].into_iter().chain(project).fold(output, |output, folder| {
        output.replace(&folder.join("").display().to_string(), "").replace(&folder.display().to_string(), ".")
    });
    CheckOutcome { passed, status, output }
}

async fn execute(command: &str, draft: &Path, project: Option<&Path>) -> io::Result<(ExitStatus, String)> {
    let input = if draft.is_file() { File::open(draft)?.into() } else { Stdio::null() };
    let mut shell = Command::from(platform::shell(command));
    shell.env("TABCOUNCIL_DRAFT", draft).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    shell.envs(project.map(|folder| (PROJECT_VARIABLE, folder)));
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
        check(command, &draft, None, limit).await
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
