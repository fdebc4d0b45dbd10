//! Gets past whatever covers the editor. Every stage before the send needs this, since a dialog can come at any time.

use std::time::Duration;

use super::blockers::{EditorAccess, check_not_blocked, editor_access, stuck_dialog};
use super::page::ChatPage;
use super::timer::ms;
use crate::model::{Failure, Part};

/// A dialog's closing animation is over well within this.
const DIALOG_CLOSES: Duration = ms(1000);
/// Dialogs can come one after another.
const MOST_DIALOGS: usize = 4;

/// Waits for an editor that can be typed into, closing announcements on the way. It agrees to nothing.
pub async fn reach_editor(page: &mut ChatPage) -> Result<(), Failure> {
    for _ in 0..MOST_DIALOGS {
        if let EditorAccess::Clear = page.until(editor_access).await? {
            return Ok(());
        }
        let dialog = page.state.view.as_ref().map(|view| view.notices.clone());
        if !page.click(Part::Dismiss).await? {
            page.press("Escape").await?;
        }
        let closed = page.until(|state, timer| {
            check_not_blocked(state, timer)?;
            let stays = state
                .view
                .as_ref()
                .is_some_and(|view| view.covered && Some(&view.notices) == dialog.as_ref());
            match stays {
                true if timer.lasted("stays", DIALOG_CLOSES) => Err(stuck_dialog(state)),
                true => Ok(None),
                false => Ok(Some(())),
            }
        });
        closed.await?;
    }
    Err(stuck_dialog(&page.state))
}

/// A limit or a sign-in that came up during a provider's hook explains its failure better than the hook can.
pub async fn explain_hook_failure(page: &mut ChatPage, failure: Failure) -> Failure {
    let blocker = async {
        page.refresh().await?;
        page.until(editor_access).await
    };
    blocker.await.err().unwrap_or(failure)
}
