//! Turns what is stored about a run into what callers see.

use serde_json::json;

use super::protocol::Detail;
use crate::engine::StepRecord;
use crate::input::shell_word;
use crate::model::{Need, Outcome, RunKind, RunView, StepView};
use crate::store::RunRecord;

pub fn of(run: &RunRecord, steps: &[StepRecord], detail: &Detail, now: u64) -> RunView {
    let status = &run.status;
    let shown = steps.iter().filter(|step| match detail {
        Detail::Step(id) => step.view.id == *id,
        _ => !step.is_unlisted,
    });
    let ending = status.ending.as_ref().filter(|_| *detail != Detail::Summary);
    RunView {
        run_id: run.id.clone(),
        number: run.number,
        kind: status.kind,
        state: status.state,
        stuck: status.is_stuck(now),
        title: status.title.clone(),
        created_at: status.created_at,
        detail: status.detail.clone(),
        warnings: status.warnings.clone(),
        steps: shown.map(|step| trimmed(&step.view, status.kind, detail)).collect(),
        needs: needs(steps).into_iter().chain(steps_to_resume(run.number, steps)).collect(),
        result: ending.map_or_else(|| json!({}), |ending| ending.result().clone()),
        receipt: status.receipt.clone(),
    }
}

fn trimmed(step: &StepView, kind: RunKind, detail: &Detail) -> StepView {
    let mut step = step.clone();
    if matches!(detail, Detail::Step(_) | Detail::Everything) {
        return step;
    }
    step.prompt = None;
    // Reviews and drafts stay out of the caller's context, but what the person asked a step for does not.
    let private = matches!(kind, RunKind::Panel | RunKind::Refine) && !step.is_follow_up();
    if private || *detail == Detail::Summary {
        (step.answer, step.partial, step.reasoning) = (None, None, None);
        step.sources.clear();
    }
    step
}

/// The steps whose chats hold work that the person must look at.
fn steps_to_resume(number: u64, steps: &[StepRecord]) -> impl Iterator<Item = Need> {
    steps.iter().filter(|step| step.view.answer.is_none()).filter_map(move |step| {
        let attempt = step.view.attempts.last()?;
        let flags = match attempt.outcome {
            Outcome::NeedsPerson => String::new(),
            Outcome::Incomplete if step.view.partial.is_some() => {
                format!(" --accept {}", shell_word(&step.view.id))
            }
            _ => return None,
        };
        let command = format!("tabcouncil resume {number}{flags}");
        Some(Need { provider: attempt.provider.clone(), reason: attempt.outcome.to_string(), command })
    })
}

/// From each provider's latest attempt, so that what has since been put right is not asked for.
fn needs(steps: &[StepRecord]) -> Vec<Need> {
    let mut attempts: Vec<_> = (steps.iter())
        .flat_map(|step| step.view.attempts.iter().map(|attempt| (attempt, step.view.healed)))
        .collect();
    attempts.sort_by_key(|(attempt, _)| attempt.started_at);
    let mut latest = indexmap::IndexMap::new();
    for (attempt, healed) in attempts {
        let provider = &attempt.provider;
        let reason = attempt.outcome.to_string();
        let need = match attempt.outcome {
            Outcome::Answered if healed => Some(("healed".into(), format!("plugin repair {provider}"))),
            Outcome::Answered => None,
            Outcome::SignedOut | Outcome::Challenge => Some((reason, format!("login {provider}"))),
            Outcome::PageChanged => Some((reason, format!("plugin repair {provider}"))),
            Outcome::PluginFault => Some((reason, "plugin list".into())),
            Outcome::BrowserLost => Some((reason, "doctor".into())),
            _ => continue,
        };
        latest.insert(provider, need);
    }
    let needs = latest.into_iter().filter_map(|(provider, need)| {
        let (reason, command) = need?;
        Some(Need { provider: provider.clone(), reason, command: format!("tabcouncil {command}") })
    });
    needs.collect()
}
