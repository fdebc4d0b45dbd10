//! `panel`: several perspectives review the same raw input side by side, and their findings are merged.

mod chair;
mod diff;
mod location;
mod merge;
mod place;
mod result;
mod reviewed;

use futures::future::{BoxFuture, join_all, try_join_all};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::chair::Advice;
pub use self::merge::Issue;
use self::merge::{AttributedFinding, Merge, PerspectiveReview};
pub use self::result::{
    BY_WORDS, ChairUse, Finding, PanelResult, PerspectiveResult, PerspectiveStatus, Severity,
};
use self::reviewed::ReviewedFile;
use super::Workflow;
use super::judge::ComparedBy;
use crate::engine::{Run, RunError, RunScope, StepResult, StepSpec};
use crate::input::{choices_hint, nearest, quoted};
use crate::model::{Ending, RunKind, UserError};
use crate::plugin::Registry;

pub const DEFAULT_PERSPECTIVES: [&str; 4] = ["correctness", "security", "performance", "maintainability"];
const TASK_CHARS: usize = 200;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PanelJob {
    /// With any files already in it.
    pub input: String,
    #[serde(rename = "seats")]
    pub choices: Vec<PerspectiveChoice>,
    pub chair: bool,
    pub fail_on: Option<Severity>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PerspectiveChoice {
    pub role: String,
    pub provider: Option<String>,
}

impl PanelJob {
    async fn review(&self, run: &Run) -> Result<Ending, RunError> {
        let steps = self.steps(&run.scope).await;
        run.expect(&steps)?;
        let results = try_join_all(steps.into_iter().map(|step| run.step(step))).await?;
        let files = reviewed::files(&self.input, &run.directory());
        let reviews: Vec<_> = results.iter().map(|step| verified_review(run, step, &files)).collect();
        let raised = self.findings(&reviews);
        let answered = reviews.iter().flatten().count();

        let mut merge = Merge::new(&raised);
        let advice = match reviews.as_slice() {
            [Some(only)] => Advice { summary: Some(only.opening.clone()), ..Advice::default() },
            _ if self.chair && answered > 1 && !raised.is_empty() => {
                let providers = Vec::from_iter(results.iter().filter_map(|step| step.provider.clone()));
                let named = self.named_providers();
                let all_named = providers.iter().all(|provider| named.contains(&provider.as_str()));
                chair::consult(run, &raised, &mut merge, providers, all_named).await?
            }
            _ => Advice::default(),
        };
        let compared_by = match advice.usage {
            ChairUse::Used | ChairUse::PartlyUsed => ComparedBy::Judge,
            ChairUse::None | ChairUse::Failed => {
                merge.join_by_wording();
                ComparedBy::Words
            }
        };
        let names = self.choices.iter().map(|choice| choice.role.clone());
        let perspectives =
            names.zip(results.iter().zip(&reviews).map(|(step, review)| perspective(step, review.as_ref())));
        let panel = PanelResult::new(self.task(), perspectives.collect(), merge.issues(), advice);
        let files = Some(files.into_iter().filter(|file| !file.is_deleted).map(|file| file.path).collect());
        let panel = PanelResult { compared_by: (answered > 1).then_some(compared_by), files, ..panel };

        let flagged = self.fail_on.is_some_and(|least| panel.trips(least));
        Ok(match answered {
            0 => Ending::Failed { result: json!(panel), reason: "no perspective gave a review".into() },
            _ => Ending::Done { result: json!(panel), flagged },
        })
    }

    /// Each perspective gets a provider that no other has, for as long as there are any.
    async fn steps(&self, scope: &RunScope) -> Vec<StepSpec> {
        let usable = scope.usable_providers();
        let mut taken: Vec<String> =
            self.choices.iter().filter_map(|choice| choice.provider.clone()).collect();
        let mut steps = Vec::new();
        for choice in &self.choices {
            let mut step =
                StepSpec::new(&choice.role, &self.input).role(&choice.role).primary(choice.provider.clone());
            let role = scope.registry.role(&choice.role).await.ok().flatten();
            let wish = role.as_ref().and_then(|role| role.info().provider.as_ref());
            let load = |provider: &&String| {
                (taken.iter().filter(|other| other == provider).count(), Some(*provider) != wish)
            };
            if let Some(provider) = usable.iter().min_by_key(load).filter(|_| choice.provider.is_none()) {
                taken.push(provider.clone());
                step = step.prefer(provider);
            }
            steps.push(step);
        }
        steps.into_iter().map(|step| step.apart_from(taken.clone())).collect()
    }

    fn findings<'a>(&'a self, reviews: &'a [Option<PerspectiveReview>]) -> Vec<AttributedFinding<'a>> {
        let reviewed = self
            .choices
            .iter()
            .zip(reviews)
            .filter_map(|(choice, review)| Some((&choice.role, review.as_ref()?)));
        reviewed
            .flat_map(|(perspective, review)| {
                review.findings.iter().map(|finding| AttributedFinding { perspective, finding })
            })
            .collect()
    }

    fn task(&self) -> String {
        let input = self.input.trim();
        input
            .char_indices()
            .nth(TASK_CHARS)
            .map_or_else(|| input.into(), |(end, _)| format!("{}…", &input[..end]))
    }
}

/// Each finding's place is the host's own, whatever the role gave for it.
fn verified_review(run: &Run, step: &StepResult, files: &[ReviewedFile]) -> Option<PerspectiveReview> {
    let mut parsed = step.parsed.clone();
    for finding in parsed.get_mut("findings")?.as_array_mut()? {
        let said = |key: &str| finding[key].as_str().unwrap_or_default();
        let place = json!(place::verify(said("location"), &run.unmask(said("quote")), files));
        finding.as_object_mut()?.extend(place.as_object()?.clone());
    }
    serde_json::from_value(parsed).ok()
}

fn perspective(step: &StepResult, review: Option<&PerspectiveReview>) -> PerspectiveResult {
    let provider = step.provider.clone();
    let Some(review) = review else {
        let reason = step.reason.as_deref().unwrap_or("its reply has no list of findings");
        return PerspectiveResult {
            status: PerspectiveStatus::Failed,
            provider,
            summary: format!("No review ({reason})."),
            findings: Vec::new(),
        };
    };
    let findings = review.findings.clone();
    PerspectiveResult { status: PerspectiveStatus::Done, provider, summary: review.summary.clone(), findings }
}

/// Only the nearest name is loaded: loading every role to list the perspectives would take seconds.
async fn unknown_perspective(name: &str, registry: &Registry) -> UserError {
    let roles = registry.role_names();
    let defaults = DEFAULT_PERSPECTIVES.join(", ");
    let mut hint = format!("choose from {defaults}, or add one as a .md file in a plugin folder");
    if let Some(near) = nearest(name, roles.iter().map(String::as_str))
        && registry.role(near).await.is_ok_and(|role| role.is_some_and(|role| role.info().perspective))
    {
        hint = choices_hint(name, [near]);
    }
    UserError::input(format!("unknown perspective {}", quoted(name)), hint)
}

impl Workflow for PanelJob {
    fn kind(&self) -> RunKind {
        RunKind::Panel
    }

    fn subject(&self) -> &str {
        &self.input
    }

    fn named_providers(&self) -> Vec<&str> {
        self.choices.iter().filter_map(|choice| choice.provider.as_deref()).collect()
    }

    fn check<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<String>, UserError>> {
        Box::pin(async {
            for PerspectiveChoice { role: name, .. } in &self.choices {
                if name == chair::STEP {
                    return Err(UserError::usage(
                        "a perspective cannot be called `chair`",
                        "give it another name",
                    ));
                }
                let role = scope.registry.role(name).await;
                let role =
                    role.map_err(|fault| UserError::plugin(fault.detail, "see `tabcouncil plugin list`"))?;
                if !role.is_some_and(|role| role.info().perspective) {
                    return Err(unknown_perspective(name, &scope.registry).await);
                }
            }
            Ok(Vec::new())
        })
    }

    fn foreseen_steps<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        Box::pin(async {
            let mut steps = self.steps(scope).await;
            if self.chair && steps.len() > 1 {
                let choices = self.choices.iter().map(|choice| &choice.role);
                let routes = join_all(steps.iter().map(|step| scope.route(step))).await;
                let providers = routes.into_iter().filter_map(|route| route.into_iter().next()).collect();
                let all_named = self.choices.iter().all(|choice| choice.provider.is_some());
                steps.push(
                    chair::step("[the findings, unnamed and shuffled]", providers, all_named)
                        .depends_on(choices),
                );
            }
            Ok(steps)
        })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.review(run))
    }
}
