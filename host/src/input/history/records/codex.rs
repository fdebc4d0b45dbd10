//! The messages in a Codex thread.

use std::io::{self, BufRead};

use serde_json::Value;

use super::{Message, Speaker, each_record, message, speaker, texts, weight};

/// How the text begins that Codex itself puts in under the user's name.
const INJECTED: [&str; 7] = [
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<user_shell_command>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<skill>",
];

/// The messages that one kind of record tells.
#[derive(Default)]
struct Transcript {
    messages: Vec<Message>,
    /// Where in `messages` each turn begins. A turn that is only an image has no message.
    turns: Vec<usize>,
    /// The type of the record that told the last message.
    last_type: String,
}

impl Transcript {
    fn add(&mut self, record_type: &str, speaker: Option<Speaker>, found: Option<Message>) {
        // Some versions tell a message both as an event and as an item.
        if found.is_some() && self.last_type != record_type && self.messages.last() == found.as_ref() {
            return;
        }
        if speaker == Some(Speaker::User) {
            self.turns.push(self.messages.len());
        }
        if let Some(found) = found {
            self.messages.push(found);
            record_type.clone_into(&mut self.last_type);
        }
    }

    fn roll_back(&mut self, turns: u64) {
        let kept = self.turns.len().saturating_sub(turns.try_into().unwrap_or(usize::MAX));
        if let Some(end) = self.turns.drain(kept..).next() {
            self.messages.truncate(end);
        }
    }
}

pub fn read(file: &mut dyn BufRead) -> io::Result<Vec<Message>> {
    // What was sent to the model repeats the events and adds context, so it serves only where there are none.
    let (mut events, mut responses) = (Transcript::default(), Transcript::default());
    each_record(file, |record| {
        let (payload, item) = (&record["payload"], &record["payload"]["item"]);
        let record_type = payload["type"].as_str().unwrap_or_default();
        let (transcript, tag, found) = match (record["type"].as_str(), record_type) {
            (Some("event_msg"), "thread_rolled_back") => {
                let turns = payload["num_turns"].as_u64().unwrap_or_default();
                events.roll_back(turns);
                responses.roll_back(turns);
                return 0;
            }
            (Some("event_msg"), "item_completed") if item["type"] == "Plan" => {
                (&mut events, &Value::Null, Message::of(Speaker::Assistant, item["text"].as_str()))
            }
            (Some("event_msg"), "item_completed") => {
                (&mut events, &item["type"], message(&item["type"], &item["content"]))
            }
            (Some("event_msg"), _) => {
                (&mut events, &payload["type"], message(&payload["type"], &payload["message"]))
            }
            (Some("response_item"), _) if !is_injected(payload) => {
                (&mut responses, &payload["role"], message(&payload["role"], &payload["content"]))
            }
            _ => return 0,
        };
        let held = weight(found.as_ref());
        transcript.add(record_type, speaker(tag), found);
        held
    })?;
    Ok(if events.messages.is_empty() { responses.messages } else { events.messages })
}

fn is_injected(response: &Value) -> bool {
    let is_context = |text: &str| INJECTED.iter().any(|start| text.trim_start().starts_with(start));
    response["role"] == "user" && texts(&response["content"]).any(is_context)
}
