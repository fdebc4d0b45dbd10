//! Reads a saved page as a provider would read the live one, with the page's scripts and the network off.

use serde_json::json;

use super::probe::{Survey, survey};
use super::script::SCRIPT;
use crate::browser::{Cdp, Discovery, ScratchChrome, Tab};
use crate::model::{ChromeSettings, Failure, Outcome, Site};

/// Uses a Chrome of its own, so that none need be running. Where there is none to start, a named one will do.
pub async fn survey_saved(settings: &ChromeSettings, site: &Site, html: &str) -> Result<Survey, Failure> {
    let lost = |why| Failure::new(Outcome::BrowserLost, why);
    match ScratchChrome::start(settings).await {
        Ok(chrome) => {
            let surveyed = survey_in(&chrome.cdp, site, html).await;
            chrome.close().await;
            surveyed
        }
        Err(_) if settings.endpoint.is_some() => {
            let chrome = Discovery::search(settings).await.connect(settings, &|_| ()).await.map_err(lost)?;
            survey_in(&chrome.cdp, site, html).await
        }
        Err(why) => Err(lost(why)),
    }
}

async fn survey_in(cdp: &Cdp, site: &Site, html: &str) -> Result<Survey, Failure> {
    let id = cdp.open_tab("about:blank", false).await?;
    let surveyed = async {
        let tab = Tab::attach(cdp, &id, SCRIPT).await?;
        tab.disable_scripts().await?;
        tab.call::<()>("showSavedPage", json!({ "html": html })).await?;
        survey(&tab, site).await
    };
    let surveyed = surveyed.await;
    cdp.close_tab(&id).await;
    surveyed
}
