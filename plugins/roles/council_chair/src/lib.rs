//! Writes one verdict from a council's answers, and lists where they agree and dissent. The host verifies the quotes.
//!
//! The prompt is JSON: `questions` (the first, and each follow-up), and `answers` and `reviews` as lists of
//! `{label, text}`. With the field `unweighed`, it asks again in the same chat about the answers with those labels.
//! With `misquoted`, it does so about those points of dissent, one a line.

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

/// A remark around the JSON is no longer than this.
const REMARK_CHARS: usize = 200;
/// What a model says about its reply, and not about the question.
const REMARK_WORDS: [&str; 16] = [
    "sorry",
    "apolog",
    "here is",
    "here's",
    "here are",
    "here you",
    "you're right",
    "you are right",
    "corrected",
    "the json",
    "let me know",
    "anything else",
    "抱歉",
    "以下是",
    "更正后",
    "修正后",
];

struct CouncilChair;

impl Role for CouncilChair {
    fn profile() -> Profile {
        Profile::new("council_chair", "Writes a council's verdict, with its agreements and dissent")
            .reviewing()
    }

    fn frame(brief: &Brief) -> String {
        let council: Value = serde_json::from_str(&brief.prompt).unwrap_or_default();
        let questions = texts(&council["questions"]);
        let prompt = second_prompt(brief).unwrap_or_else(|| first_prompt(&council, &questions));
        prompt.text(QUOTING).in_language_of(request(&questions))
    }

    /// Parses into `{verdict, agreements, dissent}`. After a second prompt, the verdict may be empty.
    fn judge(brief: &Brief, answer: &str) -> Judgement {
        let is_revision = second_prompt(brief).is_some();
        role_kit::gated(answer, || {
            let fault = match judge::read(answer, &LISTS) {
                Ok(mut ruling) => match verdict(brief, answer, &ruling) {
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

/// None unless the host says what the first reply lacked.
fn second_prompt(brief: &Brief) -> Option<Prompt> {
    let unweighed = brief.field("unweighed").filter(|labels| !labels.is_empty());
    let misquoted = brief.field("misquoted").filter(|points| !points.is_empty());
    let lacking = unweighed.or(misquoted.and(Some("some of the dissent")))?;
    let source = unweighed.unwrap_or("the answers");
    let prompt = Prompt::new(&format!(
        "Your lists have no usable quote from {lacking}. An entry is thrown away if any of its quotes is not \
        word for word in an answer. Read {source} again, and give your whole reply once more in the same \
        form: the verdict, changed if need be, and then the JSON object with `agreements` and `dissent`."
    ));
    Some(prompt.material("The dissent that was thrown away", misquoted))
}

/// The verdict in the JSON, or else the prose before it, after it or in the earlier reply. A remark is none.
fn verdict(brief: &Brief, answer: &str, ruling: &Ruling) -> Option<String> {
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let before = answer[..ruling.place.start].trim_end();
    let (rest, last) = before.rsplit_once('\n').unwrap_or(("", before));
    let after = answer[ruling.place.end..].trim_start();
    let (before, after) = match after.starts_with("```") && is_fence(last) {
        true => (rest, after.trim_start_matches('`')),
        false => (before, after),
    };
    let earlier = earlier_verdict(brief).unwrap_or_default();
    let prose = [without_lead_in(before), after.trim(), without_lead_in(&earlier)];
    let prose = || prose.into_iter().filter(|text| text.contains(char::is_alphanumeric));
    let chosen = prose().find(|text| !is_short(text)).or_else(|| prose().find(|text| !is_remark(text)));
    // A short verdict can have the words of a remark. Once the chair has been asked again, it is taken as it is.
    let last_resort = (!earlier.is_empty()).then_some(earlier.as_str());
    text_at(&ruling.object, &["verdict"]).or(chosen.or(last_resort).map(String::from))
}

fn is_short(text: &str) -> bool {
    text.chars().count() <= REMARK_CHARS
}

fn is_remark(text: &str) -> bool {
    let text = text.to_lowercase().replace('’', "'");
    REMARK_WORDS.iter().any(|words| text.contains(words))
}

/// Without a last line that only introduces the JSON.
fn without_lead_in(prose: &str) -> &str {
    let prose = prose.trim();
    let (rest, last) = prose.rsplit_once('\n').unwrap_or(("", prose));
    let is_lead_in = is_short(last) && last.trim_end_matches('*').ends_with([':', '：']);
    (if is_lead_in { rest } else { prose }).trim_end().trim_end_matches("\n---").trim_end()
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

    #[test]
    fn a_lead_in_is_no_verdict() {
        for lead_in in ["Sorry, here is the corrected JSON:", "Apologies for that.", "好的，结果如下："]
        {
            let answer = format!("{lead_in}\n\n```json\n{LISTED}\n```\n");
            let again = Brief::new("{}").with_earlier_answer("Use SQLite.");
            assert_eq!(verdict_in(&again, &answer).as_deref(), Some("Use SQLite."), "{lead_in}");
            assert_eq!(verdict_in(&Brief::new("{}"), &answer), None, "{lead_in}");
            let revision = Brief::new("{}").with_field("unweighed", "ANSWER-1");
            assert_eq!(verdict_in(&revision, &answer).as_deref(), Some(""), "{lead_in}");
            let verdict_last = verdict_in(&Brief::new("{}"), &format!("{answer}\nUse Postgres."));
            assert_eq!(verdict_last.as_deref(), Some("Use Postgres."), "{lead_in}");
        }
    }

    #[test]
    fn split_lists_are_no_part_of_the_verdict() {
        let answer = "Wait.\n\n```json\n{\"agreements\": []}\n```\n```json\n{\"dissent\": [{}]}\n```";
        assert_eq!(verdict_in(&Brief::new("{}"), answer).as_deref(), Some("Wait."));
    }

    #[test]
    fn a_second_prompt_names_the_dissent_that_was_lost() {
        let prompt = CouncilChair::frame(&Brief::new("{}").with_field("misquoted", "- It locks."));
        assert!(prompt.contains("no usable quote") && prompt.contains("- It locks."));
    }
}
