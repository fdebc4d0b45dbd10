//! One prompt outside any run, to try a provider or to study its site. Nothing is journalled and nothing falls back.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::shared::Engine;
use crate::chat::{Bookmark, ChatTarget, ExchangeRequest, Findings, Observer};
use crate::model::{Failure, Settings};
use crate::plugin::Registry;

pub type ProgressSink = Arc<dyn Fn(String) + Send + Sync>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub settings: Settings,
    pub provider: String,
    /// The text of a `.toml` to use in place of the provider's installed one.
    pub draft: Option<String>,
    pub prompt: String,
    /// Heal, and report what was found. Without it the provider's own selectors have to do.
    pub study: bool,
    pub timeout: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probed {
    pub answer: String,
    pub healed: bool,
    pub findings: Findings,
}

/// Passes on progress, and remembers the tab so that it can be freed.
struct ProbeObserver {
    say: ProgressSink,
    bookmark: parking_lot::Mutex<Option<Bookmark>>,
}

impl Observer for ProbeObserver {
    fn before_send(&self, bookmark: &Bookmark) -> Result<(), String> {
        self.sent(bookmark);
        Ok(())
    }

    fn sent(&self, bookmark: &Bookmark) {
        *self.bookmark.lock() = Some(bookmark.clone());
    }

    fn progress(&self, text: String, passing: bool) {
        if !passing {
            (self.say)(text);
        }
    }
}

/// A prompt in a new chat, with the site's settings as they are and no healing.
pub(super) fn bare_request(
    registry: Registry,
    provider: &str,
    prompt: &str,
    timeout: Duration,
    observer: Arc<dyn Observer>,
) -> ExchangeRequest {
    ExchangeRequest {
        registry,
        provider: provider.into(),
        prompt: prompt.into(),
        attachments: Vec::new(),
        output_folder: None,
        tier: None,
        model: None,
        modes: Vec::new(),
        preferred_modes: Vec::new(),
        temporary: false,
        address: None,
        place: ChatTarget::NewChat,
        allow_guest: true,
        heal: false,
        study: false,
        wait_for_fix: None,
        upload_timeout: None,
        deadline: Instant::now() + timeout,
        cancel: CancellationToken::new(),
        observer,
    }
}

impl Engine {
    pub async fn probe(
        &self,
        probe: Probe,
        registry: Registry,
        say: ProgressSink,
    ) -> Result<Probed, Failure> {
        let Probe { settings, provider, prompt, study, timeout, .. } = probe;
        let session = self.chats.connect(&settings.chrome, &*say).await?;
        let leases = self.leases.for_chrome(session.key(), settings.tabs_per_provider);
        let _lease = leases.take(std::slice::from_ref(&provider)).await;
        let observer = Arc::new(ProbeObserver { say, bookmark: parking_lot::Mutex::default() });
        let request = bare_request(registry, &provider, &prompt, timeout, observer.clone());
        let answered = session.exchange(ExchangeRequest { heal: study, study, ..request }).await;
        let bookmark = observer.bookmark.lock().take();
        if let Some(bookmark) = bookmark {
            self.chats.release(&bookmark).await;
        }
        let answer = answered?.whole()?;
        Ok(Probed { answer: answer.markdown, healed: answer.healed, findings: answer.findings })
    }
}
