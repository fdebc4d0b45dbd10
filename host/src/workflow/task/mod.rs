//! `task`: a worker that reports its own state, can wait for the person, and can be reviewed.

pub mod routing;

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Workflow;
use crate::engine::{Run, RunError, RunScope, StepResult, StepSpec};
use crate::model::{Ending, Reply, RunKind, TierWish, UserError};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskJob {
    pub text: String,
    pub context: String,
    pub goals: Vec<String>,
    pub constraints: Vec<String>,
    pub format: String,
    pub done_when: String,
    pub provider: Option<String>,
    pub tier: Option<TierWish>,
    pub review: bool,
    /// How often findings may go back to the worker.
    pub max_review_rounds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum TaskStatus {
    Done,
    DoneWithConcerns,
    NeedsContext,
    Blocked,
}

/// What the worker's role reads from an answer and, with the reviews added, the run's `result`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskResult {
    pub status: TaskStatus,
    pub detail: Option<String>,
    pub answer: Option<String>,
    #[serde(default)]
    pub reviews: Vec<TaskReview>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TaskReview {
    pub phase: Phase,
    pub step: String,
    pub provider: Option<String>,
    pub pass: bool,
    pub findings: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Phase {
    Spec,
    Quality,
}

#[derive(Deserialize)]
struct ReviewVerdict {
    pass: bool,
    #[serde(default)]
    findings: String,
}

/// Why the worker gets a prompt; its role frames each differently.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum WorkerTurn {
    First,
    Reply,
    Findings,
}

/// A task so far.
struct TaskProgress<'a> {
    job: &'a TaskJob,
    run: &'a Run,
    turns: u32,
    /// The worker's last step that was answered, and its provider.
    chat: Option<(String, String)>,
    /// All that the person has added, which reviewers and a new worker must see too.
    additions: Vec<String>,
    reviews: Vec<TaskReview>,
}

impl TaskJob {
    async fn carry_out(&self, run: &Run) -> Result<Ending, RunError> {
        let mut work =
            TaskProgress { job: self, run, turns: 0, chat: None, additions: Vec::new(), reviews: Vec::new() };
        let mut next = work.fresh_start(self.provider.clone(), self.tier);
        loop {
            let ending = work.advance(next).await?;
            let Some(reply) = run.take_reply() else { return Ok(ending) };
            next = work.after_reply(reply);
        }
    }

    fn briefed(&self, id: String, role: &str, prompt: &str, additions: &[String]) -> StepSpec {
        let context: Vec<_> = [&self.context].into_iter().chain(additions).map(String::as_str).collect();
        StepSpec::new(id, prompt)
            .role(role)
            .field("context", context.join("\n\n").trim())
            .field("goals", self.goals.join("\n"))
            .field("constraints", self.constraints.join("\n"))
            .field("format", &self.format)
            .field("done_when", &self.done_when)
    }

    fn worker_step(&self, number: u32, turn: WorkerTurn, prompt: &str, additions: &[String]) -> StepSpec {
        let id = if number == 1 { "work".into() } else { format!("work-{number}") };
        self.briefed(id, "worker", prompt, additions).field("turn", turn.to_string())
    }

    fn review_step(&self, phase: Phase, id: String, answer: &str, additions: &[String]) -> StepSpec {
        self.briefed(id, &format!("{phase}_reviewer"), &self.text, additions).field("work", answer)
    }
}

impl TaskProgress<'_> {
    fn turn(&mut self, turn: WorkerTurn, prompt: &str) -> StepSpec {
        self.turns += 1;
        self.job.worker_step(self.turns, turn, prompt, &self.additions)
    }

    fn fresh_start(&mut self, provider: Option<String>, tier: Option<TierWish>) -> StepSpec {
        self.turn(WorkerTurn::First, &self.job.text).primary(provider).tier(tier)
    }

    /// Another provider or tier means another chat, which is told everything again.
    fn after_reply(&mut self, Reply { text, provider, tier, .. }: Reply) -> StepSpec {
        self.additions.extend((!text.is_empty()).then(|| text.clone()));
        match self.chat.clone() {
            Some((step, _)) if provider.is_none() && tier.is_none() => {
                self.turn(WorkerTurn::Reply, &text).follows(step)
            }
            chat => {
                let provider = provider.or(chat.map(|(_, used)| used)).or(self.job.provider.clone());
                self.fresh_start(provider, tier.map(TierWish::Required).or(self.job.tier))
            }
        }
    }

    /// Works, reviews and repairs until there is a result or a need for the person.
    async fn advance(&mut self, mut next: StepSpec) -> Result<Ending, RunError> {
        let mut repairs = 0;
        let mut unrepaired = None;
        loop {
            let id = next.id().to_string();
            let StepResult { parsed, provider, reason, .. } = self.run.step(next).await?;
            let Some(provider) = provider else { return Ok(self.without_worker(unrepaired, reason)) };
            let mut result: TaskResult = serde_json::from_value(parsed).map_err(anyhow::Error::from)?;
            self.chat = Some((id.clone(), provider.clone()));
            if !self.job.review || matches!(result.status, TaskStatus::NeedsContext | TaskStatus::Blocked) {
                return Ok(self.ending(result));
            }
            let Some((review, readable)) = self.first_objection(&id, &provider, &result).await? else {
                return Ok(self.ending(result));
            };
            result.add_concern(&format!("The {} review did not pass: {}", review.phase, review.findings));
            if !readable || repairs == self.job.max_review_rounds {
                return Ok(self.ending(result));
            }
            repairs += 1;
            unrepaired = Some(result);
            next = self.turn(WorkerTurn::Findings, &review.findings).follows(id).depends_on([review.step]);
        }
    }

    /// The first review that does not pass, and whether it gave a verdict at all.
    async fn first_objection(
        &mut self,
        work: &str,
        author: &str,
        result: &TaskResult,
    ) -> Result<Option<(TaskReview, bool)>, RunError> {
        for phase in [Phase::Spec, Phase::Quality] {
            let step = work.replacen("work", &format!("{phase}-review"), 1);
            let answer = result.answer.as_deref().unwrap_or_default();
            let spec = self.job.review_step(phase, step.clone(), answer, &self.additions);
            let StepResult { parsed, provider, reason, .. } =
                self.run.step(spec.avoid(author).depends_on([work])).await?;
            let verdict = serde_json::from_value::<ReviewVerdict>(parsed).ok();
            let readable = verdict.is_some();
            let ReviewVerdict { pass, findings } = verdict.unwrap_or_else(|| ReviewVerdict {
                pass: false,
                findings: format!("no reviewer gave a verdict ({})", reason.unwrap_or_default()),
            });
            let review = TaskReview { phase, step, provider, pass, findings };
            self.reviews.push(review.clone());
            if !pass {
                return Ok(Some((review, readable)));
            }
        }
        Ok(None)
    }

    /// Work that a review faulted is still worth having if its repair fails.
    fn without_worker(&self, unrepaired: Option<TaskResult>, reason: Option<String>) -> Ending {
        let reason = reason.unwrap_or_default();
        let Some(mut result) = unrepaired else {
            let result = json!({ "status": null, "detail": reason, "answer": null, "reviews": self.reviews });
            return Ending::Failed { result, reason };
        };
        result.add_concern(&format!("The repair got no answer ({reason})."));
        self.ending(result)
    }

    fn ending(&self, result: TaskResult) -> Ending {
        let detail = result.detail.filter(|detail| !detail.is_empty());
        let question = format!("{}: {}", result.status, detail.as_deref().unwrap_or_default());
        let status = result.status;
        let result = json!(TaskResult { detail, reviews: self.reviews.clone(), ..result });
        match status {
            TaskStatus::Done | TaskStatus::DoneWithConcerns => Ending::Done { result, flagged: false },
            TaskStatus::NeedsContext | TaskStatus::Blocked => Ending::Waiting { result, question },
        }
    }
}

impl TaskResult {
    fn add_concern(&mut self, concern: &str) {
        self.status = TaskStatus::DoneWithConcerns;
        self.detail = Some(format!("{}\n{concern}", self.detail.take().unwrap_or_default()).trim().into());
    }
}

impl Workflow for TaskJob {
    fn kind(&self) -> RunKind {
        RunKind::Task
    }

    fn subject(&self) -> &str {
        &self.text
    }

    fn named_providers(&self) -> Vec<&str> {
        self.provider.as_deref().into_iter().collect()
    }

    fn foreseen_steps<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        let work = self
            .worker_step(1, WorkerTurn::First, &self.text, &[])
            .primary(self.provider.clone())
            .tier(self.tier);
        let author = self.provider.clone().or_else(|| scope.usable_providers().into_iter().next());
        let reviews = [Phase::Spec, Phase::Quality].into_iter().filter(|_| self.review).map(|phase| {
            let spec = self.review_step(phase, format!("{phase}-review"), "[the worker's answer]", &[]);
            spec.avoid(author.clone().unwrap_or_default()).depends_on(["work"])
        });
        let steps = [work].into_iter().chain(reviews).collect();
        Box::pin(async { Ok(steps) })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.carry_out(run))
    }
}
