//! Whether a turn that seems to have ended may not be a whole answer after all.

use super::table::EndVerdict;
use crate::chat::page::state::PageState;
use crate::chat::page::view::ActionBar;
use crate::chat::response::DecoderResult;
use crate::chat::rules::LONGEST_NOTICE;
use crate::model::Part;

/// An error is drawn all at once, whereas an answer grows.
const GROWS_IN_STEPS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EndDoubt {
    /// The text has only stopped changing.
    OnlySettled,
    /// Healing found the text or its end, and nothing marks it as an answer.
    MayBeError,
}

impl EndDoubt {
    pub fn find(state: &PageState, verdict: EndVerdict, decoder: &DecoderResult) -> Option<Self> {
        let is_finished = state.response.is_finished();
        if is_finished && *decoder == DecoderResult::Agreed {
            return None;
        }
        if verdict.settled {
            return Some(Self::OnlySettled);
        }
        let view = state.view.as_ref()?;
        let is_healed =
            verdict.healed || (view.healed.contains(&Part::Answer) && state.has_selector(Part::Answer));
        let is_contradicted = !is_finished && *decoder == DecoderResult::Disagreed;
        let is_marked = state.finish.is_some() || (view.action_bar != ActionBar::Absent && !view.only_retry);
        let is_like_answer =
            state.text.len() > LONGEST_NOTICE || state.network.text_changes >= GROWS_IN_STEPS;
        let needs_no_mark = !state.has_selector(Part::Finished) && is_like_answer;
        (is_healed && (is_contradicted || !(is_marked || needs_no_mark))).then_some(Self::MayBeError)
    }

    /// Why the reply is incomplete, on a site of which the person has not accepted this.
    pub fn describe(self, provider: &str) -> String {
        match self {
            Self::OnlySettled => format!(
                "the text stopped changing, but nothing shows that it is the whole answer; \
                 to accept that for this site, set `settle_ms` in {provider}.toml"
            ),
            Self::MayBeError => format!(
                "the page is not as the plugin knows it and does not mark this text as an answer, so it may be an error; \
                 if the site has changed, run `tabcouncil plugin repair {provider}`"
            ),
        }
    }
}
