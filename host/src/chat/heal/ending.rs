//! Judges the end of a turn by signs that need no selector. No one of them is trusted against another.

use std::time::Duration;

use serde::Deserialize;

use crate::chat::clock::ms;
use crate::chat::seen::Seen;
use crate::model::Part;

/// How long the signs must stand with the text unchanged.
mod hold {
    use super::{Duration, ms};
    /// The network and the page agree.
    pub const AGREED: Duration = ms(200);
    /// The plugin's own sign of the end may be a moment behind the others, and would spare a healing.
    pub const FOR_OWN_SIGN: Duration = ms(1800);
    /// Nothing speaks against it. This outlasts a control that flashes up during a pause.
    pub const UNOPPOSED: Duration = ms(1500);
    /// A request is still open. Some sites never close it.
    pub const OPPOSED: Duration = ms(8000);
    /// While a site is being learnt, this much silence shows that it gives no sign of the end.
    pub const SIGNLESS: Duration = ms(5000);
}

/// Controls under the answer that were not there while it grew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionBar {
    #[default]
    Absent,
    /// It came with the first text, so it may be there whether the answer is whole or not.
    WithText,
    AfterText,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Signs {
    /// The request that brought the answer has ended.
    request_ended: bool,
    request_open: bool,
    /// A stop control has come and gone, or the editor was locked and is ready again.
    work_ended: bool,
    action_bar: ActionBar,
    /// The plugin has a selector for the end, and no other part of the page is known to have changed.
    expects_own_sign: bool,
    /// How long this site is known to go on writing after it shows that it has finished.
    late_text: Duration,
    /// Whether a site is being learnt, for which settled text may have to do.
    may_settle: bool,
}

impl Signs {
    /// `None` with healing off.
    pub fn of(seen: &Seen) -> Option<Self> {
        let view = seen.view.as_ref().filter(|view| view.healing)?;
        let (traffic, spans) = (&seen.traffic, seen.layout().request_spans_answer);
        let known = traffic.send().map(|request| request.ended_at.is_some());
        let request_open = known == Some(false) || traffic.carriage.is_open();
        let has_ended = (spans && known == Some(true)) || traffic.carriage.spanning_url().is_some();
        Some(Self {
            request_ended: has_ended && !request_open,
            request_open,
            work_ended: seen.worked_at.is_some() || view.unlocked,
            action_bar: view.action_bar,
            expects_own_sign: seen.knows(Part::Finished) && view.healed.is_empty(),
            late_text: ms(seen.layout().late_text_ms.unwrap_or(0).into()),
            may_settle: view.studying && !seen.knows(Part::Answer),
        })
    }

    /// If the signs show the end: for how long they must stand, and whether settled text is all the proof.
    pub fn proof(self) -> Option<(Duration, bool)> {
        let has_bar = self.action_bar != ActionBar::Absent;
        let page_agrees = has_bar && (self.work_ended || self.action_bar == ActionBar::AfterText);
        let hold = if self.expects_own_sign && !has_bar {
            // A site that is known to mark the end, and marks nothing, has not finished.
            return None;
        } else if self.request_ended && (has_bar || self.work_ended) {
            hold::AGREED
        } else if self.request_ended || (page_agrees && !self.request_open) {
            hold::UNOPPOSED.max(self.late_text)
        } else if has_bar && self.work_ended {
            hold::OPPOSED
        } else if page_agrees {
            return self.may_settle.then_some((hold::OPPOSED, false));
        } else {
            let wait = if self.request_open { 3 * hold::SIGNLESS } else { hold::SIGNLESS };
            return (self.may_settle && !self.work_ended).then_some((wait, true));
        };
        Some((if self.expects_own_sign { hold.max(hold::FOR_OWN_SIGN) } else { hold }, false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn none() -> Signs {
        Signs::default()
    }

    #[test]
    fn a_pause_is_not_the_end() {
        for (pause, signs) in [
            ("silence", none()),
            ("the stop control has gone", Signs { work_ended: true, ..none() }),
            ("the same, with the request open", Signs { work_ended: true, request_open: true, ..none() }),
            ("a bar that may always be there", Signs { action_bar: ActionBar::WithText, ..none() }),
            (
                "a bar, with the request open",
                Signs { action_bar: ActionBar::AfterText, request_open: true, ..none() },
            ),
            (
                "no mark on a site that has one",
                Signs { request_ended: true, expects_own_sign: true, ..none() },
            ),
        ] {
            assert_eq!(signs.proof(), None, "{pause}");
        }
    }

    #[test]
    fn the_more_signs_agree_the_sooner_it_ends() {
        let on_page = Signs { work_ended: true, action_bar: ActionBar::WithText, ..none() };
        assert_eq!(Signs { request_ended: true, ..on_page }.proof(), Some((hold::AGREED, false)));
        assert_eq!(on_page.proof(), Some((hold::UNOPPOSED, false)));
        assert_eq!(Signs { request_open: true, ..on_page }.proof(), Some((hold::OPPOSED, false)));
    }

    #[test]
    fn text_may_settle_only_while_a_site_without_signs_is_learnt() {
        assert_eq!(Signs { may_settle: true, ..none() }.proof(), Some((hold::SIGNLESS, true)));
        assert_eq!(Signs { may_settle: true, work_ended: true, ..none() }.proof(), None);
    }
}
