//! Writes one verdict from a council's answers, and lists where they agree and dissent. The host verifies the quotes.
//!
//! The prompt is JSON: `questions` (the first, and each follow-up), and `answers` and `reviews` as lists of
//! `{label, text}`. With the field `unweighed`, it asks again in the same chat about the answers with those labels.

use role_kit::json::text_at;
use role_kit::judge::{self, QUOTING, Ruling, UNTRUSTED, request, texts, with_labelled};
use role_kit::prompt::Prompt;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Value, serde_json};

const LISTS: [&str; 2] = ["agreements", "dissent"];

const INSTRUCTIONS: &str = "You chair a council. Several AI assistants were asked the same question, each without sight of \
    the others, and their answers are below in no particular order. Write the one answer that the person should get, \
    and record where the members agree and where they do not. Weigh reasons and evidence, and not votes, length or \
    confidence: a member who stands alone may be the one who is right.";

const ANSWER_FORMAT: &str = r#"First write your verdict in Markdown, in the language of the question. Open with the answer itself, and then give the reasons that decide it. Where the members differ, say which view you follow and why, or what would settle it. It must make sense to someone who has not read the answers. Keep it as short as the question allows.

Then end with one JSON object in a code fence. It has two lists:
- `agreements`: the main points that two or more members share, with a quote from each of them.
- `dissent`: each position that goes against your verdict or against the other members, and each weighty objection or risk that only one member raises, with a quote from whoever holds it. State it fairly, whether you think it right or wrong, and put the gravest first. A difference of wording or detail is no dissent, and the list may be empty.

Each entry has this form, with `detail` in the language of the question:

{"detail": "the point, in one sentence", "quotes": ["…", "…"], "from": ["ANSWER-1", "ANSWER-2"]}

Every answer must be quoted at least once. Quote only the answers, and not the question or a review."#;

struct CouncilChair;

impl Role for CouncilChair {
    fn profile() -> Profile {
        Profile::new("council_chair", "Writes a council's verdict, with its agreements and dissent")
            .reviewing()
    }

    fn frame(brief: &Brief) -> String {
        let council: Value = serde_json::from_str(&brief.prompt).unwrap_or_default();
        let questions = texts(&council["questions"]);
        let prompt = match brief.field("unweighed") {
            Some(labels) => Prompt::new(&format!(
                "Your lists have no usable quote from {labels}. An entry is thrown away if any of its quotes is not \
                word for word in an answer. Read {labels} again, and give your whole reply once more in the same \
                form: the verdict, changed if need be, and then the JSON object with `agreements` and `dissent`."
            )),
            None => first_prompt(&council, &questions),
        };
        prompt.text(QUOTING).in_language_of(request(&questions))
    }

    /// Parses into `{verdict, agreements, dissent}`. When it was asked about `unweighed`, the verdict may be empty.
    fn judge(brief: &Brief, answer: &str) -> Judgement {
        let is_revision = brief.field("unweighed").is_some();
        role_kit::gated(answer, || {
            let fault = match judge::read(answer, &LISTS) {
                Ok(mut ruling) => match verdict(answer, &ruling).or_else(|| earlier_verdict(brief)) {
                    None if !is_revision => "it has no verdict before the JSON",
                    verdict => {
                        ruling.lists.insert("verdict".into(), verdict.unwrap_or_default().into());
                        return Judgement::Accept(ruling.lists.into());
                    }
                },
                Err(fault) => fault,
            };
            match is_revision {
                true => Judgement::reject(fault),
                false => {
                    Judgement::ask_again(format!("I could not use that: {fault}. {ANSWER_FORMAT}"), fault)
                }
            }
        })
    }
}

fn first_prompt(council: &Value, questions: &[&str]) -> Prompt {
    let mut prompt = Prompt::new(INSTRUCTIONS).text(UNTRUSTED);
    for (index, question) in questions.iter().enumerate() {
        let heading = match (index, index + 1 == questions.len()) {
            (0, true) => "The question",
            (_, true) => "The question, which follows on from those",
            (_, false) => "An earlier question, for context",
        };
        prompt = prompt.material(heading, *question);
    }
    let prompt = with_labelled(prompt, "", &council["answers"]);
    with_labelled(prompt, "A review of the others, by the author of ", &council["reviews"])
        .part("Your answer", ANSWER_FORMAT)
}

/// The prose before the JSON, or else after it or in it.
fn verdict(answer: &str, ruling: &Ruling) -> Option<String> {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let before = answer[..ruling.place.start].trim_end();
    let (rest, last) = before.rsplit_once('\n').unwrap_or(("", before));
    let after = answer[ruling.place.end..].trim_start();
    let (before, after) = match after.starts_with("```") && is_fence(last) {
        true => (rest, after.trim_start_matches('`')),
        false => (before, after),
    };
    let prose = [before.trim().trim_end_matches("\n---").trim_end(), after.trim()];
    let prose = prose.into_iter().find(|text| text.contains(char::is_alphanumeric));
    text_at(&ruling.object, &["verdict"]).or(prose.map(String::from))
}

/// Asked again for its JSON, a chair may send only that.
fn earlier_verdict(brief: &Brief) -> Option<String> {
    let earlier = brief.earlier_answer.as_deref()?;
    let lists = LISTS.iter().filter_map(|name| earlier.find(&format!("\"{name}\""))).min();
    let end = lists.map_or(earlier.len(), |at| earlier[..at].rfind('{').unwrap_or(at));
    let prose = earlier[..end].trim_end();
    let prose = prose
        .strip_suffix("```json")
        .or(prose.strip_suffix("```").filter(|_| lists.is_some()))
        .unwrap_or(prose);
    prose.contains(char::is_alphanumeric).then(|| prose.trim().into())
}

tabcouncil_sdk::role!(CouncilChair);

#[cfg(test)]
mod tests {
    use super::*;

    const LISTED: &str = r#"{"agreements": [], "dissent": [{"detail": "x", "quotes": ["y"]}]}"#;

    fn verdict_in(brief: &Brief, answer: &str) -> Option<String> {
        let Judgement::Accept(parsed) = CouncilChair::judge(brief, answer) else { return None };
        parsed["verdict"].as_str().map(String::from)
    }

    #[test]
    fn the_verdict_is_the_prose_without_the_json() {
        let verdict = "Use this:\n\n```js\nf({ a: 1 })\n```";
        let answers = [
            format!("{verdict}\n\n---\n\n```json\n{LISTED}\n```\nAnything else?"),
            format!("{verdict}\n\n{LISTED}"),
            format!("```json\n{LISTED}\n```\n\n{verdict}"),
        ];
        for answer in answers {
            assert_eq!(verdict_in(&Brief::new("{}"), &answer).as_deref(), Some(verdict), "{answer}");
        }
    }

    #[test]
    fn a_reply_that_lacks_either_part_is_asked_for_again_and_may_then_give_only_the_json() {
        for answer in [LISTED, "Use SQLite.", ANSWER_FORMAT] {
            assert!(
                matches!(CouncilChair::judge(&Brief::new("{}"), answer), Judgement::AskAgain { .. }),
                "{answer}"
            );
        }
        for earlier in ["Use SQLite.", "Use SQLite.\n\n```json\n{\"agreements\": [{\"de"] {
            let brief = Brief::new("{}").with_earlier_answer(earlier);
            assert_eq!(verdict_in(&brief, LISTED).as_deref(), Some("Use SQLite."));
        }
    }
}
