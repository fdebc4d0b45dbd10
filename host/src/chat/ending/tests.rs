//! Scenarios played against the judge, on a clock of our own.

use super::*;
use crate::browser::NetworkEvent;
use crate::chat::rules::Rules;
use crate::chat::seen::{Composer, Control, Push};
use crate::chat::traffic::Traffic;
use crate::model::{Layout, Notice, Site};

const ENDED: Option<Result<Verdict, Outcome>> = Some(Ok(Verdict::Ended { settled: false }));
const WRITING: (bool, bool) = (true, false);
const QUIET: (bool, bool) = (false, false);
const FINISHED: (bool, bool) = (false, true);

struct Play {
    ending: Ending,
    seen: Seen,
    clock: Clock,
    now: Instant,
}

impl Play {
    fn new(layout: Layout) -> Self {
        let parts = [Part::UserTurn, Part::Answer, Part::Stop, Part::Finished];
        let selectors = parts.map(|part| (part, vec![".x".into()])).into();
        let limit =
            |as_answer| Notice { kind: NoticeKind::RateLimited, pattern: "limit reached".into(), as_answer };
        let site = Site {
            origins: vec!["https://a.test".into()],
            layouts: vec![Layout { selectors, send_requests: vec!["/send".into()], ..layout }],
            notices: vec![limit(true), limit(false)],
            ..Site::default()
        };
        let mut seen = Seen::new(Rules::new(&site), "https://a.test/".into());
        seen.traffic = Traffic::about_to_send("A question");
        Self { ending: Ending::default(), seen, clock: Clock::new(), now: Instant::now() }
    }

    /// A site whose request lasts as long as its answer, just after the send.
    fn streaming() -> Self {
        let mut play = Self::new(Layout { request_spans_answer: true, ..Layout::default() });
        play.start("send", "A question").show("", WRITING);
        play
    }

    fn network(&mut self, event: NetworkEvent) -> &mut Self {
        self.seen.traffic.take(event, &self.seen.rules, self.now);
        self
    }

    fn start(&mut self, id: &str, body: &str) -> &mut Self {
        let url = format!("https://a.test/{id}");
        self.network(NetworkEvent::Started { id: id.into(), url, writes: true, body: Some(body.into()) })
    }

    fn end(&mut self, id: &str, error: Option<&str>) -> &mut Self {
        self.network(NetworkEvent::Ended { id: id.into(), error: error.map(String::from) })
    }

    fn push(&mut self, view: View, text: &str) -> &mut Self {
        let push =
            Push { epoch: 0, revision: 0, age_ms: 60_000, utc_offset: 0, view, kept: 0, added: text.into() };
        self.seen.take(push, self.now);
        self
    }

    fn show(&mut self, text: &str, (stop, finished): (bool, bool)) -> &mut Self {
        let turn = Turn { replied: true, blocks: 1, finished, halted: false };
        self.push(View { loaded: true, stop, turn: Some(turn), ..View::default() }, text)
    }

    fn keep_draft(&mut self) -> &mut Self {
        let (draft, send) = (Draft::Ours, Control::Ready);
        let composer = Composer {
            plain: true,
            enabled: true,
            max_length: None,
            untouched: false,
            draft,
            send,
            chips: Vec::new(),
        };
        self.push(View { loaded: true, composer: Some(composer), ..View::default() }, "")
    }

    fn say(&mut self, place: Spot, text: &str) -> &mut Self {
        self.seen.view.as_mut().unwrap().notices.push(Shown { place, text: text.into() });
        self
    }

    /// The verdict that comes within `span`. As in use, the judge wakes only when it has asked to.
    fn within(&mut self, span: u64) -> Option<Result<Verdict, Outcome>> {
        let end = self.now + ms(span);
        loop {
            self.clock.begin(self.now);
            let judged = self.ending.judge(&self.seen, &mut self.clock);
            if let Some(verdict) = judged.map_err(|failure| failure.outcome).transpose() {
                return Some(verdict);
            }
            let wake = self.clock.wake().filter(|wake| *wake <= end);
            self.now = wake.unwrap_or(end);
            wake?;
        }
    }
}

#[test]
fn a_one_word_answer_ends_at_once() {
    assert_eq!(Play::streaming().show("Yes", FINISHED).end("send", None).within(50), ENDED);
}

#[test]
fn neither_a_long_silence_nor_a_flash_of_the_action_bar_is_the_end() {
    let mut play = Play::streaming();
    assert_eq!(play.show("One.", QUIET).within(600_000), None);
    assert_eq!(play.show("One.", FINISHED).within(3000), None);
    assert_eq!(play.show("One.", QUIET).within(20_000), None);
    assert_eq!(play.show("One. Two.", FINISHED).end("send", None).within(50), ENDED);
}

#[test]
fn after_a_hand_off_the_end_of_the_request_proves_nothing() {
    let mut play = Play::new(Layout::default());
    play.start("send", "A question").show("I", WRITING).end("send", None);
    play.network(NetworkEvent::SocketSent { text: "{}".into() });
    assert_eq!(play.show("I", QUIET).within(20_000), None);
    assert_eq!(play.show("I", FINISHED).within(1000), None);
    assert_eq!(play.show("I see.", WRITING).within(1000), None);
    assert_eq!(play.show("I see.", FINISHED).within(50), ENDED);
}

#[test]
fn text_that_comes_after_the_finish_is_waited_for() {
    let mut play = Play::streaming();
    assert_eq!(play.show("One", FINISHED).end("send", None).within(20), None);
    assert_eq!(play.show("One, two", FINISHED).within(1000), None);
    assert_eq!(play.show("One, two, three", FINISHED).within(2000), ENDED);
}

#[test]
fn a_stream_that_is_left_open_only_delays_the_end() {
    assert_eq!(Play::streaming().show("Done.", FINISHED).within(10_000), ENDED);
}

#[test]
fn a_cut_stream_is_a_failure_even_under_an_action_bar() {
    let mut play = Play::streaming();
    play.show("Half", FINISHED).end("send", Some("net::ERR_INCOMPLETE_CHUNKED_ENCODING"));
    assert_eq!(play.within(3000), Some(Err(Outcome::SiteError)));
}

#[test]
fn a_stream_that_takes_over_from_a_cut_one_can_finish() {
    let mut play = Play::streaming();
    assert_eq!(play.show("Half", WRITING).end("send", Some("net::ERR_NETWORK_CHANGED")).within(2000), None);
    play.start("resume", "");
    for _ in 0..3 {
        play.network(NetworkEvent::Received { id: "resume".into() });
    }
    assert_eq!(play.show("Half and half", FINISHED).end("resume", None).within(50), ENDED);
}

#[test]
fn a_notice_counts_in_furniture_or_as_the_whole_answer() {
    let limited = Some(Err(Outcome::RateLimited));
    let finished = |text| Play::streaming().show(text, FINISHED).end("send", None).within(3000);
    assert_eq!(finished("Limit reached"), limited);
    assert_eq!(finished("It says: limit reached"), ENDED);
    assert_eq!(Play::streaming().say(Spot::Dialog, "Limit reached!").within(3000), limited);
    assert_eq!(
        Play::streaming().show("Half", FINISHED).say(Spot::Turn, "Limit reached").within(3000),
        limited
    );
}

#[test]
fn the_last_answer_that_a_quota_allows_is_still_an_answer() {
    let mut play = Play::streaming();
    assert_eq!(
        play.show("Whole.", FINISHED).say(Spot::Banner, "Limit reached").end("send", None).within(50),
        ENDED
    );
}

#[test]
fn a_refused_request_is_named_by_its_status() {
    let mut play = Play::streaming();
    play.network(NetworkEvent::Responded { id: "send".into(), status: 429, retry_after: None });
    assert_eq!(play.end("send", None).within(3000), Some(Err(Outcome::RateLimited)));
}

#[test]
fn a_send_is_known_not_to_have_gone_only_if_nothing_could_have_carried_it() {
    let after = |body: &str| {
        let mut play = Play::new(Layout::default());
        assert_eq!(play.keep_draft().start("other", body).end("other", None).within(8000), None);
        play.within(4000)
    };
    assert_eq!(after("clicked"), Some(Ok(Verdict::NeverWent)));
    assert_eq!(after(r#"{"text":"A question"}"#), None);
}

#[test]
fn after_a_restart_a_draft_proves_nothing_unless_the_page_had_no_click() {
    let after = |untouched| {
        let mut play = Play::new(Layout::default());
        play.ending.recovering = true;
        play.keep_draft().seen.view.as_mut().unwrap().composer.as_mut().unwrap().untouched = untouched;
        play.within(60_000)
    };
    assert_eq!(after(true), Some(Ok(Verdict::NeverWent)));
    assert_eq!(after(false), Some(Err(Outcome::SiteError)));
}

#[test]
fn a_finished_request_with_no_sign_on_the_page_means_that_the_page_changed() {
    assert_eq!(
        Play::streaming().show("Whole.", QUIET).end("send", None).within(3000),
        Some(Err(Outcome::PageChanged))
    );
}

#[test]
fn an_answer_past_the_limit_is_refused_while_it_is_still_being_written() {
    let text = "x".repeat(limits::ANSWER_BYTES + 1);
    assert_eq!(Play::streaming().show(&text, WRITING).within(0), Some(Err(Outcome::TooLong)));
}
