//! Makes the answer out of a turn that has ended.

use std::collections::BTreeMap;

use tokio::time::Instant;

use super::watch::{EndedTurn, answer_too_long};
use crate::chat::delivery::Delivery;
use crate::chat::end::doubt::EndDoubt;
use crate::chat::heal::findings::{Findings, gather_findings};
use crate::chat::markdown;
use crate::chat::outputs::{self, AnswerOutputs};
use crate::chat::page::ChatPage;
use crate::chat::page::view::TurnContent;
use crate::chat::request::{ChatAnswer, ExchangeRequest};
use crate::chat::response::ChosenText;
use crate::model::{AnswerSource, Failure, Outcome, Part, limits};

/// HTML up to this size converts too quickly to be worth a thread of its own.
const QUICK_HTML_BYTES: usize = 20_000;

/// What the stages up to the send have to say about the answer.
#[derive(Default)]
pub struct SetUpReport {
    pub notes: Vec<String>,
}

/// The answer's `timings` are left for the caller to fill in.
pub async fn run(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    delivery: &mut Delivery,
    set_up: SetUpReport,
    turn: EndedTurn,
) -> Result<ChatAnswer, Failure> {
    await_final_address(page, delivery).await;
    let TurnContent { html, incomplete, inventory, reasoning, model, .. } = turn.content;
    if let Some(why) = incomplete {
        return Err(Failure::page_changed(Part::CodeText, why));
    }
    // The page's label may have changed since the send.
    let label = delivery.bookmark.setup.model.clone().or(Some(model).filter(|label| !label.is_empty()));
    let response_notes = turn.text.notes(label.as_deref());
    let ChosenText { markdown, source, decoder, sources, reasoning: streamed_reasoning, model, .. } =
        turn.text;
    let reasoning = match streamed_reasoning {
        Some(reasoning) => reasoning,
        None => markdown::unquoted(to_markdown(reasoning).await),
    };
    let lost = match source {
        AnswerSource::Page => markdown::Loss::find(&html, &markdown),
        AnswerSource::Stream => Vec::new(),
    };
    if markdown.len() > limits::ANSWER_BYTES {
        return Err(answer_too_long());
    }
    if !inventory.is_empty() {
        // Outputs can take minutes, or fail, and then the chat is read again at its lasting address.
        request.observer.sent(&delivery.bookmark);
    }
    let outputs = outputs::collect(page, request, inventory).await?;
    if markdown.trim().is_empty() && outputs.is_empty() {
        return Err(Failure::new(Outcome::SiteError, "the site gave an empty answer"));
    }
    // `settle_ms` is how the person accepts, for one site, an end that nothing proves.
    let is_accepted = request.study || page.state.layout().settle_ms.is_some();
    let doubt = turn.doubt.filter(|_| !is_accepted).map(|doubt| doubt.describe(&request.provider));
    let settled = turn.doubt == Some(EndDoubt::OnlySettled);
    let findings = if request.study { gather_findings(page, settled).await? } else { Findings::default() };
    let mut notes = set_up.notes;
    notes.extend(turn.note.into_iter().chain(response_notes));
    notes.extend(lost.iter().map(|loss| loss.note().into()));
    if settled {
        notes.push(
            "the site gave no sign of the end, so the answer was taken once its text had settled".into(),
        );
    }
    let mut answer = ChatAnswer {
        markdown,
        source,
        decoder,
        reasoning: Some(reasoning).filter(|text| !text.trim().is_empty()),
        sources,
        model: model.or(label),
        outputs: AnswerOutputs::default(),
        bookmark: delivery.bookmark.clone(),
        healed: !page.healed.is_empty() || turn.verdict.healed,
        findings,
        settled,
        lost,
        notes,
        plugin: page.provider.stamp().into(),
        timings: BTreeMap::new(),
    };
    outputs.add_to(&mut answer, doubt);
    if answer.markdown.len() > limits::ANSWER_BYTES { Err(answer_too_long()) } else { Ok(answer) }
}

/// The answer is in hand, so nothing that goes wrong here fails the step.
async fn await_final_address(page: &mut ChatPage, Delivery { bookmark, address, .. }: &mut Delivery) {
    let is_final = page.until(|state, timer| {
        address.follow(state, true, Instant::now())?;
        Ok(address.is_final(state, timer).then_some(()))
    });
    let _ = is_final.await;
    bookmark.url.clone_from(&address.url);
}

pub async fn to_markdown(html: String) -> String {
    if html.len() < QUICK_HTML_BYTES {
        return markdown::from_html(&html);
    }
    let converting = tokio::task::spawn_blocking(move || markdown::from_html(&html));
    converting.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
