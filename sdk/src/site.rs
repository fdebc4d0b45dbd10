//! The description of a site.

use crate::{Layout, Mode};

/// A chat site: where it is, how its pages are built, and how it says no.
///
/// Patterns are regular expressions without look-around or back-references.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Site {
    /// The provider's name.
    pub name: String,
    /// Settings by the names in `wit/provider.wit`.
    pub settings: Vec<(String, Setting)>,
    /// The site's page designs.
    pub layouts: Vec<Layout>,
    /// The site's ways of saying no.
    pub notices: Vec<Notice>,
    /// The modes that a switch or an address turns on.
    pub modes: Vec<Mode>,
    /// The prompt suffix, in Chinese and in English.
    pub suffix: Option<(String, String)>,
}

impl Site {
    /// `start_url` opens a new, empty chat. A `name` that a built-in provider has replaces that provider.
    pub fn new(name: &str, start_url: &str) -> Self {
        Self {
            name: name.into(),
            settings: vec![("start_url".into(), Setting::Text(start_url.into()))],
            layouts: Vec::new(),
            notices: Vec::new(),
            modes: Vec::new(),
            suffix: None,
        }
    }

    /// Where else the chat page may be, such as `https://eu.acme.example`. The origin of the start URL is implied.
    pub fn origins<'a>(self, origins: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("origins", Setting::texts(origins))
    }

    /// Other origins that serve frames with documents, or files. They are read, and never typed into.
    pub fn output_origins<'a>(self, origins: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("output_origins", Setting::texts(origins))
    }

    /// Where to fetch a file whose link is not on the web, such as `sandbox:/a.csv`. `{path}` stands for its path.
    pub fn download_url(self, template: &str) -> Self {
        self.set("download_url", Setting::Text(template.into()))
    }

    /// Patterns for addresses that mean "sign in first".
    pub fn sign_in_urls<'a>(self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("sign_in_urls", Setting::texts(patterns))
    }

    /// Patterns for addresses of a human check.
    pub fn challenge_urls<'a>(self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("challenge_urls", Setting::texts(patterns))
    }

    /// Patterns for the lasting address of one chat. A provisional address must not match.
    pub fn chat_urls<'a>(self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("chat_urls", Setting::texts(patterns))
    }

    /// Patterns for the address of a project, in which `ask --chat` can start a chat.
    pub fn project_urls<'a>(self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("project_urls", Setting::texts(patterns))
    }

    /// Where a provisional address looks like a lasting one: how long it may stand before it is replaced.
    pub fn provisional_url_ms(self, ms: u32) -> Self {
        self.set("provisional_url_ms", Setting::Number(ms))
    }

    /// A query, such as `from=history`, that a saved chat needs in order to load.
    pub fn reopen_query(self, query: &str) -> Self {
        self.set("reopen_query", Setting::Text(query.into()))
    }

    /// Patterns for the addresses of the responses and WebSockets that the provider's
    /// [`Decoder`](crate::decode::Decoder) is fed.
    pub fn decoded_requests<'a>(self, patterns: impl IntoIterator<Item = &'a str>) -> Self {
        self.set("decoded_requests", Setting::texts(patterns))
    }

    /// The site answers a visitor who is not signed in.
    pub fn answers_guests(self) -> Self {
        self.set("answers_guests", Setting::Flag(true))
    }

    /// The site shows its editor only to a person who is signed in, so an editor proves a sign-in.
    pub fn requires_sign_in(self) -> Self {
        self.set("requires_sign_in", Setting::Flag(true))
    }

    /// Adds a page design, newest first. Several can be live at once; the page decides which applies.
    pub fn layout(mut self, layout: Layout) -> Self {
        self.layouts.push(layout);
        self
    }

    /// Adds modes, such as search, and the temporary chat.
    pub fn modes(mut self, modes: impl IntoIterator<Item = Mode>) -> Self {
        self.modes.extend(modes);
        self
    }

    /// Wording in a dialog, an alert or a [`Layout::notice`] element. Case is ignored.
    pub fn notice(mut self, kind: NoticeKind, pattern: &str) -> Self {
        self.notices.push(Notice { kind, pattern: pattern.into(), as_answer: false });
        self
    }

    /// Wording that the site shows in place of an answer. The pattern must match all of that answer.
    pub fn notice_as_answer(mut self, kind: NoticeKind, pattern: &str) -> Self {
        self.notices.push(Notice { kind, pattern: pattern.into(), as_answer: true });
        self
    }

    /// A last line for a plan step's prompt, chosen by the prompt's language.
    pub fn suffix(mut self, chinese: &str, english: &str) -> Self {
        self.suffix = Some((chinese.into(), english.into()));
        self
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

/// The value of a site's or a layout's setting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    /// Yes or no.
    Flag(bool),
    /// A count or a time.
    Number(u32),
    /// One string.
    Text(String),
    /// A list of strings.
    Texts(Vec<String>),
}

impl Setting {
    /// A list of strings.
    pub fn texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Texts(texts.into_iter().map(String::from).collect())
    }

    pub(crate) fn find<'a>(name: &str, settings: &'a [(String, Self)]) -> Option<&'a Self> {
        settings.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub(crate) fn store(self, name: &str, settings: &mut Vec<(String, Self)>) {
        match (settings.iter_mut().find(|(known, _)| known == name), self) {
            (Some((_, Self::Texts(list))), Self::Texts(more)) => list.extend(more),
            (Some((_, old)), value) => *old = value,
            (None, value) => settings.push((name.into(), value)),
        }
    }
}

/// Wording by which a site says that it will not answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// What it means.
    pub kind: NoticeKind,
    /// A regular expression.
    pub pattern: String,
    /// Whether it stands in place of an answer.
    pub as_answer: bool,
}

/// What a notice means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoticeKind {
    /// The person has to sign in.
    SignedOut,
    /// The person has to pass a human check.
    Challenge,
    /// The account has reached a limit.
    RateLimited,
    /// The site will not take this prompt.
    Refused,
    /// The site failed.
    SiteError,
    /// The prompt, or the chat, is too long.
    TooLong,
    /// Looks like a block and is none, such as a warning that a limit is near.
    Harmless,
}

impl NoticeKind {
    /// The name in a provider's `.toml`.
    pub fn name(self) -> &'static str {
        match self {
            Self::SignedOut => "signed_out",
            Self::Challenge => "challenge",
            Self::RateLimited => "rate_limited",
            Self::Refused => "refused",
            Self::SiteError => "site_error",
            Self::TooLong => "too_long",
            Self::Harmless => "harmless",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_add_up_and_other_settings_replace() {
        let site = Site::new("a", "https://a.example/")
            .chat_urls(["/c/"])
            .reopen_query("x=1")
            .chat_urls(["/chat/"])
            .reopen_query("x=2");
        assert_eq!(site.get("chat_urls"), Some(&Setting::texts(["/c/", "/chat/"])));
        assert_eq!(site.get("reopen_query"), Some(&Setting::Text("x=2".into())));
    }
}
