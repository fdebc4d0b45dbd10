//! Looks at a site without sending anything: whether it is ready, and what a provider's selectors match.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::connections::ChromeLink;
use super::outputs::{self, SeenOutput};
use super::page::view::TurnContent;
use super::page::{ChatPage, layouts};
use super::sign_in::{self, SignIn};
use super::stages::acquire::take_page;
use super::stages::collect::to_markdown;
use super::stages::open::open_new_chat;
use super::tabs::{AfterUse, TabContent};
use super::timer::ms;
use crate::browser::Tab;
use crate::model::{Failure, Outcome, Part, Site, Source};
use crate::plugin::Provider;

/// Longer than a slow load and the wait for its editor together, so that those fail first with a better message.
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
    /// The documents, images and files of its turn. The documents that show are in `answer` too.
    #[serde(default)]
    pub outputs: Vec<SeenOutput>,
    /// Why the page does not hold the whole of that answer.
    pub incomplete: Option<String>,
}

/// `tab` must have been attached with our script. The page's own scripts may be off.
pub async fn survey(tab: &Tab, site: &Site) -> Result<Survey, Failure> {
    #[derive(Deserialize)]
    struct Surveyed {
        layout: usize,
        found: BTreeMap<Part, Option<String>>,
        turn: Option<TurnContent>,
    }
    let Surveyed { layout, found, turn } = tab.call("survey", json!({ "layouts": layouts(site) })).await?;
    let layout = site.layouts.get(layout).map(|layout| layout.name.clone()).unwrap_or_default();
    let mut survey = Survey {
        layout,
        found,
        answer: None,
        reasoning: None,
        sources: Vec::new(),
        outputs: Vec::new(),
        incomplete: None,
    };
    if let Some(TurnContent { html, reasoning, sources, incomplete, inventory, .. }) = turn {
        let mut text = to_markdown(html).await;
        let (outputs, unread) = outputs::survey(inventory, &mut text);
        survey.answer = Some(text).filter(|text| !text.is_empty());
        survey.reasoning = Some(to_markdown(reasoning).await).filter(|text| !text.is_empty());
        (survey.sources, survey.outputs, survey.incomplete) = (sources, outputs, incomplete.or(unread));
    }
    Ok(survey)
}

/// Loads the site afresh and waits for its editor.
pub async fn readiness(link: &ChromeLink, provider: &Arc<Provider>) -> Result<Readiness, Failure> {
    on_start_page(link, provider, true, async |page| {
        let sign_in = page.until(sign_in::once_settled).await?;
        Ok(Readiness { sign_in, healed: page.healed.clone() })
    })
    .await
}

/// Surveys the site's start page, also when its editor cannot be found.
pub async fn survey_start_page(link: &ChromeLink, provider: &Arc<Provider>) -> Result<Survey, Failure> {
    on_start_page(link, provider, false, async |page| survey(&page.tab, provider.site()).await).await
}

async fn on_start_page<T>(
    link: &ChromeLink,
    provider: &Arc<Provider>,
    needs_editor: bool,
    look: impl AsyncFnOnce(&mut ChatPage) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut tab = take_page(link, provider, None, needs_editor).await?;
    let opened = timeout(PROBE_DEADLINE, open_new_chat(&mut tab.page, &TabContent::Used)).await;
    let opened =
        opened.unwrap_or_else(|_| Err(Failure::new(Outcome::Timeout, "the page did not become ready")));
    tab.lease.leave(match opened.as_ref().map_err(|failure| failure.outcome) {
        Ok(()) if tab.page.state.is_blank() => {
            AfterUse::As(TabContent::Ready { url: provider.site().start_url.clone() })
        }
        Err(Outcome::SignedOut | Outcome::Challenge) => AfterUse::HandOver,
        _ => AfterUse::Used,
    });
    match opened {
        Err(failure) if needs_editor || failure.outcome != Outcome::PageChanged => Err(failure),
        _ => look(&mut tab.page).await,
    }
}
