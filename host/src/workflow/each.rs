//! `ask --each`: one prompt for each of many files, on whichever of the chosen sites is free.

use futures::StreamExt;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Workflow;
use crate::engine::{Run, RunError, RunScope, StepSpec};
use crate::input::{FileSet, TextFile};
use crate::model::{Attempt, Ending, Outcome, RunKind, Sent, UserError};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EachJob {
    pub prompt: String,
    /// One step for each.
    pub files: Vec<TextFile>,
    /// From `--file`: every step gets them.
    pub shared: FileSet,
    /// The sites that the caller named. With none, the chain is used.
    pub providers: Vec<String>,
}

impl EachJob {
    pub fn prompt_for(&self, file: &TextFile) -> String {
        self.shared.after(file.after(self.prompt.clone()))
    }

    /// The first files are bound to one named site each, so that each is tried even if it is resting.
    fn step(&self, index: usize, prompt: String) -> StepSpec {
        StepSpec::new(&self.files[index].path, prompt)
            .primary(self.providers.get(index).cloned())
            .on_any_of(self.providers.clone())
    }

    async fn ask_all(&self, run: &Run) -> Result<Ending, RunError> {
        run.expect(&Vec::from_iter((0..self.files.len()).map(|index| self.step(index, String::new()))))?;
        let mut sites =
            if self.providers.is_empty() { run.usable_providers() } else { self.providers.clone() };
        sites.retain(|site| !run.scope.excludes(site));
        let at_once = (sites.len() * run.scope.settings.tabs_per_provider).max(1);
        let (mut waiting, mut running) = (self.files.iter().enumerate(), FuturesUnordered::new());
        let (mut out_of_use, mut answered, mut has_given_up) = (IndexSet::new(), 0, false);
        loop {
            while running.len() < at_once
                && let Some((index, file)) = waiting.next()
            {
                let step =
                    self.step(index, self.prompt_for(file)).apart_from(Vec::from_iter(out_of_use.clone()));
                running.push(ask(run, step, has_given_up));
            }
            let Some(ended) = running.next().await else { break };
            let (has_answer, attempts) = ended?;
            answered += usize::from(has_answer);
            for Attempt { provider, outcome, sent, .. } in &attempts {
                match is_trouble_with_site(*outcome) {
                    true => drop(out_of_use.insert(provider.clone())),
                    false => drop(out_of_use.shift_remove(provider)),
                }
                has_given_up |= (*outcome, *sent) == (Outcome::BrowserLost, Sent::No);
            }
            has_given_up |= !has_answer && sites.iter().all(|site| out_of_use.contains(site));
        }
        let (result, count) = (json!({}), self.files.len());
        if answered == count {
            return Ok(Ending::Done { result, flagged: false });
        }
        let cause = if has_given_up { ", as no site could go on" } else { "" };
        let reason = format!(
            "{} of {count} files got no answer{cause}; `tabcouncil resume {}` takes them up",
            count - answered,
            run.number()
        );
        Ok(Ending::Failed { result, reason })
    }
}

/// Whether the file has an answer, and the attempts that were made now. After giving up, no site is asked.
async fn ask(run: &Run, step: StepSpec, has_given_up: bool) -> Result<(bool, Vec<Attempt>), RunError> {
    let id = step.id().to_owned();
    let before = run.recorded(&id)?.unwrap_or_default().view;
    if has_given_up {
        return Ok((before.answer.is_some(), Vec::new()));
    }
    let has_answer = run.step(step).await?.answer.is_some();
    let attempts = run.recorded(&id)?.unwrap_or_default().view.attempts;
    Ok((has_answer, attempts.into_iter().skip(before.attempts.len()).collect()))
}

/// The next file would fare no better there.
fn is_trouble_with_site(outcome: Outcome) -> bool {
    use Outcome::{Challenge, ModelUnavailable, PageChanged, PluginFault, RateLimited, SignedOut};
    matches!(outcome, Challenge | ModelUnavailable | PageChanged | PluginFault | RateLimited | SignedOut)
}

impl Workflow for EachJob {
    fn kind(&self) -> RunKind {
        RunKind::Each
    }

    fn subject(&self) -> &str {
        &self.prompt
    }

    fn named_providers(&self) -> Vec<&str> {
        self.providers.iter().map(String::as_str).collect()
    }

    fn foreseen_steps<'a>(&'a self, _: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        let steps =
            self.files.iter().enumerate().map(|(index, file)| self.step(index, self.prompt_for(file)));
        Box::pin(async { Ok(steps.collect()) })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.ask_all(run))
    }
}
