//! The protobuf stream of a whole chat. It has no published schema, and replays the chat each time that it opens.
//!
//! A message has groups of blocks. How the stream marks a stop, an error or the account's usage is not known.

use tabcouncil_sdk::decode::{Chunk, Connect, Decoded, Decoder, End, Frame, Message, join_blocks};

/// Field numbers. An event holds an item or a delta.
mod field {
    pub const EVENT: u32 = 1;
    pub const ITEM: u32 = 1;
    pub const DELTA: u32 = 2;

    /// The parts of an item.
    pub const CONVERSATION: u32 = 2;
    pub const MESSAGE: u32 = 3;
    pub const GROUP: u32 = 4;
    pub const BLOCK: u32 = 5;

    /// Of a message, a group or a block, or of the block that a delta extends.
    pub const ID: u32 = 1;
    /// A group's message, or a block's group.
    pub const OWNER: u32 = 2;
    pub const CONVERSATION_MODEL: u32 = 6;
    pub const MODEL_NAME: u32 = 2;
    pub const MESSAGE_SENDER: u32 = 3;
    pub const MESSAGE_COMPLETE: u32 = 7;
    pub const MESSAGE_PARENT: u32 = 11;
    pub const BLOCK_TEXT: u32 = 9;
    pub const BLOCK_STYLE: u32 = 10;
    pub const STYLE_KIND: u32 = 1;
    pub const DELTA_TEXT: u32 = 2;
}

const ASSISTANT: u64 = 2;
const THINKING: u64 = 1;
const TEXT: u64 = 2;

#[derive(Default)]
pub struct TimelineDecoder {
    frames: Connect,
    /// Its letters and digits, since the editor may change the rest.
    prompt: String,
    messages: Vec<ChatMessage>,
    /// The id of each group, and the index of its message.
    groups: Vec<(String, usize)>,
    model: String,
    /// A delta could not be placed, and no block has been sent whole since.
    has_gap: bool,
}

#[derive(Default)]
struct ChatMessage {
    id: String,
    is_assistant: bool,
    /// The index of the message that it answers.
    parent: Option<usize>,
    is_complete: bool,
    /// We saw it unfinished, so it is no replay of an earlier turn.
    is_live: bool,
    /// For the person's message, once its text has come.
    is_our_prompt: Option<bool>,
    /// Kept only for a live answer.
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    id: String,
    kind: Option<u64>,
    text: String,
}

impl Decoder for TimelineDecoder {
    fn new(prompt: &str) -> Self {
        Self { prompt: letters(prompt).collect(), ..Self::default() }
    }

    fn feed(&mut self, chunk: Chunk) {
        for frame in self.frames.feed(chunk) {
            // The server closes the stream from time to time, and the page opens it again.
            let Frame::Message(bytes) = frame else { continue };
            for event in Message(&bytes).messages(field::EVENT) {
                event.messages(field::ITEM).for_each(|item| self.take_item(item));
                event.messages(field::DELTA).for_each(|delta| self.take_delta(delta));
            }
        }
    }

    fn end(&self) -> Option<End> {
        self.our_answer()?.is_complete.then(End::finished)
    }

    fn read(&self) -> Decoded {
        let Some(answer) = self.our_answer() else { return Decoded::default() };
        let text = |kind| {
            join_blocks(
                answer.blocks.iter().filter(|block| block.kind == Some(kind)).map(|block| &block.text),
            )
        };
        let mut decoded = Decoded::new((!self.has_gap && !self.frames.has_gap()).then(|| text(TEXT)));
        decoded.reasoning = text(THINKING);
        decoded.model.clone_from(&self.model);
        decoded
    }
}

impl TimelineDecoder {
    fn our_answer(&self) -> Option<&ChatMessage> {
        let answers_us = |answer: &ChatMessage| {
            answer.parent.is_none_or(|index| self.messages[index].is_our_prompt != Some(false))
        };
        self.messages.iter().rfind(|message| message.is_live && answers_us(message))
    }

    fn take_item(&mut self, item: Message) {
        let model = item.message(field::CONVERSATION).message(field::CONVERSATION_MODEL);
        if let Some(name) = model.text(field::MODEL_NAME) {
            name.clone_into(&mut self.model);
        }
        item.messages(field::MESSAGE).for_each(|message| self.take_message(message));
        for group in item.messages(field::GROUP) {
            if let (Some(id), Some(index)) = (group.text(field::ID), self.find(group.text(field::OWNER)))
                && !self.groups.iter().rev().any(|(known, _)| known == id)
            {
                self.groups.push((id.into(), index));
            }
        }
        item.messages(field::BLOCK).for_each(|block| self.take_block(block));
    }

    fn find(&self, id: Option<&str>) -> Option<usize> {
        self.messages.iter().rposition(|message| Some(message.id.as_str()) == id)
    }

    fn take_message(&mut self, fields: Message) {
        let id = fields.text(field::ID);
        let is_assistant = fields.number(field::MESSAGE_SENDER) == Some(ASSISTANT);
        let last = self.messages.len().checked_sub(1);
        let known = match id {
            Some(_) => self.find(id),
            None => last.filter(|last| is_assistant && self.messages[*last].is_assistant),
        };
        let index = known.unwrap_or_else(|| {
            let parent = fields.text(field::MESSAGE_PARENT).map_or(last, |parent| self.find(Some(parent)));
            let id = id.unwrap_or_default().into();
            self.messages.push(ChatMessage { id, is_assistant, parent, ..ChatMessage::default() });
            self.messages.len() - 1
        });
        let message = &mut self.messages[index];
        message.is_complete = fields.number(field::MESSAGE_COMPLETE) == Some(1);
        message.is_live |= message.is_assistant && !message.is_complete;
    }

    fn take_block(&mut self, fields: Message) {
        let owner = fields.text(field::OWNER);
        let group = self.groups.iter().rfind(|(id, _)| Some(id.as_str()) == owner);
        let index = group.map(|(_, index)| *index).or_else(|| self.find(owner));
        let Some(index) = index.or(self.messages.len().checked_sub(1)) else { return };
        let (message, text) = (&mut self.messages[index], fields.text(field::BLOCK_TEXT));
        if !message.is_assistant
            && let Some(text) = text.filter(|text| !text.is_empty())
        {
            *message.is_our_prompt.get_or_insert_default() |= letters(text).eq(self.prompt.chars());
        }
        if !message.is_live {
            return;
        }
        let id = fields.text(field::ID).unwrap_or_default();
        let kind = fields.message(field::BLOCK_STYLE).number(field::STYLE_KIND);
        let is_same = |block: &Block| block.id == id && (!id.is_empty() || block.kind == kind);
        let index = message.blocks.iter().rposition(is_same).unwrap_or_else(|| {
            message.blocks.push(Block { id: id.into(), ..Block::default() });
            message.blocks.len() - 1
        });
        let block = &mut message.blocks[index];
        block.kind = kind.or(block.kind);
        if let Some(text) = text {
            text.clone_into(&mut block.text);
            self.has_gap = false;
        }
    }

    fn take_delta(&mut self, delta: Message) {
        let id = delta.text(field::ID).unwrap_or_default();
        let mut blocks = self.messages.iter_mut().flat_map(|message| &mut message.blocks);
        match (blocks.rfind(|block| block.id == id), delta.text(field::DELTA_TEXT)) {
            (Some(block), Some(text)) => block.text.push_str(text),
            // Protobuf leaves out an empty string.
            (Some(_), None) if !id.is_empty() => {}
            _ => self.has_gap = true,
        }
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric())
}
