//! A plan's `result`: how far each step can be trusted, and where a judge finds that the answers disagree.

mod strategy;

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::judge::{
    self, Answers, ComparedBy, JudgePoint, JudgeReport, LabelledAnswer, VerifiedPoint, excerpt,
};
use crate::engine::{Run, RunError, RunScope, StepResult, StepSpec};
use crate::input::PlanStep;
use crate::model::Trust;

pub(super) const ROLE: &str = "arbiter";
/// The most entries in one list.
const MOST_ENTRIES: usize = 25;
/// With these, the whole prompt stays under 50,000 characters, which is the least that any of the sites takes.
const MOST_ANSWERS: usize = 20;
const ANSWERS_CHARS: usize = 36_000;
const TASKS_CHARS: usize = 4000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Arbitration {
    pub strategy: String,
    pub trust: IndexMap<String, Trust>,
    pub disputes: Vec<VerifiedPoint>,
    pub conflicts: Vec<VerifiedPoint>,
    pub gaps: Vec<VerifiedPoint>,
    /// What could not be compared, or was left off a list.
    pub limits: Vec<String>,
    /// None if the answers were not compared.
    pub compared_by: Option<ComparedBy>,
    /// None if no judge was asked.
    pub judge: Option<JudgeReport>,
}

/// What the arbiter's role parses.
#[derive(Deserialize)]
struct ArbiterReply {
    disputes: Vec<JudgePoint>,
    conflicts: Vec<JudgePoint>,
    gaps: Vec<JudgePoint>,
}

/// A step that has an answer.
pub struct Answered<'a> {
    pub step: &'a PlanStep,
    pub text: &'a str,
    pub provider: Option<&'a str>,
}

pub async fn arbitrate(run: &Run, steps: &[(&PlanStep, &StepResult)]) -> Result<Arbitration, RunError> {
    let trust = steps.iter().map(|(step, result)| (step.id.clone(), result.trust)).collect();
    let mut found = Arbitration { trust, ..Arbitration::default() };
    let answered = Vec::from_iter(steps.iter().filter_map(|(step, result)| {
        Some(Answered { step, text: result.answer.as_deref()?, provider: result.provider.as_deref() })
    }));
    let why_not_compared = match answered.len() {
        0 => Some("no step gave one".into()),
        1 => Some("there is only one".into()),
        _ if !judge::is_wanted(&run.scope) => Some("the judge is off".into()),
        _ => {
            let plan = Vec::from_iter(steps.iter().map(|(step, _)| *step));
            found.compare(run, &plan, &answered).await?
        }
    };
    found.strategy = strategy::advise(&found, why_not_compared);
    Ok(found)
}

impl Arbitration {
    /// Returns why the answers could not be compared, if they could not.
    async fn compare(
        &mut self,
        run: &Run,
        plan: &[&PlanStep],
        answered: &[Answered<'_>],
    ) -> Result<Option<String>, RunError> {
        let mut masked = Vec::new();
        for Answered { step, .. } in answered {
            masked.push(PlanStep { prompt: run.masked(&step.prompt).await?, ..PlanStep::clone(step) });
        }
        let answered =
            Vec::from_iter(answered.iter().zip(&masked).map(|(it, step)| Answered { step, ..*it }));
        let JudgeRequest { step, mut answers, limits } = JudgeRequest::new(&run.scope, plan, &answered).await;
        let id = step.id().to_owned();
        let result = run.step(step).await?;
        let Ok(ruling) = ArbiterReply::deserialize(&result.parsed) else {
            let (report, why) = JudgeReport::failed(run, &id, &result)?;
            self.judge = Some(report);
            return Ok(Some(why));
        };
        self.limits = limits;
        let mut list = |name: &str, points: &[JudgePoint], steps| {
            let mut entries = answers.verified(points, steps);
            if entries.len() > MOST_ENTRIES {
                self.limits.push(format!("{} more {name} are not listed", entries.len() - MOST_ENTRIES));
                entries.truncate(MOST_ENTRIES);
            }
            entries
        };
        self.disputes = list("disputes", &ruling.disputes, 2);
        self.conflicts = list("conflicts", &ruling.conflicts, 2);
        self.gaps = list("gaps", &ruling.gaps, 1);
        self.compared_by = Some(ComparedBy::Judge);
        self.judge = Some(JudgeReport::done(&id, &result, answers.dropped));
        Ok(None)
    }
}

/// The judge's step, and what is needed to read its reply.
pub struct JudgeRequest<'a> {
    pub step: StepSpec,
    answers: Answers<'a>,
    limits: Vec<String>,
}

impl<'a> JudgeRequest<'a> {
    pub async fn new(scope: &RunScope, plan: &[&PlanStep], answered: &[Answered<'a>]) -> Self {
        let providers: IndexSet<String> =
            answered.iter().filter_map(|it| it.provider.map(String::from)).collect();
        // The last steps hold the result, so it is the first that are left out.
        let (left_out, shown) = answered.split_at(answered.len().saturating_sub(MOST_ANSWERS));
        let mut limits = Vec::from_iter(left_out.last().map(|last| {
            format!(
                "only the last {MOST_ANSWERS} answers were compared, and not the {} up to {}",
                left_out.len(),
                last.step.id
            )
        }));
        let answers =
            shown.iter().map(|it| LabelledAnswer { step: &it.step.id, name: &it.step.id, text: it.text });
        let answers = Answers::new(answers.collect());
        let label_of = |id: &str| shown.iter().position(|it| it.step.id == id).map(Answers::label);

        let mut briefs = Vec::new();
        for (Answered { step, .. }, text) in shown.iter().zip(answers.excerpts(ANSWERS_CHARS, &mut limits)) {
            let role = match &step.role {
                Some(name) => scope.registry.role(name).await.ok().flatten(),
                None => None,
            };
            // A step's id may be its site's name.
            let task = step
                .task_with(|id| format!("[{}]", label_of(id).as_deref().unwrap_or("an answer not shown")));
            briefs.push(json!({
                "label": label_of(&step.id),
                "task": excerpt(&task, TASKS_CHARS / shown.len()),
                "inputs": Vec::from_iter(step.depends_on.iter().filter_map(|id| label_of(id))),
                "reviews": role.is_some_and(|role| role.info().reviewing),
                "text": text,
            }));
        }
        let id = judge::step_id("judge", plan.iter().map(|step| step.id.as_str()));
        let spec = StepSpec::new(id, json!(briefs).to_string())
            .role(ROLE)
            .depends_on(shown.iter().map(|it| &it.step.id));
        // A plan may be someone else's, so the sites that it names are not named by the person.
        Self { step: judge::step(scope, spec, providers.into_iter().collect(), false), answers, limits }
    }
}
