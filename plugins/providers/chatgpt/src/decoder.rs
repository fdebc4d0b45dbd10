//! ChatGPT's SSE: patches to a series of messages, among events that name the model, limits and errors.

mod citations;
mod limits;
mod message;

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{
    Chunk, Decoded, Decoder, End, EndKind, PatchReader, Quota, Sse, ValueExt, join_blocks,
};

use message::{Message, MessageKind};

pub const REQUESTS: [&str; 1] = [r"/backend-(api|anon)/(f/)?conversation(/resume)?(\?|$)"];

#[derive(Default)]
pub struct ChatGptDecoder {
    events: Sse,
    patches: PatchReader,
    messages: Vec<Message>,
    /// The index of the message that patches go to.
    current: usize,
    /// A patch to a message's content did not fit.
    has_gap: bool,
    /// The rest of the answer comes another way, which we may not see.
    is_handed_off: bool,
    model: String,
    quotas: Vec<Quota>,
    error: Option<End>,
}

impl Decoder for ChatGptDecoder {
    fn feed(&mut self, chunk: Chunk) {
        for event in self.events.feed(chunk) {
            self.take(event.json);
        }
    }

    fn end(&self) -> Option<End> {
        self.error.clone().or_else(|| {
            self.messages.iter().rfind(|message| message.kind() != MessageKind::Other).and_then(Message::end)
        })
    }

    fn read(&self) -> Decoded {
        let mut decoded = Decoded::default();
        let is_whole =
            !self.has_gap && !self.events.has_gap() && (!self.is_handed_off || self.end().is_some());
        let blocks = self.texts(MessageKind::Answer).into_iter();
        let blocks = blocks.map(|(text, references)| citations::remove(&text, &references, &mut decoded));
        let text = blocks.collect::<Option<Vec<_>>>().map(join_blocks);
        decoded.text = text.filter(|text| is_whole && !text.is_empty());
        decoded.reasoning = join_blocks(self.texts(MessageKind::Reasoning).iter().map(|(text, _)| text));
        let slugs = self.our_messages().iter().rev().map(Message::model);
        let model = [self.model.as_str()].into_iter().chain(slugs).find(|model| !model.is_empty());
        decoded.model = model.unwrap_or_default().into();
        decoded.quotas.clone_from(&self.quotas);
        decoded
    }
}

impl ChatGptDecoder {
    fn take(&mut self, mut event: Value) {
        if let Some(error) = limits::error(&event).or_else(|| limits::error(&event["v"])) {
            self.error = Some(error);
            return;
        }
        match event["type"].text() {
            "server_ste_metadata" => {
                event.get("metadata").unwrap_or(&event)["model_slug"].text().clone_into(&mut self.model);
            }
            "conversation_detail_metadata" => self.quotas = limits::quotas(&event),
            "stream_handoff" => self.is_handed_off = true,
            "moderation" if event["moderation_response"]["blocked"] == true => {
                self.error = Some(End::new(EndKind::Refused, ""));
            }
            "" | "delta" if event["v"]["message"].is_object() && event["p"].text().is_empty() => {
                self.patches = PatchReader::default();
                self.add(event["v"].take(), event["c"].as_u64());
            }
            // Without the `delta` encoding, each event is the whole message so far.
            "" if event["message"].is_object() => self.add(event, None),
            "" | "delta" => self.patch(event),
            _ => {}
        }
    }

    fn add(&mut self, document: Value, number: Option<u64>) {
        let message = Message { document, number };
        if message.kind() == MessageKind::Answer {
            self.forget_error();
        }
        self.current = self.messages.iter().rposition(|known| known.is_same(&message)).unwrap_or_else(|| {
            self.messages.push(Message::default());
            self.messages.len() - 1
        });
        self.messages[self.current] = message;
    }

    fn patch(&mut self, event: Value) {
        if let Some(number) = event["c"].as_u64()
            && let Some(index) = self.messages.iter().rposition(|message| message.number == Some(number))
        {
            self.current = index;
        }
        for patch in self.patches.read(event) {
            if self.messages.is_empty() {
                self.messages.push(Message::default());
            }
            let holds_text = patch.path.starts_with("message/content/");
            if holds_text {
                self.forget_error();
            }
            self.has_gap |= !patch.apply(&mut self.messages[self.current].document) && holds_text;
        }
    }

    /// More text shows that the site has got over an error. A block by moderation stands.
    fn forget_error(&mut self) {
        self.error.take_if(|error| error.kind != EndKind::Refused);
    }

    /// A stream can begin with earlier messages of the chat.
    fn our_messages(&self) -> &[Message] {
        self.messages.rsplit(Message::is_prompt).next().unwrap_or_default()
    }

    /// The text of each block on the page, with its `content_references`.
    fn texts(&self, kind: MessageKind) -> Vec<(String, Vec<&Value>)> {
        let mut texts: Vec<(String, Vec<&Value>)> = Vec::new();
        let mut previous: Option<&Message> = None;
        for message in self.our_messages().iter().filter(|message| message.kind() == kind) {
            let (text, references) = (message.text(), message.references().iter().collect::<Vec<_>>());
            match (texts.last_mut(), previous) {
                // A stream that is resumed starts the unfinished message again.
                (Some(last), Some(previous)) if previous.is_unfinished() && text.starts_with(&last.0) => {
                    *last = (text, references);
                }
                // "Continue generating" goes on in the middle of a word.
                (Some(last), Some(previous)) if previous.end() == Some(End::length_limit()) => {
                    last.0.push_str(&text);
                    last.1.extend(references);
                }
                _ => texts.push((text, references)),
            }
            previous = Some(message);
        }
        texts
    }
}

tabcouncil_sdk::decoder!(ChatGptDecoder);

#[cfg(test)]
mod tests;
