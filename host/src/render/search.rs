//! What a search found.

use super::{lines, paragraphs};
use crate::store::SearchHit;

pub fn search_hits(hits: &[SearchHit]) -> String {
    let Some(newest) = hits.first() else { return "No prompt or answer holds all of these words.".into() };
    let rows =
        hits.iter().map(|SearchHit { number, step, snippet }| format!("Run {number}, {step}: {snippet}"));
    paragraphs([lines(rows), format!("`tabcouncil show {}` shows the newest.", newest.number)])
}
