//! Has a council's member assess the others' answers, in the chat in which it gave its own.
//!
//! The prompt is JSON: `questions`, and `answers` as a list of `{label, text}`.

use role_kit::judge::{UNTRUSTED, request, texts, with_labelled};
use role_kit::prompt::Prompt;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Value, serde_json};

const INSTRUCTIONS: &str = "Other assistants were asked the same question that you have just answered. Their answers are \
    below. Assess them for a chair who will write one verdict from all the answers.";

const ANSWER_FORMAT: &str = "For each answer, under its label, say what is wrong or unsupported in it, and what it gets right \
    that yours missed. Then say whether you would change your own answer, and how. Do not give way merely because you \
    are outnumbered. Use the language of the question and at most 250 words, and do not say which assistant you are.";

struct Reviewer;

impl Role for Reviewer {
    fn profile() -> Profile {
        Profile::new("council_reviewer", "Assesses the other members' answers for a council's chair")
    }

    fn frame(brief: &Brief) -> String {
        let council: Value = serde_json::from_str(&brief.prompt).unwrap_or_default();
        let prompt = with_labelled(Prompt::new(INSTRUCTIONS).text(UNTRUSTED), "", &council["answers"]);
        prompt.part("Your answer", ANSWER_FORMAT).in_language_of(request(&texts(&council["questions"])))
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::judge_answer(brief, answer)
    }
}

tabcouncil_sdk::role!(Reviewer);
