//! A word, a phrase or a figure, and the part that it plays in its sentence.

use super::quantity::Quantity;
use crate::text::is_han;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub term: String,
    /// As it was written, in lower case.
    pub spelling: String,
    pub sense: Sense,
    pub quantity: Option<Quantity>,
}

impl Token {
    pub fn new(term: impl Into<String>, sense: Sense) -> Self {
        let term = term.into();
        Self { spelling: term.clone(), term, sense, quantity: None }
    }

    /// It carries meaning, and is no number.
    pub fn is_word(&self) -> bool {
        self.sense.is_content() && self.quantity.is_none()
    }

    pub fn is_character(&self) -> bool {
        self.term.len() == 3 && self.term.starts_with(is_han)
    }
}

pub fn has(tokens: &[Token], sense: Sense) -> bool {
    tokens.iter().any(|token| token.sense == sense)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    Word,
    Name,
    Number,
    /// Says which one is meant: "maximum", "net", "p99".
    Qualifier,
    /// Makes a figure a rate: "per month".
    Period,
    /// Something that has a date: "founded".
    Event,
    /// The reverse of its term: "decrease" has the term of "increase".
    Opposite,
    Filler,
    /// A form of "to be".
    Copula,
    /// Stands for something named earlier.
    Pronoun,
    /// Speaks of a claim: "statement", "说法".
    Mention,
    /// Takes in all that was said: "everything".
    Whole,
    /// Takes in all but an exception: "the rest".
    Rest,
    Break,
    Colon,
    /// A break that sets what follows against what went before: "but".
    Turn,
    /// Suggests that something else was expected: "actually", "only".
    Contrast,
    Negator,
    Objection,
    /// An objection only when said of something: "is wrong", but not "the wrong password".
    Fault,
    /// What a review looks for, so that finding none is approval: "error".
    Flaw,
    Approval,
    /// Approval only when said of something: "is right", but not "the right side".
    Praise,
    /// Marks an aside, on style or on what else could be said.
    Addition,
    /// Tells how a review was done: "I checked".
    Method,
    /// Marks somebody else's view: "people often".
    Hearsay,
    Caveat,
    Emphasis,
    /// Emphasis only as a label: "Warning:".
    Label,
    About,
    AtLeast,
    AtMost,
}

impl Sense {
    pub fn is_content(self) -> bool {
        matches!(
            self,
            Self::Word | Self::Name | Self::Number | Self::Qualifier | Self::Event | Self::Opposite
        )
    }

    pub fn ends_clause(self) -> bool {
        matches!(self, Self::Break | Self::Turn | Self::Colon)
    }
}
