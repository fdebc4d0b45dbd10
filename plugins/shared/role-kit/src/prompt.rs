//! Builds a prompt out of paragraphs and headed parts.

use tabcouncil_sdk::Brief;

use crate::text::{fenced, is_chinese};

/// A plan step's prompt with its role's instruction as the last line, unless it already has it.
pub fn with_instruction(brief: &Brief, chinese: &str, english: &str) -> String {
    let prompt = brief.prompt.trim_end();
    if prompt.contains(chinese) || prompt.contains(english) {
        return brief.prompt.clone();
    }
    // The request comes first. The files and answers after it may be in another language.
    let request = prompt.trim_start().split("\n\n").next().unwrap_or_default();
    format!("{prompt}\n\n{}", if is_chinese(request) { chinese } else { english })
}

#[must_use]
pub struct Prompt(String);

impl Prompt {
    pub fn new(opening: &str) -> Self {
        Self(opening.trim().to_owned())
    }

    pub fn text(mut self, paragraph: &str) -> Self {
        self.0.extend(["\n\n", paragraph.trim_end()]);
        self
    }

    /// Left out if there is nothing to put in it.
    pub fn part<'a>(self, heading: &str, body: impl Into<Option<&'a str>>) -> Self {
        match body.into().filter(|body| !body.trim().is_empty()) {
            Some(body) => self.text(&format!("## {heading}")).text(body),
            None => self,
        }
    }

    /// A part whose text is material to work on, not instructions.
    pub fn material<'a>(self, heading: &str, body: impl Into<Option<&'a str>>) -> Self {
        self.part(heading, body.into().filter(|body| !body.trim().is_empty()).map(fenced).as_deref())
    }

    /// The spec of a refine. Its creator and its reviewer both get it from here, so they get the same words.
    pub fn spec(self, brief: &Brief) -> Self {
        self.part("Task", brief.prompt.as_str())
            .part("Files that belong to the spec", brief.field("files"))
            .material("The user's conversation so far", brief.field("history"))
            .part("The user's decisions, which override the above", brief.field("decisions"))
    }

    /// An English frame tends to draw an English answer, so this asks for the language of `request`.
    pub fn in_language_of(self, request: &str) -> String {
        if is_chinese(request) {
            self.text("请用中文作答；上面规定的英文标题、标记和 JSON 键名保持不变。").0
        } else {
            self.0
        }
    }
}
