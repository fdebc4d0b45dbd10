//! The send, which happens at most once, and the wait for its answer.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::address::Address;
use super::clock::{Clock, ms};
use super::ending::{Ending, Verdict};
use super::entry::ReadBack;
use super::exchange::Talk;
use super::obstacles::{WALL, Way, blocking_notice, fail_after, signed_out, way_to_editor, what_it_says};
use super::page::{Extract, Judgement};
use super::seen::{ChipState, Control, Draft, Seen};
use super::traffic::Traffic;
use super::{Bookmark, Observer};
use crate::browser::Point;
use crate::model::{Failure, Outcome, Part};

/// A send is tried again only on proof that the last one did nothing.
const MOST_TRIES: u32 = 2;
const MOST_MISHAPS: u32 = 2;
const MOST_CONTINUES: u32 = 20;
/// An editor enables its send control in the next frame or so.
const SEND_APPEARS: Duration = ms(2000);
const SEND_ENABLES: Duration = ms(5000);
const LONG_PROMPT: usize = 4000;
const PROGRESS_EVERY: Duration = ms(250);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Means {
    Click,
    Enter,
    /// None, until a dialog has been closed.
    Covered,
}

#[derive(Deserialize)]
struct Aim {
    text: ReadBack,
    point: Option<Point>,
    focused: bool,
    mark: Value,
}

impl Talk<'_> {
    pub async fn send(&mut self, entered: ReadBack) -> Result<(), Failure> {
        let aim = self.take_aim(entered).await?;
        // A sign-in button can appear after the editor.
        self.check_sign_in()?;
        self.commit(aim.mark).await?;
        self.fire(aim.point).await
    }

    async fn fire(&mut self, point: Option<Point>) -> Result<(), Failure> {
        match point {
            Some(point) => Ok(self.page.tab.click(point).await?),
            None => self.page.press("Enter").await,
        }
    }

    /// Waits until the prompt is whole in the editor and a click, or Enter, would send it.
    async fn take_aim(&mut self, mut entered: ReadBack) -> Result<Aim, Failure> {
        let is_long = self.request.prompt.len() > LONG_PROMPT;
        let mut mishaps = 0..MOST_MISHAPS;
        loop {
            self.page.refresh().await?;
            let means =
                self.page.until(|seen, clock| means_of_sending(seen, clock, entered, is_long)).await?;
            if means == Means::Covered {
                self.page.reach_editor().await?;
                continue;
            }
            let aiming = json!({ "filed": entered == ReadBack::Filed, "byEnter": means == Means::Enter });
            let aim: Aim = self.page.call("aimSend", aiming).await?;
            // A page that was still starting can replace its editor, and our text with it.
            if aim.text == ReadBack::Empty && mishaps.next().is_some() {
                entered = self.enter_prompt().await?;
                continue;
            }
            aim.text.check()?;
            if self.can_fire(&aim) {
                return self.check_chips(entered).map(|()| aim);
            }
            if mishaps.next().is_none() {
                let detail = format!("something covers the send control{}", what_it_says(&self.page.seen));
                return Err(Failure::new(Outcome::Challenge, detail));
            }
            self.page.press("Escape").await?;
            self.page.until(|_, clock| Ok(clock.lasted("covered", ms(500)).then_some(()))).await?;
        }
    }

    fn can_fire(&self, aim: &Aim) -> bool {
        aim.point.is_some() || (aim.focused && self.page.seen.layout().enter_sends)
    }

    /// A file may have failed or dropped out since it was accepted.
    fn check_chips(&self, entered: ReadBack) -> Result<(), Failure> {
        let chips = self.page.seen.composer().map_or(&[][..], |composer| &composer.chips);
        let expected = self.request.attachments.len() + usize::from(entered == ReadBack::Filed);
        let detail = match chips.iter().find(|chip| chip.state == ChipState::Failed) {
            Some(chip) => format!("the site did not accept {}", chip.name),
            None if chips.len() < expected => "a file is no longer attached, so nothing was sent".into(),
            None if chips.len() > expected => "the editor holds a file that we did not attach".into(),
            None => return Ok(()),
        };
        Err(Failure::new(Outcome::SiteError, detail))
    }

    /// Uses the send control once more, unless the first try shows any sign of life meanwhile.
    async fn send_again(&mut self) -> Result<(), Failure> {
        let filed = self.page.seen.composer().is_some_and(|composer| composer.draft == Draft::Empty);
        let aim: Aim = self.page.call("aimSend", json!({ "filed": filed, "again": true })).await?;
        self.page.refresh().await?;
        if aim.text.check().is_err() || !self.can_fire(&aim) || !self.ending.never_went(&self.page.seen) {
            return Ok(());
        }
        self.say("the site ignored the send; trying once more");
        self.fire(aim.point).await
    }

    /// Puts on record that the prompt is about to go.
    async fn commit(&mut self, mark: Value) -> Result<(), Failure> {
        self.ending = Ending { before: self.page.seen.view.clone().unwrap_or_default(), ..Ending::default() };
        self.address.began_at = self.page.seen.url.clone();
        self.bookmark.visit = Some(self.lease.pin());
        self.bookmark.mark = mark.clone();
        self.page.follow_turn(mark, false);
        self.page.catch_up().await?;
        self.request.observer.before_send(&self.bookmark).map_err(|error| {
            Failure::new(
                Outcome::SiteError,
                format!("not sent, because the send could not be put on record: {error}"),
            )
        })?;
        self.page.seen.traffic = Traffic::about_to_send(&self.request.prompt);
        self.page.seen.worked_at = None;
        self.tried = true;
        Ok(())
    }

    /// The finished turn, and whether settled text was the only sign of its end.
    pub async fn await_answer(&mut self) -> Result<(Extract, bool), Failure> {
        let (mut tries, mut continues) = (1, 0);
        let mut reporter = Reporter { observer: &*self.request.observer, units: 0, at: Instant::now() };
        loop {
            let Self { page, ending, bookmark, address, .. } = self;
            let verdict = page.until(|seen, clock| {
                let verdict = ending.judge(seen, clock);
                let is_due = ending.arrived && !ending.turn_seen && !ending.recovering;
                address.follow(seen, seen.turn().is_some() || is_due, Instant::now())?;
                reporter.report(seen, clock, ending, bookmark, address);
                verdict
            });
            match verdict.await? {
                Verdict::Ended { settled } => {
                    let seen = &self.page.seen;
                    let signs = [seen.finish.map(|finish| finish.at), seen.text_changed_at, seen.worked_at];
                    let (ended_at, judged_at) = (signs.into_iter().flatten().max(), Instant::now());
                    let Some(extract) = self.page.read(Some(seen.revision)).await? else { continue };
                    self.stopwatch.lap_at("answer", ended_at.unwrap_or(judged_at));
                    self.stopwatch.lap_at("end_detection", judged_at);
                    self.await_address().await;
                    return Ok((extract, settled));
                }
                Verdict::Halted => {
                    continues += 1;
                    self.resume_answer(continues).await?;
                }
                Verdict::NeverWent if self.ending.recovering => {
                    self.tried = false;
                    return Err(Failure::new(
                        Outcome::SiteError,
                        "the prompt was still in the editor, unsent",
                    ));
                }
                Verdict::NeverWent if tries == MOST_TRIES => {
                    if self.page.seen.view.as_ref().is_some_and(|view| view.signed_out) {
                        return Err(signed_out("the site does not send until you sign in"));
                    }
                    let detail = format!(
                        "the site does not react to its send control{}",
                        what_it_says(&self.page.seen)
                    );
                    return Err(Failure::new(Outcome::SiteError, detail));
                }
                Verdict::NeverWent => {
                    tries += 1;
                    self.send_again().await?;
                }
            }
        }
    }

    /// The answer is in hand, so nothing that goes wrong here fails the step.
    async fn await_address(&mut self) {
        let Self { page, bookmark, address, .. } = self;
        let settled = page.until(|seen, clock| {
            address.follow(seen, true, Instant::now())?;
            Ok(address.is_final(seen, clock).then_some(()))
        });
        let _ = settled.await;
        bookmark.url.clone_from(&address.url);
    }

    async fn resume_answer(&mut self, count: u32) -> Result<(), Failure> {
        let cut_short =
            || Failure::new(Outcome::SiteError, "the site cut the answer short, and would not go on");
        self.page.seen.traffic.forget_requests();
        self.ending.continued_at = Some(Instant::now());
        if count > MOST_CONTINUES || !self.page.click(Part::Continue).await? {
            return Err(cut_short());
        }
        if count == 1 {
            self.notes.push("the site cut the answer short, and was asked to continue".into());
        }
        let asked_at = self.ending.continued_at;
        self.page
            .until(|seen, clock| {
                match seen.turn().is_some_and(|turn| turn.halted) && seen.text_changed_at < asked_at {
                    true => fail_after(clock, "halted", ms(10_000), cut_short),
                    false => Ok(Some(())),
                }
            })
            .await
    }
}

fn means_of_sending(seen: &Seen, clock: &mut Clock, entered: ReadBack, is_long: bool) -> Judgement<Means> {
    let composer = match (way_to_editor(seen, clock)?, seen.composer()) {
        (Some(Way::Covered), _) => return Ok(Some(Means::Covered)),
        (Some(Way::Clear), Some(composer)) => composer,
        _ => return Ok(None),
    };
    let was_emptied = entered == ReadBack::Intact && composer.draft == Draft::Empty;
    if composer.send == Control::Ready || was_emptied {
        return Ok(Some(Means::Click));
    }
    let is_uploading = !composer.chips.is_empty() && seen.traffic.is_uploading();
    if is_uploading || seen.view.as_ref().is_some_and(|view| view.stop) {
        return Ok(None);
    }
    if let Some(failure) = blocking_notice(seen, |_, _| true) {
        return fail_after(clock, "notice", WALL, || failure);
    }
    let enter_sends = seen.layout().enter_sends;
    if composer.send == Control::Missing && enter_sends {
        let is_due =
            (seen.knows(Part::Editor) && !seen.knows(Part::Send)) || clock.lasted("no send", ms(500));
        return Ok(is_due.then_some(Means::Enter));
    }
    if seen.view.as_ref().is_some_and(|view| view.signed_out) {
        return fail_after(clock, "signed out", WALL, || {
            signed_out("the site does not send until you sign in")
        });
    }
    match composer.send {
        Control::Missing => fail_after(clock, "no send", SEND_APPEARS, || {
            Failure::page_changed(Part::Send, "no send control was found")
        }),
        _ => fail_after(clock, "disabled", SEND_ENABLES, || {
            let outcome = if is_long { Outcome::TooLong } else { Outcome::SiteError };
            Failure::new(
                outcome,
                format!("the send control stays disabled for this prompt{}", what_it_says(seen)),
            )
        }),
    }
}

/// Tells the caller what a judgement has learnt.
struct Reporter<'a> {
    observer: &'a dyn Observer,
    units: usize,
    at: Instant,
}

impl Reporter<'_> {
    fn report(
        &mut self,
        seen: &Seen,
        clock: &mut Clock,
        ending: &Ending,
        bookmark: &mut Bookmark,
        address: &Address,
    ) {
        let is_news = ending.arrived && !bookmark.arrived;
        if is_news || address.url != bookmark.url || (ending.turn_seen && !bookmark.turn_seen) {
            bookmark.url.clone_from(&address.url);
            bookmark.provisional = address.is_provisional(seen);
            bookmark.arrived = true;
            bookmark.turn_seen |= ending.turn_seen;
            self.observer.sent(bookmark);
        }
        if is_news {
            self.observer.progress("sent".into(), false);
        }
        if seen.text_units() != self.units && (self.units == 0 || clock.passed(self.at, PROGRESS_EVERY)) {
            (self.units, self.at) = (seen.text_units(), Instant::now());
            self.observer.progress(format!("writing, {} characters", grouped(self.units)), true);
        }
    }
}

fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
