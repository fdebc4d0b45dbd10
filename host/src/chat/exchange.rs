//! One prompt from start to finish, and what is left behind when it fails.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout};

use super::address::Address;
use super::clock::ms;
use super::ending::{Ending, answer_too_long};
use super::page::{Extract, Page};
use super::seen::Seen;
use super::session::Link;
use super::tabs::{Lease, Leave};
use super::{Answer, Bookmark, Exchange, Findings, Place, markdown};
use crate::clock::millis;
use crate::model::{Failure, Outcome, Part, Sent, limits};

/// For pressing stop and reading the partial text, once the outcome is already decided.
const LAST_WORDS: Duration = ms(4000);
/// A role may ask again at once, and a site may still be saving the chat.
const AFTER_ANSWER: Duration = ms(400);
/// A conversation that has had one follow-up is likely to have another.
const AFTER_FOLLOW_UP: Duration = ms(120_000);

/// The state of one exchange. Its stages are in `opening`, `entry`, `upload` and `sending`.
pub struct Talk<'a> {
    pub request: &'a Exchange,
    // Before the lease, so that the tab is at rest by the time that another can take it.
    pub page: Page,
    pub lease: Lease,
    pub bookmark: Bookmark,
    pub ending: Ending,
    /// The send control has been used, so the prompt may have gone.
    pub tried: bool,
    pub address: Address,
    pub model: Option<String>,
    pub notes: Vec<String>,
    pub stopwatch: Stopwatch,
}

pub struct Stopwatch {
    last: Instant,
    phases: BTreeMap<String, u64>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Instant::now(), phases: BTreeMap::new() }
    }

    pub fn lap(&mut self, phase: &str) {
        self.lap_at(phase, Instant::now());
    }

    pub fn lap_at(&mut self, phase: &str, end: Instant) {
        let end = end.max(self.last);
        *self.phases.entry(phase.into()).or_default() += millis(end - self.last);
        self.last = end;
    }
}

/// How an exchange failed, and where its answer may yet be read.
pub struct Setback {
    pub failure: Failure,
    pub bookmark: Option<Bookmark>,
}

/// Ends `work` at the request's deadline, or when it is cancelled.
pub async fn bounded<T>(
    request: &Exchange,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::select! {
        biased;
        () = request.cancel.cancelled() => Err(Failure::new(Outcome::Cancelled, "stopped")),
        () = sleep_until(request.deadline) => Err(Failure::new(Outcome::Timeout, "time ran out")),
        result = work => result,
    }
}

/// For a failure that comes before any page is seen.
pub fn unopened(failure: Failure, place: &Place) -> Failure {
    match place {
        Place::Recover(bookmark) => failure.sent(if bookmark.arrived { Sent::Yes } else { Sent::Unknown }),
        Place::NewChat | Place::Continue(_) => failure,
    }
}

pub async fn run(link: &Link, request: &Exchange, stopwatch: Stopwatch) -> Result<Answer, Box<Setback>> {
    let mut talk = match bounded(request, Talk::begin(link, request, stopwatch)).await {
        Ok(talk) => talk,
        Err(failure) => {
            return Err(Setback { failure: unopened(failure, &request.place), bookmark: None }.into());
        }
    };
    match bounded(request, Box::pin(talk.converse())).await {
        Ok(answer) => {
            talk.leave_answered();
            Ok(answer)
        }
        Err(failure) => {
            let mut failure = talk.give_up(failure).await;
            if failure.outcome == Outcome::PageChanged
                && !request.study
                && let Some(copy) = talk.page.save_copy(&link.page_copies).await
            {
                failure.detail += &format!("; a copy of the page without its text is in {}", copy.display());
            }
            Err(Setback { failure, bookmark: talk.tried.then(|| talk.bookmark.clone()) }.into())
        }
    }
}

impl Talk<'_> {
    async fn converse(&mut self) -> Result<Answer, Failure> {
        self.open().await?;
        self.stopwatch.lap("load");
        if !matches!(self.request.place, Place::Recover(_)) {
            self.attach_files().await?;
            let entered = self.enter_prompt().await?;
            self.send(entered).await?;
        }
        self.stopwatch.lap("entry");
        let (extract, settled) = self.await_answer().await?;
        let answer = self.convert(extract, settled).await?;
        self.stopwatch.lap("extraction");
        Ok(Answer { timings: std::mem::take(&mut self.stopwatch.phases), ..answer })
    }

    pub fn say(&self, text: impl Into<String>) {
        self.request.observer.progress(text.into(), false);
    }

    async fn convert(&mut self, extract: Extract, settled: bool) -> Result<Answer, Failure> {
        let Extract { html, sources, incomplete, reasoning, model } = extract;
        if let Some(why) = incomplete {
            return Err(Failure::page_changed(Part::CodeText, why));
        }
        let (markdown, reasoning) = (to_markdown(html).await, to_markdown(reasoning).await);
        if markdown.len() > limits::ANSWER_BYTES {
            return Err(answer_too_long());
        }
        if markdown.trim().is_empty() {
            return Err(Failure::new(Outcome::SiteError, "the site gave an empty answer"));
        }
        let findings =
            if self.request.study { self.page.findings(settled).await? } else { Findings::default() };
        let mut notes = std::mem::take(&mut self.notes);
        if settled {
            notes.push(
                "the site gave no sign of the end, so the answer was taken once its text had settled".into(),
            );
        }
        Ok(Answer {
            markdown,
            reasoning: Some(markdown::unquoted(reasoning)).filter(|text| !text.trim().is_empty()),
            sources,
            model: Some(model).filter(|label| !label.is_empty()).or(self.model.take()),
            bookmark: self.bookmark.clone(),
            healed: !self.page.healed.is_empty() || self.ending.healed,
            findings,
            settled,
            notes,
            plugin: self.page.provider.stamp().into(),
            timings: BTreeMap::new(),
        })
    }

    fn leave_answered(&mut self) {
        let pause =
            if matches!(self.request.place, Place::Continue(_)) { AFTER_FOLLOW_UP } else { AFTER_ANSWER };
        self.lease.leave(match self.bookmark.url {
            Some(_) => Leave::Renew { provider: self.page.provider.clone(), pause },
            // Without an address, this tab is the only way back to the chat.
            None => Leave::Keep { spare: Some(self.page.provider.clone()) },
        });
    }

    async fn give_up(&mut self, mut failure: Failure) -> Failure {
        let awaited = self.page.fixes.take().and_then(|fixes| fixes.awaited);
        if let (Outcome::Timeout, Some((unfixed, _))) = (failure.outcome, awaited) {
            failure = unfixed;
        }
        if self.tried && !self.address.was_left {
            let _ = timeout(LAST_WORDS, self.salvage(&mut failure)).await;
            let seen = &self.page.seen;
            let plain = [&seen.text, &seen.lost_text].into_iter().find(|text| !text.is_empty());
            let plain = plain.filter(|_| !self.address.was_left);
            let partial = failure.partial.take().or_else(|| plain.cloned());
            let is_notice = seen.rules.notice_as_answer(&seen.text).is_some();
            failure.partial = partial.filter(|_| !is_notice).map(|mut text| {
                text.truncate(text.floor_char_boundary(limits::ANSWER_BYTES));
                text
            });
        }
        if failure.outcome == Outcome::Timeout {
            failure.detail += self.stage();
        }
        failure.sent = self.was_sent(&failure);
        self.lease.leave(match (failure.outcome, failure.sent) {
            _ if self.was_taken_away() => Leave::Disown,
            (Outcome::BrowserLost, Sent::No) => Leave::Close,
            (Outcome::SignedOut | Outcome::Challenge, Sent::No) => Leave::HandOver,
            (_, Sent::No)
            | (Outcome::Cancelled | Outcome::Refused | Outcome::RateLimited | Outcome::TooLong, _) => {
                Leave::Used
            }
            _ if self.bookmark.spoiled.is_some() => Leave::Used,
            _ => Leave::Keep { spare: None },
        });
        failure
    }

    /// After the send, a page that is neither our chat nor a way back to it is one that the person went to.
    fn was_taken_away(&self) -> bool {
        let Seen { rules, url, .. } = &self.page.seen;
        let is_elsewhere = url.starts_with("http")
            && !(rules.allows(url) || rules.is_sign_in(url) || rules.is_challenge(url));
        self.address.was_left || (self.tried && is_elsewhere)
    }

    /// Stops the site if the person asked for that, and reads what it has written.
    async fn salvage(&mut self, failure: &mut Failure) -> Result<(), Failure> {
        if self.page.seen.traffic.cut.as_ref().is_some_and(|cut| cut.ours)
            && failure.outcome == Outcome::SiteError
        {
            self.spoil("its stream was cut");
        }
        if self.page.seen.view.as_ref().is_some_and(|view| view.stopped) {
            self.spoil("it was stopped");
        }
        self.page.refresh().await?;
        self.address.follow(&self.page.seen, self.page.seen.turn().is_some(), Instant::now())?;
        if self.bookmark.url != self.address.url {
            (self.bookmark.url, self.bookmark.arrived) = (self.address.url.clone(), true);
            self.request.observer.sent(&self.bookmark);
        }
        let is_unwanted = failure.outcome == Outcome::Cancelled || *failure == answer_too_long();
        if is_unwanted && self.page.seen.finish.is_none() {
            self.spoil("it was stopped");
            // Just after the send, the stop control may be yet to come.
            let shows = self.page.until(|seen, clock| {
                let shows = seen.view.as_ref().is_some_and(|view| view.stop);
                Ok((shows || seen.turn().is_some() || clock.lasted("no stop", ms(1000))).then_some(()))
            });
            shows.await?;
            self.page.click(Part::Stop).await?;
        }
        if self.page.seen.text.len() <= limits::ANSWER_BYTES
            && let Some(extract) = self.page.read(None).await?
        {
            failure.partial = Some(to_markdown(extract.html).await).filter(|text| !text.trim().is_empty());
        }
        Ok(())
    }

    /// A later recovery would see an answer that looks finished.
    fn spoil(&mut self, why: &str) {
        self.bookmark.spoiled = Some(why.into());
        if self.bookmark.arrived {
            self.request.observer.sent(&self.bookmark);
        }
    }

    fn was_sent(&self, failure: &Failure) -> Sent {
        // Only a failure that the page has shown for a while rules out a send that is merely slow.
        let is_shown =
            !matches!(failure.outcome, Outcome::Timeout | Outcome::Cancelled | Outcome::BrowserLost);
        if self.ending.arrived
            || self.page.turn_seen
            || (self.tried && self.page.seen.traffic.send().is_some())
        {
            Sent::Yes
        } else if !self.tried
            || (is_shown && !self.ending.recovering && self.ending.never_went(&self.page.seen))
        {
            Sent::No
        } else {
            Sent::Unknown
        }
    }

    fn stage(&self) -> &'static str {
        let seen = &self.page.seen;
        match (self.tried, seen.turn()) {
            (false, _) if seen.composer().is_none() => " before the page showed an editor",
            (false, _) => " before the prompt was sent",
            (true, None) => " before the site showed the prompt",
            (true, Some(_)) if seen.text.is_empty() => " before the answer began",
            (true, Some(_)) => " before the answer was finished",
        }
    }
}

pub async fn to_markdown(html: String) -> String {
    const QUICK: usize = 20_000;
    if html.len() < QUICK {
        return markdown::from_html(&html);
    }
    let converting = tokio::task::spawn_blocking(move || markdown::from_html(&html));
    converting.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
