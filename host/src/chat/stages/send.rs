//! The send, which happens at most once: a last look at the editor, the record, and then the click or the key.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::enter::{Entered, ReadBack};
use super::last_look::{Change, Expected, Mend};
use crate::browser::Point;
use crate::chat::blockers::{
    BLOCKER_DEBOUNCE, EditorAccess, blocking_notice, editor_access, quoted_notice, signed_out,
};
use crate::chat::controls::opening::is_chat;
use crate::chat::delivery::Delivery;
use crate::chat::editor::reach_editor;
use crate::chat::network::NetworkTracker;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::page::view::{EditorText, SendControl};
use crate::chat::request::ExchangeRequest;
use crate::chat::sign_in::refuse_guest;
use crate::chat::tabs::TabLease;
use crate::chat::timer::{ConditionTimer, Polled, ms};
use crate::model::{Failure, Outcome, Part};

/// How often Escape may be pressed to uncover the send control.
const MOST_ESCAPES: u32 = 2;
/// An editor draws its send control a frame or so after it gets text, so this is ample on a busy machine.
const SEND_APPEARS: Duration = ms(2000);
/// The same wait where Enter sends too. It is shorter because giving up on the control costs nothing.
const BEFORE_ENTER: Duration = ms(500);
/// A site may count the tokens of a long prompt before it enables the control.
const SEND_ENABLES: Duration = ms(5000);
/// A menu or tooltip over the send control has faded by then.
const COVER_FADES: Duration = ms(500);
/// Past this many bytes, a send control that stays disabled most likely means that the prompt is too long.
const LONG_PROMPT: usize = 4000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum SendMethod {
    Click,
    Enter,
    /// A dialog has to be closed first.
    Blocked,
}

/// The script's last look at the editor before a send.
#[derive(Deserialize)]
pub struct SendCheck {
    text: ReadBack,
    /// Where to click. Without it, Enter has to do.
    point: Option<Point>,
    focused: bool,
    /// What will identify our turn.
    mark: Value,
}

impl SendCheck {
    fn can_send(&self, state: &PageState) -> bool {
        self.point.is_some() || (self.focused && state.layout().enter_sends)
    }
}

/// Waits until a click, or Enter, would send the prompt, and looks once more at all that was set up.
pub async fn prepare(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    entered: Entered,
    expected: &mut Expected,
) -> Result<Result<SendCheck, Change>, Failure> {
    let is_long = request.prompt.len() > LONG_PROMPT;
    expected.after_enter(request, entered == Entered::AsFile);
    let mut escapes = 0;
    loop {
        page.refresh().await?;
        let method = page.until(|state, timer| send_method(state, timer, entered, is_long)).await?;
        if method == SendMethod::Blocked {
            reach_editor(page).await?;
            continue;
        }
        if let Some(change) = expected.find_change(page, request).await? {
            return Ok(Err(change));
        }
        let options = json!({ "filed": entered == Entered::AsFile, "byEnter": method == SendMethod::Enter });
        let check: SendCheck = page.call("aimSend", options).await?;
        // A page that was still starting can replace its editor, and our text with it.
        if let Err(failure) = check.text.check() {
            return Ok(Err(Change { mend: Mend::Enter, failure }));
        }
        if check.can_send(&page.state) {
            // A sign-in button can appear after the editor.
            refuse_guest(&page.state, request)?;
            return Ok(Ok(check));
        }
        if escapes == MOST_ESCAPES {
            let detail = format!("something covers the send control{}", quoted_notice(&page.state));
            return Err(Failure::new(Outcome::Challenge, detail));
        }
        escapes += 1;
        page.press("Escape").await?;
        page.until(|_, timer| Ok(timer.lasted("covered", COVER_FADES).then_some(()))).await?;
    }
}

/// Puts on record that the prompt is about to go, and then sends it.
pub async fn run(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    check: SendCheck,
    lease: &mut TabLease,
    delivery: &mut Delivery,
) -> Result<(), Failure> {
    delivery.view_before = page.state.view.clone().unwrap_or_default();
    delivery.address.began_at = page.state.url.clone();
    delivery.bookmark.visit = Some(lease.pin());
    delivery.bookmark.mark = check.mark.clone();
    delivery.bookmark.setup = delivery.expected.setup.clone();
    if request.address.is_some()
        && delivery.address.url.is_none()
        && is_chat(page.provider.site(), &page.state.url)
    {
        delivery.address.url = Some(page.state.url.clone());
        delivery.bookmark.url.clone_from(&delivery.address.url);
    }
    page.follow_turn(check.mark, false);
    page.catch_up().await?;
    request.observer.before_send(&delivery.bookmark).map_err(|error| {
        Failure::new(
            Outcome::SiteError,
            format!("not sent, because the send could not be put on record: {error}"),
        )
    })?;
    page.state.network = NetworkTracker::about_to_send(&request.prompt);
    page.state.worked_at = None;
    delivery.attempted = true;
    submit(page, check.point).await
}

/// Uses the send control once more, unless the first try shows any effect meanwhile.
pub async fn retry(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    delivery: &mut Delivery,
) -> Result<(), Failure> {
    let change = delivery.expected.find_change(page, request).await?;
    let filed = page.state.composer().is_some_and(|composer| composer.draft == EditorText::Empty);
    let check: SendCheck = page.call("aimSend", json!({ "filed": filed, "again": true })).await?;
    page.refresh().await?;
    if check.text.check().is_err() || !check.can_send(&page.state) || !delivery.never_went(&page.state) {
        return Ok(());
    }
    if let Some(change) = change {
        return Err(change.failure);
    }
    request.report("the site ignored the send; trying once more");
    submit(page, check.point).await
}

async fn submit(page: &mut ChatPage, point: Option<Point>) -> Result<(), Failure> {
    match point {
        Some(point) => Ok(page.tab.click(point).await?),
        None => page.press("Enter").await,
    }
}

fn send_method(
    state: &PageState,
    timer: &mut ConditionTimer,
    entered: Entered,
    is_long: bool,
) -> Polled<SendMethod> {
    let composer = match (editor_access(state, timer)?, state.composer()) {
        (Some(EditorAccess::Covered), _) => return Ok(Some(SendMethod::Blocked)),
        (Some(EditorAccess::Clear), Some(composer)) => composer,
        _ => return Ok(None),
    };
    let was_emptied = entered == Entered::AsText && composer.draft == EditorText::Empty;
    if composer.send == SendControl::Ready || was_emptied {
        return Ok(Some(SendMethod::Click));
    }
    let is_uploading = !composer.chips.is_empty() && state.network.is_uploading();
    if is_uploading || state.view.as_ref().is_some_and(|view| view.stop) {
        return Ok(None);
    }
    if let Some(failure) = blocking_notice(state, |_, _| true) {
        return timer.fail_after("notice", BLOCKER_DEBOUNCE, || failure);
    }
    let enter_sends = state.layout().enter_sends;
    if composer.send == SendControl::Missing && enter_sends {
        let is_due = (state.has_selector(Part::Editor) && !state.has_selector(Part::Send))
            || timer.lasted("no send", BEFORE_ENTER);
        return Ok(is_due.then_some(SendMethod::Enter));
    }
    if state.view.as_ref().is_some_and(|view| view.signed_out) {
        return timer.fail_after("signed out", BLOCKER_DEBOUNCE, || {
            signed_out("the site does not send until you sign in")
        });
    }
    match composer.send {
        SendControl::Missing => timer.fail_after("no send", SEND_APPEARS, || {
            Failure::page_changed(Part::Send, "no send control was found")
        }),
        _ => timer.fail_after("disabled", SEND_ENABLES, || {
            let outcome = if is_long { Outcome::TooLong } else { Outcome::SiteError };
            Failure::new(
                outcome,
                format!("the send control stays disabled for this prompt{}", quoted_notice(state)),
            )
        }),
    }
}
