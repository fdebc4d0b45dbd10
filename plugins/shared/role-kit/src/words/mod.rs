//! Turns English and Chinese text into tokens whose terms can be compared.
//!
//! An English term is a stem, a Chinese term is one character, and a line of `thesaurus.txt` is one term for both.

mod atoms;
mod lexicon;
mod numerals;
mod phrases;
mod quantity;
mod token;
mod units;

use std::collections::BTreeMap;

pub use atoms::atoms;
pub use phrases::Phrases;
pub use quantity::Quantity;
pub use token::{Sense, Token, has};
pub use units::DAY;

/// Terms and their weights.
pub type Terms = BTreeMap<String, u8>;

const WORD_WEIGHT: u8 = 2;
/// A Chinese word is about two characters.
const CHARACTER_WEIGHT: u8 = 1;

pub fn tokens(text: &str) -> Vec<Token> {
    lexicon::apply(&atoms(text))
}

/// The terms of those tokens that carry meaning.
pub fn terms<'a>(tokens: impl IntoIterator<Item = &'a Token>) -> Terms {
    let weighed = |token: &Token| {
        (token.term.clone(), if token.is_character() { CHARACTER_WEIGHT } else { WORD_WEIGHT })
    };
    tokens.into_iter().filter(|token| token.sense.is_content()).map(weighed).collect()
}

pub fn weight(terms: &Terms) -> usize {
    terms.values().map(|weight| usize::from(*weight)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms_of(text: &str) -> Vec<String> {
        terms(&tokens(text)).into_keys().collect()
    }

    #[test]
    fn forms_of_a_word_are_one_term() {
        assert_eq!(terms_of("The queries stopped migrating"), terms_of("a query stops migration"));
    }

    #[test]
    fn a_listed_phrase_is_one_term_in_both_languages() {
        assert_eq!(terms_of("数据库的密码"), terms_of("the database password"));
    }
}
