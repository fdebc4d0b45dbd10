//! The messages in a Claude Code session.

use std::collections::HashMap;
use std::io::{self, BufRead};

use serde_json::Value;

use super::{Message, Speaker, each_record, texts, weight};

/// How a text begins that is stored as the user's, and that a tool or Claude Code wrote.
const NOT_TYPED: [&str; 8] = [
    "<task-notification",
    "<local-command-",
    "<bash-stdout",
    "<bash-stderr",
    "<teammate-message",
    "<user-prompt-submit-hook",
    "<tool_use_error",
    "[Request interrupted by user",
];
/// The elements that Claude Code puts before what the person typed.
const CONTEXT: [&str; 3] = ["system-reminder", "ide_opened_file", "ide_selection"];

struct ClaudeRecord {
    parent: Option<usize>,
    message: Option<Message>,
    is_summary: bool,
}

/// The records form a tree, in which an edited message starts a branch. This is the newest branch.
pub fn read(file: &mut dyn BufRead) -> io::Result<Vec<Message>> {
    let mut nodes: Vec<ClaudeRecord> = Vec::new();
    let mut index_of = HashMap::new();
    let mut leaf = None;
    each_record(file, |record| {
        let index = |uuid: &Value| index_of.get(uuid.as_str()?).copied();
        let parent = match record.get("parentUuid") {
            // Compaction starts a new root, which names the last record before it.
            Some(Value::Null) => index(&record["logicalParentUuid"]),
            // A parent that was passed over must not cut off all that came before it.
            parent => parent.and_then(index).or(leaf),
        };
        let is_aside =
            record["isSidechain"] == true || record["teamName"].as_str().is_some_and(|name| !name.is_empty());
        let is_main = !is_aside && record["isMeta"] != true;
        let message = message(record).filter(|_| is_main);
        if message.is_some() || (is_main && super::speaker(&record["type"]).is_some()) {
            leaf = Some(nodes.len());
        }
        let uuid = record["uuid"].as_str().unwrap_or_default();
        index_of.insert(uuid.to_owned(), nodes.len());
        let held = weight(message.as_ref()) + uuid.len();
        nodes.push(ClaudeRecord { parent, message, is_summary: record["isCompactSummary"] == true });
        held
    })?;
    let branch: Vec<usize> = std::iter::successors(leaf, |index| nodes[*index].parent).collect();
    let mut messages = Vec::new();
    for index in branch.into_iter().rev() {
        // A summary serves only where the messages that it stands for are gone.
        if !nodes[index].is_summary || messages.is_empty() {
            messages.extend(nodes[index].message.take());
        }
    }
    Ok(messages)
}

fn message(record: &Value) -> Option<Message> {
    let (content, queued) = (&record["message"]["content"], &record["attachment"]);
    let is_from_person = |source: &Value| {
        source["isMeta"] != true && source["origin"]["kind"].as_str().is_none_or(|kind| kind == "human")
    };
    match record["type"].as_str()? {
        "assistant" if record["isApiErrorMessage"] != true => {
            Message::of(Speaker::Assistant, texts(content).chain(plans(content)))
        }
        "user" if is_from_person(record) => Message::of(
            Speaker::User,
            texts(content).filter_map(typed).chain(answers(&record["toolUseResult"])),
        ),
        "attachment"
            if queued["type"] == "queued_command"
                && queued["commandMode"].as_str().is_none_or(|mode| mode == "prompt")
                && is_from_person(queued) =>
        {
            Message::of(Speaker::User, texts(&queued["prompt"]).filter_map(typed))
        }
        _ => None,
    }
}

/// A plan is put to the person through a tool.
fn plans(content: &Value) -> impl Iterator<Item = &str> {
    let calls = content.as_array().into_iter().flatten().filter(|block| block["name"] == "ExitPlanMode");
    calls.filter_map(|call| call["input"]["plan"].as_str())
}

/// The person's answers to the assistant's questions come back as a tool's result.
fn answers(result: &Value) -> impl Iterator<Item = String> {
    let answers = result["answers"].as_object().filter(|_| result["questions"].is_array());
    answers
        .into_iter()
        .flatten()
        .filter_map(|(question, answer)| Some(format!("{question} {}", answer.as_str()?)))
}

/// What the person typed, of a text that is stored as theirs.
fn typed(text: &str) -> Option<String> {
    let mut text = text.trim_start();
    while let Some(tag) = CONTEXT.iter().find(|tag| text.starts_with(&format!("<{tag}>"))) {
        text = text.split_once(&format!("</{tag}>"))?.1.trim_start();
    }
    let inside =
        |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    if text.is_empty() || NOT_TYPED.iter().any(|start| text.starts_with(start)) {
        None
    } else if text.starts_with("<bash-input>") {
        Some(format!("!{}", inside("bash-input")?))
    } else if text.starts_with("<command-name>") || text.starts_with("<command-message>") {
        Some(format!("{} {}", inside("command-name")?, inside("command-args").unwrap_or_default()))
    } else {
        Some(text.into())
    }
}
