//! Sends the test's prompts, and keeps what came of each.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{ProviderTest, formats};
use crate::chat::{
    AccountControls, Bookmark, ChatAnswer, ChatSession, ChatTarget, Chats, ExchangeRequest, Inspection,
    Observer, Readiness, SignIn,
};
use crate::engine::probe::{ProgressSink, bare_request};
use crate::model::{Failure, Outcome, Part, Sent, Site, TEMPORARY, Tier};
use crate::plugin::{Provider, Registry};

pub const NOT_OFFERED: &str =
    "the page does not offer it: this account lacks it, or the provider is out of date";
const NO_FOLDER: &str = "the folder for temporary files cannot be written";
pub const CHAT_WORD: &str = "marigold";
pub const FILE_WORD: &str = "juniper";
/// With what a rich editor would turn into a heading or a list, and what it would collapse.
const MULTI_LINE: &str = "## A connection test\n\n- The code word is marigold.\n    This line is indented: *stars*, <b>, 中文.\n\nReply in one short sentence.";
const FOLLOW_UP: &str = "What was the code word? Reply in one short sentence.";
const UPLOAD: &str = "Which plant does the attached file name? Reply in one short sentence.";
/// Any model takes several seconds over this.
const LONG_ANSWER: &str = "Write a story of about 800 words about a lighthouse, here in the chat.";
const SHORT_ANSWER: &str = "In one short sentence, what is the capital of Portugal?";
/// An image takes a minute, and an account has few of them a day.
const COSTLY_MODE: &str = "image";

pub struct Trial {
    pub result: Result<ChatAnswer, Failure>,
    pub page: Inspection,
    bookmark: Option<Bookmark>,
}

/// A trial, or why it was not made.
pub type Tried = Result<Trial, &'static str>;

pub struct Trials {
    pub readiness: Result<Readiness, Failure>,
    pub controls: Option<Result<AccountControls, Failure>>,
    pub multi_line: Tried,
    pub formats: Tried,
    pub follow_up: Tried,
    pub upload: Tried,
    pub stop: Tried,
    pub other_model: Tried,
    pub modes: Vec<(String, Tried)>,
    /// The provider is only a `.toml`, which cannot say whether its site takes files.
    pub is_generic: bool,
}

impl Trial {
    pub fn may_have_sent(&self) -> bool {
        !self.result.as_ref().is_err_and(|failure| failure.sent == Sent::No)
    }
}

impl Trials {
    pub fn all(&self) -> impl Iterator<Item = &Trial> {
        let fixed =
            [&self.multi_line, &self.formats, &self.follow_up, &self.upload, &self.stop, &self.other_model];
        fixed.into_iter().chain(self.modes.iter().map(|(_, tried)| tried)).flatten()
    }
}

pub struct Tester<'a> {
    pub chats: &'a Chats,
    pub session: ChatSession,
    pub registry: Registry,
    pub provider: Arc<Provider>,
    pub test: &'a ProviderTest,
    pub say: ProgressSink,
}

impl Tester<'_> {
    pub async fn run(&self) -> Trials {
        let site = self.provider.site();
        let readiness = self.session.probe(&self.provider).await;
        let mut halt = readiness.is_err().then_some("the site's page did not open");
        let controls = match halt {
            None => Some(self.session.controls(&self.provider).await),
            Some(_) => None,
        };
        let offered = controls.as_ref().and_then(|listed| listed.as_ref().ok());
        let other_model = offered.and_then(other_model);
        let is_offered = |mode: &String| {
            offered.is_some_and(|it| {
                if mode == TEMPORARY { it.has_temporary_chat } else { it.modes.contains(mode) }
            })
        };
        let no_upload = why_no_upload(site, readiness.as_ref().ok());
        let modes = cheap_modes(site);
        if halt.is_none() {
            let count = 4 + usize::from(no_upload.is_none()) + usize::from(other_model.is_some());
            let count = count + modes.iter().filter(|mode| is_offered(mode)).count();
            let chats = if self.request("").temporary {
                "temporary chats"
            } else {
                "new chats that stay in your history"
            };
            (self.say)(format!("This will send up to {count} short prompts to {}, in {chats}.", site.name));
        }

        let multi_line = self.send(&mut halt, "a prompt of several lines", self.request(MULTI_LINE)).await;
        if multi_line.as_ref().is_ok_and(|trial| trial.result.as_ref().is_err_and(would_recur)) {
            halt = halt.or(Some("the first prompt got no answer"));
        }
        let repeat = format!(
            "Repeat this Markdown exactly, with no remark and no fence around it.\n\n{}",
            formats::sample()
        );
        let formats = self.send(&mut halt, "code, a table and a formula", self.request(&repeat)).await;
        // By now the tab has left the first chat, so this also tries the way back to it.
        let follow_up = match multi_line.as_ref().map(|trial| &trial.result) {
            Ok(Ok(first)) => {
                let place = ChatTarget::Continue(first.bookmark.clone());
                self.send(&mut halt, "a follow-up", ExchangeRequest { place, ..self.request(FOLLOW_UP) })
                    .await
            }
            _ => Err(halt.unwrap_or("the first prompt got no answer")),
        };
        let upload = match no_upload {
            None => self.upload(&mut halt).await,
            Some(why) => Err(why),
        };
        let cancel = CancellationToken::new();
        let stop = ExchangeRequest { cancel: cancel.clone(), ..self.request(LONG_ANSWER) };
        let stop = self.send_with(&mut halt, "Stop", stop, Some(cancel)).await;
        let other_model = match other_model {
            Some(name) => {
                let request = ExchangeRequest { model: Some(name), ..self.request(SHORT_ANSWER) };
                self.send(&mut halt, "another model", request).await
            }
            None => Err("no other can be chosen"),
        };
        let mut tried_modes = Vec::new();
        for mode in modes {
            let tried = match is_offered(&mode) || halt.is_some() {
                true => self.send(&mut halt, &format!("the mode {mode}"), self.in_mode(&mode)).await,
                false => Err(NOT_OFFERED),
            };
            tried_modes.push((mode, tried));
        }
        let (modes, is_generic) = (tried_modes, !self.registry.has_component(&site.name));
        let trials = Trials {
            readiness,
            controls,
            multi_line,
            formats,
            follow_up,
            upload,
            stop,
            other_model,
            modes,
            is_generic,
        };
        for bookmark in trials.all().filter_map(|trial| trial.bookmark.as_ref()) {
            self.chats.release(bookmark).await;
        }
        trials
    }

    fn request(&self, prompt: &str) -> ExchangeRequest {
        let ProviderTest { provider, timeout, temporary, .. } = self.test;
        let observer = Arc::new(TrialObserver::default());
        ExchangeRequest {
            heal: true,
            temporary: *temporary && self.provider.site().has_temporary_chat(),
            ..bare_request(self.registry.clone(), provider, prompt, *timeout, observer)
        }
    }

    fn in_mode(&self, mode: &str) -> ExchangeRequest {
        match mode {
            TEMPORARY => ExchangeRequest { temporary: true, ..self.request(SHORT_ANSWER) },
            _ => ExchangeRequest { modes: vec![mode.into()], ..self.request(SHORT_ANSWER) },
        }
    }

    async fn upload(&self, halt: &mut Option<&'static str>) -> Tried {
        let folder = tempfile::tempdir().map_err(|_| NO_FOLDER)?;
        let file = folder.path().join("plant.txt");
        std::fs::write(&file, format!("The plant is {FILE_WORD}.\n")).map_err(|_| NO_FOLDER)?;
        self.send(halt, "an upload", ExchangeRequest { attachments: vec![file], ..self.request(UPLOAD) })
            .await
    }

    async fn send(&self, halt: &mut Option<&'static str>, what: &str, request: ExchangeRequest) -> Tried {
        self.send_with(halt, what, request, None).await
    }

    /// `halt` is why nothing more is sent. `stop` is cancelled as soon as the answer begins.
    async fn send_with(
        &self,
        halt: &mut Option<&'static str>,
        what: &str,
        request: ExchangeRequest,
        stop: Option<CancellationToken>,
    ) -> Tried {
        halt.map_or(Ok(()), Err)?;
        (self.say)(format!("trying {what}"));
        let observer = Arc::new(TrialObserver { stop, ..TrialObserver::default() });
        let outputs = tempfile::tempdir().map_err(|_| NO_FOLDER)?;
        let output_folder = Some(outputs.path().into());
        let request = ExchangeRequest { observer: observer.clone(), output_folder, ..request };
        let result = Box::pin(self.session.exchange(request)).await.and_then(ChatAnswer::whole);
        *halt = result.as_ref().err().and_then(|failure| match failure.outcome {
            Outcome::SignedOut | Outcome::Challenge => Some("the site asked for a sign-in or a human check"),
            Outcome::RateLimited => Some("the account reached a limit"),
            Outcome::BrowserLost => Some("the browser was lost"),
            _ => None,
        });
        let (page, bookmark) =
            (observer.page.lock().take().unwrap_or_default(), observer.bookmark.lock().take());
        Ok(Trial { result, page, bookmark })
    }
}

/// An editor that only alters Markdown may still take the other prompts.
fn would_recur(failure: &Failure) -> bool {
    let is_about_the_text =
        matches!(failure.outcome, Outcome::SiteError | Outcome::TooLong) && failure.sent == Sent::No;
    !is_about_the_text && failure.outcome != Outcome::Refused
}

fn why_no_upload(site: &Site, readiness: Option<&Readiness>) -> Option<&'static str> {
    if !site.layouts.iter().any(|layout| layout.selectors.contains_key(&Part::FileInput)) {
        return Some("the provider has no `file_input`");
    }
    readiness.filter(|it| it.sign_in == SignIn::Guest).map(|_| "most sites take no files from a guest")
}

fn cheap_modes(site: &Site) -> Vec<String> {
    let modes = site.mode_names().into_iter().filter(|mode| !site.is_slow_in(mode) && mode != COSTLY_MODE);
    modes.chain(site.has_temporary_chat().then(|| TEMPORARY.into())).collect()
}

/// The one that is likely to cost the account least.
fn other_model(controls: &AccountControls) -> Option<String> {
    let options = controls.models.iter().map(|model| &model.option);
    let other = options.filter(|option| option.available && !option.current).min_by_key(|option| {
        let serves = |tier: Tier| option.serves.contains(&tier.to_string());
        (!serves(Tier::Fast), serves(Tier::Strongest))
    });
    other.map(|option| option.name.clone())
}

#[derive(Default)]
struct TrialObserver {
    stop: Option<CancellationToken>,
    bookmark: Mutex<Option<Bookmark>>,
    page: Mutex<Option<Inspection>>,
}

impl Observer for TrialObserver {
    fn before_send(&self, bookmark: &Bookmark) -> Result<(), String> {
        self.sent(bookmark);
        Ok(())
    }

    fn sent(&self, bookmark: &Bookmark) {
        *self.bookmark.lock() = Some(bookmark.clone());
    }

    fn progress(&self, _text: String, passing: bool) {
        if let Some(stop) = self.stop.as_ref().filter(|_| passing && self.bookmark.lock().is_some()) {
            stop.cancel();
        }
    }

    fn wants_inspection(&self) -> bool {
        true
    }

    fn inspected(&self, inspection: Inspection) {
        *self.page.lock() = Some(inspection);
    }
}
