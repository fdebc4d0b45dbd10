//! What can be asked about texts.

use serde::{Deserialize, Serialize};
use tabcouncil_encoder::{Evidence, Reading, Text};

/// Each has its own probe. After a change to a matter's texts or signs, run `./x fit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    /// Does this remark dispute one of these claims?
    Dispute,
    /// Is this the claim that an objection is to?
    Aim,
    /// Do these two figures measure one thing?
    Conflict,
    DroppedDispute,
    DroppedFinding,
    SameIssue,
    /// The same question, put to the screening model.
    Screen,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub matter: Matter,
    pub pairs: Vec<[Text; 2]>,
    /// What the words and the layout show, each from about 0 to 1.
    pub signs: Vec<f32>,
    /// The answer if the model does not get to read it.
    pub by_words: bool,
}

impl Question {
    pub fn new(matter: Matter, by_words: bool) -> Self {
        Self { matter, pairs: Vec::new(), signs: Vec::new(), by_words }
    }

    pub fn pair(mut self, first: impl Into<Text>, second: impl Into<Text>) -> Self {
        self.pairs.push([first.into(), second.into()]);
        self
    }

    pub fn flags(self, flags: impl IntoIterator<Item = bool>) -> Self {
        self.amounts(flags.into_iter().map(f64::from))
    }

    pub fn amounts(mut self, amounts: impl IntoIterator<Item = f64>) -> Self {
        self.signs.extend(amounts.into_iter().map(|amount| amount as f32));
        self
    }

    /// `states` is what the model made of each pair.
    pub fn evidence<'a>(&self, states: impl IntoIterator<Item = &'a Vec<f32>>) -> Evidence {
        Evidence { signs: self.signs.clone(), states: states.into_iter().flatten().copied().collect() }
    }

    /// The texts that the screening model reads.
    pub fn texts(&self) -> [&str; 2] {
        self.pairs[0].each_ref().map(|text| text.before.as_str())
    }

    pub fn screening_evidence(&self, [one, other]: [&Reading; 2]) -> Evidence {
        let Evidence { signs, states } = one.beside(other);
        Evidence { signs: [&self.signs[..], &signs].concat(), states }
    }

    pub fn score_by_words(&self) -> f32 {
        if self.by_words { 0.5 } else { -10.0 }
    }
}
