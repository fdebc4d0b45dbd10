//! The one way out: every prompt, follow-up and upload of a run passes through [`release`].

use std::path::PathBuf;

use super::{Run, StepSpec};
use crate::chat::Place;
use crate::model::{Failure, Outcome};

/// What a site may be given.
pub struct Released {
    pub prompt: String,
    pub attachments: Vec<PathBuf>,
    pub allow_guest: bool,
}

pub fn release(
    run: &Run,
    spec: &StepSpec,
    provider: &str,
    prompt: &str,
    place: &Place,
) -> Result<Released, Failure> {
    let recipients = run.scope.recipients(spec);
    let refusal = match place {
        Place::NewChat => recipients.restriction(provider),
        Place::Continue(_) => run.scope.excludes(provider).then_some(super::Restriction::Excluded),
        Place::Recover(_) => None,
    };
    if let Some(reason) = refusal {
        return Err(Failure::new(Outcome::Cancelled, format!("it may not get this text: {reason}")));
    }
    let opens_chat = matches!(place, Place::NewChat);
    Ok(Released {
        prompt: prompt.into(),
        // A judge reads the answers, and has no need of the person's uploads.
        attachments: if opens_chat && spec.judging.is_none() {
            run.scope.options.attachments.clone()
        } else {
            Vec::new()
        },
        allow_guest: !opens_chat || recipients.allows_guest(provider),
    })
}
