//! The signs of an answer's end. The provider's selectors and patterns supply each one where they can, and healing
//! where they do not.

use std::time::Duration;

use crate::chat::page::state::PageState;
use crate::chat::page::view::ActionBar;
use crate::chat::timer::ms;
use crate::model::Part;

/// What the page shows under the answer to say that it is finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkSign {
    /// The `finished` selector matched with the last text, or as Stop went.
    InStep,
    /// It matched by itself, during a pause.
    InPause,
    /// It matched, and more text came afterwards.
    Early,
    /// Healing found an action bar that came after the text.
    BarAfterText,
    /// Healing found one that came with the first text, and so may always be there.
    BarWithText,
    Absent,
    /// Absent, on a site that is known to mark the end and has not been seen to change.
    Missing,
}

/// Whether the site has shown that it was working, and no longer does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WorkSign {
    /// A stop control or a busy indicator has come and gone.
    StopGone,
    /// Healing saw the editor locked and then unlocked.
    Unlocked,
    Unseen,
}

/// The request that took the prompt or brings the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequestSign {
    /// The provider names it, and says that it lasts as long as the answer.
    AnswerOpen,
    /// That request has ended, or the decoder has read the answer's normal end.
    AnswerEnded,
    /// The provider names it, but the answer may come another way.
    SendOpen,
    SendEnded,
    /// Healing has worked out which request brought the answer, and it has ended.
    InferredEnd,
    Unknown,
}

/// All of the page's requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NetworkSign {
    /// A request is open that may bring more of the answer.
    Busy,
    /// Only requests that have neither sent nor brought anything are open.
    Waiting,
    /// No request is open.
    Idle,
    /// The same, after a send or a stream and with no socket in use, so no more text can come.
    Drained,
}

/// How far the provider's `finished` selector can be relied on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MarkSelector {
    #[default]
    None,
    /// Another part of the page had to be healed, so this selector may be stale too.
    Doubted,
    Trusted,
}

/// What is known of the site and the exchange. It decides which rows of the table apply.
#[derive(Clone, Copy, Debug, Default)]
pub struct SiteTraits {
    pub mark_selector: MarkSelector,
    /// The site may have shown a stop control that we missed: it has one, or we are reading the chat again.
    pub may_have_missed_stop: bool,
    pub healing: bool,
    /// `plugin learn` is asking a site that has no selector for its answers yet.
    pub learning: bool,
    /// How long the site is known to go on writing after it shows that it has finished.
    pub late_text: Option<Duration>,
    /// The provider's `settle_ms`: how long unchanged text counts as the end.
    pub settle: Option<Duration>,
}

#[derive(Clone, Copy, Debug)]
pub struct EndSigns {
    pub mark: MarkSign,
    pub work: WorkSign,
    pub request: RequestSign,
    pub network: NetworkSign,
    pub has_text: bool,
    /// Our turn shows an alert that was not there before the send.
    pub alert: bool,
    pub site: SiteTraits,
}

impl MarkSign {
    pub fn is_by_selector(self) -> bool {
        matches!(self, Self::InStep | Self::InPause | Self::Early)
    }
}

impl EndSigns {
    /// For a page that shows our turn and no sign of working.
    pub fn read(state: &PageState, alert: bool, recovering: bool) -> Self {
        let site = site_traits(state, recovering);
        let mark = mark(state, &site);
        Self {
            mark,
            work: work(state),
            request: request(state, site.healing && !mark.is_by_selector()),
            network: network(state),
            has_text: !state.text.is_empty(),
            alert,
            site,
        }
    }
}

fn site_traits(state: &PageState, recovering: bool) -> SiteTraits {
    let (view, layout) = (state.view.as_ref(), state.layout());
    SiteTraits {
        mark_selector: match state.has_selector(Part::Finished) {
            false => MarkSelector::None,
            true if view.is_some_and(|view| !view.healed.is_empty()) => MarkSelector::Doubted,
            true => MarkSelector::Trusted,
        },
        may_have_missed_stop: state.has_selector(Part::Stop) || state.has_selector(Part::Busy) || recovering,
        healing: view.is_some_and(|view| view.healing),
        learning: view.is_some_and(|view| view.studying) && !state.has_selector(Part::Answer),
        late_text: layout.late_text_ms.map(|late| ms(late.into())),
        settle: layout.settle_ms.map(|settle| ms(settle.into())),
    }
}

fn mark(state: &PageState, site: &SiteTraits) -> MarkSign {
    let has_blocks = state.turn().is_some_and(|turn| turn.blocks > 0);
    let action_bar = state.view.as_ref().map(|view| view.action_bar).unwrap_or_default();
    match (state.finish.filter(|_| has_blocks), action_bar) {
        (Some(finish), _) if finish.text_came_later => MarkSign::Early,
        (Some(finish), _) if finish.in_step => MarkSign::InStep,
        (Some(_), _) => MarkSign::InPause,
        (None, ActionBar::AfterText) => MarkSign::BarAfterText,
        (None, ActionBar::WithText) => MarkSign::BarWithText,
        (None, ActionBar::Absent) if site.mark_selector == MarkSelector::Trusted => MarkSign::Missing,
        (None, ActionBar::Absent) => MarkSign::Absent,
    }
}

fn work(state: &PageState) -> WorkSign {
    if state.worked_at.is_some() {
        WorkSign::StopGone
    } else if state.view.as_ref().is_some_and(|view| view.unlocked) {
        WorkSign::Unlocked
    } else {
        WorkSign::Unseen
    }
}

fn request(state: &PageState, may_infer: bool) -> RequestSign {
    let earlier = state.network.earlier_send_ended.then_some(true);
    let has_ended = state.network.send().map(|request| request.ended).or(earlier);
    match (has_ended, state.layout().request_spans_answer) {
        (Some(false), true) => RequestSign::AnswerOpen,
        (Some(true), true) => RequestSign::AnswerEnded,
        _ if state.response.is_finished() => RequestSign::AnswerEnded,
        (Some(false), false) => RequestSign::SendOpen,
        _ if may_infer && state.network.answer_url().is_some() => RequestSign::InferredEnd,
        (Some(true), false) => RequestSign::SendEnded,
        (None, _) => RequestSign::Unknown,
    }
}

fn network(state: &PageState) -> NetworkSign {
    let network = &state.network;
    if network.may_bring_more() {
        NetworkSign::Busy
    } else if !network.is_idle() {
        NetworkSign::Waiting
    } else if network.is_silent() && network.has_streamed() {
        NetworkSign::Drained
    } else {
        NetworkSign::Idle
    }
}
