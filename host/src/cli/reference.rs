//! Keeps `docs/commands.md` equal to the commands' own help. `./x docs` writes it anew.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use super::Cli;

const OPENING: &str = "# Commands

`./x docs` makes this page from the commands' help, so edit the help and not the page.
";

/// Every command that has help of its own, with its full name.
fn commands(command: &Command, name: &str) -> Vec<(String, Command)> {
    let below = command.get_subcommands().filter(|child| !child.is_hide_set() && child.get_name() != "help");
    let below = below.flat_map(|child| commands(child, &format!("{name} {}", child.get_name())));
    [(name.to_owned(), command.clone())].into_iter().chain(below).collect()
}

fn all() -> Vec<(String, Command)> {
    let mut root = Cli::command();
    root.build();
    commands(&root, "tabcouncil")
}

fn examples(command: &Command) -> String {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let lines = help
        .lines()
        .skip_while(|line| !line.starts_with("Example"))
        .map_while(|line| if line.starts_with("Example") { Some("") } else { line.strip_prefix("  ") });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let row = |argument: &Arg| {
        let mut help = argument.get_help().map(ToString::to_string).unwrap_or_default();
        let choices: Vec<_> =
            argument.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
        if argument.get_action().takes_values() {
            help.extend((!choices.is_empty()).then(|| format!(" [one of: {}]", choices.join(", "))));
            help.extend(
                argument.get_default_values().first().map(|value| format!(" [default: {}]", value.display())),
            );
        }
        format!("| `{argument}` | {} |\n", help.replace('|', "\\|").replace('<', "\\<"))
    };
    let shown = arguments.filter(|argument| !argument.is_hide_set() && argument.get_id() != "help");
    let rows: String = shown.map(row).collect();
    if rows.is_empty() { rows } else { format!("\n| Argument | Meaning |\n|---|---|\n{rows}") }
}

fn is_run_option(argument: &&Arg) -> bool {
    argument.get_help_heading() == Some("Run options")
}

fn section(name: &str, command: &Command, run_options: usize) -> String {
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let is_root = !name.contains(' ');
    let own = command
        .get_arguments()
        .filter(|argument| !is_run_option(argument) && (is_root || !argument.is_global_set()));
    let shared: Vec<_> = command.get_arguments().filter(is_run_option).filter_map(Arg::get_long).collect();
    let shared = match shared.len() {
        0 => String::new(),
        count if count == run_options => "\nIt takes the [run options](#run-options).\n".into(),
        _ => format!("\nOf the [run options](#run-options), it takes `--{}`.\n", shared.join("`, `--")),
    };
    format!("\n## {name}\n\n{about}.\n{}{shared}\n```sh\n{}\n```\n", table(own), examples(command))
}

#[test]
fn every_help_has_an_example() {
    for (name, command) in all() {
        assert!(examples(&command).contains(&name), "`{name} --help` has no example of itself");
    }
}

#[test]
fn the_command_reference_is_current() {
    let all = all();
    let (_, ask) = all.iter().find(|(name, _)| name == "tabcouncil ask").unwrap();
    let run_options = || ask.get_arguments().filter(is_run_option);
    let leaves = all.iter().filter(|(name, command)| !name.contains(' ') || !command.has_subcommands());
    let sections: String =
        leaves.map(|(name, command)| section(name, command, run_options().count())).collect();
    let page = format!("{OPENING}{sections}\n## Run options\n{}", table(run_options()));

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let saved = std::fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n");
    assert!(saved == page, "docs/commands.md is out of date; run `./x docs`");
}
