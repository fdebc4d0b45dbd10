//! The command line: arguments become a request to the host, and a run becomes text or JSON.

pub mod check;
pub mod commands;
mod context;
mod flags;
mod launch;
mod legacy;
mod progress;
#[cfg(test)]
mod reference;
pub mod render;
pub mod terminal;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
pub use context::Context;
pub use flags::{RunFlags, provider_name};
pub use launch::Launch;

use crate::model::{ErrorKind, Exit, UserError};

/// Put work to several AI chat sites through your own signed-in Chrome, with no API keys.
#[derive(Parser)]
#[command(name = "tabcouncil", bin_name = "tabcouncil", version, max_term_width = 110)]
#[command(after_help = "Examples:
  tabcouncil login
  tabcouncil ask \"Why is the sky blue?\"
  git diff | tabcouncil panel -")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The debugging endpoint of a running Chrome [env: TABCOUNCIL_CDP]
    #[arg(long, global = true, value_name = "URL")]
    pub cdp: Option<String>,
    /// Look for plugins in this folder first; can be repeated [env: TABCOUNCIL_PLUGINS]
    #[arg(long, global = true, value_name = "DIR")]
    pub plugins: Vec<PathBuf>,
    /// Changes nothing: tabs are kept for reuse anyway
    #[arg(long, global = true, hide = true)]
    keep_tabs: bool,
}

pub fn main() -> ExitCode {
    let arguments = legacy::with_command_first(std::env::args_os().collect());
    let wants_json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let exit = execute(arguments, wants_json).unwrap_or_else(|error| {
        terminal::print_error(&error, wants_json);
        if error.kind == ErrorKind::Unanswered { Exit::StillRunning } else { Exit::BadInput }
    });
    u8::from(if terminal::report_failed_write() { Exit::NoResult } else { exit }).into()
}

fn execute(arguments: Vec<OsString>, wants_json: bool) -> Result<Exit, UserError> {
    let Cli { command, globals } = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && wants_json => return Err(usage_error(&error)),
        Err(error) if error.use_stderr() => {
            let _ = error.print();
            return Ok(Exit::BadInput);
        }
        Err(help) => {
            terminal::remember_failure(help.print());
            return Ok(Exit::Success);
        }
    };
    let context = Context::new(globals)?;
    // Where it cannot be written, as in a sandbox, the command still works.
    let _ = context.home.leave_pointer(matches!(command, Command::Login(_)));
    let runtime = command.runtime().enable_all().build().map_err(|error| {
        UserError::new(
            ErrorKind::Host,
            format!("cannot start: {error}"),
            "raise the limits on threads and open files",
        )
    })?;
    let exit = runtime.block_on(command.run(&context));
    // A thread that still waits for a line of input or a lock must not keep us.
    runtime.shutdown_background();
    exit
}

pub fn usage_error(error: &clap::Error) -> UserError {
    let text = error.to_string();
    let (message, advice) = text.split_once("\n\n").unwrap_or((&text, "run `tabcouncil --help`"));
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    UserError::usage(one_line(message.trim_start_matches("error: ")), one_line(advice))
}
