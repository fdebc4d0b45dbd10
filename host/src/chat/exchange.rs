//! One prompt from start to finish. [`run`] takes a tab and gives it back, and [`run_stages`] is all that happens in it.

use tokio::time::sleep_until;

use super::bookmark::Bookmark;
use super::connections::ChromeLink;
use super::controls::borrow::BorrowedSettings;
use super::controls::{research, wishes};
use super::delivery::Delivery;
use super::heal::page_copy::save_copy;
use super::inspection;
use super::page::ChatPage;
use super::request::{ChatAnswer, ChatTarget, ExchangeRequest};
use super::stages::acquire::LeasedPage;
use super::stages::collect::SetUpReport;
use super::stages::enter::{Entered, PasteMode};
use super::stages::last_look::Mend;
use super::stages::send::SendCheck;
use super::stages::{acquire, attach, collect, configure, enter, open, release, salvage, send, watch};
use super::stopwatch::Stopwatch;
use super::tabs::{AfterUse, TabContent};
use crate::model::{Failure, Outcome, Sent};

/// How often a change to the page before the send is mended. One that keeps coming back is the site's will.
const MOST_MENDS: u32 = 2;

pub struct FailedExchange {
    pub failure: Failure,
    /// Where the answer may yet be read, if the prompt may have gone.
    pub bookmark: Option<Bookmark>,
}

pub async fn run(
    link: &ChromeLink,
    request: &ExchangeRequest,
    mut stopwatch: Stopwatch,
) -> Result<ChatAnswer, Box<FailedExchange>> {
    let acquired = within_deadline(request, async {
        let provider = request.registry.provider(&request.provider).await?;
        stopwatch.lap("connect");
        Ok((acquire::run(link, request, &provider).await?, provider))
    });
    let (mut tab, provider) = acquired.await.map_err(|failure| FailedExchange {
        failure: without_page(failure, &request.place),
        bookmark: None,
    })?;
    let (start_url, mut settings) =
        (provider.site().start_url.clone(), BorrowedSettings::new(link, &provider));
    let mut delivery = match &request.place {
        ChatTarget::NewChat => Delivery::unsent(&start_url, None),
        ChatTarget::Continue(earlier) => Delivery::unsent(&start_url, earlier.url.clone()),
        ChatTarget::Recover(bookmark) => Delivery::recovered(&start_url, bookmark, tab.lease.pin()),
    };
    (delivery.on_arrival, delivery.address.is_temporary) =
        (settings.finished_with.clone(), request.temporary);
    let stages = run_stages(&mut tab, request, &mut delivery, &mut settings, stopwatch);
    match within_deadline(request, Box::pin(stages)).await {
        Ok(mut answer) => {
            answer.notes.extend(settings.end().await);
            inspection::report(&mut tab.page, &*request.observer, None).await;
            tab.lease.leave(match answer.outputs.unread {
                // The person may look at it there, and `resume` read it again.
                Some(_) => AfterUse::Keep { spare: None },
                None => release::after_answer(&tab.page, &request.place, &delivery),
            });
            Ok(answer)
        }
        Err(failure) => {
            let mut failure = salvage::run(&mut tab.page, &*request.observer, &mut delivery, failure).await;
            research::note_question(&mut delivery.bookmark, &failure, &*request.observer);
            settings.end().await.iter().for_each(|note| failure.detail += &format!("; {note}"));
            inspection::report(&mut tab.page, &*request.observer, Some(&failure)).await;
            tab.lease.leave(release::after_failure(&tab.page.state, &delivery, &failure));
            if failure.outcome == Outcome::PageChanged
                && !request.study
                && let Some(copy) = save_copy(&mut tab.page, &link.page_copies).await
            {
                failure.detail += &format!("; a copy of the page without its text is in {}", copy.display());
            }
            Err(FailedExchange { failure, bookmark: delivery.attempted.then_some(delivery.bookmark) }.into())
        }
    }
}

async fn run_stages(
    LeasedPage { page, lease }: &mut LeasedPage,
    request: &ExchangeRequest,
    delivery: &mut Delivery,
    settings: &mut BorrowedSettings,
    mut stopwatch: Stopwatch,
) -> Result<ChatAnswer, Failure> {
    let mut set_up = SetUpReport::default();
    if delivery.recovering {
        settings.give_back_leftovers();
        open::for_recovery(page, request, &lease.content, delivery).await?;
        stopwatch.lap("load");
    } else {
        let check =
            set_up_prompt(page, request, &lease.content, delivery, settings, &mut set_up, &mut stopwatch)
                .await?;
        page.begin_decoding(&request.prompt);
        send::run(page, request, check, lease, delivery).await?;
        settings.give_back();
    }
    stopwatch.lap("entry");
    page.is_slow = delivery.bookmark.setup.awaits_result;
    let turn = watch::run(page, request, delivery).await?;
    stopwatch.lap_at("answer", turn.ended_at);
    stopwatch.lap_at("end_detection", turn.detected_at);
    let answer = collect::run(page, request, delivery, set_up, turn).await?;
    stopwatch.lap("extraction");
    research::check(ChatAnswer { timings: stopwatch.finish(), ..answer })
}

/// The stages before the send. Each normally runs once, and again if the last look finds its work undone.
async fn set_up_prompt(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    mut content: &TabContent,
    Delivery { expected, .. }: &mut Delivery,
    settings: &mut BorrowedSettings,
    set_up: &mut SetUpReport,
    stopwatch: &mut Stopwatch,
) -> Result<SendCheck, Failure> {
    let (mut from, mut paste, mut mends) = (Mend::Open, PasteMode::InPieces, 0);
    let is_new_chat = request.place.bookmark().is_none();
    // A page that has stood ready shows the settings as they were when it was loaded.
    if (!settings.begin().await || wishes::has_any(request, page.provider.site())) && is_new_chat {
        content = &TabContent::Used;
    }
    loop {
        if from == Mend::Open {
            set_up.notes = open::run(page, request, content).await?.note.into_iter().collect();
            expected.after_open(&page.state);
        }
        if from != Mend::Enter {
            let was_loaded = from == Mend::Open && matches!(content, TabContent::New | TabContent::Used);
            let is_page_fresh = was_loaded && is_new_chat && request.address.is_none();
            let setup = configure::run(page, request, settings, is_page_fresh, &mut set_up.notes).await?;
            expected.after_configure(page, setup).await?;
            // Loading a second page is a cost of entering the prompt.
            stopwatch.lap(if paste == PasteMode::InPieces && mends == 0 { "load" } else { "entry" });
        }
        if from == Mend::Open {
            attach::run(page, request).await?;
            expected.after_attach(&page.state, request);
        }
        content = &TabContent::Used;
        let Some(entered) = enter::run(page, request, paste).await? else {
            // The site made a file of one piece of the prompt, so begin again on a newly loaded page.
            (from, paste) = (Mend::Open, PasteMode::Whole);
            continue;
        };
        let mut prepared = send::prepare(page, request, entered, expected).await?;
        while mends < MOST_MENDS && prepared.as_ref().is_err_and(|change| change.mend == Mend::Controls) {
            mends += 1;
            let mut setup = std::mem::take(&mut expected.setup);
            if mends == MOST_MENDS {
                setup.give_up_preferences(&mut set_up.notes);
            }
            configure::mend(page, request, settings, &mut setup, &mut set_up.notes).await?;
            expected.after_configure(page, setup).await?;
            prepared = send::prepare(page, request, entered, expected).await?;
        }
        match prepared {
            Ok(check) => {
                set_up.notes.extend(entered.note());
                return Ok(check);
            }
            Err(change) if mends == MOST_MENDS => return Err(change.failure),
            // Entering a prompt that has become a file would add a second file.
            Err(_) if entered == Entered::AsFile => from = Mend::Open,
            Err(change) => from = change.mend,
        }
        mends += 1;
    }
}

/// Ends `work` at the request's deadline, or when it is cancelled.
pub async fn within_deadline<T>(
    request: &ExchangeRequest,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    tokio::select! {
        biased;
        () = request.cancel.cancelled() => Err(Failure::new(Outcome::Cancelled, "stopped")),
        () = sleep_until(request.deadline) => Err(Failure::new(Outcome::Timeout, "time ran out")),
        result = work => result,
    }
}

/// Says whether the prompt went, for a failure that comes before any page is seen.
pub fn without_page(failure: Failure, target: &ChatTarget) -> Failure {
    match target {
        ChatTarget::Recover(bookmark) => {
            failure.sent(if bookmark.arrived { Sent::Yes } else { Sent::Unknown })
        }
        ChatTarget::NewChat | ChatTarget::Continue(_) => failure,
    }
}
