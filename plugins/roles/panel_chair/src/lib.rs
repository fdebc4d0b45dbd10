//! Sums up a panel's reviews, and says which findings are the same issue.
//!
//! The prompt is a JSON list of unnamed reviews, each a list of `{id, severity, location, detail}`.

use role_kit::claims::split_sentences;
use role_kit::json::{self, text_at};
use role_kit::prompt::Prompt;
use role_kit::words::{self, Sense, Terms};
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Value, json, serde_json};

const FORM: &str = r#"Answer with one JSON object in a code fence, and nothing else. It has two keys:
- `summary`: three sentences at most, with the gravest problem first. Use the findings' own terms, and add nothing that they do not say.
- `groups`: a list of lists of finding ids. Each inner list holds findings from different reviews that describe the same problem in the same place. Leave it empty if there are none."#;

const SENTENCES: usize = 3;
const SUMMARY_BYTES: usize = 1200;
const FINDINGS_READ: usize = 200;

struct Chair;

impl Role for Chair {
    fn profile() -> Profile {
        Profile::new("panel_chair", "Sums up a panel's reviews and matches their findings")
    }

    fn frame(brief: &Brief) -> String {
        let details: String =
            findings(brief).iter().filter_map(|finding| finding["detail"].as_str()).collect();
        Prompt::new("You chair a review panel. The reviews below are of one input, in no particular order. A finding that only one review has counts as much as any other.")
            .material("Reviews", brief.prompt.as_str())
            .part("Your answer", FORM)
            .in_language_of(&details)
    }

    /// Parses into `{summary, summary_fault, groups}`. The host checks the groups.
    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::gated(answer, || {
            let object = match json::objects_with(answer, "summary") {
                Ok(mut objects) => objects.pop().unwrap_or_default(),
                Err(missing) => return Judgement::ask_again(FORM, missing.reason()),
            };
            let groups = object.get("groups").and_then(|groups| serde_json::from_value(groups.clone()).ok());
            let groups: Vec<Vec<String>> = groups.unwrap_or_default();
            let summary = text_at(&object, &["summary"]).unwrap_or_default();
            let fault = check(&summary, &findings(brief)).err();
            let summary = fault.is_none().then_some(summary);
            Judgement::Accept(json!({ "summary": summary, "summary_fault": fault, "groups": groups }))
        })
    }
}

fn findings(brief: &Brief) -> Vec<Value> {
    let reviews: Vec<Vec<Value>> = serde_json::from_str(&brief.prompt).unwrap_or_default();
    let mut findings: Vec<Value> = reviews.into_iter().flatten().collect();
    findings.sort_by_key(rank);
    findings.truncate(FINDINGS_READ);
    findings
}

fn rank(finding: &Value) -> Option<usize> {
    ["critical", "risk", "smell"].iter().position(|severity| finding["severity"] == *severity)
}

fn terms_of(finding: &Value) -> Terms {
    let part = |key: &str| role_kit::text::head(finding[key].as_str().unwrap_or_default(), 1000);
    words::terms(&words::tokens(&format!("{} {}", part("location"), part("detail"))))
}

/// A summary must be short, tell of a gravest finding, and have no sentence that is about something else.
fn check(summary: &str, findings: &[Value]) -> Result<(), &'static str> {
    let sentences = split_sentences(role_kit::text::head(summary, SUMMARY_BYTES));
    if sentences.len() > SENTENCES || summary.len() > SUMMARY_BYTES {
        return Err("it is longer than three sentences");
    }
    let shared = |text: &str, terms: &Terms| {
        let tokens = words::tokens(text);
        let affirmed = tokens.split(|token| token.sense == Sense::Break).flat_map(|clause| {
            clause
                .iter()
                .skip_while(|token| !token.sense.is_content() && token.sense != Sense::Negator)
                .take_while(|token| token.sense != Sense::Negator)
        });
        let mut said = words::terms(affirmed);
        said.retain(|term, _| terms.contains_key(term));
        words::weight(&said)
    };
    let mut gravest = findings.iter().filter(|finding| rank(finding) == rank(&findings[0]));
    if !gravest.any(|finding| shared(summary, &terms_of(finding)) >= words::weight(&terms_of(finding)).min(4))
    {
        return Err("it leaves out the gravest findings");
    }
    let known: Terms = findings.iter().flat_map(terms_of).collect();
    let invents = |sentence: &&str| {
        let tokens = words::tokens(sentence);
        let is_new = |token: &words::Token| !known.contains_key(&token.term);
        let names_more = tokens.iter().any(|token| token.sense == Sense::Name && is_new(token));
        let terms = words::terms(&tokens);
        names_more || (words::weight(&terms) > 4 && terms.keys().all(|term| !known.contains_key(term)))
    };
    if sentences.iter().any(invents) { Err("it says what no finding does") } else { Ok(()) }
}

tabcouncil_sdk::role!(Chair);

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(summary: &str) -> Result<(), &'static str> {
        let reviews = json!([
            [{ "id": "A1", "severity": "smell", "location": "db.py:3", "detail": "The variable name is vague." }],
            [{ "id": "B1", "severity": "critical", "location": "db.py:9", "detail": "SQL injection in the query." }],
        ]);
        check(summary, &findings(&Brief::new(&reviews.to_string())))
    }

    #[test]
    fn a_faithful_summary_is_kept() {
        assert_eq!(checked("The query is open to SQL injection. One name is vague. Fix first."), Ok(()));
    }

    #[test]
    fn an_unfaithful_summary_is_dropped() {
        assert_eq!(checked("Only a vague variable name."), Err("it leaves out the gravest findings"));
        assert_eq!(checked("There is no SQL injection."), Err("it leaves out the gravest findings"));
        assert_eq!(
            checked("SQL injection. The scheduler deadlocks at midnight."),
            Err("it says what no finding does")
        );
        assert_eq!(checked("SQL injection. Bad. Very bad. Awful."), Err("it is longer than three sentences"));
    }
}
