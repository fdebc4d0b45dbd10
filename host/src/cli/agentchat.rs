//! AgentChat's command line, which has no command: `--timeout=900000 '<plan>'`, `--plan=FILE`, `--smoke`, `--doctor`.

use std::ffi::OsString;

use clap::CommandFactory;

use super::Cli;

/// Puts the command before its flags, supplying the one that an AgentChat command line implies. All flags then
/// belong to the command, so a repeated one adds up wherever it stood.
pub fn with_command_first(mut words: Vec<OsString>) -> Vec<OsString> {
    let cli = Cli::command();
    let run = cli.find_subcommand("run").expect("there is a run command");
    let takes_value = |flag: &str| {
        let mut known = cli.get_arguments().chain(run.get_arguments());
        known.any(|known| known.get_long() == flag.strip_prefix("--") && known.get_action().takes_values())
    };
    let mut index = 1;
    while let Some(word) = words.get(index).map(|word| word.to_string_lossy().into_owned()) {
        let command = match word.as_str() {
            "--smoke" | "--doctor" => words.remove(index).to_string_lossy().replace("--", "").into(),
            "--plan" => {
                words.remove(index);
                "run".into()
            }
            _ if word.starts_with("--plan=") => {
                words[index] = word["--plan=".len()..].into();
                "run".into()
            }
            _ if word.starts_with('-') && word != "-" => {
                index += if word.starts_with("--") && takes_value(&word) { 2 } else { 1 };
                continue;
            }
            _ if cli.find_subcommand(&word).is_some() => words.remove(index),
            _ if word == "-" || word.contains('{') || word.ends_with(".json") => "run".into(),
            _ => break,
        };
        words.insert(1, command);
        break;
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_command_is_supplied_or_moved_to_the_front() {
        for (given, expected) in [
            ("--timeout=900000 {}", "run --timeout=900000 {}"),
            ("--timeout 90s --keep-tabs --plan=p.txt", "run --timeout 90s --keep-tabs p.txt"),
            ("--plan p.txt", "run p.txt"),
            ("--json --doctor", "doctor --json"),
            ("--plugins list --json ask --plan=x", "ask --plugins list --json --plan=x"),
            ("--json lsit", "--json lsit"),
        ] {
            let words =
                |line: &str| format!("tabcouncil {line}").split(' ').map(Into::into).collect::<Vec<_>>();
            assert_eq!(super::with_command_first(words(given)), words(expected));
        }
    }
}
