//! Walks the table with every combination of signs.

use std::fmt::Debug;
use std::time::Duration;

use super::signs::MarkSign::{Absent, BarAfterText, BarWithText, Early, InPause, InStep, Missing};
use super::signs::NetworkSign::{Busy, Drained, Idle, Waiting};
use super::signs::RequestSign::{AnswerEnded, AnswerOpen, InferredEnd, SendEnded, SendOpen, Unknown};
use super::signs::WorkSign::{StopGone, Unlocked, Unseen};
use super::signs::{EndSigns, MarkSelector, SiteTraits};
use super::table::{
    EndRule, LAST_DRAW, ONE_FRAME, RULES, RuleScope, RuleWait, SignFilter, WAIT_FOR_MARK, WAIT_FOR_TEXT,
    decide,
};
use crate::chat::timer::ms;

/// Text on a site with no selector for the end, with healing on, and no sign at all.
fn silence() -> EndSigns {
    let site = SiteTraits { healing: true, ..SiteTraits::default() };
    EndSigns {
        mark: Absent,
        work: Unseen,
        request: Unknown,
        network: Idle,
        has_text: true,
        alert: false,
        site,
    }
}

fn vary<T: Copy>(all: &mut Vec<EndSigns>, values: &[T], set: fn(&mut EndSigns, T)) {
    let with = |mut signs: EndSigns, value: T| {
        set(&mut signs, value);
        signs
    };
    *all = all.iter().flat_map(|signs| values.iter().map(move |value| with(*signs, *value))).collect();
}

fn every_combination() -> Vec<EndSigns> {
    let mut all = vec![silence()];
    vary(&mut all, &[InStep, InPause, Early, BarAfterText, BarWithText, Absent, Missing], |it, mark| {
        it.mark = mark
    });
    vary(&mut all, &[StopGone, Unlocked, Unseen], |it, work| it.work = work);
    vary(&mut all, &[AnswerOpen, AnswerEnded, SendOpen, SendEnded, InferredEnd, Unknown], |it, request| {
        it.request = request
    });
    vary(&mut all, &[Busy, Waiting, Idle, Drained], |it, network| it.network = network);
    let selectors = [MarkSelector::None, MarkSelector::Doubted, MarkSelector::Trusted];
    vary(&mut all, &selectors, |it, selector| it.site.mark_selector = selector);
    vary(&mut all, &[false, true], |it, missed| it.site.may_have_missed_stop = missed);
    vary(&mut all, &[(false, false), (true, false), (true, true)], |it, mode| {
        (it.site.healing, it.site.learning) = mode
    });
    vary(&mut all, &[None, Some(ms(2000))], |it, late| it.site.late_text = late);
    vary(&mut all, &[None, Some(ms(4000))], |it, settle| it.site.settle = settle);
    // An open request makes the network busy.
    all.retain(|signs| signs.network == Busy || !matches!(signs.request, AnswerOpen | SendOpen));
    all
}

fn wait_ms(signs: EndSigns) -> Option<u128> {
    decide(&signs).map(|verdict| verdict.wait.as_millis())
}

#[test]
fn no_row_can_be_left_out() {
    let all = every_combination();
    for (index, rule) in RULES.iter().enumerate() {
        let is_needed = all.iter().filter(|signs| rule.verdict(signs).is_some()).any(|signs| {
            let others = RULES.iter().enumerate().filter(|(other, _)| *other != index);
            others.filter_map(|(_, rule)| rule.verdict(signs)).min_by_key(|it| it.wait) != decide(signs)
        });
        assert!(is_needed, "{}", row(rule));
    }
}

#[test]
fn what_holds_for_every_combination() {
    for signs in every_combination() {
        let Some(verdict) = decide(&signs) else {
            assert!(!signs.mark.is_by_selector(), "the mark always ends a turn: {signs:?}");
            continue;
        };
        let has_sign = !matches!(signs.mark, Absent | Missing | BarWithText)
            || signs.work != Unseen
            || matches!(signs.request, AnswerEnded | InferredEnd);
        assert!(has_sign || verdict.settled, "silence is no proof: {signs:?}");
        let settles_too_soon = signs.request == AnswerOpen && verdict.settled && !signs.site.learning;
        assert!(!settles_too_soon, "text does not settle while its response is open: {signs:?}");
        if matches!(signs.request, AnswerOpen | SendOpen) && !verdict.settled {
            assert!(verdict.wait >= ms(8000), "an open request delays the end: {signs:?}");
        }
        assert!(signs.site.healing || !verdict.healed, "healing is off: {signs:?}");
        let (alerted, empty) = (EndSigns { alert: true, ..signs }, EndSigns { has_text: false, ..signs });
        let by_mark = signs.mark.is_by_selector();
        assert_eq!(decide(&alerted), by_mark.then_some(verdict), "{alerted:?}");
        assert_eq!(
            decide(&empty).map(|it| it.wait),
            by_mark.then_some(verdict.wait.max(ms(3000))),
            "{empty:?}"
        );
    }
}

#[test]
fn a_pause_is_not_the_end() {
    let doubted = SiteTraits { mark_selector: MarkSelector::Doubted, ..silence().site };
    let (pause, trusted) = (
        EndSigns { site: doubted, ..silence() },
        SiteTraits { mark_selector: MarkSelector::Trusted, ..doubted },
    );
    for (kind, signs) in [
        ("silence", silence()),
        ("the stop control has gone", EndSigns { work: StopGone, ..pause }),
        ("the same, with a request open", EndSigns { work: StopGone, network: Busy, ..pause }),
        ("a bar that may always be there", EndSigns { mark: BarWithText, ..pause }),
        ("a bar, with a request open", EndSigns { mark: BarAfterText, network: Busy, ..pause }),
        (
            "no mark on a site that has one",
            EndSigns { mark: Missing, request: AnswerEnded, site: trusted, ..pause },
        ),
    ] {
        assert_eq!(decide(&signs), None, "{kind}");
    }
}

#[test]
fn the_more_signs_agree_the_sooner_it_ends() {
    let marked = EndSigns { mark: InPause, ..silence() };
    assert_eq!(wait_ms(EndSigns { request: AnswerEnded, ..marked }), Some(30));
    assert_eq!(wait_ms(marked), Some(1500));
    assert_eq!(wait_ms(EndSigns { request: AnswerOpen, network: Busy, ..marked }), Some(8000));
    let healed = EndSigns { mark: BarWithText, work: Unlocked, ..silence() };
    assert_eq!(wait_ms(EndSigns { request: InferredEnd, ..healed }), Some(200));
    assert_eq!(wait_ms(healed), Some(1500));
    assert_eq!(wait_ms(EndSigns { network: Busy, ..healed }), Some(8000));
}

#[test]
fn late_text_is_waited_for_while_it_could_still_come() {
    let site = SiteTraits { late_text: Some(ms(2000)), ..silence().site };
    let marked = EndSigns { mark: InStep, request: AnswerEnded, site, ..silence() };
    assert_eq!(wait_ms(marked), Some(2000));
    assert_eq!(wait_ms(EndSigns { network: Drained, ..marked }), Some(120));
}

#[test]
fn healing_gives_a_trusted_selector_time_to_match() {
    let site = SiteTraits { mark_selector: MarkSelector::Trusted, ..silence().site };
    let verdict = decide(&EndSigns { mark: BarAfterText, request: AnswerEnded, site, ..silence() }).unwrap();
    assert_eq!((verdict.wait, verdict.healed), (ms(1800), true));
}

#[test]
fn text_may_settle_while_a_site_without_signs_is_learnt() {
    let learnt = EndSigns { site: SiteTraits { learning: true, ..silence().site }, ..silence() };
    assert_eq!(decide(&learnt).map(|verdict| (verdict.wait, verdict.settled)), Some((ms(5000), true)));
    assert_eq!(decide(&EndSigns { work: Unlocked, ..learnt }), None);
}

fn seconds(wait: Duration) -> String {
    format!("{} s", wait.as_millis() as f64 / 1000.0)
}

fn cell<T: Debug>(filter: &SignFilter<T>) -> String {
    let list = |values: &[T]| values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(", ");
    match filter {
        SignFilter::Any => String::new(),
        SignFilter::Is(values) => list(values),
        SignFilter::Not(values) => format!("not {}", list(values)),
    }
}

fn row(rule: &EndRule) -> String {
    let scope = match rule.scope {
        RuleScope::Always => "Always",
        RuleScope::WithMarkSelector => "With `finished`",
        RuleScope::NoMarkSelector => "No `finished`",
        RuleScope::NoMarkSelectorButStop => "No `finished`; Stop may have been missed",
        RuleScope::Healing => "Healing",
        RuleScope::Learning => "`plugin learn`",
    };
    let wait = match rule.wait {
        RuleWait::Fixed(wait) => seconds(wait),
        RuleWait::OrLateText(wait) => format!("{} ¹", seconds(wait)),
        RuleWait::Confirmed => format!("{} ¹ ²", seconds(ONE_FRAME)),
        RuleWait::Settle(None) => "`settle_ms` ³".into(),
        RuleWait::Settle(Some(wait)) => format!("`settle_ms`, or else {} ³", seconds(wait)),
        RuleWait::Silence(wait) => format!("{} ³", seconds(wait)),
    };
    let cells =
        [scope.into(), cell(&rule.mark), cell(&rule.work), cell(&rule.request), cell(&rule.network), wait];
    format!("| {} |\n", cells.join(" | ").replace("|  ", "| "))
}

#[test]
fn the_manual_shows_this_table() {
    let manual = include_str!("../../../../docs/healing.md");
    let table: String = RULES.iter().map(row).collect();
    assert!(manual.contains(&format!("---|\n{table}\n")), "docs/healing.md should have these rows:\n{table}");
    for wait in [LAST_DRAW, WAIT_FOR_MARK, WAIT_FOR_TEXT].map(seconds) {
        assert!(
            manual.contains(&format!("is {wait}")) || manual.contains(&format!("least {wait}")),
            "{wait}"
        );
    }
}
