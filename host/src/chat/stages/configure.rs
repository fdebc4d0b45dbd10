//! Sets the site's controls for the prompt: its model, its modes and the kind of chat.

use super::open;
use crate::chat::address::is_same_chat;
use crate::chat::controls::borrow::BorrowedSettings;
use crate::chat::controls::opening;
use crate::chat::controls::setup::ChatSetup;
use crate::chat::controls::wishes::Chooser;
use crate::chat::editor::{explain_hook_failure, reach_editor};
use crate::chat::page::ChatPage;
use crate::chat::request::ExchangeRequest;
use crate::chat::tabs::TabContent;
use crate::model::Failure;

/// `is_page_fresh` if the page is a new chat that has just been loaded.
pub async fn run(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    settings: &mut BorrowedSettings,
    is_page_fresh: bool,
    notes: &mut Vec<String>,
) -> Result<ChatSetup, Failure> {
    let mut setup = ChatSetup::default();
    settings.look_afresh(is_page_fresh);
    let applied = async {
        let Some(earlier) = request.place.bookmark() else {
            page.provider.prepare(page.access()).await?;
            return Chooser { page, settings, setup: &mut setup, notes }.apply(request).await;
        };
        setup = earlier.setup.for_follow_up(page.provider.site());
        setup.mend(page, settings, notes).await
    };
    // Boxed, like the larger futures inside it, since each caller would otherwise hold copies of it on the stack.
    let applied = Box::pin(applied).await;
    finish(page, request, applied).await.map(|()| setup)
}

/// Makes again the choices that the page has undone. The prompt stays in the editor, since entering it may be what
/// undoes them.
pub async fn mend(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    settings: &mut BorrowedSettings,
    setup: &mut ChatSetup,
    notes: &mut Vec<String>,
) -> Result<(), Failure> {
    settings.look_afresh(false);
    let mended = setup.mend(page, settings, notes).await;
    finish(page, request, mended).await
}

async fn finish(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    set: Result<(), Failure>,
) -> Result<(), Failure> {
    if let Err(failure) = set {
        return Err(explain_hook_failure(page, failure).await);
    }
    page.refresh().await?;
    // Choosing a model makes some sites leave the page.
    match request.place.bookmark().map(|earlier| earlier.url.as_ref()) {
        Some(Some(url)) if !is_same_chat(url, &page.state.url) => {
            open::run(page, request, &TabContent::Used).await?;
        }
        Some(_) => {}
        None => opening::return_if_left(page, request).await?,
    }
    reach_editor(page).await
}
