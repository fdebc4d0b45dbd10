//! Chooses a council's members and asks them. Each site has one step of its own, so no model can count twice.

use futures::StreamExt;
use futures::stream::FuturesUnordered;

use super::{CouncilJob, ROUND};
use crate::engine::{Run, RunError, RunScope, StepSpec};

const ROLE: &str = "council_member";
const DEFAULT_SIZE: usize = 3;

/// A site that answered the first prompt.
pub struct Member {
    pub provider: String,
    /// The last step that it answered.
    pub step: String,
    /// To the latest prompt.
    pub answer: Option<String>,
}

impl Member {
    pub fn new(provider: &str, answer: String) -> Self {
        Self { provider: provider.into(), step: provider.into(), answer: Some(answer) }
    }

    /// Puts a follow-up to it, in its chat.
    pub async fn ask(self, run: &Run, text: &str, round: usize) -> Result<Self, RunError> {
        let id = format!("{}{ROUND}{round}", self.provider);
        let answer = run.step(StepSpec::new(&id, text).follows(&self.step)).await?.answer;
        Ok(Self { step: if answer.is_some() { id } else { self.step }, answer, ..self })
    }
}

pub fn first_choice(job: &CouncilJob, scope: &RunScope) -> Vec<String> {
    match job.providers.is_empty() {
        true => scope
            .usable_providers()
            .into_iter()
            .take(if job.all { usize::MAX } else { DEFAULT_SIZE })
            .collect(),
        false => job.providers.iter().filter(|site| !scope.excludes(site)).cloned().collect(),
    }
}

/// The sites that may stand in for a member, which are those to which any such step could fall back.
pub async fn spares(job: &CouncilJob, scope: &RunScope) -> Vec<String> {
    scope.route(&StepSpec::new("", "").primary(job.providers.first().cloned())).await
}

pub fn question(job: &CouncilJob, site: &str) -> StepSpec {
    bound_to(job, StepSpec::new(site, &job.prompt).role(ROLE), site)
}

pub fn bound_to(job: &CouncilJob, step: StepSpec, site: &str) -> StepSpec {
    let named = job.providers.iter().find(|named| *named == site).cloned();
    step.primary(named).prefer(site).among(vec![site.into()])
}

/// Asks the first choice, and a spare for each that fails if `may_replace`. Gives those that answered.
pub async fn ask_members(job: &CouncilJob, run: &Run, may_replace: bool) -> Result<Vec<Member>, RunError> {
    // The settings may differ when the run is resumed, but its members must not.
    let mut sites = run.once("council-members", || Ok(first_choice(job, &run.scope)))?;
    let size = sites.len();
    let earlier_spares = run.step_ids()?.into_iter().filter(|id| !id.contains(':') && !sites.contains(id));
    sites.extend(Vec::from_iter(earlier_spares));
    let mut spares = spares(job, &run.scope).await;
    spares.retain(|spare| may_replace && !sites.contains(spare));
    let mut spares = spares.into_iter();

    run.expect(&Vec::from_iter(sites.iter().map(|site| question(job, site))))?;
    let ask = |site: String| async move { (run.step(question(job, &site)).await, site) };
    let mut running: FuturesUnordered<_> = sites.iter().cloned().map(ask).collect();
    let mut members = Vec::new();
    while let Some((result, site)) = running.next().await {
        members.extend(result?.answer.map(|answer| Member::new(&site, answer)));
        if members.len() + running.len() < size
            && !run.is_out_of_time()
            && let Some(spare) = spares.next()
        {
            run.warn(format!("{site} gave no answer, so {spare} was asked in its place"));
            sites.push(spare.clone());
            running.push(ask(spare));
        }
    }
    members.sort_by_key(|member| sites.iter().position(|site| *site == member.provider));
    Ok(members)
}
