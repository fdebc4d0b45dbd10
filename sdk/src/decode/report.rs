//! What a decoder finds.

/// All that a decoder has made of a turn so far.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Decoded {
    /// The answer as the model wrote it, less the site's citation markers. `None` leaves it to the page.
    pub text: Option<String>,
    /// Empty if there was none.
    pub reasoning: String,
    /// The pages that the answer cites.
    pub sources: Vec<Source>,
    /// The site's own name for the model that answered, or empty.
    pub model: String,
    /// The account's allowances.
    pub quotas: Vec<Quota>,
}

impl Decoded {
    /// Only a text. An empty one counts as none.
    pub fn new(text: Option<String>) -> Self {
        Self { text: text.filter(|text| !text.is_empty()), ..Self::default() }
    }

    /// Adds a source, unless it has no address or is there already.
    pub fn cite(&mut self, title: &str, url: &str) {
        if !url.is_empty() && !self.sources.iter().any(|source| source.url == url) {
            self.sources.push(Source { title: title.into(), url: url.into() });
        }
    }
}

/// A page that an answer cites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// May be empty.
    pub title: String,
    /// An `http` or `https` address.
    pub url: String,
}

/// One of an account's allowances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quota {
    /// The site's own name for it.
    pub name: String,
    /// From 0 to 100.
    pub used_percent: Option<f64>,
    /// How many uses are left.
    pub remaining: Option<u64>,
    /// Milliseconds since 1970.
    pub resets_at: Option<u64>,
}

/// How a response says that the answer ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct End {
    /// What happened.
    pub kind: EndKind,
    /// For people. If it is empty, the host describes the kind.
    pub detail: String,
    /// For a limit: how long until the site serves again.
    pub retry_after_ms: Option<u64>,
    /// The same as a time since 1970.
    pub retry_at_ms: Option<u64>,
}

impl End {
    /// An end of any kind.
    pub fn new(kind: EndKind, detail: &str) -> Self {
        Self { kind, detail: detail.into(), retry_after_ms: None, retry_at_ms: None }
    }

    /// The answer is whole.
    pub fn finished() -> Self {
        Self::new(EndKind::Finished, "")
    }

    /// The answer was stopped, as from another device.
    pub fn stopped() -> Self {
        Self::new(EndKind::CutShort, "the answer was stopped before its end")
    }

    /// The answer reached the most that the model may write.
    pub fn length_limit() -> Self {
        Self::new(EndKind::CutShort, "the answer was cut at the site's length limit")
    }

    /// Reads the usual words for why a model stopped, such as `stop`, `length` or `content_filter`.
    /// Any other, such as `tool_calls`, is no end.
    pub fn from_reason(reason: &str) -> Option<Self> {
        match reason {
            "stop" | "end_turn" | "stop_sequence" => Some(Self::finished()),
            "length" | "max_tokens" => Some(Self::length_limit()),
            "interrupted" | "stopped" | "aborted" | "canceled" | "cancelled" | "user_canceled" => {
                Some(Self::stopped())
            }
            "content_filter" | "refusal" => Some(Self::new(EndKind::Refused, "")),
            "error" => Some(Self::new(EndKind::SiteError, "")),
            _ => None,
        }
    }

    /// Says how long a limit lasts.
    pub fn retry_after_ms(self, ms: Option<u64>) -> Self {
        Self { retry_after_ms: ms, ..self }
    }

    /// Says when a limit ends, in milliseconds since 1970.
    pub fn retry_at_ms(self, ms: Option<u64>) -> Self {
        Self { retry_at_ms: ms, ..self }
    }

    /// Whether it is anything but a normal end.
    pub fn is_failure(&self) -> bool {
        self.kind != EndKind::Finished
    }

    /// Stores this end, unless a failure is there already. A stream's usual end mark also follows its errors.
    pub fn record(self, end: &mut Option<Self>) {
        if !end.as_ref().is_some_and(Self::is_failure) {
            *end = Some(self);
        }
    }
}

/// The ways in which an answer can end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EndKind {
    /// It is whole.
    Finished,
    /// It was stopped, or reached a length limit.
    CutShort,
    /// The site would not answer, or withdrew its answer.
    Refused,
    /// The account has reached a limit.
    RateLimited,
    /// The prompt, or the chat, is too long.
    TooLong,
    /// The account cannot use the model.
    ModelUnavailable,
    /// The person has to sign in.
    SignedOut,
    /// The person has to pass a human check.
    Challenge,
    /// The site failed.
    SiteError,
}

impl EndKind {
    /// The name in `wit/decoder.wit`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::CutShort => "cut_short",
            Self::Refused => "refused",
            Self::RateLimited => "rate_limited",
            Self::TooLong => "too_long",
            Self::ModelUnavailable => "model_unavailable",
            Self::SignedOut => "signed_out",
            Self::Challenge => "challenge",
            Self::SiteError => "site_error",
        }
    }
}
