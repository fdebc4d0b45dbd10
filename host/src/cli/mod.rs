//! The command line: it parses arguments into a request, and prints what comes of it.

mod agentchat;
mod commands;
mod follow;
mod format;
mod live;
mod progress;
#[cfg(test)]
mod reference;
mod terminal;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, FromArgMatches, Parser};

use commands::{Command, McpServer};

use crate::model::{ErrorKind, Exit, UserError};
use crate::request::{Context, Globals};

/// Put work to several AI chat sites through your own signed-in Chrome, with no API keys.
#[derive(Parser)]
#[command(name = "tabcouncil", bin_name = "tabcouncil", version, max_term_width = 110)]
#[command(after_help = "Examples:
  tabcouncil login
  tabcouncil ask \"Why is the sky blue?\"
  git diff | tabcouncil panel -")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

pub fn main(serve_mcp: impl McpServer) -> ExitCode {
    let arguments = agentchat::with_command_first(std::env::args_os().collect());
    let wants_json = arguments.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let exit = execute(arguments, wants_json, serve_mcp).unwrap_or_else(|error| {
        terminal::print_error(&error, wants_json);
        if error.kind == ErrorKind::Unanswered { Exit::StillRunning } else { Exit::BadInput }
    });
    u8::from(if terminal::report_failed_write() { Exit::NoResult } else { exit }).into()
}

fn execute(arguments: Vec<OsString>, wants_json: bool, serve_mcp: impl McpServer) -> Result<Exit, UserError> {
    let parsed = (Cli::command().try_get_matches_from(&arguments))
        .map_err(|error| with_quoting_tip(error, &arguments))
        .and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, format::chosen(&matches))));
    let (Cli { command, globals }, format) = match parsed {
        Ok(parsed) => parsed,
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
    let mut context = Context::new(globals, terminal::say)?;
    context.format = format?;
    // Where it cannot be written, as in a sandbox, the command still works.
    let _ = context.home.leave_pointer(matches!(command, Command::Login(_)));
    let runtime = command.runtime().enable_all().build().map_err(|error| {
        UserError::new(
            ErrorKind::Host,
            format!("cannot start: {error}"),
            "raise the limits on threads and open files",
        )
    })?;
    let exit = runtime.block_on(command.run(&context, serve_mcp));
    // A thread that still waits for a line of input or a lock must not keep us.
    runtime.shutdown_background();
    exit
}

/// A shell turns a pattern that has no quotes into several arguments.
fn with_quoting_tip(mut error: clap::Error, arguments: &[OsString]) -> clap::Error {
    let flag = ["--each", "--file"].into_iter().find(|flag| arguments.iter().any(|word| word == flag));
    let is_extra_word = error.kind() == clap::error::ErrorKind::UnknownArgument
        && matches!(error.get(ContextKind::InvalidArg), Some(ContextValue::String(word)) if !word.starts_with('-'));
    if let Some(flag) = flag.filter(|_| is_extra_word) {
        let tip = format!("put the prompt and each pattern in quotes, as in {flag} 'src/*.rs'");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn usage_error(error: &clap::Error) -> UserError {
    let text = error.to_string();
    let (message, advice) = text.split_once("\n\n").unwrap_or((&text, "run `tabcouncil --help`"));
    let one_line = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    UserError::usage(one_line(message.trim_start_matches("error: ")), one_line(advice))
}
