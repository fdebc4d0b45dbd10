//! What the built-in roles share: the quality gate, and the readers of English and Chinese replies.

pub mod gate;
pub mod json;
pub mod judge;
pub mod prompt;
pub mod question;
pub mod sections;
pub mod task;
pub mod text;

use tabcouncil_sdk::{Brief, Judgement};

const GO_AHEAD: &str = "Nobody can answer questions here. Go ahead on reasonable assumptions, state them briefly, and \
    give the whole result in this reply.";
/// A request with one of these may rightly be answered with a question.
const WANTS_QUESTIONS: &str = "clarifying question|questions to ask|translate|rephrase|澄清问题|翻译|改写";

/// The judgement of a plan's roles: any answer that passes the gate will do. A site that only asks a question is told
/// once to go ahead.
pub fn judge_answer(brief: &Brief, answer: &str) -> Judgement {
    let request = brief.prompt.trim_start().split("\n\n").next().unwrap_or_default();
    let wants_questions = text::has_any(&text::head(request, 400).to_lowercase(), WANTS_QUESTIONS);
    if question::only_asks(answer) && !wants_questions {
        let reason = format!("the answer only asks a question: {}", text::clip(answer.trim(), 120));
        return Judgement::ask_again(prompt::Prompt::new(GO_AHEAD).in_language_of(request), reason);
    }
    gated(answer, Judgement::accept)
}

/// Rejects what fails the gate, and leaves the rest to `parse`.
pub fn gated(answer: &str, parse: impl FnOnce() -> Judgement) -> Judgement {
    gate::check(answer).map_or_else(Judgement::Reject, |()| parse())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &str = r#"( |\n|[0-9]{1,4}|[a-zA-Z]{1,5}|[-*#>|`{}\[\]():;,.$%"'\\]|[一十百万亿年不错第半成多到但①。：，“”İé😀/]|```| km| not | but |between | and |a third of|one in |分之|Two problems|wrong|Claim: |Conclusion|PASS|"a":){0,60}"#;

    #[test]
    fn a_question_is_no_result_unless_one_was_asked_for() {
        let judged = |prompt| judge_answer(&Brief::new(prompt), "Could you clarify which year you mean?");
        assert!(matches!(judged("Sum up the sales"), Judgement::AskAgain { .. }));
        assert_eq!(judged("Translate: 请说明是哪一年"), Judgement::accept());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_can_be_read(text in PIECES) {
            let _ = gate::check(&text);
            let _ = question::only_asks(&text);
            let _ = json::objects_with(&text, "a");
            let _ = text::sentences(&text);
            let _ = judge::read(&text, &["a"]);
            let passed = sections::Sections::read(&text, &["Conclusion"]).verdict("Conclusion", &[("PASS", ())]);
            prop_assert!(passed.is_none() || text.to_uppercase().contains("PASS"));
        }
    }
}
