//! Puts the person's settings back, on a newly loaded page in a tab of its own. That page shows what the account has
//! now, and nothing that is done in it can disturb an answer.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::control::current;
use super::ledger::{Change, SiteLedger};
use crate::chat::connections::ChromeLink;
use crate::chat::page::ChatPage;
use crate::chat::stages::acquire::{LeasedPage, take_page};
use crate::chat::stages::open::open_new_chat;
use crate::chat::tabs::TabContent;
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome};
use crate::plugin::Provider;

/// Enough for a slow load and a few menus. Other prompts for the site wait meanwhile.
const RESTORE_DEADLINE: Duration = ms(45_000);

pub async fn fresh_page(link: &ChromeLink, provider: &Arc<Provider>) -> Result<LeasedPage, Failure> {
    let mut tab = take_page(link, provider, None, true).await?;
    open_new_chat(&mut tab.page, &TabContent::Used).await?;
    Ok(tab)
}

/// Returns a note on each setting that is not as the person had it. The caller holds the site's lock alone.
pub async fn run(link: &ChromeLink, provider: &Arc<Provider>) -> Vec<String> {
    let (ledger, mut notes) = (link.changes(&provider.site().name), Vec::new());
    if ledger.changes().is_empty() {
        return notes;
    }
    let failure = match timeout(RESTORE_DEADLINE, put_all_back(link, provider, &ledger, &mut notes)).await {
        Ok(Ok(())) => return notes,
        Ok(Err(failure)) => failure.detail,
        Err(_) => "the page took too long".into(),
    };
    notes.extend(ledger.changes().iter().map(|Change { control, theirs, .. }| {
        format!("your {control} is to be set back to {theirs} when the site is next used, since {failure}")
    }));
    notes
}

/// Takes the lock, if anything is left from an earlier host or an earlier failure.
pub async fn leftovers(link: &ChromeLink, provider: &Arc<Provider>) -> Vec<String> {
    let _alone = link.changes(&provider.site().name).lock().write_owned().await;
    run(link, provider).await
}

async fn put_all_back(
    link: &ChromeLink,
    provider: &Arc<Provider>,
    ledger: &SiteLedger,
    notes: &mut Vec<String>,
) -> Result<(), Failure> {
    let mut tab = fresh_page(link, provider).await?;
    // The last first: an effort may be on offer only with the model that we chose.
    for change in ledger.changes().iter().rev() {
        match put_back(&mut tab.page, change).await {
            Ok(()) => {}
            Err(failure) if failure.outcome == Outcome::ModelUnavailable => {
                let Change { control, theirs, .. } = change;
                notes.push(format!("your {control} could not be set back to {theirs}: {}", failure.detail));
            }
            Err(failure) => return Err(failure),
        }
        ledger.forget(&change.control);
    }
    Ok(())
}

async fn put_back(page: &mut ChatPage, Change { control, theirs, ours }: &Change) -> Result<(), Failure> {
    if ours.as_ref() == Some(theirs) {
        return Ok(());
    }
    let options = control.read_patiently(page).await?;
    if options.is_empty() && page.state.view.as_ref().is_some_and(|view| view.signed_out) {
        return Err(Failure::new(Outcome::SignedOut, "nobody is signed in"));
    }
    // Anything but our own choice means that the site did not remember it, or that the person has chosen since.
    let is_ours = |name: &String| name != theirs && ours.as_ref().is_none_or(|ours| ours == name);
    if current(&options).is_some_and(|now| is_ours(&now.name)) {
        control.choose(page, theirs).await?;
        control.confirm(page, theirs, |option| option.name == *theirs).await?;
    }
    Ok(())
}
