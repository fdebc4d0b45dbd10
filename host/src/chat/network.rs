//! Tracks a page's requests since the last send, upload or paste. It gives evidence of whether the prompt went and
//! whether the answer has ended. It sees no response's body.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use super::rules::SiteRules;
use super::timer::ms;
use crate::browser::NetworkEvent;

/// This many chunks of data from one source make a stream.
const STREAM_CHUNKS: u32 = 3;
/// Pages buffer a stream to draw it smoothly, so text that shows this soon after its end may still be from it.
const DRAW_AFTER_STREAM: Duration = ms(500);

/// An HTTP error status, and when the site says to try again.
pub type HttpError = (u16, Option<Duration>);

#[derive(Debug)]
pub struct TrackedRequest {
    url: String,
    /// Its method sends data, as POST does.
    writes: bool,
    /// It matches one of the provider's `send_requests`.
    is_send: bool,
    /// It may hold the prompt, and went before any answer showed. A later one only saves the chat or asks for a title.
    holds_prompt: bool,
    responded: bool,
    pub chunks: u32,
    pub ended: bool,
    http_error: Option<HttpError>,
}

impl TrackedRequest {
    fn is_stream(&self) -> bool {
        self.chunks >= STREAM_CHUNKS
    }

    fn is_refused_write(&self) -> bool {
        self.writes && self.http_error.is_some()
    }
}

#[derive(Debug)]
pub struct BrokenStream {
    pub error: String,
    /// False for a channel that was open before the send, which may have dropped for reasons of its own.
    pub ours: bool,
    /// By source, to notice another stream that takes over.
    chunks_since: HashMap<String, u32>,
}

/// A request that has ended and, going by its timing alone, may have brought the answer.
#[derive(Debug)]
struct AnswerCandidate {
    url: String,
    was_stream: bool,
    ended_at: Instant,
    /// Some other source has brought data since.
    data_followed: bool,
    /// The answer grew after that data, so it came some other way.
    ruled_out: bool,
}

/// A channel is a WebSocket, or a request that was already open when tracking began.
#[derive(Debug, Default)]
pub struct NetworkTracker {
    /// Those that are open, and those that were a send, a stream or a refused write.
    requests: HashMap<String, TrackedRequest>,
    send_id: Option<String>,
    /// The channels that have brought data. All WebSockets share the empty id.
    channels: Vec<String>,
    /// Data has come from something other than an open request that we saw start.
    channel_received: bool,
    socket_sent: bool,
    /// The longest word of the prompt, which survives any escaping in a request's body.
    prompt_word: Option<String>,
    /// The first request that may have held the prompt.
    prompt_url: Option<String>,
    candidate: Option<AnswerCandidate>,
    text_changed_at: Option<Instant>,
    /// The longest time between two changes to the answer's text.
    pub longest_pause: Duration,
    /// How often the answer's text has changed.
    pub text_changes: u32,
    /// The HTTP error with which the prompt was refused before the page was loaded again.
    refused_before_reload: Option<HttpError>,
    pub last_ended_at: Option<Instant>,
    /// A stream broke, and none has taken over from it.
    pub broken: Option<BrokenStream>,
    /// Something went out that could have held the prompt.
    pub may_have_sent: bool,
    /// The tab's own records show that the send's request, which began before tracking did, has ended normally.
    pub earlier_send_ended: bool,
}

impl NetworkTracker {
    pub fn about_to_send(prompt: &str) -> Self {
        let words = prompt.split(|letter: char| !letter.is_ascii_alphanumeric());
        let word = words.take(200).max_by_key(|word| word.len()).filter(|word| !word.is_empty());
        Self { prompt_word: word.map(String::from), ..Self::default() }
    }

    /// The latest request that matches the provider's `send_requests`.
    pub fn send(&self) -> Option<&TrackedRequest> {
        self.requests.get(self.send_id.as_ref()?)
    }

    /// The HTTP error with which the site refused the prompt, even if the page has since been loaded again.
    pub fn refusal(&self) -> Option<HttpError> {
        match self.send() {
            Some(request) => request.http_error,
            None if self.text_changed_at.is_some() => self.inferred_refusal(),
            None => self.refused_before_reload,
        }
    }

    /// For a send that no pattern names: the request that seems to have brought the reply was refused.
    fn inferred_refusal(&self) -> Option<HttpError> {
        let url = self.answer_url().filter(|_| !self.may_bring_more())?;
        self.requests.values().find(|request| request.url == url && request.holds_prompt)?.http_error
    }

    pub fn prompt_url(&self) -> Option<&str> {
        self.prompt_url.as_deref()
    }

    /// The address of the request that brought the whole answer, once it has ended. This uses no pattern of the
    /// provider's, so healing can rely on it.
    pub fn answer_url(&self) -> Option<&str> {
        let candidate = self.candidate.as_ref().filter(|candidate| !candidate.ruled_out)?;
        // Beside a channel that is in use, a short request may have done no more than deliver the prompt.
        (candidate.was_stream || !self.channel_received).then_some(&candidate.url)
    }

    pub fn open(&self) -> impl Iterator<Item = &TrackedRequest> {
        self.requests.values().filter(|request| !request.ended)
    }

    /// Whether a request is open that may yet bring more of the answer.
    pub fn may_bring_more(&self) -> bool {
        self.open().any(|request| request.is_send || request.writes || request.chunks > 0)
    }

    /// Whether the page is waiting for something that it has asked to read, as it does while it starts.
    pub fn is_fetching(&self) -> bool {
        self.open().any(|request| request.chunks == 0 && !request.writes)
    }

    /// An upload gets its response when it is done, whereas a channel that stays open has had one.
    pub fn is_uploading(&self) -> bool {
        self.open().any(|request| request.writes && !request.responded)
    }

    pub fn has_refused_write(&self) -> bool {
        self.requests.values().any(TrackedRequest::is_refused_write)
    }

    /// Whether the send's request has been seen, or any that carried a stream.
    pub fn has_streamed(&self) -> bool {
        self.requests.values().any(|request| request.is_send || request.is_stream())
    }

    /// No request is open.
    pub fn is_idle(&self) -> bool {
        self.open().next().is_none()
    }

    /// No request is open, and no channel has been used.
    pub fn is_silent(&self) -> bool {
        self.is_idle() && self.channels.is_empty() && !self.socket_sent
    }

    /// For a new document, since Chrome reports no end for the requests of the old one.
    pub fn forget_requests(&mut self) {
        let prompts = self.requests.values().filter(|request| request.holds_prompt && self.send_id.is_none());
        let unauthorised =
            prompts.filter_map(|request| request.http_error).find(|(status, _)| *status == 401);
        *self = Self {
            refused_before_reload: self.refusal().or(unauthorised),
            may_have_sent: self.may_have_sent,
            prompt_word: self.prompt_word.take(),
            ..Self::default()
        };
    }

    pub fn record(&mut self, event: NetworkEvent, rules: &SiteRules, now: Instant) {
        match event {
            NetworkEvent::Started { id, url, writes, body } => {
                let is_send = rules.is_send_request(&url);
                let may_hold_prompt = writes && self.could_hold_prompt(body.as_deref());
                let holds_prompt = may_hold_prompt && self.text_changed_at.is_none();
                self.may_have_sent |= is_send || may_hold_prompt;
                if is_send {
                    (self.send_id, self.broken) = (Some(id.clone()), None);
                }
                if holds_prompt {
                    self.prompt_url.get_or_insert_with(|| url.clone());
                }
                let request = TrackedRequest {
                    url,
                    writes,
                    is_send,
                    holds_prompt,
                    responded: false,
                    chunks: 0,
                    ended: false,
                    http_error: None,
                };
                self.requests.insert(id, request);
            }
            NetworkEvent::Responded { id, status, retry_after } => {
                if let Some(request) = self.requests.get_mut(&id) {
                    request.responded = true;
                    request.http_error = (status >= 400).then_some((status, retry_after));
                    // Once the site has accepted it, it is a channel like one that was open before the send.
                    if request.http_error.is_none() && rules.is_channel_request(&request.url) {
                        self.requests.remove(&id);
                    }
                }
            }
            NetworkEvent::Received { id } => self.record_chunk(id),
            NetworkEvent::Ended { id, error } => self.record_end(&id, error, now),
            NetworkEvent::SocketSent { text } => {
                // A binary frame is reported in Base64, which hides any word.
                let is_text = text.len() < 8 || text.contains(['{', ' ', '"']);
                self.may_have_sent |= self.could_hold_prompt(is_text.then_some(&text));
                self.socket_sent = true;
            }
            NetworkEvent::SocketReceived => self.record_chunk(String::new()),
        }
    }

    /// To be called when the answer's text has changed.
    pub fn note_text(&mut self, now: Instant) {
        if let Some(candidate) = &mut self.candidate {
            let is_drawing = candidate.was_stream && now - candidate.ended_at < DRAW_AFTER_STREAM;
            candidate.ruled_out |= candidate.data_followed && !is_drawing;
        }
        self.text_changes += 1;
        if let Some(last) = self.text_changed_at.replace(now) {
            self.longest_pause = self.longest_pause.max(now - last);
        }
    }

    /// A body that cannot be read could hold anything.
    fn could_hold_prompt(&self, body: Option<&str>) -> bool {
        match (body, &self.prompt_word) {
            (Some(""), _) => false,
            (Some(body), Some(word)) => body.contains(word),
            _ => true,
        }
    }

    fn record_chunk(&mut self, id: String) {
        self.channel_received |= self.requests.get(&id).is_none_or(|request| request.ended);
        match self.requests.get_mut(&id) {
            Some(request) => request.chunks += 1,
            None if self.channels.contains(&id) => {}
            None => self.channels.push(id.clone()),
        }
        if let Some(candidate) = &mut self.candidate {
            candidate.data_followed = true;
        }
        self.broken.take_if(|broken| {
            let chunks = broken.chunks_since.entry(id).or_default();
            *chunks += 1;
            *chunks >= STREAM_CHUNKS
        });
    }

    fn record_end(&mut self, id: &str, error: Option<String>, now: Instant) {
        let broken = |ours| error.map(|error| BrokenStream { error, ours, chunks_since: HashMap::new() });
        let Some(mut request) = self.requests.remove(id) else {
            if self.channels.iter().any(|channel| channel == id) && self.broken.is_none() {
                self.broken = broken(false);
            }
            return;
        };
        if !request.ended && self.is_better_candidate(&request) {
            self.candidate = Some(AnswerCandidate {
                url: request.url.clone(),
                was_stream: request.is_stream(),
                ended_at: now,
                data_followed: false,
                ruled_out: false,
            });
        }
        (request.ended, self.last_ended_at) = (true, Some(now));
        if request.is_send || request.chunks > 0 {
            self.broken = broken(true).or(self.broken.take());
        }
        if request.is_send || request.is_stream() || request.is_refused_write() {
            self.requests.insert(id.into(), request);
        }
    }

    /// Once a stream has brought the text, a later one is something else, such as the chat's title.
    fn is_better_candidate(&self, request: &TrackedRequest) -> bool {
        if self.candidate.as_ref().is_some_and(|candidate| candidate.was_stream) {
            request.is_stream() && (self.answer_url().is_none() || self.text_changed_at.is_none())
        } else {
            request.is_stream() || request.holds_prompt
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Site;

    /// `+a` starts the request `a`, and `*a` one that holds the prompt; `a` is data on it, `-a` its end, `~` data on a
    /// socket, and `text` a change to the answer.
    fn after(story: &str) -> NetworkTracker {
        let (mut tracker, rules) =
            (NetworkTracker::about_to_send("prompt"), SiteRules::new(&Site::default()));
        let mut now = Instant::now();
        for step in story.split(' ') {
            now += ms(200);
            let id = step.trim_start_matches(['+', '*', '-']).to_owned();
            let body = Some(if step.starts_with('*') { "prompt" } else { "other" }.into());
            let event = match step.as_bytes()[0] {
                b'+' | b'*' => NetworkEvent::Started { url: id.clone(), id, writes: true, body },
                b'-' => NetworkEvent::Ended { id, error: None },
                b'~' => NetworkEvent::SocketReceived,
                _ if step == "text" => {
                    tracker.note_text(now);
                    continue;
                }
                _ => NetworkEvent::Received { id },
            };
            tracker.record(event, &rules, now);
        }
        tracker
    }

    #[test]
    fn the_request_that_brought_the_text_is_told_from_the_others() {
        for (kind, story, expected) in [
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
            assert_eq!(after(story).answer_url(), expected, "{kind}");
        }
    }
}
