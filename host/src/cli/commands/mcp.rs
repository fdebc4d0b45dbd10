//! `tabcouncil mcp`

use std::path::PathBuf;
use std::time::Duration;

use crate::input::parse_duration;
use crate::model::{Exit, UserError};
use crate::platform::path_from_env;
use crate::request::Context;

/// Serves MCP for a confined context, with the time that a call waits by default. `main.rs` supplies it, so that
/// neither front end imports the other.
pub trait McpServer: AsyncFnOnce(Context, Duration) -> Result<(), UserError> {}

impl<F: AsyncFnOnce(Context, Duration) -> Result<(), UserError>> McpServer for F {}

/// Serve a coding agent over the Model Context Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  claude mcp add tabcouncil -- tabcouncil mcp
  codex mcp add tabcouncil -- tabcouncil mcp")]
pub struct Args {
    /// The only folder whose files and runs the tools may use [default: CLAUDE_PROJECT_DIR, or the working directory]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// How long a call stays with a run before it returns the run's number
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "45s")]
    wait: Duration,
}

impl Args {
    pub async fn run(self, context: &Context, serve: impl McpServer) -> Result<Exit, UserError> {
        let project = self.project.or_else(|| path_from_env("CLAUDE_PROJECT_DIR")).unwrap_or_default();
        let project = context.reader.resolve(&project)?;
        // Desktop clients start their servers at the root, where nothing would be outside the project.
        if !project.is_dir() || project.parent().is_none() {
            return Err(UserError::usage(
                format!("{} is not a project folder", project.display()),
                "add `--project DIR` to this server's arguments in the MCP client",
            ));
        }
        serve(context.confined_to(project), self.wait).await?;
        Ok(Exit::Success)
    }
}
