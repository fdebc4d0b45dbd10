//! Finds phrases in the tables that `build.rs` makes from the word lists.

use super::Token;

/// Sorted by phrase. A phrase is its words, each followed by a space.
pub struct Phrases<T: 'static>(pub &'static [(&'static str, T)]);

impl<T: Copy> Phrases<T> {
    /// Each phrase that `atoms` starts with, by its length in atoms, the shortest first.
    pub fn at_start(&self, atoms: &[Token], word: fn(&Token) -> &str) -> Vec<(usize, T)> {
        let (mut start, mut rest, mut found) = (String::new(), self.0, Vec::new());
        for (length, atom) in (1..).zip(atoms) {
            start.extend([word(atom), " "]);
            rest = &rest[rest.partition_point(|(phrase, _)| *phrase < start.as_str())..];
            if rest.first().is_none_or(|(phrase, _)| !phrase.starts_with(&start)) {
                break;
            }
            let whole = rest.iter().take_while(|(phrase, _)| *phrase == start);
            found.extend(whole.map(|(_, meaning)| (length, *meaning)));
        }
        found
    }
}
