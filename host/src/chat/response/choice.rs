//! Chooses between the decoder's reading of a finished turn and the page's.

use serde::{Deserialize, Serialize};

use super::agreement::agrees;
use super::model_name::is_another_model;
use super::reader::ResponseReading;
use super::sources::joined;
use crate::model::{AnswerSource, Source};
use crate::plugin::DecodedResponse;

/// Texts up to this size are compared too quickly to be worth a thread of their own.
const QUICK_TEXT_BYTES: usize = 20_000;

/// What came of the provider's decoder in one turn.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecoderResult {
    /// The provider has none, or the answer was read again after its response had gone by.
    #[default]
    Absent,
    /// It saw no response in a format that it knows.
    Unrecognised,
    /// It trapped, spun or fell behind. This says which.
    Failed(String),
    Agreed,
    Disagreed,
}

/// The text of a turn, without its documents.
pub struct ChosenText {
    pub markdown: String,
    pub source: AnswerSource,
    pub decoder: DecoderResult,
    pub sources: Vec<Source>,
    /// These two are the response's, if it agreed.
    pub reasoning: Option<String>,
    pub model: Option<String>,
    /// The response disagreed and has more text, which the page may be yet to draw.
    pub page_may_lag: bool,
}

/// `markdown` and `sources` are the page's, and `pictures` is how many sizeable ones that text links to.
pub async fn choose_text(
    markdown: String,
    sources: Vec<Source>,
    pictures: usize,
    reading: ResponseReading,
) -> ChosenText {
    let streamed = match &reading {
        ResponseReading::Decoded(decoded) => decoded.text.as_ref().map_or(0, String::len),
        ResponseReading::Absent | ResponseReading::Lost(_) => 0,
    };
    if streamed == 0 || streamed + markdown.len() < QUICK_TEXT_BYTES {
        return choose(markdown, sources, pictures, reading);
    }
    let choosing = tokio::task::spawn_blocking(move || choose(markdown, sources, pictures, reading));
    choosing.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

fn choose(markdown: String, sources: Vec<Source>, pictures: usize, reading: ResponseReading) -> ChosenText {
    let page = ChosenText {
        markdown,
        source: AnswerSource::Page,
        decoder: DecoderResult::Absent,
        sources,
        reasoning: None,
        model: None,
        page_may_lag: false,
    };
    let DecodedResponse { text, reasoning, sources, model, .. } = match reading {
        ResponseReading::Absent => return page,
        ResponseReading::Lost(why) => return ChosenText { decoder: DecoderResult::Failed(why), ..page },
        ResponseReading::Decoded(decoded) => decoded,
    };
    let Some(text) = text else { return ChosenText { decoder: DecoderResult::Unrecognised, ..page } };
    let sources = joined(&sources, &page.sources);
    // A page may add icons to the text, but a picture that the response brought another way must not be lost.
    let has_pictures = text.matches("![").count() + text.matches("<img").count() >= pictures;
    if !(has_pictures && agrees(&text, &page.markdown, &sources)) {
        let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).count();
        let page_may_lag = letters(&text) > letters(&page.markdown);
        return ChosenText { decoder: DecoderResult::Disagreed, page_may_lag, ..page };
    }
    let agreed = ChosenText { decoder: DecoderResult::Agreed, sources, reasoning, model, ..page };
    match text.trim().is_empty() {
        true => agreed,
        false => ChosenText { markdown: text, source: AnswerSource::Stream, ..agreed },
    }
}

impl ChosenText {
    /// What the person should know. `chosen_model` is the label of the model that was meant to answer.
    pub fn notes(&self, chosen_model: Option<&str>) -> Vec<String> {
        let about_text = match &self.decoder {
            DecoderResult::Disagreed => {
                Some("the site's response and its page disagree, so the page's text was used".into())
            }
            DecoderResult::Failed(why) => {
                Some(format!("the page's text was used, as the site's response could not be read: {why}"))
            }
            DecoderResult::Absent | DecoderResult::Unrecognised | DecoderResult::Agreed => None,
        };
        let models =
            chosen_model.zip(self.model.as_deref()).filter(|(label, id)| is_another_model(label, id));
        let about_model =
            models.map(|(label, id)| format!("the model {id} answered, though {label} was chosen"));
        about_text.into_iter().chain(about_model).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(page: &str, text: Option<&str>) -> ChosenText {
        let decoded = DecodedResponse {
            text: text.map(String::from),
            model: Some("big-2-mini".into()),
            ..DecodedResponse::default()
        };
        choose(page.into(), Vec::new(), 0, ResponseReading::Decoded(decoded))
    }

    #[test]
    fn only_a_response_that_agrees_gives_its_text_and_its_model() {
        let agreed = chosen("- a", Some("*\ta\n"));
        assert_eq!((agreed.markdown.as_str(), agreed.source), ("*\ta\n", AnswerSource::Stream));
        assert_eq!(agreed.notes(Some("Big 2")), ["the model big-2-mini answered, though Big 2 was chosen"]);
        for (text, result, notes) in
            [(Some("- b"), DecoderResult::Disagreed, 1), (None, DecoderResult::Unrecognised, 0)]
        {
            let page = chosen("- a", text);
            assert_eq!(page.notes(Some("Big 2")).len(), notes);
            assert_eq!((page.markdown.as_str(), page.source), ("- a", AnswerSource::Page));
            assert_eq!((page.decoder, page.model), (result, None));
        }
    }
}
