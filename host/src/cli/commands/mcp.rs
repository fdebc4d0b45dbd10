//! `tabcouncil mcp`

use std::path::PathBuf;
use std::time::Duration;

use crate::cli::Context;
use crate::home::path_from_env;
use crate::input::{Reader, parse_duration};
use crate::model::{Exit, UserError};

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
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let project = self.project.or_else(|| path_from_env("CLAUDE_PROJECT_DIR")).unwrap_or_default();
        let project = context.reader.resolve(&project)?;
        // Desktop clients start their servers at the root, where nothing would be outside the project.
        if !project.is_dir() || project.parent().is_none() {
            return Err(UserError::usage(
                format!("{} is not a project folder", project.display()),
                "add `--project DIR` to this server's arguments in the MCP client",
            ));
        }
        let home = context.home.clone().follow_pointer();
        let reader = Reader::confined(project).closed_to(home.root());
        crate::mcp::serve(Context { home, reader, ..context.clone() }, self.wait).await?;
        Ok(Exit::Success)
    }
}
