//! The characters that a page shows, without its layout, and which of them the site may have added.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use regex_lite::Regex;

use crate::chat::response::sources::is_cited;
use crate::model::Source;

static NUMBER_IN_BRACKETS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\[\d\d?\d?\]").expect("a valid pattern"));
static TAG_OR_ENTITY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<[^<>]*>|&#?\w+;").expect("a valid pattern"));

#[derive(Default)]
pub struct ShownText {
    /// Whitespace is left out, but for one space between two ASCII words.
    pub text: String,
    /// The offset and length of each part that need not be in the source, such as a citation's mark.
    pub added: BTreeMap<usize, usize>,
}

impl ShownText {
    pub fn new(markdown: &str, sources: &[Source]) -> Self {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_MATH;
        let mut shown = Self::default();
        // Where each open link, image and superscript began, and whether it may be added whatever its text.
        let mut open = Vec::new();
        let mut in_code = false;
        for event in TextMergeStream::new(Parser::new_ext(markdown, options)) {
            let at = shown.text.len();
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_code = true,
                Event::End(TagEnd::CodeBlock) => in_code = false,
                Event::Start(Tag::Link { dest_url, .. }) => open.push((at, is_cited(&dest_url, sources))),
                Event::Start(Tag::Image { .. }) => open.push((at, true)),
                Event::End(TagEnd::Link | TagEnd::Image) => shown.close(open.pop()),
                Event::InlineHtml(tag) if &*tag == "<sup>" => open.push((at, false)),
                Event::InlineHtml(tag) if &*tag == "</sup>" => shown.close(open.pop()),
                Event::Html(html) | Event::InlineHtml(html) => shown.push_with_added(&html, &TAG_OR_ENTITY),
                Event::Text(text) if !in_code && text.contains('[') => {
                    shown.push_with_added(&text, &NUMBER_IN_BRACKETS);
                }
                Event::Text(text)
                | Event::Code(text)
                | Event::InlineMath(text)
                | Event::DisplayMath(text) => {
                    shown.push(&text);
                }
                _ => {}
            }
        }
        // An answer such as "42." is all markup.
        if shown.text.is_empty() {
            shown.push(markdown);
        }
        shown
    }

    fn push(&mut self, text: &str) {
        let (mut last, mut after_space) = (' ', false);
        for letter in text.chars().map(plain_form) {
            if letter == ' ' {
                after_space = true;
            } else if !is_invisible(letter) {
                if after_space && last.is_ascii_alphanumeric() && letter.is_ascii_alphanumeric() {
                    self.text.push(' ');
                }
                self.text.push(letter);
                (last, after_space) = (letter, false);
            }
        }
    }

    fn push_with_added(&mut self, text: &str, added: &Regex) {
        let mut done = 0;
        for found in added.find_iter(text) {
            self.push(&text[done..found.start()]);
            let start = self.text.len();
            self.push(found.as_str());
            self.mark_added(start);
            done = found.end();
        }
        self.push(&text[done..]);
    }

    fn close(&mut self, opened: Option<(usize, bool)>) {
        let Some((start, may_be_added)) = opened else { return };
        let content = &self.text[start..];
        let is_number = content.len() <= "[100]".len() && !content.contains(char::is_alphabetic);
        if may_be_added || is_number {
            self.mark_added(start);
        }
    }

    fn mark_added(&mut self, start: usize) {
        if self.text.len() > start {
            self.added.insert(start, self.text.len() - start);
        }
    }
}

/// Undoes what a typographer does to quotes and spaces.
pub fn plain_form(letter: char) -> char {
    match letter {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    }
}

/// Controls, joiners, marks of direction or style, private characters, and the arrow that leads back from a footnote.
pub fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{fe0e}' | '\u{fe0f}' | '\u{feff}' | '\u{fffd}' | '↩')
}
