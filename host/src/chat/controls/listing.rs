//! Reads what an account can choose. It changes nothing.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};

use super::borrow::BorrowedSettings;
use super::control::{APPEARS_WITHIN, BETWEEN_READINGS, Control};
use super::restore::fresh_page;
use super::wishes::{best_for, controls_for};
use crate::chat::connections::ChromeLink;
use crate::chat::page::ChatPage;
use crate::chat::sign_in::shows_signed_out;
use crate::chat::timer::ms;
use crate::model::{ControlOption, Failure, Outcome, Site, TEMPORARY};
use crate::plugin::Provider;

/// Longer than a slow load and every menu together, so that those fail first with a better message.
const LISTING_DEADLINE: Duration = ms(90_000);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AccountControls {
    pub models: Vec<ListedModel>,
    /// The provider's modes that the page offers.
    pub modes: Vec<String>,
    #[serde(skip)]
    pub has_temporary_chat: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedModel {
    #[serde(flatten)]
    pub option: ControlOption,
    /// Its picker, such as `model` or `effort`.
    pub kind: String,
}

pub async fn run(link: &ChromeLink, provider: &Arc<Provider>) -> Result<AccountControls, Failure> {
    let listing = async {
        let mut settings = BorrowedSettings::new(link, provider);
        settings.begin().await;
        let mut tab = fresh_page(link, provider).await?;
        let listed = list(&mut tab.page).await?;
        if shows_signed_out(&tab.page.state) {
            return Err(Failure::new(
                Outcome::SignedOut,
                "nobody is signed in, so the account's models are not shown",
            ));
        }
        Ok(listed)
    };
    let late = |_| Err(Failure::new(Outcome::Timeout, "the page did not become ready"));
    timeout(LISTING_DEADLINE, listing).await.unwrap_or_else(late)
}

async fn list(page: &mut ChatPage) -> Result<AccountControls, Failure> {
    let mut listed = AccountControls::default();
    for (control, options) in read_models(page, |_| false).await? {
        listed
            .models
            .extend(options.into_iter().map(|option| ListedModel { option, kind: control.to_string() }));
    }
    let provider = page.provider.clone();
    for mode in provider.site().mode_names() {
        if offers(page, provider.site(), &mode).await? {
            listed.modes.push(mode);
        }
    }
    listed.has_temporary_chat = offers(page, provider.site(), TEMPORARY).await?;
    page.refresh().await?;
    Ok(listed)
}

async fn offers(page: &ChatPage, site: &Site, mode: &str) -> Result<bool, Failure> {
    // Only its own page could tell whether a mode with an address is on offer.
    if site.modes.get(mode).is_some_and(|mode| mode.url.is_some()) {
        return Ok(true);
    }
    for control in controls_for(site, mode) {
        match control.read(page).await {
            Ok(options) if options.is_empty() => {}
            Ok(options) => return Ok(best_for(&options, mode).is_some()),
            Err(failure) if failure.outcome == Outcome::ModelUnavailable => {}
            Err(failure) => return Err(failure),
        }
    }
    Ok(false)
}

pub(super) fn model_pickers(site: &Site) -> Vec<Control> {
    let pickers = site.pickers.iter().filter(|picker| picker.holds_models());
    pickers.map(|picker| Control::Picker(picker.name.clone())).collect()
}

/// The pickers of models and efforts that the page has, up to the first whose options are `is_enough`. One that does
/// not open is a failure only if no other does.
pub(super) async fn read_models(
    page: &ChatPage,
    is_enough: impl Fn(&[ControlOption]) -> bool,
) -> Result<Vec<(Control, Vec<ControlOption>)>, Failure> {
    let (pickers, deadline) = (model_pickers(page.provider.site()), Instant::now() + APPEARS_WITHIN);
    loop {
        let (mut found, mut broken) = (Vec::new(), None);
        for control in &pickers {
            match control.read(page).await {
                Ok(options) if options.is_empty() => {}
                Ok(options) => {
                    let has_enough = is_enough(&options);
                    found.push((control.clone(), options));
                    if has_enough {
                        break;
                    }
                }
                Err(failure) if failure.outcome == Outcome::ModelUnavailable => broken = Some(failure),
                Err(failure) => return Err(failure),
            }
        }
        if !found.is_empty() || pickers.is_empty() || Instant::now() >= deadline {
            return broken.filter(|_| found.is_empty()).map_or(Ok(found), Err);
        }
        sleep(BETWEEN_READINGS).await;
    }
}
