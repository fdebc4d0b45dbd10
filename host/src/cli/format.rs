//! `--answer` and `--output`. They are read in one place, so that every command that has them obeys them.

use clap::ArgMatches;

use crate::model::UserError;
use crate::request::{Format, FormatFlags};

/// Each of these prints something else on standard output.
const RIVALS: [&str; 4] = ["json", "background", "dry_run", "diff"];

pub fn chosen(matches: &ArgMatches) -> Result<Format, UserError> {
    let Some((_, command)) = matches.subcommand() else { return Ok(Format::Report) };
    let is_set = |flag: &str| matches!(command.try_get_one(flag), Ok(Some(true)));
    let output = command.try_get_one("output").ok().flatten().copied();
    let format = FormatFlags { answer: is_set("answer"), output }.format();
    let Some(rival) = RIVALS.into_iter().find(|flag| format != Format::Report && is_set(flag)) else {
        return Ok(format);
    };
    let flag = if format == Format::Answer { "--answer" } else { "--output" };
    let hint = match rival {
        "background" => format!("start the run without {flag}, and give it to `tabcouncil wait RUN`"),
        _ => "drop one of the two".into(),
    };
    Err(UserError::usage(format!("{flag} cannot be used with --{}", rival.replace('_', "-")), hint))
}
