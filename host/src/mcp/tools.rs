//! Each tool is a command with a list of the flags that MCP may use. Its schema comes from the command line's
//! definition, and its arguments go through the same parser, so the two cannot drift apart.

use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, CommandFactory};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use crate::cli::{Cli, usage_error};
use crate::input::{choices_hint, parse_duration, quoted};
use crate::model::UserError;

pub(super) struct Tool {
    name: &'static str,
    description: &'static str,
    /// By their names in the command. A flag that runs a command or reaches outside the project is never listed.
    arguments: &'static [&'static str],
}

/// What the tools that start a run have in common.
const RUN_FLAGS: [&str; 8] =
    ["file", "attach", "tier", "only", "exclude", "background", "dry_run", "timeout"];
/// Accepted too, but left out of the schemas, which every conversation pays for.
const UNLISTED: [&str; 5] = ["no_stdin", "step_timeout", "upload_timeout", "no_heal", "wait_for_fix"];

const TOOLS: [Tool; 11] = [
    Tool {
        name: "ask",
        description: "Send one prompt to an AI chat site. Providers: gemini chatgpt claude qwen kimi minimax mimo \
            deepseek. Here and in council, run, panel, refine and task: file puts project files into the prompt (globs, !glob \
            excludes), attach uploads, only forbids fallback, timeout bounds the run (90s, 15m), and wait bounds \
            this call.",
        arguments: &["prompt", "provider", WAIT],
    },
    Tool {
        name: "council",
        description: "Ask several sites (default three) one question; a chair gives one verdict and the dissent. \
            review: members first assess each other. judge: the chair's site.",
        arguments: &["prompt", "provider", "all", "review", "judge", "no_judge", WAIT],
    },
    Tool {
        name: "run",
        description: "Run complementary steps on several sites. plan is a path or JSON: {subtasks:[{id, prompt, \
            role?, primary?, depends_on?}]}; {{id}} in a prompt takes that dependency's answer. Roles: researcher \
            depth_reasoner reviewer_retriever creative_builder. Or give decompose, a question to plan for.",
        arguments: &["plan", "decompose", "strict", "judge", "no_judge", WAIT],
    },
    Tool {
        name: "panel",
        description: "Have raw input, such as a diff, reviewed independently from several perspectives (default: \
            correctness security performance maintainability).",
        arguments: &["input", "perspective", "no_chair", "fail_on", WAIT],
    },
    Tool {
        name: "refine",
        description: "One site writes and another reviews, until PASS; only then is out written. spec: files that \
            both get. creator, reviewer: providers. review_only: a path to review instead.",
        arguments: &["task", "out", "spec", "creator", "reviewer", "max_retries", "review_only", WAIT],
    },
    Tool {
        name: "task",
        description: "Hand over a piece of work; a large one goes to the background. review has it checked in other \
            chats. It may come back with a question, for reply.",
        arguments: &[
            "text",
            "provider",
            "review",
            "context",
            "goal",
            "constraint",
            "format",
            "done_when",
            "steps",
            "foreground",
            WAIT,
        ],
    },
    Tool { name: "list", description: "List runs, newest first.", arguments: &["limit", PAGE] },
    Tool {
        name: "show",
        description: "Show a run as it stands, or one step in full. Long results come in pages.",
        arguments: &["run", "step", PAGE],
    },
    Tool {
        name: "wait",
        description: "Wait for a run's result, for at most timeout. The run goes on regardless.",
        arguments: &["run", "timeout"],
    },
    Tool {
        name: "reply",
        description: "Continue a run's chat, or answer its question. A plan or panel needs step.",
        arguments: &["run", "text", "step", "provider", "tier", "file", "background", WAIT],
    },
    Tool { name: "stop", description: "Stop a run; by default this project's newest.", arguments: &["run"] },
];

/// The two arguments that the command line does not have.
const WAIT: &str = "wait";
const PAGE: &str = "page";

/// A tool's arguments, read and checked.
pub(super) struct Call {
    /// As for the whole command line.
    pub matches: ArgMatches,
    pub wait: Option<Duration>,
    pub page: usize,
}

pub(super) fn named(name: &str) -> Result<&'static Tool, UserError> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let hint = choices_hint(name, TOOLS.iter().map(|tool| tool.name));
        UserError::usage(format!("there is no tool {}", quoted(name)), hint)
    })
}

pub(super) fn describe_all() -> Vec<rmcp::model::Tool> {
    let cli = Cli::command();
    TOOLS.iter().map(|tool| tool.describe(tool.command(&cli))).collect()
}

impl Tool {
    fn command<'a>(&self, cli: &'a clap::Command) -> &'a clap::Command {
        cli.find_subcommand(self.name).expect("each tool is a command")
    }

    fn listed(&self, command: &clap::Command) -> Vec<&'static str> {
        let starts_run = find(command, "dry_run").is_some();
        self.arguments.iter().chain(RUN_FLAGS.iter().filter(|_| starts_run)).copied().collect()
    }

    fn describe(&self, command: &clap::Command) -> rmcp::model::Tool {
        let names = self.listed(command);
        let properties: JsonObject =
            names.iter().map(|name| ((*name).into(), schema(command, name))).collect();
        let required: Vec<_> =
            names.iter().filter(|name| find(command, name).is_some_and(Arg::is_required_set)).collect();
        let mut input = JsonObject::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), json!(properties)),
        ]);
        input.extend((!required.is_empty()).then(|| ("required".into(), json!(required))));
        let tool = rmcp::model::Tool::new(self.name, self.description, input);
        match self.name {
            "list" | "show" | "wait" => tool.annotate(ToolAnnotations::new().read_only(true)),
            _ => tool,
        }
    }

    pub fn read(&self, arguments: JsonObject) -> Result<Call, UserError> {
        let cli = Cli::command();
        let command = self.command(&cli);
        let listed = self.listed(command);
        let mut words = vec!["tabcouncil".to_owned(), self.name.to_owned()];
        let mut positionals = std::collections::HashMap::new();
        let (mut wait, mut page) = (None, 1);
        for (given, value) in arguments.iter().filter(|(_, value)| !value.is_null()) {
            let name = given.trim_start_matches('-').replace('-', "_");
            let is_allowed = listed.contains(&&*name) || UNLISTED.contains(&&*name);
            match (find(command, &name).filter(|_| is_allowed), &*name) {
                (Some(argument), _) if argument.is_positional() => {
                    positionals.insert(argument.get_id(), scalar(&name, value)?);
                }
                (Some(argument), _) => words.extend(flags(argument, &name, value)?),
                (None, WAIT) if is_allowed => {
                    wait = Some(parse_duration(&scalar(WAIT, value)?).map_err(|why| wrong(WAIT, &why))?);
                }
                (None, PAGE) if is_allowed => {
                    page =
                        scalar(PAGE, value)?.parse().map_err(|_| wrong(PAGE, "give a number from 1 up"))?;
                }
                (None, _) => return Err(self.unknown(command, &name, &listed)),
            }
        }
        words.push("--".into());
        // Stops at the first one that is absent, so that none takes another's place.
        words.extend(command.get_positionals().map_while(|argument| positionals.remove(argument.get_id())));
        let matches = Cli::command().try_get_matches_from(words).map_err(|error| UserError {
            hint: format!("{} takes: {}", self.name, listed.join(", ")),
            ..usage_error(&error)
        })?;
        Ok(Call { matches, wait, page })
    }

    fn unknown(&self, command: &clap::Command, name: &str, listed: &[&str]) -> UserError {
        if find(command, name).is_some() {
            let hint =
                format!("leave it out, or ask the user to run `tabcouncil {}` in a terminal", self.name);
            return UserError::usage(format!("`{name}` is not available through MCP"), hint);
        }
        let message = format!("{} has no argument {}", self.name, quoted(name));
        UserError::usage(message, choices_hint(name, listed.iter().copied()))
    }
}

fn find<'a>(command: &'a clap::Command, name: &str) -> Option<&'a Arg> {
    let is_named =
        |argument: &&Arg| argument.get_long().unwrap_or(argument.get_id().as_str()).replace('-', "_") == name;
    command.get_arguments().find(is_named)
}

fn schema(command: &clap::Command, name: &str) -> Value {
    let argument = find(command, name);
    let choices: Vec<_> = argument.map(Arg::get_possible_values).unwrap_or_default();
    match (argument.map(Arg::get_action), name) {
        (Some(ArgAction::SetTrue), _) => json!({"type": "boolean"}),
        (Some(ArgAction::Append), _) => json!({"type": "array", "items": {"type": "string"}}),
        (_, PAGE | "limit" | "steps" | "max_retries") => json!({"type": "integer"}),
        _ if choices.is_empty() => json!({"type": "string"}),
        _ => {
            json!({"type": "string", "enum": choices.iter().map(|choice| choice.get_name()).collect::<Vec<_>>()})
        }
    }
}

/// Always `--name=value`, so that a value is never read as a flag.
fn flags(argument: &Arg, name: &str, value: &Value) -> Result<Vec<String>, UserError> {
    let flag = format!("--{}", argument.get_long().unwrap_or(name));
    let with = |value: &Value| Ok(format!("{flag}={}", scalar(name, value)?));
    match (argument.get_action(), value) {
        (ArgAction::SetTrue, Value::Bool(on)) => Ok(on.then_some(flag).into_iter().collect()),
        (ArgAction::SetTrue, _) => Err(wrong(name, "give true or false")),
        (ArgAction::Append, Value::Array(items)) => items.iter().map(with).collect(),
        _ => Ok(vec![with(value)?]),
    }
}

fn scalar(name: &str, value: &Value) -> Result<String, UserError> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) if matches!(name, "prompt" | "input" | "task") => Err(wrong(name, "give a string")),
        Value::Number(number) => Ok(number.to_string()),
        Value::Object(_) if name == "plan" => Ok(format!("{value:#}")),
        _ => Err(wrong(name, "give a string")),
    }
}

fn wrong(name: &str, hint: &str) -> UserError {
    UserError::usage(format!("`{name}` has a value that it cannot take"), hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(tool: &str, arguments: Value) -> Result<Call, UserError> {
        named(tool)?.read(serde_json::from_value(arguments).unwrap())
    }

    #[test]
    fn every_listed_argument_exists() {
        let cli = Cli::command();
        for tool in &TOOLS {
            let command = tool.command(&cli);
            for name in tool.listed(command).into_iter().filter(|name| ![WAIT, PAGE].contains(name)) {
                assert!(find(command, name).is_some(), "{} has no {name}", tool.name);
            }
        }
    }

    #[test]
    fn a_value_is_never_a_flag() {
        let call =
            read("ask", json!({"prompt": "--cdp=1", "file": "--plugins=x", "step-timeout": "9s"})).unwrap();
        let (_, ask) = call.matches.subcommand().unwrap();
        let text = |name| ask.get_one::<String>(name).map(String::as_str);
        assert_eq!([text("prompt"), text("file"), text("cdp")], [Some("--cdp=1"), Some("--plugins=x"), None]);
    }

    #[test]
    fn bad_arguments_get_a_remedy() {
        let cases = [
            ("ask", json!({}), "<PROMPT>", "ask takes: prompt"),
            ("ask", json!({"promt": "a"}), "no argument `promt`", "`prompt`"),
            ("ask", json!({"prompt": "a", "cdp": "1"}), "no argument `cdp`", "use one of"),
            ("ask", json!({"prompt": ["a"]}), "`prompt`", "string"),
            ("ask", json!({"prompt": "a", "only": "yes"}), "`only`", "true or false"),
            ("wait", json!({"run": 1, "timeout": 30}), "write 30s", "timeout"),
            ("show", json!({"step": "a"}), "<RUN>", "run"),
            ("ask", json!({"prompt": "a", "allow_secrets": true}), "not available through MCP", "terminal"),
            ("refine", json!({"task": "a", "check": "true"}), "not available through MCP", "terminal"),
            ("refine", json!({"task": "a", "history": "codex"}), "not available through MCP", "terminal"),
        ];
        for (tool, arguments, message, hint) in cases {
            let error = read(tool, arguments).err().unwrap();
            assert!(error.message.contains(message) && error.hint.contains(hint), "{error:?}");
        }
    }
}
