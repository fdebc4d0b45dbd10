//! `run`: a plan of steps, each of which starts as soon as its own dependencies end.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures::StreamExt;
use futures::future::{BoxFuture, join_all};
use futures::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::arbitration::{self, Answered, arbitrate};
use super::{Workflow, judge, planner};
use crate::engine::{Run, RunError, RunScope, StepResult, StepSpec};
use crate::input::{FileSet, Plan, PlanStep};
use crate::model::{Ending, RunKind, TierWish, Trust, UserError};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanJob {
    pub plan: Plan,
    /// A request for which a plan is to be written. `plan` is then empty.
    pub decompose: Option<String>,
    /// From `--file`: every step gets them.
    pub files: FileSet,
    /// From the steps' own `files`, by step.
    pub step_files: BTreeMap<String, FileSet>,
    pub strict: bool,
}

type Results<'a> = HashMap<&'a str, StepResult>;

impl PlanJob {
    async fn carry_out(&self, run: &Run) -> Result<Ending, RunError> {
        let (plan, planned) = match &self.decompose {
            Some(request) => planner::decompose(run, request, &self.files).await?,
            None => (self.plan.clone(), Trust::Full),
        };
        if plan.subtasks.len() > 1 && judge::is_wanted(&run.scope) {
            run.preload_role(arbitration::ROLE);
        }
        let results = self.run_steps(run, &plan.subtasks).await?;
        let steps: Vec<_> = plan.subtasks.iter().map(|step| (step, &results[step.id.as_str()])).collect();
        let result = json!(arbitrate(run, &steps).await?);
        if results.values().all(|step| step.answer.is_none()) {
            return Ok(Ending::Failed { result, reason: "no step got an answer".into() });
        }
        let mut trusts = results.values().map(|step| step.trust).chain([planned]);
        Ok(Ending::Done { result, flagged: self.strict && trusts.any(|trust| trust != Trust::Full) })
    }

    async fn run_steps<'a>(&self, run: &Run, steps: &'a [PlanStep]) -> Result<Results<'a>, RunError> {
        run.expect(&steps.iter().map(|step| outline(step, "")).collect::<Vec<_>>())?;
        let mut dependants = HashMap::<&str, Vec<usize>>::new();
        for (index, step) in steps.iter().enumerate() {
            step.depends_on.iter().for_each(|id| dependants.entry(id).or_default().push(index));
        }
        let mut unmet: Vec<_> = steps.iter().map(|step| step.depends_on.len()).collect();
        let mut ready: Vec<_> = (0..steps.len()).filter(|index| unmet[*index] == 0).collect();
        let (mut running, mut results) = (FuturesUnordered::new(), Results::new());
        loop {
            for step in ready.drain(..).map(|index| &steps[index]) {
                let spec = self.with_inputs(step, &results);
                running.push(async move { (step.id.as_str(), run.step(spec).await) });
            }
            let Some((id, result)) = running.next().await else { return Ok(results) };
            results.insert(id, result?);
            for &index in dependants.get(id).into_iter().flatten() {
                unmet[index] -= 1;
                ready.extend((unmet[index] == 0).then_some(index));
            }
        }
    }

    fn with_inputs(&self, step: &PlanStep, results: &Results) -> StepSpec {
        let inputs = || step.depends_on.iter().map(|id| (id, &results[id.as_str()]));
        let answers: Vec<_> = inputs().map(|(id, input)| (id.as_str(), input.answer.as_deref())).collect();
        outline(step, self.prompt(step, &answers))
            .missing_inputs(
                inputs().filter(|(_, input)| input.answer.is_none()).map(|(id, _)| id.clone()).collect(),
            )
            .inputs_written_by(inputs().filter_map(|(_, input)| input.provider.clone()).collect())
    }

    fn prompt(&self, step: &PlanStep, answers: &[(&str, Option<&str>)]) -> String {
        let files = self.step_files.get(&step.id).into_iter().chain([&self.files]);
        files.fold(step.prompt_with(answers), |prompt, files| files.after(prompt))
    }

    fn foresee(&self, step: &PlanStep) -> StepSpec {
        let stand_ins: Vec<_> = step.depends_on.iter().map(|id| format!("[the answer of {id}]")).collect();
        let answers =
            step.depends_on.iter().zip(&stand_ins).map(|(id, text)| (id.as_str(), Some(text.as_str())));
        outline(step, self.prompt(step, &answers.collect::<Vec<_>>()))
    }
}

async fn foresee_judge(scope: &RunScope, plan: &Plan, steps: &[StepSpec]) -> StepSpec {
    let routes = join_all(steps.iter().map(|step| scope.route(step))).await;
    let answered = plan.subtasks.iter().zip(&routes).map(|(step, route)| Answered {
        step,
        text: "[its answer]",
        provider: route.first().map(String::as_str),
    });
    arbitration::JudgeRequest::new(scope, &Vec::from_iter(&plan.subtasks), &Vec::from_iter(answered))
        .await
        .step
}

fn outline(step: &PlanStep, prompt: impl Into<String>) -> StepSpec {
    let spec = StepSpec::new(&step.id, prompt)
        .planned(step.primary.clone())
        .tier(step.tier.map(TierWish::Required))
        .model(step.model.clone())
        .modes(step.modes.clone())
        .depends_on(&step.depends_on)
        .suffix_in_language_of(&step.prompt);
    match &step.role {
        Some(role) => spec.role(role),
        None => spec,
    }
}

impl Workflow for PlanJob {
    fn kind(&self) -> RunKind {
        RunKind::Plan
    }

    fn subject(&self) -> &str {
        self.decompose
            .as_ref()
            .or(self.plan.subtasks.first().map(|step| &step.prompt))
            .map_or("", |text| text)
    }

    fn named_providers(&self) -> Vec<&str> {
        Vec::new()
    }

    fn planned_providers(&self) -> Vec<&str> {
        self.plan.subtasks.iter().filter_map(|step| step.primary.as_deref()).collect()
    }

    fn check<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<String>, UserError>> {
        Box::pin(async {
            self.plan.check_providers(&scope.registry.provider_names())?;
            let installed = scope.registry.role_names();
            let roles: BTreeSet<_> =
                self.plan.subtasks.iter().filter_map(|step| step.role.as_ref()).collect();
            let labels = roles.into_iter().filter(|role| !installed.contains(role));
            Ok(labels.map(|role| format!("the role {role:?} has no plugin, so it is only a label")).collect())
        })
    }

    fn foreseen_steps<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        Box::pin(async {
            let plan = match &self.decompose {
                Some(request) => &planner::fixed(request)?,
                None => &self.plan,
            };
            let mut steps = Vec::from_iter(plan.subtasks.iter().map(|step| self.foresee(step)));
            if steps.len() > 1 && judge::is_wanted(scope) {
                steps.push(foresee_judge(scope, plan, &steps).await);
            }
            Ok(steps)
        })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.carry_out(run))
    }
}
