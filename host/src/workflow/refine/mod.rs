//! `refine`: a creator proposes a change, an independent reviewer judges it, and only what passes is published.
//!
//! `round` runs the steps. `revision` applies each reply to the `working_copy`, and `publication` writes the result.

mod check;
mod diff;
mod draft;
mod earlier_release;
mod edits;
mod existing;
mod file_format;
mod job;
mod loss;
mod paths;
mod publication;
mod result;
mod review_only;
mod revision;
mod round;
mod run_folder;
mod spec;
mod target;
#[cfg(test)]
mod tests;
mod working_copy;

use futures::future::BoxFuture;
use serde_json::json;

pub use self::check::{CheckOutcome, CheckRequest, Overlay};
pub use self::job::RefineJob;
use self::publication::Unpublished;
pub use self::publication::{UndoError, Undone, recover, undo};
use self::result::ReviewIssue;
pub use self::result::{ChangeAction, ChangeSummary, Conclusion, RefineResult};
pub use self::review_only::ReviewSubject;
use self::round::{Interruption, Rounds};
pub use self::run_folder::patch_file;
use self::spec::Spec;
pub use self::target::Target;
use super::Workflow;
use crate::engine::{Run, RunError, RunScope, StepSpec};
use crate::model::{Ending, RunKind, UserError};

/// The reply that publishes a draft that has passed, whatever is at `--out`.
const OVERWRITE: &str = "overwrite";

impl RefineJob {
    async fn refine(&self, run: &Run) -> Result<Ending, RunError> {
        let mut rounds = Rounds::new(self, run)?;
        loop {
            let mut question = match self.until_settled(&mut rounds).await {
                Ok(None) => rounds.publish(0)?.map(question_about),
                Ok(question) => question,
                Err(Interruption::RunError(error)) => return Err(error),
                Err(Interruption::NoAnswer(reason)) => {
                    return Ok(Ending::Failed { result: json!(rounds.result), reason });
                }
                Err(Interruption::NoCheck(cause)) => {
                    let cause = cause
                        .map(|cause| format!(", which could not be set up: {cause}"))
                        .unwrap_or_default();
                    let question = format!(
                        "The draft waits for its check{cause}. Run: tabcouncil resume {} --check CMD",
                        run.number()
                    );
                    return Ok(Ending::Waiting { result: json!(rounds.result), question });
                }
            };
            let mut overwrites = 0;
            let decision = loop {
                let Some(reply) = run.take_reply() else { return Ok(ending(rounds.result, question)) };
                let has_passed = rounds.result.conclusion == Some(Conclusion::Pass);
                if !has_passed || !reply.text.trim().eq_ignore_ascii_case(OVERWRITE) {
                    break reply.text;
                }
                overwrites += 1;
                question = rounds.publish(overwrites)?.map(question_about);
            };
            let open = Some(&rounds.result.notes).filter(|notes| question.is_some() && !notes.is_empty());
            let open =
                open.map(|notes| format!("\n\nSo far as that allows, also:\n{notes}")).unwrap_or_default();
            rounds.notes = Some(format!("Carry out the user's latest decision.{open}"));
            rounds.add_decision(decision);
        }
    }

    /// Runs rounds until a draft passes, or there is something to ask the person.
    async fn until_settled(&self, rounds: &mut Rounds<'_>) -> Result<Option<String>, Interruption> {
        let mut seen: Vec<ReviewIssue> = Vec::new();
        let mut retries = 0;
        loop {
            let verdict = rounds.next().await?;
            let repeated =
                verdict.issues.iter().find(|issue| seen.iter().any(|earlier| issue.repeats(earlier)));
            let question = match (verdict.conclusion, repeated) {
                (Conclusion::Pass, _) => return Ok(None),
                (Conclusion::Failed, _) if verdict.escalation.is_empty() => {
                    "The reviewer leaves it to a person.".into()
                }
                (Conclusion::Failed, _) => verdict.escalation,
                _ if self.review_only.is_some() => {
                    "It has faults. Mend them, then reply to have it read again.".into()
                }
                (_, Some(issue)) => format!("The same issue came back: {}", issue.text.trim()),
                _ if retries == self.max_retries => {
                    format!("It has not passed within --max-retries {retries}.")
                }
                _ => {
                    retries += 1;
                    seen.extend(verdict.issues);
                    rounds.notes = Some(verdict.notes);
                    continue;
                }
            };
            return Ok(Some(question));
        }
    }
}

fn question_about(objection: Unpublished) -> String {
    format!(
        "The draft passed, but {objection}. Reply `{OVERWRITE}` to write it regardless, or say what to do."
    )
}

fn ending(result: RefineResult, question: Option<String>) -> Ending {
    match question {
        None => Ending::Done { result: json!(result), flagged: false },
        Some(question) => Ending::Waiting {
            result: json!(RefineResult { escalation: Some(question.clone()), ..result }),
            question,
        },
    }
}

impl Workflow for RefineJob {
    fn kind(&self) -> RunKind {
        RunKind::Refine
    }

    fn subject(&self) -> &str {
        &self.task
    }

    fn named_providers(&self) -> Vec<&str> {
        self.creator.iter().chain(&self.reviewer).map(String::as_str).collect()
    }

    fn foreseen_steps<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        Box::pin(async {
            let spec = Spec::new(self, self.paths.clone().unwrap_or_default());
            if let Some(subject) = &self.review_only {
                return Ok(vec![spec.review_step("review-1", subject.draft.numbered())]);
            }
            let create = spec.allow_edits(spec.create_step("create-1"), std::iter::empty());
            let author = scope.route(&create).await.into_iter().next();
            let review = spec
                .review_step("review-1", "[the draft, with line numbers]".into())
                .depends_on(["create-1"]);
            Ok(vec![create, author.into_iter().fold(review, StepSpec::avoid)])
        })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.refine(run))
    }
}
