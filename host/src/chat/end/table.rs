//! The table that turns the signs of an end into a verdict. Each row is enough by itself, so of the rows that match,
//! the one with the shortest wait decides, and the earlier of two that tie.

use std::time::Duration;

use self::RuleScope::{Always, Healing, Learning, NoMarkSelector, NoMarkSelectorButStop, WithMarkSelector};
use self::RuleWait::{Confirmed, Fixed, OrLateText, Settle, Silence};
use self::SignFilter::{Any, Is, Not};
use super::signs::MarkSign::{self, Absent, BarAfterText, BarWithText, Early, InPause, InStep};
use super::signs::NetworkSign::{self, Busy, Drained, Idle};
use super::signs::RequestSign::{self, AnswerEnded, AnswerOpen, InferredEnd, SendEnded, SendOpen};
use super::signs::WorkSign::{self, StopGone, Unseen};
use super::signs::{EndSigns, MarkSelector, SiteTraits};
use crate::chat::timer::ms;

/// The mark and the network agree, so the page need only finish the frame that it is drawing.
pub(super) const ONE_FRAME: Duration = ms(30);
/// No more text can come, but the page may take a few frames to draw the last of it.
pub(super) const LAST_DRAW: Duration = ms(120);
/// Two signs that healing found agree. Each is a guess, so this is longer than for a selector.
const AGREED: Duration = ms(200);
/// Nothing speaks against the end. This outlasts a control that flashes up during a pause.
const UNOPPOSED: Duration = ms(1500);
/// A request is still open. Some sites never close it, so it can only delay the end.
const OPPOSED: Duration = ms(8000);
/// A site may pause in mid-answer for this long with no sign that it is working.
pub const LONGEST_PAUSE: Duration = ms(30_000);
/// The answer to `plugin learn`'s prompt is short, so this much silence shows that the site gives no sign of the end.
const NO_SIGNS: Duration = ms(5000);
/// The same with a request open, which makes a pause more likely.
const NO_SIGNS_WHILE_BUSY: Duration = ms(15_000);
/// The least wait for healing where the mark's selector is trusted. It is longer than `UNOPPOSED`, since a mark that
/// comes a moment late spares the step a healing.
pub(super) const WAIT_FOR_MARK: Duration = ms(1800);
/// The least wait with no text. An answer can be a picture, but more often its text is still to come.
pub(super) const WAIT_FOR_TEXT: Duration = ms(3000);

const MARKED: SignFilter<MarkSign> = Is(&[InStep, InPause, Early]);
const UNMARKED: SignFilter<MarkSign> = Not(&[InStep, InPause, Early]);
const BAR: SignFilter<MarkSign> = Is(&[BarAfterText, BarWithText]);
const WORKED: SignFilter<WorkSign> = Not(&[Unseen]);
const ENDED: SignFilter<RequestSign> = Is(&[AnswerEnded, InferredEnd]);
const NOT_SPANNING: SignFilter<RequestSign> = Not(&[AnswerOpen, AnswerEnded]);
const BUSY: SignFilter<NetworkSign> = Is(&[Busy]);
const NOT_BUSY: SignFilter<NetworkSign> = Not(&[Busy]);
const ANY: EndRule =
    EndRule { scope: Always, mark: Any, work: Any, request: Any, network: Any, wait: Confirmed };

pub(super) const RULES: &[EndRule] = &[
    // The `finished` selector matches. The better the network agrees, the shorter the wait.
    EndRule { mark: Is(&[InStep, InPause]), request: Is(&[AnswerEnded]), wait: Confirmed, ..ANY },
    EndRule {
        mark: Is(&[InStep, InPause]),
        request: Is(&[SendEnded]),
        network: Is(&[Drained]),
        wait: Confirmed,
        ..ANY
    },
    EndRule { mark: Is(&[InStep]), network: Is(&[Idle, Drained]), wait: Confirmed, ..ANY },
    EndRule { mark: MARKED, request: Not(&[AnswerOpen, SendOpen]), wait: OrLateText(UNOPPOSED), ..ANY },
    EndRule { mark: MARKED, wait: OrLateText(OPPOSED), ..ANY },
    // It does not match, but the provider allows settled text.
    EndRule {
        scope: WithMarkSelector,
        mark: UNMARKED,
        request: Not(&[AnswerOpen]),
        wait: Settle(None),
        ..ANY
    },
    // The provider has no such selector, so its other signs have to do.
    EndRule {
        scope: NoMarkSelector,
        mark: UNMARKED,
        request: Is(&[AnswerEnded]),
        wait: OrLateText(LAST_DRAW),
        ..ANY
    },
    EndRule {
        scope: NoMarkSelector,
        mark: UNMARKED,
        work: Is(&[StopGone]),
        network: NOT_BUSY,
        wait: OrLateText(UNOPPOSED),
        ..ANY
    },
    EndRule {
        scope: NoMarkSelector,
        mark: UNMARKED,
        work: Is(&[StopGone]),
        request: NOT_SPANNING,
        network: BUSY,
        wait: Fixed(LONGEST_PAUSE),
    },
    EndRule {
        scope: NoMarkSelector,
        mark: UNMARKED,
        work: Not(&[StopGone]),
        request: NOT_SPANNING,
        wait: Settle(None),
        ..ANY
    },
    EndRule {
        scope: NoMarkSelectorButStop,
        mark: UNMARKED,
        work: Not(&[StopGone]),
        request: NOT_SPANNING,
        network: NOT_BUSY,
        wait: Settle(Some(OPPOSED)),
    },
    EndRule {
        scope: NoMarkSelectorButStop,
        mark: UNMARKED,
        work: Not(&[StopGone]),
        request: NOT_SPANNING,
        network: BUSY,
        wait: Settle(Some(LONGEST_PAUSE)),
    },
    // Healing. The more signs agree, the shorter the wait.
    EndRule { scope: Healing, mark: BAR, request: ENDED, network: NOT_BUSY, wait: Fixed(AGREED), ..ANY },
    EndRule {
        scope: Healing,
        mark: Is(&[Absent]),
        work: WORKED,
        request: ENDED,
        network: NOT_BUSY,
        wait: Fixed(AGREED),
    },
    EndRule {
        scope: Healing,
        mark: Is(&[Absent]),
        request: ENDED,
        network: NOT_BUSY,
        wait: OrLateText(UNOPPOSED),
        ..ANY
    },
    EndRule {
        scope: Healing,
        mark: Is(&[BarAfterText]),
        network: NOT_BUSY,
        wait: OrLateText(UNOPPOSED),
        ..ANY
    },
    EndRule {
        scope: Healing,
        mark: BAR,
        work: WORKED,
        network: NOT_BUSY,
        wait: OrLateText(UNOPPOSED),
        ..ANY
    },
    EndRule { scope: Healing, mark: BAR, work: WORKED, network: BUSY, wait: Fixed(OPPOSED), ..ANY },
    // A site that is being learnt may turn out to have weaker signs, or none.
    EndRule { scope: Learning, mark: Is(&[BarAfterText]), network: BUSY, wait: Fixed(OPPOSED), ..ANY },
    EndRule {
        scope: Learning,
        mark: Is(&[BarWithText, Absent]),
        work: Is(&[Unseen]),
        request: Not(&[AnswerEnded, InferredEnd]),
        network: NOT_BUSY,
        wait: Silence(NO_SIGNS),
    },
    EndRule {
        scope: Learning,
        mark: Is(&[BarWithText, Absent]),
        work: Is(&[Unseen]),
        network: BUSY,
        wait: Silence(NO_SIGNS_WHILE_BUSY),
        ..ANY
    },
];

/// The answer has ended, once the signs have stood for `wait` with its text unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EndVerdict {
    pub wait: Duration,
    /// The only proof is that the text stopped changing.
    pub settled: bool,
    /// Healing stood in for the provider's `finished` selector.
    pub healed: bool,
}

/// `None` if the signs do not show the end.
pub fn decide(signs: &EndSigns) -> Option<EndVerdict> {
    RULES.iter().filter_map(|rule| rule.verdict(signs)).min_by_key(|verdict| verdict.wait)
}

pub(super) struct EndRule {
    pub scope: RuleScope,
    pub mark: SignFilter<MarkSign>,
    pub work: SignFilter<WorkSign>,
    pub request: SignFilter<RequestSign>,
    pub network: SignFilter<NetworkSign>,
    pub wait: RuleWait,
}

impl EndRule {
    pub fn verdict(&self, signs: &EndSigns) -> Option<EndVerdict> {
        // Without the site's own mark, an alert may say in any words that the answer has failed.
        let may_have_ended = signs.mark.is_by_selector() || (signs.has_text && !signs.alert);
        let matches = self.scope.includes(&signs.site)
            && self.mark.accepts(signs.mark)
            && self.work.accepts(signs.work)
            && self.request.accepts(signs.request)
            && self.network.accepts(signs.network);
        if !(may_have_ended && matches) {
            return None;
        }
        let by_healing = matches!(self.scope, Healing | Learning);
        let least = match signs.site.mark_selector {
            _ if !signs.has_text => WAIT_FOR_TEXT,
            MarkSelector::Trusted if by_healing => WAIT_FOR_MARK,
            _ => Duration::ZERO,
        };
        Some(EndVerdict {
            wait: self.wait.duration(signs)?.max(least),
            settled: matches!(self.wait, Settle(_) | Silence(_)),
            healed: by_healing && signs.site.mark_selector != MarkSelector::None,
        })
    }
}

/// The sites and exchanges to which a row applies.
#[derive(Clone, Copy)]
pub(super) enum RuleScope {
    Always,
    WithMarkSelector,
    NoMarkSelector,
    NoMarkSelectorButStop,
    Healing,
    Learning,
}

impl RuleScope {
    fn includes(self, site: &SiteTraits) -> bool {
        let has_selector = site.mark_selector != MarkSelector::None;
        match self {
            Always => true,
            WithMarkSelector => has_selector,
            NoMarkSelector => !has_selector,
            NoMarkSelectorButStop => !has_selector && site.may_have_missed_stop,
            Healing => site.healing,
            Learning => site.healing && site.learning,
        }
    }
}

/// The values of one sign that a row accepts.
#[derive(Clone, Copy)]
pub(super) enum SignFilter<T: 'static> {
    Any,
    Is(&'static [T]),
    Not(&'static [T]),
}

impl<T: Copy + PartialEq> SignFilter<T> {
    fn accepts(self, sign: T) -> bool {
        match self {
            Any => true,
            Is(values) => values.contains(&sign),
            Not(values) => !values.contains(&sign),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum RuleWait {
    Fixed(Duration),
    /// The provider's `late_text_ms`, if that is longer.
    OrLateText(Duration),
    /// One frame or `late_text_ms`. Late text has to come from somewhere, so a drained network shortens that wait.
    Confirmed,
    /// The provider's `settle_ms`, or else this. With neither, the row does not apply.
    Settle(Option<Duration>),
    /// Like `Fixed`, but with no proof other than the unchanged text.
    Silence(Duration),
}

impl RuleWait {
    fn duration(self, signs: &EndSigns) -> Option<Duration> {
        let late_text = signs.site.late_text;
        match self {
            Fixed(wait) | Silence(wait) => Some(wait),
            OrLateText(wait) => Some(wait.max(late_text.unwrap_or_default())),
            Confirmed if late_text.is_some() && signs.network == Drained => Some(LAST_DRAW),
            Confirmed => Some(ONE_FRAME.max(late_text.unwrap_or_default())),
            Settle(otherwise) => signs.site.settle.or(otherwise),
        }
    }
}
