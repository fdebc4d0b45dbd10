//! Attaches files through the site's own file input, and waits until it has accepted every one.

use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::clock::{Clock, ms};
use super::exchange::Talk;
use super::obstacles::{blocking_notice, fail_after, wall, what_it_says};
use super::page::Judgement;
use super::seen::{Chip, ChipState, Seen, Shown};
use super::traffic::Traffic;
use crate::clock::{millis, spoken};
use crate::model::{Failure, Outcome, Part};

/// Small enough that other tabs' commands do not queue behind one for long.
const PIECE_BYTES: usize = 1 << 20;
const DEFAULT_TIMEOUT: Duration = ms(5 * 60_000);
const INPUT_APPEARS: Duration = ms(3000);
const CHIP_APPEARS: Duration = ms(5000);
/// An upload can be several requests, one after another.
const BETWEEN_REQUESTS: Duration = ms(250);

impl Talk<'_> {
    pub async fn attach_files(&mut self) -> Result<(), Failure> {
        if let Some(chip) = self.page.seen.composer().and_then(|composer| composer.chips.first()) {
            let detail = format!("the site's editor already holds the file {:?}; remove it there", chip.name);
            return Err(Failure::new(Outcome::SiteError, detail));
        }
        // One at a time, so that a failure is known to be this file's, whatever the site calls it.
        for (earlier, path) in self.request.attachments.iter().enumerate() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            self.say(format!("uploading {name}"));
            self.page.seen.traffic = Traffic::default();
            self.give_file(path, &name).await?;
            self.await_upload(&name, earlier + 1).await?;
        }
        Ok(())
    }

    pub async fn await_pasted_file(&mut self) -> Result<(), Failure> {
        self.notes.push("the site made the long prompt into an attached file".into());
        self.await_upload("the pasted prompt", self.request.attachments.len() + 1).await
    }

    /// Copies a file's bytes into the page, and returns how many there are.
    async fn copy_to_page(&mut self, path: &Path, name: &str) -> Result<usize, Failure> {
        let bytes = tokio::fs::read(path).await.map_err(|error| {
            Failure::new(Outcome::SiteError, format!("cannot read {} to attach it: {error}", path.display()))
        })?;
        let media_type = mime_guess::from_path(name).first_raw().unwrap_or_default();
        self.page.call::<()>("beginUpload", json!({ "name": name, "type": media_type })).await?;
        for piece in bytes.chunks(PIECE_BYTES) {
            self.page.call::<()>("addToUpload", json!(BASE64_STANDARD.encode(piece))).await?;
        }
        Ok(bytes.len())
    }

    /// The size of the file that the page's input took, if it has such an input.
    async fn fill_input(&mut self) -> Result<Option<usize>, Failure> {
        if let Some(size) = self.page.call("giveUpload", Value::Null).await? {
            return Ok(Some(size));
        }
        // An input that is in no document shows itself only by opening a file chooser.
        Ok(self.page.tab.call_with_file_chooser("giveUpload").await?)
    }

    async fn give_file(&mut self, path: &Path, name: &str) -> Result<(), Failure> {
        let size = self.copy_to_page(path, name).await?;
        self.page.call::<()>("expectFile", json!({ "name": name })).await?;
        let mut revealed_at = None;
        loop {
            match self.fill_input().await? {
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
                    if let Err(failure) = self.page.provider.reveal_upload(self.page.access()).await {
                        return Err(self.explain(failure).await);
                    }
                    revealed_at = Some(tokio::time::Instant::now());
                }
                Some(at) if at.elapsed() < INPUT_APPEARS => {
                    self.page.until(|_, clock| Ok(clock.lasted("no input", ms(50)).then_some(()))).await?;
                }
                Some(_) => {
                    let failure = Failure::page_changed(
                        Part::FileInput,
                        format!("the page has no file input that takes {name}"),
                    );
                    self.page.await_fix(self.page.provider.clone().stamp(), failure).await?;
                    revealed_at = None;
                }
            }
        }
    }

    async fn await_upload(&mut self, name: &str, count: usize) -> Result<(), Failure> {
        let patience = self.request.upload_timeout.unwrap_or(DEFAULT_TIMEOUT);
        let before = self.page.seen.view.as_ref().map(|view| view.notices.clone()).unwrap_or_default();
        let upload = Upload { name, count, before };
        self.page
            .until(|seen, clock| {
                if clock.lasted("uploading", patience) {
                    let detail = format!(
                        "{name} was not uploaded within {}; see --upload-timeout",
                        spoken(millis(patience))
                    );
                    return Err(Failure::new(Outcome::Timeout, detail));
                }
                upload.judge(seen, clock)
            })
            .await
    }
}

struct Upload<'a> {
    name: &'a str,
    /// How many chips there will be, with this one.
    count: usize,
    before: Vec<Shown>,
}

impl Upload<'_> {
    fn judge(&self, seen: &Seen, clock: &mut Clock) -> Judgement<()> {
        wall(seen, clock)?;
        let (Some(view), Some(composer)) = (&seen.view, seen.composer()) else { return Ok(None) };
        let rejected = || {
            Failure::new(
                Outcome::SiteError,
                format!("the site did not accept {}{}", self.name, what_it_says(seen)),
            )
        };
        if let Some(failure) = blocking_notice(seen, |shown, _| !self.before.contains(shown)) {
            return Err(Failure {
                detail: format!("{}, on uploading {}", failure.detail, self.name),
                ..failure
            });
        }
        let any = |state| composer.chips.iter().any(|chip: &Chip| chip.state == state);
        if any(ChipState::Failed) {
            return Err(rejected());
        }
        if any(ChipState::Pending) || seen.traffic.is_uploading() {
            return Ok(None);
        }
        let has_notice = view.notices.iter().any(|shown| !self.before.contains(shown));
        let was_refused =
            seen.traffic.requests.values().any(|request| request.writes && request.refusal.is_some());
        let has_chip = composer.chips.len() >= self.count;
        if was_refused || (has_notice && !has_chip) {
            return fail_after(clock, "refused", ms(1500), rejected);
        }
        if !has_chip {
            return fail_after(clock, "no chip", CHIP_APPEARS, || {
                Failure::page_changed(
                    Part::Attachment,
                    format!("the page does not show {} as attached", self.name),
                )
            });
        }
        // A site may upload only with the message, so a chip that stands with no traffic is accepted too.
        let has_uploaded = seen.traffic.last_ended_at.is_some();
        Ok(clock.lasted("accepted", if has_uploaded { BETWEEN_REQUESTS } else { ms(1500) }).then_some(()))
    }
}
