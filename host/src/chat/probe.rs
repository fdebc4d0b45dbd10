//! Looking at a site without sending anything: is it ready, what do a provider's selectors match, and signing in.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::Session;
use super::clock::ms;
use super::exchange::to_markdown;
use super::opening::take_page;
use super::page::{Extract, Page, layouts};
use super::sign_in::{self, SignIn};
use super::tabs::{Found, Leave};
use crate::browser::{ChosenProfile, ProfilePath, Tab};
use crate::model::{Failure, Outcome, Part, Site, Source};
use crate::plugin::Provider;

const PROBE_DEADLINE: Duration = ms(60_000);

/// A site whose editor can be typed into.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Readiness {
    pub sign_in: SignIn,
    pub healed: Vec<Part>,
}

/// What a provider's selectors find on a page.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub layout: String,
    /// For each part that has selectors, the first that matches.
    pub found: BTreeMap<Part, Option<String>>,
    /// The last answer, as Markdown.
    pub answer: Option<String>,
    pub reasoning: Option<String>,
    pub sources: Vec<Source>,
    /// Why the page does not hold the whole of that answer.
    pub incomplete: Option<String>,
}

/// `tab` must have been attached with our script. The page's own scripts may be off.
pub async fn survey(tab: &Tab, site: &Site) -> Result<Survey, Failure> {
    #[derive(Deserialize)]
    struct Surveyed {
        layout: usize,
        found: BTreeMap<Part, Option<String>>,
        turn: Option<Extract>,
    }
    let Surveyed { layout, found, turn } = tab.call("survey", json!({ "layouts": layouts(site) })).await?;
    let layout = site.layouts.get(layout).map(|layout| layout.name.clone()).unwrap_or_default();
    let mut survey =
        Survey { layout, found, answer: None, reasoning: None, sources: Vec::new(), incomplete: None };
    if let Some(Extract { html, reasoning, sources, incomplete, .. }) = turn {
        survey.answer = Some(to_markdown(html).await).filter(|text| !text.is_empty());
        survey.reasoning = Some(to_markdown(reasoning).await).filter(|text| !text.is_empty());
        (survey.sources, survey.incomplete) = (sources, incomplete);
    }
    Ok(survey)
}

impl Session {
    /// Loads the site afresh and waits for its editor.
    pub async fn probe(&self, provider: &Arc<Provider>) -> Result<Readiness, Failure> {
        self.visit(provider, true, async |page| {
            let sign_in = page.until(sign_in::once_settled).await?;
            Ok(Readiness { sign_in, healed: page.healed.clone() })
        })
        .await
    }

    /// Surveys the site's start page, also when its editor cannot be found.
    pub async fn survey(&self, provider: &Arc<Provider>) -> Result<Survey, Failure> {
        self.visit(provider, false, async |page| survey(&page.tab, provider.site()).await).await
    }

    async fn visit<T>(
        &self,
        provider: &Arc<Provider>,
        needs_editor: bool,
        look: impl AsyncFnOnce(&mut Page) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (mut page, mut lease) = take_page(&self.link, provider, None, needs_editor).await?;
        let opened = timeout(PROBE_DEADLINE, page.open_new_chat(&Found::Used)).await;
        let opened =
            opened.unwrap_or_else(|_| Err(Failure::new(Outcome::Timeout, "the page did not become ready")));
        lease.leave(match opened.as_ref().map_err(|failure| failure.outcome) {
            Ok(()) if page.seen.is_blank() => {
                Leave::As(Found::Ready { url: provider.site().start_url.clone() })
            }
            Err(Outcome::SignedOut | Outcome::Challenge) => Leave::HandOver,
            _ => Leave::Used,
        });
        let result = match opened {
            Err(failure) if needs_editor || failure.outcome != Outcome::PageChanged => Err(failure),
            _ => look(&mut page).await,
        };
        drop(page);
        result
    }

    /// Shows the site to the person, in a tab that is theirs. This is the only thing that takes their focus.
    pub async fn show(&self, provider: &Provider) -> Result<(), Failure> {
        let (cdp, site) = (&self.link.chrome.cdp, provider.site());
        // A spare tab would go on showing the site as it was before the sign-in.
        self.link.tabs.close_spare_of(&site.name).await;
        if let Some(waiting) = self.link.tabs.give_away(&site.name)
            && cdp.raise_tab(&waiting).await.is_ok()
        {
            return Ok(());
        }
        if let Some(chosen) = ChosenProfile::of(&self.settings) {
            chosen.check(&self.current_profile().await?)?;
        }
        cdp.open_tab(&site.start_url, true).await?;
        Ok(())
    }

    pub async fn current_profile(&self) -> Result<ProfilePath, Failure> {
        Ok(self.link.tabs.current_profile().await?)
    }
}
