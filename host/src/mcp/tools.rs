//! The tools: for each, its request, and the arguments of that request which an agent may give.

use std::time::Duration;

use clap::{Arg, Args, Command};
use rmcp::model::{JsonObject, ToolAnnotations};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::arguments::{self, ArgumentType, deserialize, find};
use crate::input::{choices_hint, quoted};
use crate::model::UserError;
use crate::request::{
    AskRequest, Context, CouncilRequest, Format, FormatFlags, ListRequest, PanelRequest, PlanRequest,
    PreparedRun, RefineRequest, ReplyRequest, ShowRequest, StartRequest, StopRequest, TaskRequest,
    UndoRequest, WaitRequest, values,
};

pub(super) struct Tool {
    name: &'static str,
    description: &'static str,
    /// Adds the request's arguments, with their types and rules.
    declare: fn(Command) -> Command,
    parse: fn(&JsonObject) -> Result<ToolRequest, UserError>,
    /// A flag that runs a command or reaches outside the project is never listed.
    arguments: &'static [&'static str],
}

type Prepare = Box<dyn FnOnce(&Context) -> Result<PreparedRun, UserError> + Send>;

pub(super) enum ToolRequest {
    Start(Prepare),
    Reply(Box<ReplyRequest>),
    List(ListRequest),
    Show(ShowRequest),
    Wait(WaitRequest),
    Stop(StopRequest),
    Undo(UndoRequest),
}

fn start<T: StartRequest + DeserializeOwned + Send + 'static>(
    given: &JsonObject,
) -> Result<ToolRequest, UserError> {
    let request: T = deserialize(given)?;
    Ok(ToolRequest::Start(Box::new(|context| request.prepare(context))))
}

/// What the tools that start a run have in common.
const RUN_FLAGS: [&str; 13] = [
    "file",
    "attach",
    "tier",
    "model",
    "with",
    "temporary",
    "only",
    "exclude",
    "background",
    "dry_run",
    "timeout",
    "answer",
    "save",
];
/// Accepted too, but left out of the schemas, which every conversation pays for.
const UNLISTED: [&str; 6] = ["save", "no_stdin", "step_timeout", "upload_timeout", "no_heal", "wait_for_fix"];

const TOOLS: [Tool; 12] = [
    Tool {
        name: "ask",
        description: "Send one prompt to an AI chat site. Providers: gemini chatgpt claude qwen kimi minimax mimo \
            deepseek. Here and in council, run, panel, refine and task: file puts project files into the prompt (globs, !glob \
            excludes), attach uploads, model is a name in the site's menu, with turns on modes (search research think \
            image), temporary leaves no history, only forbids fallback, answer gives the final answer alone, save is a \
            folder for its files, timeout bounds the run (90s, 15m), and wait bounds this call. each: globs; asks once for \
            each file.",
        declare: AskRequest::augment_args,
        parse: start::<AskRequest>,
        arguments: &["prompt", "provider", "each", WAIT],
    },
    Tool {
        name: "council",
        description: "Ask several sites (default three) one question; a chair gives one verdict and the dissent. \
            review: members first assess each other. judge: the chair's site.",
        declare: CouncilRequest::augment_args,
        parse: start::<CouncilRequest>,
        arguments: &["prompt", "provider", "all", "review", "judge", "no_judge", WAIT],
    },
    Tool {
        name: "run",
        description: "Run complementary steps on several sites. plan is a path or JSON: {subtasks:[{id, prompt, \
            role?, primary?, depends_on?}]}; {{id}} in a prompt takes that dependency's answer. Roles: researcher \
            depth_reasoner reviewer_retriever creative_builder. var: NAME=VALUE fills {{NAME}}. \
            Or give decompose, a question to plan for.",
        declare: PlanRequest::augment_args,
        parse: start::<PlanRequest>,
        arguments: &["plan", "var", "decompose", "strict", "judge", "no_judge", WAIT],
    },
    Tool {
        name: "panel",
        description: "Have raw input, such as a diff, reviewed independently from several perspectives (default: \
            correctness security performance maintainability). output: markdown is a pull-request comment.",
        declare: PanelRequest::augment_args,
        parse: start::<PanelRequest>,
        arguments: &["input", "perspective", "no_chair", "fail_on", "output", WAIT],
    },
    Tool {
        name: "refine",
        description: "One site writes or edits and another reviews, until PASS; only then is out written. spec: files that \
            both get. creator, reviewer: providers. review_only: a path to review instead.",
        declare: RefineRequest::augment_args,
        parse: start::<RefineRequest>,
        arguments: &["task", "out", "spec", "creator", "reviewer", "max_retries", "review_only", WAIT],
    },
    Tool {
        name: "task",
        description: "Hand over a piece of work; a large one goes to the background. review has it checked in other \
            chats. It may come back with a question, for reply.",
        declare: TaskRequest::augment_args,
        parse: start::<TaskRequest>,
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
    Tool {
        name: "list",
        description: "List runs, newest first.",
        declare: ListRequest::augment_args,
        parse: |given| deserialize(given).map(ToolRequest::List),
        arguments: &["limit", PAGE],
    },
    Tool {
        name: "show",
        description: "Show a run as it stands, one step in full, or a refine's diff. run: a number, or last. \
            Long results come in pages.",
        declare: ShowRequest::augment_args,
        parse: |given| deserialize(given).map(ToolRequest::Show),
        arguments: &["run", "step", "diff", "answer", "output", PAGE],
    },
    Tool {
        name: "wait",
        description: "Wait for a run's result, for at most timeout. The run goes on regardless.",
        declare: WaitRequest::augment_args,
        parse: |given| deserialize(given).map(ToolRequest::Wait),
        arguments: &["run", "timeout", "answer", "output"],
    },
    Tool {
        name: "reply",
        description: "Continue a run's chat, or answer its question. A plan or panel needs step.",
        declare: ReplyRequest::augment_args,
        parse: |given| deserialize(given).map(ToolRequest::Reply),
        arguments: &["run", "text", "step", "provider", "tier", "file", "background", "answer", WAIT],
    },
    Tool {
        name: "stop",
        description: "Stop a run; by default this project's newest.",
        declare: StopRequest::augment_args,
        parse: |given| deserialize(given).map(ToolRequest::Stop),
        arguments: &["run"],
    },
    Tool {
        name: "undo",
        description: "Put back the files that a refine wrote.",
        declare: UndoRequest::augment_args,
        parse: |given| deserialize(given).map(ToolRequest::Undo),
        arguments: &["run"],
    },
];

/// The two arguments that the command line does not have.
const WAIT: &str = "wait";
const PAGE: &str = "page";

#[derive(Default, Deserialize)]
#[serde(default)]
struct CallOptions {
    #[serde(deserialize_with = "values::duration")]
    wait: Option<Duration>,
    page: Option<usize>,
    #[serde(flatten)]
    format: FormatFlags,
}

/// A tool's arguments, read and checked.
pub(super) struct Call {
    pub request: ToolRequest,
    pub wait: Option<Duration>,
    pub page: usize,
    pub format: Format,
}

pub(super) fn named(name: &str) -> Result<&'static Tool, UserError> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| {
        let hint = choices_hint(name, TOOLS.iter().map(|tool| tool.name));
        UserError::usage(format!("there is no tool {}", quoted(name)), hint)
    })
}

pub(super) fn describe_all() -> Vec<rmcp::model::Tool> {
    TOOLS.iter().map(Tool::describe).collect()
}

fn call_option_type(name: &str) -> ArgumentType {
    if name == PAGE { ArgumentType::Integer } else { ArgumentType::Text }
}

impl Tool {
    fn declaration(&self) -> Command {
        (self.declare)(Command::new(self.name))
    }

    fn listed(&self, declaration: &Command) -> Vec<&'static str> {
        let starts_run = find(declaration, "dry_run").is_some();
        self.arguments.iter().chain(RUN_FLAGS.iter().filter(|_| starts_run)).copied().collect()
    }

    fn describe(&self) -> rmcp::model::Tool {
        let declaration = self.declaration();
        let names = self.listed(&declaration);
        let schema = |name| match (self.name, name) {
            // Only `each` takes several, and a client may hold a call to the listed type.
            ("ask", "provider") => ArgumentType::Text.schema(),
            _ => find(&declaration, name).map_or_else(|| call_option_type(name).schema(), arguments::schema),
        };
        let properties: JsonObject = names.iter().map(|name| ((*name).into(), schema(*name))).collect();
        let required: Vec<_> =
            names.iter().filter(|name| find(&declaration, name).is_some_and(Arg::is_required_set)).collect();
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
        let declaration = self.declaration();
        let listed = self.listed(&declaration);
        let mut given = JsonObject::new();
        for (name, value) in arguments.iter().filter(|(_, value)| !value.is_null()) {
            let name = name.trim_start_matches('-').replace('-', "_");
            let kind = match (find(&declaration, &name), listed.contains(&&*name)) {
                (Some(argument), is_listed) if is_listed || UNLISTED.contains(&&*name) => {
                    ArgumentType::of(argument)
                }
                (None, true) => call_option_type(&name),
                (Some(_), _) => return Err(self.unavailable(&name)),
                (None, false) => {
                    let message = format!("{} has no argument {}", self.name, quoted(&name));
                    return Err(UserError::usage(message, choices_hint(&name, listed.iter().copied())));
                }
            };
            // Keeping only one spelling of `exclude` or `only` could send text where it was not meant to go.
            if given.insert(name.clone(), kind.coerce(&name, value)?).is_some() {
                return Err(UserError::usage(format!("`{name}` is given twice"), "give it once"));
            }
        }
        if let Some(message) = arguments::broken_rule(&declaration, &given) {
            return Err(UserError::usage(message, format!("{} takes: {}", self.name, listed.join(", "))));
        }
        let CallOptions { wait, page, format } = deserialize(&given)?;
        Ok(Call { request: (self.parse)(&given)?, wait, page: page.unwrap_or(1), format: format.format() })
    }

    fn unavailable(&self, name: &str) -> UserError {
        let hint = format!("leave it out, or ask the user to run `tabcouncil {}` in a terminal", self.name);
        UserError::usage(format!("`{name}` is not available through MCP"), hint)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn read(tool: &str, arguments: Value) -> Result<Call, UserError> {
        named(tool)?.read(serde_json::from_value(arguments).unwrap())
    }

    /// Serde passes over a name that it does not know, so each is given a value that no field can take.
    #[test]
    fn every_allowed_argument_reaches_a_field_of_its_type() {
        for tool in &TOOLS {
            let declaration = tool.declaration();
            let unlisted = UNLISTED.into_iter().filter(|name| find(&declaration, name).is_some());
            for name in tool
                .listed(&declaration)
                .into_iter()
                .chain(unlisted)
                .filter(|name| ![WAIT, PAGE].contains(name))
            {
                let argument =
                    find(&declaration, name).unwrap_or_else(|| panic!("{} has no {name}", tool.name));
                let parses = |value| (tool.parse)(&JsonObject::from_iter([(name.into(), value)])).is_ok();
                let fitting = match ArgumentType::of(argument) {
                    ArgumentType::Boolean => json!(true),
                    ArgumentType::Integer => json!(1),
                    ArgumentType::List => json!(["a"]),
                    ArgumentType::Text => {
                        arguments::schema(argument)["enum"].get(0).cloned().unwrap_or(json!("9s"))
                    }
                };
                assert!(parses(fitting) && !parses(json!([[]])), "{name} of {}", tool.name);
            }
        }
    }

    #[test]
    fn values_are_read_as_on_the_command_line() {
        let arguments = json!({
            "run": 7, "text": "--cdp=1", "file": "a.md", "provider": " Claude", "step-timeout": "9s", "wait": 15000,
        });
        let Call { request: ToolRequest::Reply(reply), wait, .. } = read("reply", arguments).unwrap() else {
            panic!("not a reply")
        };
        assert_eq!((&*reply.run, reply.text.as_deref(), &*reply.file[0]), ("7", Some("--cdp=1"), "a.md"));
        assert_eq!(reply.provider.as_deref(), Some("claude"));
        assert_eq!(
            [reply.execution.step_timeout, wait],
            [9, 15].map(|count| Some(Duration::from_secs(count)))
        );
        assert!(read("council", json!({"prompt": "a", "all": true, "provider": []})).is_ok());
    }

    #[test]
    fn bad_arguments_get_a_remedy() {
        let cases = [
            ("ask", json!({}), "`prompt` is required", "ask takes: prompt"),
            ("ask", json!({"promt": "a"}), "no argument `promt`", "`prompt`"),
            ("ask", json!({"prompt": "a", "cdp": "1"}), "no argument `cdp`", "use one of"),
            ("ask", json!({"prompt": ["a"]}), "`prompt`", "string"),
            ("ask", json!({"prompt": "a", "only": "yes"}), "`only`", "true or false"),
            ("wait", json!({"run": 1, "timeout": 30}), "`timeout`", "write 30s"),
            ("ask", json!({"prompt": "a", "tier": "best"}), "`tier`", "`strongest`"),
            ("task", json!({"text": "a", "steps": 0}), "`steps`", "nonzero"),
            (
                "council",
                json!({"prompt": "a", "judge": "kimi", "no_judge": true}),
                "cannot be used with",
                "takes",
            ),
            ("show", json!({"step": "a"}), "`run` is required", "run"),
            ("ask", json!({"prompt": "a", "allow_secrets": true}), "not available through MCP", "terminal"),
            (
                "ask",
                json!({"prompt": "a", "chat": "claude.ai/chat/1"}),
                "not available through MCP",
                "terminal",
            ),
            ("refine", json!({"task": "a", "check": "true"}), "not available through MCP", "terminal"),
            ("refine", json!({"task": "a", "history": "codex"}), "not available through MCP", "terminal"),
        ];
        for (tool, arguments, message, hint) in cases {
            let error = read(tool, arguments).err().unwrap();
            assert!(error.message.contains(message) && error.hint.contains(hint), "{error:?}");
        }
    }
}
