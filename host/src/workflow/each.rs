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

    fn step(&self, file: &TextFile, prompt: String) -> StepSpec {
        StepSpec::new(&file.path, prompt).on_any_of(self.providers.clone())
    }

    async fn ask_all(&self, run: &Run) -> Result<Ending, RunError> {
        run.expect(&Vec::from_iter(self.files.iter().map(|file| self.step(file, String::new()))))?;
        let mut sites =
            if self.providers.is_empty() { run.usable_providers() } else { self.providers.clone() };
        sites.retain(|site| !run.scope.excludes(site));
        let at_once = (sites.len() * run.scope.settings.tabs_per_provider).max(1);
        // Each named site gets one file even if it is resting, as it would from a plain `ask`.
        let mut untried = sites.iter().filter(|site| self.providers.contains(site));
        let (mut waiting, mut running) = (self.files.iter(), FuturesUnordered::new());
        let (mut out_of_use, mut answered, mut has_given_up) = (IndexSet::new(), 0, false);
        loop {
            while running.len() < at_once
                && let Some(file) = waiting.next()
            {
                let before = run.recorded(&file.path)?.unwrap_or_default().view;
                if has_given_up {
                    answered += usize::from(before.answer.is_some());
                    continue;
                }
                let is_unsent = before.attempts.iter().all(|attempt| attempt.sent == Sent::No);
                let step = (self.step(file, self.prompt_for(file)))
                    .primary(is_unsent.then(|| untried.next().cloned()).flatten())
                    .apart_from(Vec::from_iter(out_of_use.clone()));
                running.push(ask(run, step, before.attempts.len()));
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
        let redo = match self.has_unanswered_send(run)? {
            true => ", and with `--redo FILE` sends one again to a site that has had it",
            false => "",
        };
        let reason = format!(
            "{} of {count} files got no answer{cause}; `tabcouncil resume {}` takes them up{redo}",
            count - answered,
            run.number()
        );
        Ok(Ending::Failed { result, reason })
    }

    /// A plain `resume` never sends such a file to the same site, so it alone may not finish the run.
    fn has_unanswered_send(&self, run: &Run) -> Result<bool, RunError> {
        for file in &self.files {
            let step = run.recorded(&file.path)?.unwrap_or_default().view;
            if step.answer.is_none() && step.attempts.iter().any(|attempt| attempt.sent != Sent::No) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether the file has an answer, and the attempts that were made after the `earlier` ones.
async fn ask(run: &Run, step: StepSpec, earlier: usize) -> Result<(bool, Vec<Attempt>), RunError> {
    let id = step.id().to_owned();
    let has_answer = run.step(step).await?.answer.is_some();
    let attempts = run.recorded(&id)?.unwrap_or_default().view.attempts;
    Ok((has_answer, attempts.into_iter().skip(earlier).collect()))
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
        let steps = self.files.iter().map(|file| self.step(file, self.prompt_for(file)));
        Box::pin(async { Ok(steps.collect()) })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.ask_all(run))
    }
}
