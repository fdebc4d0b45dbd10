//! The steps that had ended when a pass began. They are read in one go, since every reply goes through them all.

use indexmap::IndexMap;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::record::StepRecord;
use super::spec::{StepResult, StepSpec};
use crate::chat::Bookmark;

/// In the order in which they first appeared.
pub struct Replay(Mutex<IndexMap<String, EndedStep>>);

struct EndedStep {
    input_hash: String,
    chat: Option<Bookmark>,
    result: StepResult,
}

/// The step whose chat another continues.
pub struct FollowedStep {
    pub provider: String,
    pub chat: Bookmark,
    answer: String,
}

/// All that shapes a step's prompt.
pub struct StepInput {
    pub followed: Option<FollowedStep>,
    pub hash: String,
}

impl From<StepRecord> for EndedStep {
    fn from(mut record: StepRecord) -> Self {
        let (input_hash, chat) = (std::mem::take(&mut record.input_hash), record.chat.take());
        Self { input_hash, chat, result: record.result() }
    }
}

impl EndedStep {
    fn followed(&self) -> Option<FollowedStep> {
        let StepResult { provider, answer, .. } = &self.result;
        Some(FollowedStep { provider: provider.clone()?, chat: self.chat.clone()?, answer: answer.clone()? })
    }
}

impl FollowedStep {
    /// None if the step has no answer.
    pub fn of(record: StepRecord) -> Option<Self> {
        EndedStep::from(record).followed()
    }
}

impl Replay {
    pub fn of(steps: Vec<StepRecord>) -> Self {
        let ended = steps.into_iter().filter(StepRecord::has_ended);
        Self(Mutex::new(ended.map(|record| (record.view.id.clone(), record.into())).collect()))
    }

    /// How the step ended, if that was for this input. Otherwise it is forgotten, as it is about to run again.
    pub fn result(&self, id: &str, input_hash: &str) -> Option<StepResult> {
        let mut steps = self.0.lock();
        if steps.get(id)?.input_hash != input_hash {
            steps.shift_remove(id);
        }
        steps.get(id).map(|ended| ended.result.clone())
    }

    /// None if the step is not among those that had ended, and `Some(None)` if it ended with no answer.
    pub fn followed(&self, id: &str) -> Option<Option<FollowedStep>> {
        self.0.lock().get(id).map(EndedStep::followed)
    }

    /// The newest turn that came after the step `id` in its chat. A long chat may no longer show that step's own.
    pub fn later_turn(&self, id: &str) -> Option<Bookmark> {
        let steps = self.0.lock();
        let (position, _, step) = steps.get_full(id)?;
        let url = step.chat.as_ref()?.url.as_ref()?;
        let mut later = steps.values().skip(position + 1).filter_map(|later| later.chat.as_ref());
        later.rfind(|chat| chat.url.as_ref() == Some(url)).cloned()
    }
}

impl StepInput {
    pub fn new(spec: &StepSpec, followed: Option<FollowedStep>) -> Self {
        let earlier = followed.as_ref().map(|followed| (&followed.provider, &followed.answer));
        let mut input = serde_json::json!([spec.prompt, spec.role, spec.fields, earlier]);
        // No two outputs of a run have one name, unless they have the same content.
        let files = spec.input_files.iter().map(|file| file.name().into());
        if let Some(parts) = input.as_array_mut() {
            parts.extend(files);
        }
        Self { hash: hex::encode(Sha256::digest(input.to_string())), followed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::StepState;

    #[test]
    fn a_step_is_replayed_only_if_it_has_ended_and_until_its_input_changes() {
        let step = |id: &str, state| {
            let mut record = StepRecord::pending(&StepSpec::new(id, ""));
            (record.view.state, record.input_hash) = (state, "old".into());
            record
        };
        let replay = Replay::of(vec![step("done", StepState::Done), step("cut", StepState::Running)]);
        let asked = [("cut", "old"), ("done", "old"), ("done", "old"), ("done", "new"), ("done", "old")];
        assert_eq!(
            asked.map(|(id, hash)| replay.result(id, hash).is_some()),
            [false, true, true, false, false]
        );
    }
}
