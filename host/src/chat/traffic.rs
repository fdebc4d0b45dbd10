//! What the page's network traffic has shown since the last send. It is evidence for the page's own signs, never a
//! source of text: no response is read.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::heal::Carriage;
use super::rules::Rules;
use crate::browser::NetworkEvent;

/// This many pieces of data from one source make a stream.
pub const STREAM_PIECES: u32 = 3;

#[derive(Debug)]
pub struct Request {
    pub writes: bool,
    /// It matches one of the provider's `send_requests`.
    pub is_send: bool,
    responded: bool,
    pub pieces: u32,
    pub ended_at: Option<Instant>,
    /// An HTTP error, and when the site says to try again.
    pub refusal: Option<(u16, Option<Duration>)>,
}

#[derive(Debug)]
pub struct Cut {
    pub error: String,
    /// False for a channel that was open before the send, which may have dropped for reasons of its own.
    pub ours: bool,
    pieces_since: HashMap<String, u32>,
}

#[derive(Debug, Default)]
pub struct Traffic {
    /// Those that are open, and those that carried a stream or the prompt.
    pub requests: HashMap<String, Request>,
    send: Option<String>,
    /// When a WebSocket, or a request from before the send, last carried something.
    pub channel_used_at: Option<Instant>,
    pub last_ended_at: Option<Instant>,
    /// A stream broke, and none has taken over from it.
    pub cut: Option<Cut>,
    /// Something went out that could have held the prompt.
    pub may_have_sent: bool,
    pub carriage: Carriage,
    channels: Vec<String>,
    /// A word of the prompt that survives any escaping.
    telltale: Option<String>,
}

impl Traffic {
    pub fn about_to_send(prompt: &str) -> Self {
        let words = prompt.split(|letter: char| !letter.is_ascii_alphanumeric());
        let telltale = words.take(200).max_by_key(|word| word.len()).filter(|word| !word.is_empty());
        Self { telltale: telltale.map(String::from), ..Self::default() }
    }

    /// The latest request that matches the provider's `send_requests`.
    pub fn send(&self) -> Option<&Request> {
        self.requests.get(self.send.as_ref()?)
    }

    pub fn open(&self) -> impl Iterator<Item = &Request> {
        self.requests.values().filter(|request| request.ended_at.is_none())
    }

    /// Whether the send's request has been seen, or any that carried a stream.
    pub fn has_streamed(&self) -> bool {
        self.requests.values().any(|request| request.is_send || request.pieces >= STREAM_PIECES)
    }

    /// An upload gets its response when it is done, whereas a channel that stays open has had one.
    pub fn is_uploading(&self) -> bool {
        self.open().any(|request| request.writes && !request.responded)
    }

    pub fn is_idle(&self) -> bool {
        self.open().next().is_none()
    }

    /// Nothing is under way, and nothing that stays open has been used.
    pub fn is_silent(&self) -> bool {
        self.is_idle() && self.channel_used_at.is_none()
    }

    /// A new document: whatever the old one had open is gone, unreported.
    pub fn forget_requests(&mut self) {
        *self = Self { may_have_sent: self.may_have_sent, telltale: self.telltale.take(), ..Self::default() };
    }

    pub fn take(&mut self, event: NetworkEvent, rules: &Rules, now: Instant) {
        let holds_prompt = matches!(&event, NetworkEvent::Started { writes: true, body, .. } if self.could_hold_prompt(body.as_deref()));
        self.carriage.take(&event, holds_prompt, now);
        match event {
            NetworkEvent::Started { id, url, writes, body } => {
                let is_send = rules.is_send_request(&url);
                self.may_have_sent |= is_send || (writes && self.could_hold_prompt(body.as_deref()));
                if is_send {
                    (self.send, self.cut) = (Some(id.clone()), None);
                }
                self.requests.insert(
                    id,
                    Request { writes, is_send, responded: false, pieces: 0, ended_at: None, refusal: None },
                );
            }
            NetworkEvent::Responded { id, status, retry_after } => {
                if let Some(request) = self.requests.get_mut(&id) {
                    request.responded = true;
                    request.refusal = (status >= 400).then_some((status, retry_after));
                }
            }
            NetworkEvent::Received { id } => self.receive(id, now),
            NetworkEvent::Ended { id, error } => self.end(&id, error, now),
            NetworkEvent::SocketSent { text } => {
                // A binary frame is reported in Base64, which hides any word.
                let is_text = text.len() < 8 || text.contains(['{', ' ', '"']);
                self.may_have_sent |= self.could_hold_prompt(is_text.then_some(&text));
                self.channel_used_at = Some(now);
            }
            NetworkEvent::SocketReceived => self.receive(String::new(), now),
        }
    }

    fn could_hold_prompt(&self, body: Option<&str>) -> bool {
        match (body, &self.telltale) {
            (Some(""), _) => false,
            (Some(body), Some(word)) => body.contains(word),
            _ => true,
        }
    }

    fn receive(&mut self, id: String, now: Instant) {
        match self.requests.get_mut(&id) {
            Some(request) => request.pieces += 1,
            None => {
                self.channel_used_at = Some(now);
                if !self.channels.contains(&id) {
                    self.channels.push(id.clone());
                }
            }
        }
        self.cut.take_if(|cut| {
            let pieces = cut.pieces_since.entry(id).or_default();
            *pieces += 1;
            *pieces >= STREAM_PIECES
        });
    }

    fn end(&mut self, id: &str, error: Option<String>, now: Instant) {
        let cut = |ours| error.map(|error| Cut { error, ours, pieces_since: HashMap::new() });
        let Some(request) = self.requests.get_mut(id) else {
            if self.channels.iter().any(|channel| channel == id) && self.cut.is_none() {
                self.cut = cut(false);
            }
            return;
        };
        (request.ended_at, self.last_ended_at) = (Some(now), Some(now));
        if request.is_send || request.pieces > 0 {
            self.cut = cut(true).or(self.cut.take());
        }
        if !request.is_send
            && request.pieces < STREAM_PIECES
            && !(request.writes && request.refusal.is_some())
        {
            self.requests.remove(id);
        }
    }
}
