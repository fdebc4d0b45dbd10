//! A step as the journal keeps it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::spec::{StepResult, StepSpec};
use crate::chat::Bookmark;
use crate::model::{Attempt, Outcome, Output, Sent, StepState, StepView, Trust};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StepRecord {
    pub view: StepView,
    /// A judge's step, which callers see only if they ask for it by name.
    pub is_unlisted: bool,
    /// A hash of all that shapes the prompt. If it differs on a replay, the step is a new one.
    pub(super) input_hash: String,
    pub(super) parsed: Value,
    /// Where the accepted answer is.
    pub(super) chat: Option<Bookmark>,
    /// Each provider that has, or may have, the prompt. None of them gets it again.
    pub(super) sends: Vec<SendRecord>,
    /// The person's latest reply to a question from the site. From then on, it is what the step sends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reply: Option<ReplyToSite>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) incomplete: Option<IncompleteAnswer>,
    /// A note for the answer, if the prompt went without files that it should have had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) missing_files: Option<String>,
}

/// What it takes to make an answer of the text in the step's `partial`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct IncompleteAnswer {
    pub provider: String,
    pub chat: Bookmark,
    pub documents_start: Option<usize>,
    pub lost: String,
    #[serde(default)]
    pub notes: Vec<String>,
    /// The person takes it as it is.
    pub is_accepted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ReplyToSite {
    pub provider: String,
    /// Where the question is.
    pub chat: Bookmark,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SendRecord {
    pub provider: String,
    pub first: SentMessage,
    /// The role asked once more in the same chat.
    pub second: Option<SentMessage>,
    /// What came with the answer to `first`, once the role has asked again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_outputs: Vec<Output>,
    /// The chat may yet hold a whole answer that we have not read.
    pub open: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SentMessage {
    pub prompt: String,
    pub bookmark: Bookmark,
    /// There is proof that the site got it.
    pub arrived: bool,
    /// For a second message: the answer to the first.
    pub earlier_answer: Option<String>,
}

impl SendRecord {
    pub fn latest(&self) -> &SentMessage {
        self.second.as_ref().unwrap_or(&self.first)
    }
}

impl StepRecord {
    pub(super) fn pending(spec: &StepSpec) -> Self {
        let view = StepView {
            id: spec.id.clone(),
            role: spec.role.clone(),
            depends_on: spec.depends_on.clone(),
            follows: spec.follows.clone(),
            primary_intended: spec.primary.clone(),
            missing_inputs: spec.missing_inputs.clone(),
            ..StepView::default()
        };
        Self { view, is_unlisted: spec.is_unlisted, ..Self::default() }
    }

    /// Points its outputs into this folder of runs, since the home folder may have moved after they were stored.
    pub(super) fn found_in(mut self, runs: &Path) -> Self {
        let earlier = self.sends.iter_mut().flat_map(|sending| &mut sending.first_outputs);
        for Output { path, .. } in self.view.outputs.iter_mut().chain(earlier) {
            // The file, the outputs' folder and the run's folder come before it.
            if let Some(within) = path.ancestors().nth(3).and_then(|stored| path.strip_prefix(stored).ok()) {
                *path = runs.join(within);
            }
        }
        self
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.view.state, StepState::Pending | StepState::Running)
    }

    /// Lets a step that got no answer go on, though never by sending to the same site again.
    pub fn retry(&mut self) {
        if self.view.state != StepState::Done {
            self.view.state = StepState::Pending;
            self.view.trust = None;
        }
    }

    /// What the site has asked of the person, if the step ended with that.
    pub fn question(&self) -> Option<String> {
        let attempt = self.view.attempts.last().filter(|_| self.view.failed_as(Outcome::NeedsPerson))?;
        let asked = self.view.partial.as_ref().or(attempt.detail.as_ref())?;
        Some(format!("{} asks: {asked}", attempt.provider))
    }

    /// Has the step go on with `text`, in the chat that holds the site's question.
    pub fn reply_to_site(&mut self, text: &str) {
        let asker = self.view.attempts.last().map(|attempt| attempt.provider.clone());
        let Some(at) = self.sends.iter().position(|sending| Some(&sending.provider) == asker.as_ref()) else {
            return;
        };
        let asked = self.sends.remove(at);
        let chat = asked.latest().bookmark.clone();
        self.reply = Some(ReplyToSite { provider: asked.provider, chat, text: text.into() });
        self.sends.iter_mut().for_each(|earlier| earlier.open = false);
        self.view.partial = None;
        self.retry();
    }

    /// The person takes the text of an incomplete reply as it is. False if the step has no such text.
    pub fn accept(&mut self) -> bool {
        let is_incomplete = self.view.failed_as(Outcome::Incomplete);
        let Some(answer) = self.incomplete.as_mut().filter(|_| is_incomplete) else { return false };
        answer.is_accepted = true;
        self.retry();
        true
    }

    /// The person asks for a new answer, so the prompt may be sent afresh.
    pub fn redo(&mut self) {
        self.retry();
        self.view.state = StepState::Pending;
        self.input_hash.clear();
    }

    /// Ends a step that will not run. After a stop, what its chat holds may be cut short, and is never read.
    pub fn abandon(&mut self, state: StepState) {
        self.view.state = state;
        self.view.trust = Some(Trust::Missing);
        if state == StepState::Cancelled {
            self.sends.iter_mut().for_each(|sending| sending.open = false);
        }
    }

    /// The chats that this step has used.
    pub fn bookmarks(&self) -> impl Iterator<Item = &Bookmark> {
        self.sends.iter().map(|sending| &sending.latest().bookmark).chain(&self.chat)
    }

    pub(super) fn sending(&mut self, provider: &str) -> Option<&mut SendRecord> {
        self.sends.iter_mut().find(|sending| sending.provider == provider)
    }

    /// Adds what the step has gathered on the way to its answer from `provider`, which is in `chat`.
    pub(super) fn complete_answer(&mut self, provider: &str, chat: Bookmark) {
        // A role may have asked again only for a last line, so the work's images and files came with the first answer.
        let asked_again = self.sending(provider).filter(|sending| sending.second.is_some());
        let mut outputs = asked_again.map(|sending| sending.first_outputs.clone()).unwrap_or_default();
        let view = &mut self.view;
        outputs.retain(|first| view.outputs.iter().all(|second| second.path != first.path));
        outputs.append(&mut view.outputs);
        view.outputs = outputs;
        view.provider_used = Some(provider.into());
        view.modes.clone_from(&chat.setup.modes);
        view.temporary = chat.setup.temporary;
        view.url.clone_from(&chat.url);
        if let Some(note) = self.missing_files.take() {
            view.notes.push(note);
            view.trust = Some(Trust::Degraded);
        }
        (self.incomplete, self.chat) = (None, Some(chat));
    }

    pub(super) fn result(self) -> StepResult {
        let StepView { answer, provider_used, trust, .. } = &self.view;
        StepResult {
            reason: answer.is_none().then(|| self.reason()),
            question: self.question(),
            answer: answer.clone(),
            provider: provider_used.clone(),
            trust: trust.unwrap_or(Trust::Missing),
            parsed: self.parsed,
        }
    }

    /// Why there is no answer, in a line.
    pub fn reason(&self) -> String {
        let told = |attempt: &Attempt| format!("{}: {}", attempt.provider, attempt.outcome);
        let attempts = self.view.attempts.iter().filter(|attempt| attempt.outcome != Outcome::Answered);
        let reasons: Vec<_> = attempts.map(told).collect();
        match (reasons.is_empty(), self.view.notes.last()) {
            (false, _) => reasons.join("; "),
            (true, Some(note)) => note.clone(),
            (true, None) => "it did not run".into(),
        }
    }
}

/// Whether a chat in which an attempt ended so could still come to hold the whole answer.
pub(super) fn leaves_chat_open(outcome: Outcome, sent: Sent) -> bool {
    use Outcome::{BrowserLost, Challenge, PageChanged, PluginFault, SignedOut, Timeout};
    let may_go_on =
        matches!(outcome, BrowserLost | Challenge | PageChanged | PluginFault | SignedOut | Timeout);
    sent != Sent::No && (may_go_on || !outcome.allows_fallback())
}
