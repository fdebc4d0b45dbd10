//! Reads the user's and the assistant's messages out of each agent's format. The formats are not stable, so an
//! unknown record or a half-written line is passed over.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use serde_json::Value;

/// A longer line is a tool's output or an image.
const LONGEST_LINE: u64 = 32 << 20;
const LONGEST_EXPORT: u64 = 128 << 20;
/// Bounds the memory that one JSON text takes once it is parsed.
const MOST_VALUES: usize = 2_000_000;
/// Bounds what is held of a file, abandoned branches included.
const MOST_HELD_BYTES: usize = 128 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    User,
    Assistant,
}

impl std::fmt::Display for Speaker {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(if *self == Self::User { "User" } else { "Assistant" })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub speaker: Speaker,
    pub text: String,
}

pub fn codex(file: &mut dyn BufRead) -> io::Result<Vec<Message>> {
    // A rollout can tell each turn in up to three ways. The last also holds context that Codex put in.
    let (mut events, mut items, mut responses) = (Vec::new(), Vec::new(), Vec::new());
    let mut order = 0;
    each_record(file, |record| {
        let payload = &record["payload"];
        let (list, found) = match (record["type"].as_str(), payload["type"].as_str()) {
            (Some("event_msg"), Some("item_completed")) => {
                (&mut items, message(&payload["item"]["type"], &payload["item"]["content"]))
            }
            (Some("event_msg"), _) => (&mut events, message(&payload["type"], &payload["message"])),
            (Some("response_item"), _) => (
                &mut responses,
                message(&payload["role"], &payload["content"]).filter(|found| !is_injected(found)),
            ),
            _ => return 0,
        };
        order += 1;
        let held = weight(found.as_ref());
        list.extend(found.map(|found| (order, found)));
        held
    })?;
    // A thread that was resumed by a newer Codex changes from events to items midway.
    events.append(&mut items);
    events.sort_by_key(|(order, _)| *order);
    events.dedup_by(|later, earlier| later.1 == earlier.1);
    Ok(if events.is_empty() { responses } else { events }.into_iter().map(|(_, found)| found).collect())
}

/// Claude Code's records form a tree, in which an edited message starts a branch. This is the newest branch.
pub fn claude(file: &mut dyn BufRead) -> io::Result<Vec<Message>> {
    let mut nodes: Vec<(Option<usize>, Option<Message>)> = Vec::new();
    let mut index_of = HashMap::new();
    let mut leaf = None;
    each_record(file, |record| {
        let is_aside =
            record["isSidechain"] == true || record["teamName"].as_str().is_some_and(|name| !name.is_empty());
        let is_turn = speaker(&record["type"]).is_some() && !is_aside && record["isMeta"] != true;
        let found = message(&record["type"], &record["message"]["content"]).filter(|_| is_turn);
        // A parent that was passed over must not cut off all that came before it.
        let parent = match record.get("parentUuid") {
            Some(Value::Null) => None,
            parent => parent.and_then(Value::as_str).and_then(|uuid| index_of.get(uuid).copied()).or(leaf),
        };
        let uuid = record["uuid"].as_str().unwrap_or_default();
        index_of.insert(uuid.to_owned(), nodes.len());
        if is_turn {
            leaf = Some(nodes.len());
        }
        let held = weight(found.as_ref()) + uuid.len();
        nodes.push((parent, found));
        held
    })?;
    let branch: Vec<usize> = std::iter::successors(leaf, |index| nodes[*index].0).collect();
    Ok(branch.into_iter().rev().filter_map(|index| nodes[index].1.take()).collect())
}

pub fn opencode(file: &mut dyn BufRead) -> io::Result<Vec<Message>> {
    let mut bytes = Vec::new();
    if file.take(LONGEST_EXPORT).read_to_end(&mut bytes)? as u64 == LONGEST_EXPORT || is_too_intricate(&bytes)
    {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let export: Value = serde_json::from_slice(&bytes)?;
    let read = |entry: &Value| {
        message(&entry["info"]["role"], &entry["parts"])
            .or_else(|| message(&entry["type"], &entry["text"]))
            .or_else(|| message(&entry["type"], &entry["content"]))
    };
    Ok(export["messages"].as_array().into_iter().flatten().filter_map(read).collect())
}

/// `keep` returns how many bytes it holds on to.
fn each_record(file: &mut dyn BufRead, mut keep: impl FnMut(&Value) -> usize) -> io::Result<()> {
    let (mut line, mut held) = (Vec::new(), 0);
    while file.take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            file.skip_until(b'\n')?;
        }
        let json = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line);
        if !is_too_intricate(json)
            && let Ok(record) = serde_json::from_slice(json)
        {
            held += keep(&record);
        }
        if held > MOST_HELD_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        line.clear();
    }
    Ok(())
}

fn is_too_intricate(json: &[u8]) -> bool {
    json.len() > MOST_VALUES && json.iter().filter(|byte| b",[{".contains(byte)).count() > MOST_VALUES
}

fn weight(message: Option<&Message>) -> usize {
    size_of::<Message>() * 4 + message.map_or(0, |message| message.text.len())
}

fn speaker(tag: &Value) -> Option<Speaker> {
    match tag.as_str()? {
        "user" | "user_message" | "UserMessage" => Some(Speaker::User),
        "assistant" | "agent_message" | "AgentMessage" => Some(Speaker::Assistant),
        _ => None,
    }
}

/// `content` is a string or a list of blocks, of which tool calls, their results and thinking are left out.
fn message(tag: &Value, content: &Value) -> Option<Message> {
    let speaker = speaker(tag)?;
    let is_said = |block: &&Value| {
        matches!(block["type"].as_str(), Some("text" | "Text" | "input_text" | "output_text"))
            && block["synthetic"] != true
            && block["ignored"] != true
    };
    let blocks = content.as_array().into_iter().flatten().filter(is_said).map(|block| &block["text"]);
    let parts: Vec<&str> = std::iter::once(content).chain(blocks).filter_map(Value::as_str).collect();
    let text = parts.join("\n\n").trim().to_owned();
    (!text.is_empty()).then_some(Message { speaker, text })
}

fn is_injected(message: &Message) -> bool {
    let openings = ["<environment_context>", "<user_instructions>", "# AGENTS.md instructions"];
    message.speaker == Speaker::User && openings.iter().any(|opening| message.text.starts_with(opening))
}
