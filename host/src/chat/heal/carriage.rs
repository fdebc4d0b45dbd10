//! Works out which request carries the answer, on a site whose addresses we do not know.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::browser::NetworkEvent;
use crate::chat::clock::ms;
use crate::chat::traffic::STREAM_PIECES;

/// A page may still be drawing the last of a stream for this long after it has ended.
const DRAWING: Duration = ms(500);

#[derive(Debug)]
struct Candidate {
    url: String,
    writes: bool,
    /// It held the prompt, and went before any answer showed. A later one only saves the chat or asks for a title.
    holds_prompt: bool,
    pieces: u32,
}

impl Candidate {
    fn is_stream(&self) -> bool {
        self.pieces >= STREAM_PIECES
    }
}

#[derive(Debug, Default)]
pub struct Carriage {
    /// The requests since the send that have not ended.
    open: HashMap<String, Candidate>,
    /// The last to end of those that held the prompt or were streams.
    ended: Option<Candidate>,
    prompt_url: Option<String>,
    /// A WebSocket, or a request from before the send, has carried something.
    channel_used: bool,
    ended_at: Option<Instant>,
    data_since_end: bool,
    /// The answer grew after the end of that request and after other data, so it came some other way.
    outlived: bool,
    text_changed_at: Option<Instant>,
    pub longest_pause: Duration,
}

impl Carriage {
    pub fn take(&mut self, event: &NetworkEvent, holds_prompt: bool, now: Instant) {
        let holds_prompt = holds_prompt && self.text_changed_at.is_none();
        match event {
            NetworkEvent::Started { id, url, writes, .. } => {
                if holds_prompt {
                    self.prompt_url.get_or_insert_with(|| url.clone());
                }
                self.open.insert(
                    id.clone(),
                    Candidate { url: url.clone(), writes: *writes, holds_prompt, pieces: 0 },
                );
            }
            NetworkEvent::Received { id } => {
                self.data_since_end = true;
                match self.open.get_mut(id) {
                    Some(request) => request.pieces += 1,
                    None => self.channel_used = true,
                }
            }
            NetworkEvent::SocketReceived => (self.data_since_end, self.channel_used) = (true, true),
            NetworkEvent::Ended { id, .. } => {
                let Some(request) = self.open.remove(id) else { return };
                let has_carrier = self.spanning_url().is_some() && self.text_changed_at.is_some();
                let follows_stream = self.ended.as_ref().is_some_and(Candidate::is_stream);
                if (request.is_stream() && !(has_carrier && follows_stream))
                    || (request.holds_prompt && !follows_stream)
                {
                    (self.ended, self.ended_at) = (Some(request), Some(now));
                    (self.data_since_end, self.outlived) = (false, false);
                }
            }
            NetworkEvent::Responded { .. } | NetworkEvent::SocketSent { .. } => {}
        }
    }

    pub fn note_text(&mut self, now: Instant) {
        let is_drawing = self.ended.as_ref().is_some_and(Candidate::is_stream)
            && self.ended_at.is_some_and(|at| now - at < DRAWING);
        self.outlived |= self.ended.is_some() && self.data_since_end && !is_drawing;
        if let Some(last) = self.text_changed_at.replace(now) {
            self.longest_pause = self.longest_pause.max(now - last);
        }
    }

    /// Whether a request is open that may yet bring more of the answer.
    pub fn is_open(&self) -> bool {
        self.open.values().any(|request| request.writes || request.pieces > 0)
    }

    /// The address of the request that brought the whole answer, once it has ended.
    pub fn spanning_url(&self) -> Option<&str> {
        // Beside a channel that is in use, a short request may have done no more than deliver the prompt.
        let is_carrier = |request: &&Candidate| request.is_stream() || !self.channel_used;
        self.ended.as_ref().filter(is_carrier).filter(|_| !self.outlived).map(|request| request.url.as_str())
    }

    pub fn prompt_url(&self) -> Option<&str> {
        self.prompt_url.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+a` starts the request `a`, and `*a` one that holds the prompt; `a` is data on it, `-a` its end, `~` data on a
    /// socket, and `text` a change to the answer.
    fn after(story: &str) -> Carriage {
        let mut carriage = Carriage::default();
        let mut now = Instant::now();
        for step in story.split(' ') {
            now += ms(200);
            let id = step.trim_start_matches(['+', '*', '-']).to_owned();
            let event = match step.as_bytes()[0] {
                b'+' | b'*' => NetworkEvent::Started { url: id.clone(), id, writes: true, body: None },
                b'-' => NetworkEvent::Ended { id, error: None },
                b'~' => NetworkEvent::SocketReceived,
                _ if step == "text" => {
                    carriage.note_text(now);
                    continue;
                }
                _ => NetworkEvent::Received { id },
            };
            carriage.take(&event, step.starts_with('*'), now);
        }
        carriage
    }

    #[test]
    fn the_request_that_brought_the_text_is_told_from_the_others() {
        for (kind, story, carrier) in [
            ("a stream", "*a a text a text a -a text", Some("a")),
            ("a whole reply", "*a a -a text", Some("a")),
            ("a prompt, then an event stream", "*a a -a +b b text b b text -b", Some("b")),
            ("the same beside a heartbeat", "*a a -a +b b text beat b b text -b", Some("b")),
            ("a stream, then a title", "*a a text a a text -a *b b b b -b", Some("a")),
            (
                "a stream between calls that hold the prompt",
                "*a a -a +b b text b b -b *c text c -c",
                Some("b"),
            ),
            ("a hand-off", "*a a -a +b b text b text b -b", Some("b")),
            ("a prompt, then a socket", "*a a -a ~ text", None),
            ("a socket that is quicker", "*a ~ text a -a", None),
            ("polling", "*a a -a +b b -b text", None),
            ("a stream that is open", "*a a text a a text", None),
        ] {
            assert_eq!(after(story).spanning_url(), carrier, "{kind}");
        }
    }
}
