//! What one sentence, or one side of a "but", claims.

use std::collections::BTreeSet;

use serde::Serialize;

use super::figures::{self, Figure, Pick};
use super::measured::{is_figure, may_be_figure};
use super::scope::{self, Scope};
use super::sentences::Sentence;
use super::stance::{self, Stance};
use super::tokens_of;
use crate::text::clip;
use crate::words::{self, Sense, Terms, Token, has};

const QUOTE_CHARS: usize = 300;
/// With no more words than this, a sentence or a heading is only about what stands next to it.
const BARE_WEIGHT: usize = 2;

#[derive(Debug, Serialize)]
pub struct Claim {
    pub quote: String,
    pub terms: Terms,
    /// The terms that name what it is about, and say nothing of it.
    pub topic: BTreeSet<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub names: BTreeSet<String>,
    pub stance: Stance,
    /// How much an approval takes in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub denied: BTreeSet<String>,
    /// The answer itself marks it as important.
    pub key: bool,
    /// It speaks of the answer or of something said in it: "the claim", "原文".
    pub cites: bool,
    /// It is set against what went before: "but", "though".
    pub turns: bool,
    /// It suggests that something else was expected: "actually", "only".
    pub contrasts: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    /// Years and bare numbers, which may be figures or may only name something.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<Figure>,
    /// The rest are as in [`Sentence`].
    pub passage: usize,
    pub listed: bool,
    pub heading: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refers_to_item: Option<u32>,
}

/// Where a sentence stands.
pub struct Setting<'a> {
    pub sentence: &'a Sentence,
    pub heading: &'a [Token],
    /// The names that a pronoun may stand for.
    pub names: &'a BTreeSet<String>,
    /// Nothing but headings came before.
    pub is_first: bool,
}

impl Claim {
    pub fn new(tokens: &[Token], setting: &Setting) -> Self {
        let Setting { sentence, heading, .. } = setting;
        let stance = setting.stance(tokens);
        let is_stressed = stance::is_stressed(tokens) || (sentence.leads && stance::is_stressed(heading));
        Self {
            quote: clip(&sentence.text, QUOTE_CHARS),
            terms: words::terms(tokens),
            topic: topic(tokens),
            names: figures::names(tokens),
            stance,
            scope: (stance == Stance::Approves).then(|| setting.scope(tokens)),
            denied: stance::denied(tokens),
            key: is_stressed && !sentence.is_heading && !sentence.is_quoted,
            cites: has(tokens, Sense::Mention),
            turns: has(tokens, Sense::Turn),
            contrasts: has(tokens, Sense::Contrast)
                || has(tokens, Sense::Flaw)
                || sentence.text.starts_with('⚠'),
            figures: setting.figures(tokens, is_figure),
            numbers: setting.figures(tokens, may_be_figure),
            passage: sentence.passage,
            listed: sentence.is_listed,
            heading: sentence.is_heading,
            item: sentence.item,
            refers_to_item: stance::item_referred_to(&sentence.text).filter(|_| stance == Stance::Objects),
        }
    }

    /// Makes one claim of this and the sentence after it.
    pub fn absorb(&mut self, next: Self) {
        self.quote = format!("{} {}", self.quote, next.quote);
        self.terms.extend(next.terms);
        self.denied.extend(next.denied);
        self.figures.extend(next.figures);
        self.numbers.extend(next.numbers);
        self.key |= next.key;
        self.cites |= next.cites;
        self.heading = false;
        if next.stance != Stance::States {
            (self.stance, self.scope) = (next.stance, next.scope.map(|_| Scope::Part));
        }
    }

    pub fn is_bare(&self) -> bool {
        words::weight(&self.terms) <= BARE_WEIGHT
    }
}

impl Setting<'_> {
    /// A heading such as "Needs correction" or "Confirmed" gives its verdict to what stands under it.
    fn stance(&self, tokens: &[Token]) -> Stance {
        let Self { sentence, heading, .. } = self;
        if sentence.text.ends_with(['?', '？']) {
            return Stance::Adds;
        }
        let own = stance::of(tokens);
        if own != Stance::States || !sentence.cells.is_empty() {
            return own;
        }
        let named = words::weight(&words::terms(*heading));
        let leads_in = sentence.heading.ends_with([':', '：']);
        match stance::of(heading) {
            Stance::Objects
                if sentence.opens && (named <= BARE_WEIGHT || (leads_in && sentence.item.is_some())) =>
            {
                Stance::Objects
            }
            Stance::States if sentence.leads && named == 0 && has(heading, Sense::Flaw) => Stance::Objects,
            Stance::Approves if named <= BARE_WEIGHT => Stance::Approves,
            Stance::Adds if named <= BARE_WEIGHT && !leads_in => Stance::Adds,
            _ => own,
        }
    }

    /// "Correct." speaks only for its own item, row or section, whereas "No errors found" may head a review or sum it up.
    fn scope(&self, tokens: &[Token]) -> Scope {
        let sentence = self.sentence;
        let is_in_part = sentence.is_heading || (sentence.is_listed && !self.is_first);
        let is_local = sentence.item.is_some()
            || !sentence.cells.is_empty()
            || (is_in_part && !has(tokens, Sense::Negator));
        match scope::of(tokens, self.is_first) {
            Scope::Whole if is_local => Scope::Part,
            scope => scope,
        }
    }

    fn figures(&self, tokens: &[Token], pick: Pick) -> Vec<Figure> {
        let of = |tokens: &[Token], cell: &str| figures::of(tokens, pick, cell, self.heading, self.names);
        match self.sentence.cells.as_slice() {
            _ if self.sentence.is_quoted => Vec::new(),
            [] => of(tokens, ""),
            cells => cells.iter().flat_map(|cell| of(&tokens_of(&cell.text), &cell.label)).collect(),
        }
    }
}

/// The names, each with the noun after it. Chinese has no capitals, so there it is the first run of words.
fn topic(tokens: &[Token]) -> BTreeSet<String> {
    let runs = tokens.split(|token| !token.sense.is_content()).filter(|run| !run.is_empty());
    let opening = runs.clone().find(|run| run.len() > 2).filter(|run| run.iter().any(Token::is_character));
    let is_named = |run: &&[Token]| run.iter().any(|token| token.sense == Sense::Name);
    let named = runs.filter(is_named).flat_map(|run| {
        let last_name = run.iter().rposition(|token| token.sense == Sense::Name).unwrap_or(0);
        run.iter().take(last_name + 2)
    });
    named.chain(opening.into_iter().flatten().take(8)).map(|token| token.term.clone()).collect()
}
