//! A text without the escape sequences of a terminal, which would hide where a word or a line begins.

use std::borrow::Cow;
use std::ops::Range;

use super::words::run_length;

const ESCAPE: char = '\x1b';

pub struct Uncolored<'a> {
    pub text: Cow<'a, str>,
    /// Where each sequence stood in `text`, and how many bytes are left out up to its end.
    cuts: Vec<(usize, usize)>,
}

impl<'a> Uncolored<'a> {
    pub fn new(original: &'a str) -> Self {
        let (mut text, mut cuts, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in original.match_indices(ESCAPE) {
            if let Some(length) = sequence_length(&original[at + 1..]) {
                text.push_str(&original[copied..at]);
                copied = at + 1 + length;
                cuts.push((text.len(), copied - text.len()));
            }
        }
        Self {
            text: if cuts.is_empty() { original.into() } else { (text + &original[copied..]).into() },
            cuts,
        }
    }

    pub fn differs(&self) -> bool {
        !self.cuts.is_empty()
    }

    /// The same range in the original. Sequences at its edges stay outside.
    pub fn original(&self, range: &Range<usize>) -> Range<usize> {
        let left_out_before = |at: usize| {
            self.cuts[..self.cuts.partition_point(|cut| cut.0 < at)].last().map_or(0, |cut| cut.1)
        };
        range.start + left_out_before(range.start + 1)..range.end + left_out_before(range.end)
    }
}

/// A control sequence, or the choice of a character set with which `tput` ends a colour.
fn sequence_length(after_escape: &str) -> Option<usize> {
    let rest = after_escape.strip_prefix(['[', '('])?;
    let parameters = run_length(rest, |byte| byte.is_ascii_digit() || b";:?".contains(&byte));
    rest[parameters..].starts_with(|last: char| last.is_ascii_alphabetic()).then_some(parameters + 2)
}
