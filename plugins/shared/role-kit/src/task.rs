//! The five-part statement of a task, and the review that its two reviewers have in common.

use tabcouncil_sdk::{Brief, Judgement, json};

use crate::prompt::Prompt;
use crate::sections::Sections;

const VERDICT: &str = "Verdict|Conclusion|Result|结论|判定";
const FINDINGS: &str = "Findings|Issues|Audit Notes|问题|发现";
const ANSWER_FORMAT: &str = "Answer in exactly this form.

**Verdict**
One word: PASS if nothing must change, otherwise FAIL.

**Findings**
Each thing that must change, one to a line: where it is, what is wrong, and the fix. Do not rewrite the work.";

/// Adds the task and its five parts. The worker and its reviewers get the same words.
pub fn statement(prompt: Prompt, brief: &Brief) -> Prompt {
    let or = |name, default| brief.field(name).filter(|text| !text.trim().is_empty()).unwrap_or(default);
    let list = |text: &str| text.lines().map(|line| format!("- {line}\n")).collect::<String>();
    prompt
        .part("Task", brief.prompt.as_str())
        .part("Background", or("context", "Nothing beyond the task."))
        .part("Goals", list(or("goals", "Do the task as stated.")).as_str())
        .part("Constraints", list(or("constraints", "Invent no facts.")).as_str())
        .part("Output format", or("format", "Whatever suits the task best."))
        .part("Complete when", or("done_when", "Every goal is met."))
}

pub fn frame_review(charge: &str, brief: &Brief) -> String {
    let prompt = statement(Prompt::new(charge), brief).material("The work to review", brief.field("work"));
    prompt.part("Your answer", ANSWER_FORMAT).in_language_of(&brief.prompt)
}

/// Parses into `{pass, findings}`. A verdict that cannot be read is asked for again, and is never a pass.
pub fn judge_review(brief: &Brief, answer: &str) -> Judgement {
    crate::gated(answer, || {
        // A reviewer often leaves out the first heading and opens with the verdict.
        let labelled = format!("Verdict:\n{answer}");
        let choices = [("PASS|PASSED|通过", true), ("FAIL|FAILED|RETRY|不通过|未通过", false)];
        let read = [answer, &labelled].into_iter().find_map(|text| {
            let sections = Sections::read(text, &[VERDICT, FINDINGS]);
            Some((sections.verdict(VERDICT, &choices)?, sections.text(FINDINGS)))
        });
        match read {
            Some((false, findings)) if findings.is_empty() => {
                let said = [brief.earlier_answer.as_deref().unwrap_or_default(), answer].join("\n\n");
                Judgement::Accept(json!({ "pass": false, "findings": said.trim() }))
            }
            Some((pass, findings)) => Judgement::Accept(json!({ "pass": pass, "findings": findings })),
            None => Judgement::ask_again(
                format!("I could not read your verdict. {ANSWER_FORMAT}"),
                "the review has no readable verdict",
            ),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(answer: &str) -> Judgement {
        judge_review(&Brief::new("task"), answer)
    }

    #[test]
    fn verdicts_and_findings_are_read() {
        let reviews = [
            ("**Verdict**\nPASS\n\n**Findings**\nNone.", true, ""),
            ("PASS", true, ""),
            ("Verdict: FAIL\nFindings:\n- no title", false, "- no title"),
            ("**结论**：不通过\n**问题**：缺少标题", false, "缺少标题"),
            ("FAIL: no title", false, "FAIL: no title"),
        ];
        for (answer, pass, findings) in reviews {
            assert_eq!(judged(answer), Judgement::Accept(json!({ "pass": pass, "findings": findings })));
        }
    }

    #[test]
    fn an_unreadable_verdict_is_asked_for_again() {
        for answer in ["Looks good, the tests PASS.", "PASS\nVerdict: unsure", "Verdict: PASS or FAIL"] {
            assert!(matches!(judged(answer), Judgement::AskAgain { .. }), "{answer}");
        }
    }
}
