//! Puts questions about texts to the local model, where the person has installed it.

#[cfg(test)]
pub mod bulk;
mod local;
mod opened;
mod question;

use std::collections::BTreeMap;

use tabcouncil_encoder::Probe;
pub use tabcouncil_encoder::Text;

pub use self::local::{Method, has_model, ready_model, with_model};
pub use self::question::{Matter, Question};

/// The tenth of the model's twelve layers says most about these matters.
const LAYERS: usize = 10;

pub type Probes = BTreeMap<Matter, Probe>;

pub fn shipped_probes() -> serde_json::Result<Probes> {
    serde_json::from_str(include_str!("probes.json"))
}

pub trait Judge {
    /// The log-odds that the answer to each is yes.
    fn score(&self, questions: &[&Question]) -> Vec<f32>;

    /// The same for questions of one pair each, far sooner and less surely. None without the screening model.
    fn screen(&self, questions: &[&Question]) -> Option<Vec<f32>>;
}

impl dyn Judge + '_ {
    /// Each of the things asked about, with its score.
    pub fn weigh<T>(&self, asked: Vec<(Question, T)>) -> impl Iterator<Item = (f32, T)> + use<T> {
        let scores = self.score(&Vec::from_iter(asked.iter().map(|(question, _)| question)));
        scores.into_iter().zip(asked).map(|(score, (_, thing))| (score, thing))
    }

    /// Those for which the answer is yes.
    pub fn confirm<T>(&self, asked: Vec<(Question, T)>) -> impl Iterator<Item = (f32, T)> + use<T> {
        self.weigh(asked).filter(|(score, _)| *score > 0.0)
    }
}
