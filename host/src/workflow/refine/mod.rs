//! `refine`: a creator writes, an independent reviewer judges, and only what passes is published.

mod draft;
mod job;
mod publish;
mod result;
mod round;

use futures::future::BoxFuture;
use serde_json::json;

pub use self::job::{RefineJob, Work};
pub use self::publish::Target;
use self::publish::Unpublished;
use self::result::Fault;
pub use self::result::{Conclusion, Judge, RefineResult, Round};
pub use self::round::{CheckOutcome, CheckRequest};
use self::round::{Pause, Rounds};
use super::Workflow;
use crate::engine::{Halt, Run, Scope, StepSpec};
use crate::model::{Ending, RunKind, UserError};

/// The reply that publishes a draft that has passed, whatever is at `--out`.
const OVERWRITE: &str = "overwrite";

impl RefineJob {
    async fn refine(&self, run: &Run) -> Result<Ending, Halt> {
        let mut rounds = Rounds::new(self, run);
        loop {
            let mut question = match self.until_settled(&mut rounds).await {
                Ok(None) => publish(run, &mut rounds, None)?,
                Ok(question) => question,
                Err(Pause::Halt(halt)) => return Err(halt),
                Err(Pause::NoAnswer(reason)) => {
                    return Ok(Ending::Failed { result: json!(rounds.result), reason });
                }
                Err(Pause::NoChecker) => {
                    let question = format!(
                        "The draft waits for its check. Run: tabcouncil resume {} --check CMD",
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
                question = publish(run, &mut rounds, Some(overwrites))?;
            };
            let open = Some(&rounds.result.notes).filter(|notes| question.is_some() && !notes.is_empty());
            let open =
                open.map(|notes| format!("\n\nSo far as that allows, also:\n{notes}")).unwrap_or_default();
            rounds.notes = Some(format!("Carry out the user's latest decision.{open}"));
            rounds.decisions.push(decision);
        }
    }

    /// Goes round until a draft passes, or there is something to ask the person.
    async fn until_settled(&self, rounds: &mut Rounds<'_>) -> Result<Option<String>, Pause> {
        let mut seen: Vec<Fault> = Vec::new();
        let mut retries = 0;
        loop {
            let verdict = rounds.next().await?;
            let repeated =
                verdict.issues.iter().find(|fault| seen.iter().any(|earlier| fault.repeats(earlier)));
            let question = match (verdict.conclusion, repeated) {
                (Conclusion::Pass, _) => return Ok(None),
                (Conclusion::Failed, _) if verdict.escalation.is_empty() => {
                    "The reviewer leaves it to a person.".into()
                }
                (Conclusion::Failed, _) => verdict.escalation,
                _ if self.review_only.is_some() => {
                    "It has faults. Mend them, then reply to have it read again.".into()
                }
                (_, Some(fault)) => format!("The same issue came back: {}", fault.text.trim()),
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

/// Writes `--out`, or says why not. `overwrite` counts the person's requests to do so regardless.
fn publish(run: &Run, rounds: &mut Rounds, overwrite: Option<u32>) -> Result<Option<String>, Halt> {
    let Some(target) = &rounds.target else { return Ok(None) };
    let key =
        format!("publish-{}-{}-{}", rounds.result.rounds.len(), rounds.draft.hash(), overwrite.unwrap_or(0));
    match run.once::<Result<Target, Unpublished>>(&key, || {
        Ok(target.publish(&rounds.draft, overwrite.is_some()))
    })? {
        Ok(after) => {
            (rounds.result.artifacts, rounds.result.published) = (after.paths_of(&rounds.draft), true);
            rounds.target = Some(after);
            Ok(None)
        }
        Err(why) => {
            Ok(Some(format!("The draft passed, but {why}. Reply `{OVERWRITE}` to write it regardless.")))
        }
    }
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

    fn foreseen_steps<'a>(&'a self, scope: &'a Scope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        Box::pin(async {
            if let Some(work) = &self.review_only {
                return Ok(vec![self.review_step("review-1", &[], work.draft.numbered())]);
            }
            let create = self.create_step("create-1", &[]);
            let author = scope.route(&create).await.into_iter().next();
            let review = self
                .review_step("review-1", &[], "[the draft, with line numbers]".into())
                .depends_on(["create-1"]);
            Ok(vec![create, author.into_iter().fold(review, StepSpec::avoid)])
        })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, Halt>> {
        Box::pin(self.refine(run))
    }
}
