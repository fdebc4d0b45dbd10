//! Runs the provider's hooks that set up a chat: its switches, and the model.

use super::open::confirm_chat;
use crate::chat::editor::{explain_hook_failure, reach_editor};
use crate::chat::page::ChatPage;
use crate::chat::request::ExchangeRequest;
use crate::model::{Failure, Outcome, Tier, TierWish};

#[derive(Default)]
pub struct Configured {
    /// The label of the model that was chosen, if one was.
    pub model: Option<String>,
    pub note: Option<String>,
}

pub async fn run(page: &mut ChatPage, request: &ExchangeRequest) -> Result<Configured, Failure> {
    let earlier = request.place.bookmark();
    if earlier.is_none()
        && let Err(failure) = page.provider.prepare(page.access()).await
    {
        return Err(explain_hook_failure(page, failure).await);
    }
    let configured = choose_tier(page, request.tier).await?;
    // Choosing a model makes some sites leave the chat.
    if let Some(earlier) = earlier.filter(|_| request.tier.is_some()) {
        confirm_chat(page, earlier).await?;
    }
    page.refresh().await?;
    reach_editor(page).await?;
    Ok(configured)
}

async fn choose_tier(page: &mut ChatPage, wish: Option<TierWish>) -> Result<Configured, Failure> {
    let Some(wish) = wish.filter(|wish| wish.tier() != Tier::Standard) else {
        return Ok(Configured::default());
    };
    match (page.provider.select_tier(page.access(), wish.tier()).await, wish) {
        (Ok(label), _) => Ok(Configured { model: Some(label), note: None }),
        (Err(failure), _) if failure.outcome == Outcome::BrowserLost => Err(failure),
        (Err(failure), TierWish::Required(_)) => Err(explain_hook_failure(page, failure).await),
        (Err(failure), TierWish::Preferred(tier)) => {
            let note = format!("used the current model, not the {tier} one: {}", failure.detail);
            Ok(Configured { model: None, note: Some(note) })
        }
    }
}
