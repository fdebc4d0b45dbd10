//! Replies to a question that a site has asked before slow work, such as research.

use super::Service;
use crate::engine::StepRecord;
use crate::input::shell_word;
use crate::model::{Reply, RunKind, RunState, UserError};
use crate::store::{RunRecord, Survives};

impl Service {
    /// Gives the reply to the steps whose sites wait for one. False if it is not for such a step.
    pub(super) fn pass_to_asking_steps(&self, run: &RunRecord, reply: &Reply) -> Result<bool, UserError> {
        if run.status.state != RunState::Waiting || reply.provider.is_some() || reply.tier.is_some() {
            return Ok(false);
        }
        let mut steps: Vec<StepRecord> = self.engine.steps(run.number)?;
        steps.retain(|step| {
            step.question().is_some() && reply.step.as_ref().is_none_or(|id| *id == step.view.id)
        });
        // A council's members were all asked the same.
        if steps.len() > 1 && run.status.kind != RunKind::Council {
            let ids = Vec::from_iter(steps.iter().map(|step| shell_word(&step.view.id))).join(", ");
            let message = format!("several steps of run {} have a question", run.number);
            return Err(UserError::run(message, format!("add --step and one of: {ids}")));
        }
        if !steps.is_empty() && reply.text.trim().is_empty() {
            return Err(UserError::usage("the reply is empty", "say what the site is to do"));
        }
        steps.iter_mut().for_each(|step| step.reply_to_site(&reply.text));
        let changed = steps.iter().map(|step| (step.view.id.as_str(), step));
        self.engine.store.save_steps(run.number, changed, Survives::PowerCut)?;
        Ok(!steps.is_empty())
    }
}
