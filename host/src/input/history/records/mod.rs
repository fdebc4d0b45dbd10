//! Reads the user's and the assistant's messages out of each agent's format. The formats are not stable, so an
//! unknown record or a half-written line is passed over.

mod claude;
mod codex;

use std::borrow::Borrow;
use std::io::{self, BufRead, Read};

use serde_json::Value;

pub use self::claude::read as claude;
pub use self::codex::read as codex;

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

impl Message {
    /// None if the parts are blank.
    fn of(speaker: Speaker, parts: impl IntoIterator<Item = impl Borrow<str>>) -> Option<Self> {
        let text = parts.into_iter().collect::<Vec<_>>().join("\n\n").trim().to_owned();
        (!text.is_empty()).then_some(Self { speaker, text })
    }
}

pub fn opencode(file: &mut dyn BufRead) -> io::Result<Vec<Message>> {
    let mut bytes = Vec::new();
    if file.take(LONGEST_EXPORT).read_to_end(&mut bytes)? as u64 == LONGEST_EXPORT
        || has_too_many_values(&bytes)
    {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let export: Value = serde_json::from_slice(&bytes)?;
    let read = |entry: &Value| {
        message(&entry["info"]["role"], &entry["parts"])
            .or_else(|| message(&entry["type"], &entry["text"]))
            .or_else(|| message(&entry["type"], &entry["content"]))
    };
    // What the person has undone stays in the export until their next message.
    let undone_from = export["info"]["revert"]["messageID"].as_str();
    let stands = |entry: &&Value| undone_from.is_none_or(|id| entry["info"]["id"] != id);
    Ok(export["messages"].as_array().into_iter().flatten().take_while(stands).filter_map(read).collect())
}

/// The next line that is whole JSON.
pub fn next_record(file: &mut dyn BufRead) -> io::Result<Option<Value>> {
    let mut line = Vec::new();
    while file.take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            file.skip_until(b'\n')?;
        }
        let json = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line);
        if !has_too_many_values(json)
            && let Ok(record) = serde_json::from_slice(json)
        {
            return Ok(Some(record));
        }
        line.clear();
    }
    Ok(None)
}

/// `keep` returns how many bytes it holds on to.
fn each_record(file: &mut dyn BufRead, mut keep: impl FnMut(&Value) -> usize) -> io::Result<()> {
    let mut held = 0;
    while let Some(record) = next_record(file)? {
        held += keep(&record);
        if held > MOST_HELD_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
    }
    Ok(())
}

fn has_too_many_values(json: &[u8]) -> bool {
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

fn message(tag: &Value, content: &Value) -> Option<Message> {
    Message::of(speaker(tag)?, texts(content))
}

/// `content` is a string or a list of blocks, of which tool calls, their results and thinking are left out.
fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let is_said = |block: &&Value| {
        matches!(block["type"].as_str(), Some("text" | "Text" | "input_text" | "output_text"))
            && block["synthetic"] != true
            && block["ignored"] != true
    };
    let blocks = content.as_array().into_iter().flatten().filter(is_said).map(|block| &block["text"]);
    std::iter::once(content).chain(blocks).filter_map(Value::as_str)
}
