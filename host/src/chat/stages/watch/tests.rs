//! Scenarios played against `turn_status`, on a clock of our own.

use tokio::time::Instant;

use super::status::{TurnStatus, turn_status};
use crate::browser::NetworkEvent;
use crate::chat::delivery::Delivery;
use crate::chat::end::doubt::EndDoubt;
use crate::chat::end::table::EndVerdict;
use crate::chat::network::NetworkTracker;
use crate::chat::page::state::PageState;
use crate::chat::page::view::{
    ActionBar, ComposerView, EditorText, NoticePlace, PageView, SendControl, ShownNotice, TurnView,
    ViewUpdate,
};
use crate::chat::response::{DecoderResult, ResponseStatus};
use crate::chat::rules::SiteRules;
use crate::chat::timer::{ConditionTimer, ms};
use crate::model::{Failure, Layout, Notice, NoticeKind, Outcome, Part, Site, limits};

const ENDED: Option<Result<&str, Outcome>> = Some(Ok("ended"));
const NEVER_WENT: Option<Result<&str, Outcome>> = Some(Ok("never went"));
const WRITING: (bool, bool) = (true, false);
const QUIET: (bool, bool) = (false, false);
const FINISHED: (bool, bool) = (false, true);

struct Scenario {
    delivery: Delivery,
    state: PageState,
    timer: ConditionTimer,
    now: Instant,
}

impl Scenario {
    fn new(layout: Layout) -> Self {
        let parts = [Part::UserTurn, Part::Answer, Part::Stop, Part::Finished];
        let selectors = parts.map(|part| (part, vec![".x".into()])).into();
        let limit =
            |as_answer| Notice { kind: NoticeKind::RateLimited, pattern: "limit reached".into(), as_answer };
        let site = Site {
            origins: vec!["https://a.test".into()],
            layouts: vec![Layout { selectors, send_requests: vec!["/send".into()], ..layout }],
            notices: vec![
                limit(true),
                limit(false),
                Notice { kind: NoticeKind::SiteError, pattern: "went wrong".into(), as_answer: false },
            ],
            ..Site::default()
        };
        let mut state = PageState::new(SiteRules::new(&site), "https://a.test/".into());
        state.network = NetworkTracker::about_to_send("A question");
        Self {
            delivery: Delivery::unsent("https://a.test/", None),
            state,
            timer: ConditionTimer::new(),
            now: Instant::now(),
        }
    }

    /// A site whose request lasts as long as its answer, just after the send.
    fn streaming() -> Self {
        let mut scenario = Self::new(Layout { request_spans_answer: true, ..Layout::default() });
        scenario.start("send", "A question").show("", WRITING);
        scenario
    }

    fn network(&mut self, event: NetworkEvent) -> &mut Self {
        self.state.network.record(event, &self.state.rules, self.now);
        self
    }

    fn start(&mut self, id: &str, body: &str) -> &mut Self {
        let url = format!("https://a.test/{id}");
        self.network(NetworkEvent::Started { id: id.into(), url, writes: true, body: Some(body.into()) })
    }

    fn end(&mut self, id: &str, error: Option<&str>) -> &mut Self {
        self.network(NetworkEvent::Ended { id: id.into(), error: error.map(String::from) })
    }

    fn push(&mut self, view: PageView, text: &str) -> &mut Self {
        let push = ViewUpdate {
            epoch: 0,
            revision: 0,
            age_ms: 60_000,
            utc_offset: 0,
            view,
            kept: 0,
            added: text.into(),
        };
        self.state.apply(push, self.now);
        self
    }

    fn show(&mut self, text: &str, (stop, finished): (bool, bool)) -> &mut Self {
        let turn = TurnView { replied: true, blocks: 1, finished, ..TurnView::default() };
        self.push(PageView { loaded: true, stop, turn: Some(turn), ..PageView::default() }, text)
    }

    fn keep_draft(&mut self) -> &mut Self {
        let (draft, send) = (EditorText::Ours, SendControl::Ready);
        let composer = ComposerView {
            plain: true,
            enabled: true,
            max_length: None,
            untouched: false,
            draft,
            send,
            chips: Vec::new(),
        };
        self.push(PageView { loaded: true, composer: Some(composer), ..PageView::default() }, "")
    }

    fn say(&mut self, place: NoticePlace, text: &str) -> &mut Self {
        self.state.view.as_mut().unwrap().notices.push(ShownNotice { place, text: text.into() });
        self
    }

    fn decoded(&mut self, status: ResponseStatus) -> &mut Self {
        self.state.response = status;
        self
    }

    fn view(&mut self) -> &mut PageView {
        self.state.view.as_mut().unwrap()
    }

    /// The status that comes within `span`. As in use, the check runs again only when it has asked to.
    fn within(&mut self, span: u64) -> Option<Result<&'static str, Outcome>> {
        let end = self.now + ms(span);
        loop {
            self.timer.begin(self.now);
            self.delivery.note_proof(&self.state);
            if let Some(status) = turn_status(&self.state, &mut self.timer, &self.delivery, None).transpose()
            {
                return Some(status.map_err(|failure| failure.outcome).map(|status| match status {
                    TurnStatus::Ended(verdict) if verdict.settled => "settled",
                    TurnStatus::Ended(_) => "ended",
                    TurnStatus::Halted => "halted",
                    TurnStatus::NeverWent => "never went",
                }));
            }
            let wake = self.timer.wake().filter(|wake| *wake <= end);
            self.now = wake.unwrap_or(end);
            wake?;
        }
    }
}

#[test]
fn a_one_word_answer_ends_at_once() {
    assert_eq!(Scenario::streaming().show("Yes", FINISHED).end("send", None).within(50), ENDED);
}

#[test]
fn neither_a_long_silence_nor_a_flash_of_the_action_bar_is_the_end() {
    let mut scenario = Scenario::streaming();
    assert_eq!(scenario.show("One.", QUIET).within(600_000), None);
    assert_eq!(scenario.show("One.", FINISHED).within(3000), None);
    assert_eq!(scenario.show("One.", QUIET).within(20_000), None);
    assert_eq!(scenario.show("One. Two.", FINISHED).end("send", None).within(50), ENDED);
}

#[test]
fn after_a_hand_off_the_end_of_the_request_proves_nothing() {
    let mut scenario = Scenario::new(Layout::default());
    scenario.start("send", "A question").show("I", WRITING).end("send", None);
    scenario.network(NetworkEvent::SocketSent { text: "{}".into() });
    assert_eq!(scenario.show("I", QUIET).within(20_000), None);
    assert_eq!(scenario.show("I", FINISHED).within(1000), None);
    assert_eq!(scenario.show("I see.", WRITING).within(1000), None);
    assert_eq!(scenario.show("I see.", FINISHED).within(50), ENDED);
}

#[test]
fn text_that_comes_after_the_finish_is_waited_for() {
    let mut scenario = Scenario::streaming();
    assert_eq!(scenario.show("One", FINISHED).end("send", None).within(20), None);
    assert_eq!(scenario.show("One, two", FINISHED).within(1000), None);
    assert_eq!(scenario.show("One, two, three", FINISHED).within(2000), ENDED);
}

#[test]
fn a_stream_that_is_left_open_only_delays_the_end() {
    assert_eq!(Scenario::streaming().show("Done.", FINISHED).within(10_000), ENDED);
}

#[test]
fn a_cut_stream_is_a_failure_even_under_an_action_bar() {
    let mut scenario = Scenario::streaming();
    scenario.show("Half", FINISHED).end("send", Some("net::ERR_INCOMPLETE_CHUNKED_ENCODING"));
    assert_eq!(scenario.within(3000), Some(Err(Outcome::SiteError)));
}

#[test]
fn a_stream_that_takes_over_from_a_cut_one_can_finish() {
    let mut scenario = Scenario::streaming();
    assert_eq!(
        scenario.show("Half", WRITING).end("send", Some("net::ERR_NETWORK_CHANGED")).within(2000),
        None
    );
    scenario.start("resume", "");
    for _ in 0..3 {
        scenario.network(NetworkEvent::Received { id: "resume".into() });
    }
    assert_eq!(scenario.show("Half and half", FINISHED).end("resume", None).within(50), ENDED);
}

#[test]
fn a_notice_counts_in_the_sites_own_elements_or_as_the_whole_answer() {
    let limited = Some(Err(Outcome::RateLimited));
    let finished = |text| Scenario::streaming().show(text, FINISHED).end("send", None).within(3000);
    assert_eq!(finished("Limit reached"), limited);
    assert_eq!(finished("It says: limit reached"), ENDED);
    assert_eq!(Scenario::streaming().say(NoticePlace::Dialog, "Limit reached!").within(3000), limited);
    assert_eq!(
        Scenario::streaming().show("Half", FINISHED).say(NoticePlace::Turn, "Limit reached").within(3000),
        limited
    );
}

#[test]
fn the_last_answer_that_a_quota_allows_is_still_an_answer() {
    let mut scenario = Scenario::streaming();
    assert_eq!(
        scenario
            .show("Whole.", FINISHED)
            .say(NoticePlace::Banner, "Limit reached")
            .end("send", None)
            .within(50),
        ENDED
    );
}

#[test]
fn a_refused_request_is_named_by_its_status() {
    let mut scenario = Scenario::streaming();
    scenario.network(NetworkEvent::Responded { id: "send".into(), status: 429, retry_after: None });
    assert_eq!(scenario.end("send", None).within(3000), Some(Err(Outcome::RateLimited)));
}

#[test]
fn a_send_is_known_not_to_have_gone_only_if_nothing_could_have_carried_it() {
    let after = |body: &str| {
        let mut scenario = Scenario::new(Layout::default());
        assert_eq!(scenario.keep_draft().start("other", body).end("other", None).within(8000), None);
        scenario.within(4000)
    };
    assert_eq!(after("clicked"), NEVER_WENT);
    assert_eq!(after(r#"{"text":"A question"}"#), None);
}

#[test]
fn after_a_restart_a_draft_proves_nothing_unless_the_page_had_no_click() {
    let after = |untouched| {
        let mut scenario = Scenario::new(Layout::default());
        scenario.delivery.recovering = true;
        scenario.keep_draft().state.view.as_mut().unwrap().composer.as_mut().unwrap().untouched = untouched;
        scenario.within(60_000)
    };
    assert_eq!(after(true), NEVER_WENT);
    assert_eq!(after(false), Some(Err(Outcome::SiteError)));
}

#[test]
fn a_finished_request_with_no_sign_on_the_page_means_that_the_page_changed() {
    assert_eq!(
        Scenario::streaming().show("Whole.", QUIET).end("send", None).within(3000),
        Some(Err(Outcome::PageChanged))
    );
}

#[test]
fn an_answer_past_the_limit_is_refused_while_it_is_still_being_written() {
    let text = "x".repeat(limits::ANSWER_BYTES + 1);
    assert_eq!(Scenario::streaming().show(&text, WRITING).within(0), Some(Err(Outcome::TooLong)));
}

fn finished_with(text: &str) -> ResponseStatus {
    ResponseStatus::Finished { short_text: Some(text.into()), is_stated: true }
}

fn stopped() -> ResponseStatus {
    ResponseStatus::Failed(Failure::new(Outcome::SiteError, "stopped"))
}

#[test]
fn a_text_that_reads_like_a_notice_is_an_answer_if_the_response_brought_it() {
    let after = |status| {
        Scenario::streaming().show("Limit reached", FINISHED).end("send", None).decoded(status).within(3000)
    };
    assert_eq!(after(finished_with("Limit *reached*")), ENDED);
    assert_eq!(after(finished_with("Something else")), Some(Err(Outcome::RateLimited)));
}

#[test]
fn a_bad_end_in_the_response_beats_the_mark_but_waits_while_the_site_works() {
    let mut scenario = Scenario::streaming();
    assert_eq!(scenario.show("Half", WRITING).decoded(stopped()).within(20_000), None);
    assert_eq!(scenario.show("Half and", WRITING).within(20_000), None);
    assert_eq!(scenario.show("Half and", FINISHED).end("send", None).within(1000), None);
    assert_eq!(scenario.within(1000), Some(Err(Outcome::SiteError)));
}

#[test]
fn an_answer_that_the_site_offers_to_continue_has_not_failed() {
    let mut scenario = Scenario::streaming();
    scenario.show("Half", FINISHED).decoded(stopped()).view().turn.as_mut().unwrap().halted = true;
    assert_eq!(scenario.within(3000), Some(Ok("halted")));
}

#[test]
fn a_normal_end_in_the_response_ends_a_marked_turn_whose_channel_stays_open() {
    let mut scenario = Scenario::new(Layout::default());
    scenario.start("send", "A question").show("Whole.", WRITING).decoded(finished_with("Whole."));
    assert_eq!(scenario.within(60_000), None);
    assert_eq!(scenario.show("Whole.", FINISHED).within(50), ENDED);
}

#[test]
fn an_error_beside_the_stop_control_may_pass() {
    for place in [NoticePlace::Alert, NoticePlace::Banner] {
        let mut scenario = Scenario::streaming();
        assert_eq!(scenario.show("Half", WRITING).say(place, "It went wrong").within(20_000), None);
        assert_eq!(scenario.show("Half and half", FINISHED).end("send", None).within(50), ENDED);
        let mut scenario = Scenario::streaming();
        let stays = scenario.show("Half", WRITING).say(place, "It went wrong").within(40_000);
        assert_eq!(stays, Some(Err(Outcome::SiteError)));
    }
}

#[test]
fn a_refusal_outlives_a_reload_unless_the_page_sends_again() {
    let reloaded = |id: &str| {
        let mut scenario = Scenario::new(Layout::default());
        scenario.start(id, "A question");
        scenario.network(NetworkEvent::Responded { id: id.into(), status: 401, retry_after: None });
        scenario.state.network.forget_requests();
        scenario.push(PageView { loaded: true, ..PageView::default() }, "");
        scenario
    };
    for id in ["send", "unknown"] {
        assert_eq!(reloaded(id).within(3000), Some(Err(Outcome::SignedOut)), "{id}");
    }
    assert_eq!(reloaded("send").start("send", "A question").show("", WRITING).within(60_000), None);
}

#[test]
fn text_that_came_with_an_http_error_is_no_answer_though_no_pattern_names_the_request() {
    let mut scenario = Scenario::new(Layout::default());
    scenario.start("unknown", "A question");
    scenario.network(NetworkEvent::Responded { id: "unknown".into(), status: 502, retry_after: None });
    assert_eq!(
        scenario.end("unknown", None).show("Hups", FINISHED).within(3000),
        Some(Err(Outcome::SiteError))
    );
}

#[test]
fn a_turn_that_ends_with_only_its_reasoning_has_failed() {
    let mut scenario = Scenario::streaming();
    let turn = TurnView { finished: true, reasoned: true, ..TurnView::default() };
    scenario.push(PageView { loaded: true, turn: Some(turn), ..PageView::default() }, "");
    assert_eq!(scenario.end("send", None).within(3000), Some(Err(Outcome::SiteError)));
}

#[test]
fn a_healed_text_needs_an_action_bar_or_the_response_to_be_an_answer() {
    use DecoderResult::{Absent, Agreed, Disagreed};
    let verdict = EndVerdict { wait: ms(200), settled: false, healed: true };
    let doubt = |verdict, action_bar, only_retry, status, decoder| {
        let mut scenario = Scenario::streaming();
        let view = scenario.show("Hups", QUIET).decoded(status).view();
        (view.healed, view.action_bar, view.only_retry) = (vec![Part::Answer], action_bar, only_retry);
        EndDoubt::find(&scenario.state, verdict, &decoder)
    };
    let (unknown, error) = (ResponseStatus::default, Some(EndDoubt::MayBeError));
    assert_eq!(doubt(verdict, ActionBar::AfterText, false, unknown(), Absent), None);
    assert_eq!(doubt(verdict, ActionBar::AfterText, true, unknown(), Absent), error);
    assert_eq!(doubt(verdict, ActionBar::AfterText, false, unknown(), Disagreed), error);
    assert_eq!(doubt(verdict, ActionBar::Absent, false, unknown(), Agreed), error);
    assert_eq!(doubt(verdict, ActionBar::Absent, false, finished_with("Hups"), Agreed), None);
    let settled = EndVerdict { settled: true, ..verdict };
    assert_eq!(doubt(settled, ActionBar::Absent, false, unknown(), Agreed), Some(EndDoubt::OnlySettled));
}

#[test]
fn slow_work_outlasts_its_request_and_a_lost_stream() {
    const HALF_AN_HOUR: u64 = 30 * 60 * 1000;
    for (error, signs) in [(None, QUIET), (Some("net::ERR_FAILED"), WRITING)] {
        let outcomes = [false, true].map(|is_slow| {
            let mut scenario = Scenario::streaming();
            scenario.delivery.bookmark.setup.awaits_result = is_slow;
            scenario.show("Reading sources", signs).end("send", error).within(HALF_AN_HOUR)
        });
        assert!(matches!(outcomes, [Some(Err(_)), None]), "{outcomes:?}");
    }
}
