//! Attaches files through the site's own file input, and waits until it has accepted every one.

use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::chat::blockers::{blocking_notice, check_not_blocked, quoted_notice};
use crate::chat::editor::explain_hook_failure;
use crate::chat::network::NetworkTracker;
use crate::chat::page::ChatPage;
use crate::chat::page::state::PageState;
use crate::chat::page::view::{ChipState, FileChip, ShownNotice};
use crate::chat::request::ExchangeRequest;
use crate::chat::timer::{ConditionTimer, Polled, ms};
use crate::clock::{format_millis, millis};
use crate::input::uploads::upload_names;
use crate::model::{Failure, Outcome, Part};

/// Small enough that other tabs' commands do not queue behind one for long.
const PIECE_BYTES: usize = 1 << 20;
/// Enough for a large file on a slow connection, and for a site that then scans it.
const DEFAULT_TIMEOUT: Duration = ms(5 * 60_000);
/// A menu that holds the file input may first have to fetch its code.
const INPUT_APPEARS: Duration = ms(3000);
/// A hidden file input changes no view, so it is looked for every few frames.
const INPUT_RECHECK: Duration = ms(50);
/// A site may read and hash a large file before it shows its chip.
const CHIP_APPEARS: Duration = ms(5000);
/// A site may retry a refused request by itself, and a notice may only announce the upload.
const REFUSAL_DEBOUNCE: Duration = ms(1500);
/// An upload can be several requests, and each starts within a few frames of the end of the last.
const BETWEEN_REQUESTS: Duration = ms(250);
/// A site that uploads before the send has begun to by then.
const UPLOAD_STARTS: Duration = ms(1500);

pub async fn run(page: &mut ChatPage, request: &ExchangeRequest) -> Result<(), Failure> {
    if let Some(chip) = page.state.composer().and_then(|composer| composer.chips.first()) {
        let detail = format!("the site's editor already holds the file {:?}; remove it there", chip.name);
        return Err(Failure::new(Outcome::SiteError, detail));
    }
    // One at a time, so that a failure is known to be this file's, whatever the site calls it.
    for (earlier, (path, name)) in
        request.attachments.iter().zip(upload_names(&request.attachments)).enumerate()
    {
        request.report(format!("uploading {name}"));
        page.state.network = NetworkTracker::default();
        give_file(page, path, &name).await?;
        await_upload(page, request, &name, earlier + 1).await?;
    }
    Ok(())
}

/// Waits for the upload of a prompt that the site has made into a file.
pub async fn await_pasted_file(page: &mut ChatPage, request: &ExchangeRequest) -> Result<(), Failure> {
    await_upload(page, request, "the pasted prompt", request.attachments.len() + 1).await
}

/// Copies a file's bytes into the page, and returns how many there are.
async fn copy_to_page(page: &mut ChatPage, path: &Path, name: &str) -> Result<usize, Failure> {
    let bytes = tokio::fs::read(path).await.map_err(|error| {
        Failure::new(Outcome::SiteError, format!("cannot read {} to attach it: {error}", path.display()))
    })?;
    let media_type = mime_guess::from_path(name).first_raw().unwrap_or_default();
    page.call::<()>("beginUpload", json!({ "name": name, "type": media_type })).await?;
    for piece in bytes.chunks(PIECE_BYTES) {
        page.call::<()>("addToUpload", json!(BASE64_STANDARD.encode(piece))).await?;
    }
    Ok(bytes.len())
}

/// The size of the file that the page's input took, if it has such an input.
async fn fill_input(page: &mut ChatPage) -> Result<Option<usize>, Failure> {
    if let Some(size) = page.call("giveUpload", Value::Null).await? {
        return Ok(Some(size));
    }
    // An input that is in no document shows itself only by opening a file chooser.
    Ok(page.tab.call_with_file_chooser("giveUpload").await?)
}

async fn give_file(page: &mut ChatPage, path: &Path, name: &str) -> Result<(), Failure> {
    let size = copy_to_page(page, path, name).await?;
    page.call::<()>("expectFile", json!({ "name": name })).await?;
    let mut revealed_at = None;
    loop {
        match fill_input(page).await? {
            Some(taken) if taken == size => return Ok(()),
            Some(taken) => {
                let detail =
                    format!("the page got {taken} of the {size} bytes of {name}, so nothing was sent");
                return Err(Failure::new(Outcome::SiteError, detail));
            }
            None => {}
        }
        match revealed_at {
            None => {
                if let Err(failure) = page.provider.reveal_upload(page.access()).await {
                    return Err(explain_hook_failure(page, failure).await);
                }
                revealed_at = Some(tokio::time::Instant::now());
            }
            Some(at) if at.elapsed() < INPUT_APPEARS => {
                page.until(|_, timer| Ok(timer.lasted("no input", INPUT_RECHECK).then_some(()))).await?;
            }
            Some(_) => {
                let failure = Failure::page_changed(
                    Part::FileInput,
                    format!("the page has no file input that takes {name}"),
                );
                page.await_fix(page.provider.clone().stamp(), failure).await?;
                revealed_at = None;
            }
        }
    }
}

async fn await_upload(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    name: &str,
    count: usize,
) -> Result<(), Failure> {
    let timeout = request.upload_timeout.unwrap_or(DEFAULT_TIMEOUT);
    let before = page.state.view.as_ref().map(|view| view.notices.clone()).unwrap_or_default();
    let upload = PendingUpload { name, count, before };
    page.until(|state, timer| {
        if timer.lasted("uploading", timeout) {
            let detail = format!(
                "{name} was not uploaded within {}; see --upload-timeout",
                format_millis(millis(timeout))
            );
            return Err(Failure::new(Outcome::Timeout, detail));
        }
        upload.check(state, timer)
    })
    .await
}

struct PendingUpload<'a> {
    name: &'a str,
    /// How many chips there will be, with this one.
    count: usize,
    /// The notices that showed before the upload.
    before: Vec<ShownNotice>,
}

impl PendingUpload<'_> {
    fn check(&self, state: &PageState, timer: &mut ConditionTimer) -> Polled<()> {
        check_not_blocked(state, timer)?;
        let (Some(view), Some(composer)) = (&state.view, state.composer()) else { return Ok(None) };
        let rejected = || {
            Failure::new(
                Outcome::SiteError,
                format!("the site did not accept {}{}", self.name, quoted_notice(state)),
            )
        };
        if let Some(failure) = blocking_notice(state, |shown, _| !self.before.contains(shown)) {
            return Err(Failure {
                detail: format!("{}, on uploading {}", failure.detail, self.name),
                ..failure
            });
        }
        let any = |state| composer.chips.iter().any(|chip: &FileChip| chip.state == state);
        if any(ChipState::Failed) {
            return Err(rejected());
        }
        if any(ChipState::Pending) || state.network.is_uploading() {
            return Ok(None);
        }
        let has_notice = view.notices.iter().any(|shown| !self.before.contains(shown));
        let was_refused = state.network.has_refused_write();
        let has_chip = composer.chips.len() >= self.count;
        if was_refused || (has_notice && !has_chip) {
            return timer.fail_after("refused", REFUSAL_DEBOUNCE, rejected);
        }
        if !has_chip {
            return timer.fail_after("no chip", CHIP_APPEARS, || {
                Failure::page_changed(
                    Part::Attachment,
                    format!("the page does not show {} as attached", self.name),
                )
            });
        }
        // A site may upload only with the message, so a chip that stands with no request is accepted too.
        let has_uploaded = state.network.last_ended_at.is_some();
        Ok(timer
            .lasted("accepted", if has_uploaded { BETWEEN_REQUESTS } else { UPLOAD_STARTS })
            .then_some(()))
    }
}
