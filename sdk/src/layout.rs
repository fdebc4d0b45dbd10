//! One of a site's page designs.

use crate::Setting;

/// One page design: CSS selectors for each part, best first, and how the page behaves.
///
/// Calling a part's method again adds selectors after those it has, so layouts can start from a shared function.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Layout {
    /// A short name, for diagnostics.
    pub name: String,
    /// Each part's selectors.
    pub parts: Vec<(String, Vec<String>)>,
    /// Settings by the names in `wit/provider.wit`.
    pub settings: Vec<(String, Setting)>,
}

/// How the prompt gets into the editor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// Chosen by the kind of editor. The default.
    Auto,
    /// As a paste event. The clipboard is not used.
    Paste,
    /// As typed text.
    Insert,
}

macro_rules! parts {
    ($($(#[$doc:meta])+ $method:ident = $part:literal,)+) => {
        $($(#[$doc])+
        pub fn $method<'a>(self, selectors: impl IntoIterator<Item = &'a str>) -> Self {
            self.part($part, selectors)
        })+
    };
}

impl Layout {
    /// A layout with no selectors.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), parts: Vec::new(), settings: Vec::new() }
    }

    parts! {
        /// Where the prompt is typed.
        editor = "editor",
        /// The control that sends it.
        send = "send",
        /// The control that stops an answer.
        stop = "stop",
        /// Shows only while an answer is being written.
        busy = "busy",
        /// A wrapper that holds an answer together with its action bar, and perhaps its question.
        exchange = "exchange",
        /// One message from the person.
        user_turn = "user_turn",
        /// The prompt's own text inside a user turn.
        user_text = "user_text",
        /// One message from the model.
        assistant_turn = "assistant_turn",
        /// The body of an answer; one turn can have several blocks.
        answer = "answer",
        /// Shows in a turn, or in its exchange, once the answer is complete.
        finished = "finished",
        /// A control that shows when the site has cut an answer short.
        continue_control = "continue",
        /// The model's thinking.
        reasoning = "reasoning",
        /// Anything inside an answer that is not the answer.
        exclude = "exclude",
        /// Citation chips and source lists.
        sources = "sources",
        /// The body of a document: in the turn, in the panel that a card opens, or a frame that holds it.
        document = "document",
        /// Stands in the turn for a document that a click on it opens.
        document_card = "document_card",
        /// A document's title, in its card or in its panel.
        document_title = "document_title",
        /// One generated image or drawn diagram, with all its copies.
        image = "image",
        /// A link or a button that offers a file. In a card or an image, it downloads that.
        download = "download",
        /// A card in the turn that waits for the person's choice or permission.
        approval = "approval",
        /// Holds the name of the model in use.
        model = "model",
        /// Shows only when the person has to sign in.
        signed_out = "signed_out",
        /// A human check.
        challenge = "challenge",
        /// The site's own furniture for notices, beside dialogs and alerts.
        notice = "notice",
        /// A control that closes an announcement and agrees to nothing.
        dismiss = "dismiss",
        /// The input that takes attachments.
        file_input = "file_input",
        /// A chip for an uploaded or pasted file.
        attachment = "attachment",
        /// Shows while a file is being uploaded.
        attachment_pending = "attachment_pending",
        /// Shows when an upload has failed.
        attachment_failed = "attachment_failed",
        /// A code block with its header, where that is more than a `pre`.
        code_block = "code_block",
        /// The language's name in a code block.
        code_language = "code_language",
        /// The code in a code block.
        code_text = "code_text",
        /// One line of code, where each has its own element.
        code_line = "code_line",
        /// Bold text that is no `strong` or `b`.
        bold = "bold",
        /// Italic text that is no `em` or `i`.
        italic = "italic",
    }

    /// Adds selectors for a part by name, for one that has no method here.
    pub fn part<'a>(mut self, part: &str, selectors: impl IntoIterator<Item = &'a str>) -> Self {
        let selectors = selectors.into_iter().map(String::from);
        match self.parts.iter_mut().find(|(known, _)| known == part) {
            Some((_, list)) => list.extend(selectors),
            None => self.parts.push((part.into(), selectors.collect())),
        }
        self
    }

    /// The selectors of a part.
    pub fn selectors(&self, part: &str) -> &[String] {
        self.parts.iter().find(|(known, _)| known == part).map_or(&[], |(_, list)| list)
    }

    /// How the prompt gets into the editor.
    pub fn input(self, input: Input) -> Self {
        let name = match input {
            Input::Auto => "auto",
            Input::Paste => "paste",
            Input::Insert => "insert",
        };
        self.set("input", Setting::Text(name.into()))
    }

    /// Enter sends, should there be no send control.
    pub fn enter_sends(self) -> Self {
        self.set("enter_sends", Setting::Flag(true))
    }

    /// The longest prompt, in UTF-16 units.
    pub fn max_chars(self, units: u32) -> Self {
        self.set("max_chars", Setting::Number(units))
    }

    /// Paste in pieces of at most this many UTF-16 units, on a site where a longer paste becomes a file.
    pub fn paste_chunk(self, units: u32) -> Self {
        self.set("paste_chunk", Setting::Number(units))
    }

    /// Patterns for the address of the request that a send starts.
    pub fn send_requests<'a>(self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("send_requests", Setting::texts(patterns))
    }

    /// That request lasts as long as the answer does.
    pub fn request_spans_answer(self) -> Self {
        self.set("request_spans_answer", Setting::Flag(true))
    }

    /// The stop control may outstay the answer, so it does not prove that the site is busy.
    pub fn stop_lingers(self) -> Self {
        self.set("stop_lingers", Setting::Flag(true))
    }

    /// How long text can still arrive after the site shows that it has finished.
    pub fn late_text_ms(self, ms: u32) -> Self {
        self.set("late_text_ms", Setting::Number(ms))
    }

    /// Only for a site that gives no sign of the end: text unchanged for this long ends the turn, as `DEGRADED`.
    pub fn settle_ms(self, ms: u32) -> Self {
        self.set("settle_ms", Setting::Number(ms))
    }

    /// The whole text of a button that shows only while nobody is signed in, for one that no selector can tell.
    pub fn sign_in_labels<'a>(self, labels: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("sign_in_labels", Setting::texts(labels))
    }

    /// The site shows this design only to a visitor who is not signed in.
    pub fn for_guests(self) -> Self {
        self.set("for_guests", Setting::Flag(true))
    }

    /// Sets a setting by name, for one that has no method here. Lists add up; other values replace.
    pub fn set(mut self, name: &str, value: Setting) -> Self {
        value.store(name, &mut self.settings);
        self
    }

    /// The value of a setting.
    pub fn get(&self, name: &str) -> Option<&Setting> {
        Setting::find(name, &self.settings)
    }
}
