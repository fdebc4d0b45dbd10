//! One prompt from start to finish. [`run`] takes a tab and gives it back, and [`run_stages`] is all that happens in it.

use tokio::time::sleep_until;

use super::bookmark::Bookmark;
use super::connections::ChromeLink;
use super::delivery::Delivery;
use super::heal::page_copy::save_copy;
use super::request::{ChatAnswer, ChatTarget, ExchangeRequest};
use super::stages::acquire::LeasedPage;
use super::stages::collect::SetUpReport;
use super::stages::enter::PasteMode;
use super::stages::{acquire, attach, collect, configure, enter, open, release, salvage, send, watch};
use super::stopwatch::Stopwatch;
use super::tabs::TabContent;
use crate::model::{Failure, Outcome, Sent};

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
        Ok((acquire::run(link, request, &provider).await?, provider.site().start_url.clone()))
    });
    let (mut tab, start_url) = acquired.await.map_err(|failure| FailedExchange {
        failure: without_page(failure, &request.place),
        bookmark: None,
    })?;
    let mut delivery = match &request.place {
        ChatTarget::NewChat => Delivery::unsent(&start_url, None),
        ChatTarget::Continue(earlier) => Delivery::unsent(&start_url, earlier.url.clone()),
        ChatTarget::Recover(bookmark) => Delivery::recovered(&start_url, bookmark, tab.lease.pin()),
    };
    match within_deadline(request, Box::pin(run_stages(&mut tab, request, &mut delivery, stopwatch))).await {
        Ok(answer) => {
            tab.lease.leave(release::after_answer(&tab.page, &request.place, &delivery));
            Ok(answer)
        }
        Err(failure) => {
            let mut failure = salvage::run(&mut tab.page, &*request.observer, &mut delivery, failure).await;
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
    mut stopwatch: Stopwatch,
) -> Result<ChatAnswer, Failure> {
    let mut set_up = SetUpReport::default();
    if delivery.recovering {
        open::for_recovery(page, &lease.content, delivery).await?;
        stopwatch.lap("load");
    } else {
        let (mut content, mut paste, mut repairs) = (lease.content.clone(), PasteMode::InPieces, 0);
        // Both loops normally run once.
        let check = 'page: loop {
            let opened = open::run(page, request, &content).await?;
            let configured = configure::run(page, request).await?;
            set_up.notes.extend(opened.note.into_iter().chain(configured.note));
            set_up.model = configured.model.or(set_up.model);
            // Loading a second page is a cost of entering the prompt.
            stopwatch.lap(if paste == PasteMode::InPieces { "load" } else { "entry" });
            attach::run(page, request).await?;
            while let Some(entered) = enter::run(page, request, paste).await? {
                set_up.notes.extend(entered.note());
                if let Some(check) = send::prepare(page, request, entered, &mut repairs).await? {
                    break 'page check;
                }
            }
            // The site made a file of one piece of the prompt, so begin again on a newly loaded page.
            (content, paste) = (TabContent::Used, PasteMode::Whole);
        };
        send::run(page, request, check, lease, delivery).await?;
    }
    stopwatch.lap("entry");
    let turn = watch::run(page, request, delivery).await?;
    stopwatch.lap_at("answer", turn.ended_at);
    stopwatch.lap_at("end_detection", turn.detected_at);
    let answer = collect::run(page, request, delivery, set_up, turn).await?;
    stopwatch.lap("extraction");
    Ok(ChatAnswer { timings: stopwatch.finish(), ..answer })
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
