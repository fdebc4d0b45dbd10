//! Migrates a run that was stored before drafts could be edits. Its journalled steps must get the input that they had
//! then, or they would be sent again. Every other step works as it does today.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::RefineJob;
use super::paths::PathMap;
use crate::engine::{Run, RunError};

/// A digest of the answer of each step that the earlier release began. It is empty for a newer run.
#[derive(Default, Serialize, Deserialize)]
pub struct EarlierSteps(BTreeMap<String, Option<String>>);

/// Also works out the paths that such a job lacks.
pub fn migrate(job: &RefineJob, run: &Run) -> Result<(PathMap, EarlierSteps), RunError> {
    if let Some(paths) = &job.paths {
        return Ok((paths.clone(), EarlierSteps::default()));
    }
    let mut steps = EarlierSteps::default();
    for id in run.step_ids()? {
        let answer = run.recorded(&id)?.and_then(|record| record.view.answer);
        steps.0.insert(id, answer.as_deref().map(digest));
    }
    run.once("migration", || {
        Ok((PathMap::new(&run.directory(), job.out.as_ref(), &job.files.files, Vec::new()), steps))
    })
}

fn digest(answer: &str) -> String {
    hex::encode(Sha256::digest(answer))
}

impl EarlierSteps {
    pub fn has(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    /// Whether this is the answer that the creator gave then, and later steps were built on it.
    pub fn built_on(&self, round: u32, id: &str, answer: Option<&str>) -> bool {
        let later_steps = [format!("review-{round}"), format!("create-{}", round + 1)];
        self.0.get(id) == Some(&answer.map(digest)) && later_steps.iter().any(|id| self.has(id))
    }
}
