//! Does a task, and ends with one of four states.

mod marker;

use role_kit::prompt::Prompt;
use role_kit::{gate, task};
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, json};

use crate::marker::{Marked, WorkerStatus};

const STATES: &str = "End with one line that gives your status, in one of these four forms:
- `DONE` if the work is complete
- `DONE_WITH_CONCERNS: your doubts` if it is complete but you have doubts
- `NEEDS_CONTEXT: your question` if you need information that you were not given
- `BLOCKED: the cause` if you cannot do it";

struct Worker;

impl Role for Worker {
    fn profile() -> Profile {
        Profile::new("worker", "Does a task and reports its status")
    }

    fn frame(brief: &Brief) -> String {
        let prompt = match brief.field("turn") {
            Some("reply") => {
                Prompt::new(&brief.prompt).text("Carry on with the task, and give the whole result.")
            }
            Some("findings") => Prompt::new("A review of your work found the following.")
                .text(&brief.prompt)
                .text("Mend these and nothing else, and give the whole result again."),
            _ => task::statement(Prompt::new("Do this task, and give the result in this reply."), brief),
        };
        prompt.part("Status", STATES).in_language_of(&brief.prompt)
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        match &brief.earlier_answer {
            None => judge_first(answer),
            Some(earlier) => judge_second(earlier, answer),
        }
    }
}

fn judge_first(answer: &str) -> Judgement {
    match marker::read(answer) {
        Some(marked) if marked.status == WorkerStatus::Done && marked.answer.is_empty() => {
            Judgement::ask_again(
                format!("Your reply has a status but no result. Give the result itself.\n\n{STATES}"),
                "the reply has a status and no result",
            )
        }
        Some(marked) => accept(marked),
        None => role_kit::gated(answer, || {
            let prompt = format!("Your reply has no status. Do not repeat the work.\n\n{STATES}");
            Judgement::ask_again(prompt, "the reply has no status")
        }),
    }
}

fn judge_second(earlier: &str, answer: &str) -> Judgement {
    let marked = match (marker::read(earlier), marker::read(answer)) {
        // The first reply was a bare status, and this one is the result.
        (Some(_), Some(second)) => second,
        (Some(first), None) => Marked { answer: answer.trim().into(), ..first },
        (None, Some(second)) => Marked { answer: earlier.trim().into(), ..second },
        (None, None) => Marked {
            status: WorkerStatus::Blocked,
            detail:
                "the worker gave no status marker, even when asked for one, so its answer may be unfinished"
                    .into(),
            answer: earlier.trim().into(),
        },
    };
    accept(marked)
}

fn accept(Marked { status, detail, answer }: Marked) -> Judgement {
    match gate::check(&answer) {
        Err(reason) if status == WorkerStatus::Done => Judgement::Reject(reason),
        _ => Judgement::Accept(json!({ "status": status.name(), "detail": detail, "answer": answer })),
    }
}

tabcouncil_sdk::role!(Worker);

#[cfg(test)]
mod tests {
    use super::*;

    fn accepted(status: &str, detail: &str, answer: &str) -> Judgement {
        Judgement::Accept(json!({ "status": status, "detail": detail, "answer": answer }))
    }

    #[test]
    fn the_prompt_has_five_parts() {
        let prompt = Worker::frame(&Brief::new("Write it").with_field("goals", "short\nclear"));
        for part in [
            "## Background",
            "## Goals\n\n- short\n- clear",
            "## Constraints",
            "## Output format",
            "## Complete when",
        ] {
            assert!(prompt.contains(part), "{part}");
        }
    }

    #[test]
    fn a_missing_marker_is_asked_for_once_and_never_assumed() {
        let brief = Brief::new("task");
        assert!(matches!(Worker::judge(&brief, "Paris"), Judgement::AskAgain { .. }));
        let brief = brief.with_earlier_answer("Paris");
        assert_eq!(Worker::judge(&brief, "DONE"), accepted("DONE", "", "Paris"));
        let Judgement::Accept(parsed) = Worker::judge(&brief, "As I said.") else { panic!("not accepted") };
        assert_eq!((&parsed["status"], &parsed["answer"]), (&json!("BLOCKED"), &json!("Paris")));
    }

    #[test]
    fn done_needs_a_result() {
        let brief = Brief::new("task");
        assert!(matches!(Worker::judge(&brief, "DONE"), Judgement::AskAgain { .. }));
        assert!(matches!(Worker::judge(&brief, "I'll start on that now.\nDONE"), Judgement::Reject(_)));
        assert_eq!(Worker::judge(&brief.with_earlier_answer("DONE"), "Paris"), accepted("DONE", "", "Paris"));
    }

    #[test]
    fn a_small_model_that_says_the_prompt_back_has_no_status_wherever_it_stops() {
        let reply = include_str!("../../../../tests/fixtures/small-model/worker.txt");
        for (end, _) in reply.match_indices('\n') {
            assert_eq!(marker::read(&reply[..end]), None, "{}", &reply[..end]);
        }
    }
}
