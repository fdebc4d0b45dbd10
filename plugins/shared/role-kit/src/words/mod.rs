//! Turns English and Chinese text into tokens whose terms can be compared.
//!
//! An English term is a stem, a Chinese term is one character, and a phrase in `lexicon.txt` is one term for both.

mod lexicon;
mod quantity;

use std::collections::BTreeMap;

pub use lexicon::Sense;
pub use quantity::Quantity;

use crate::text::is_han;

/// Terms and their weights.
pub type Terms = BTreeMap<String, u8>;

const WORD_WEIGHT: u8 = 2;
/// A Chinese word is about two characters.
const CHARACTER_WEIGHT: u8 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub term: String,
    pub sense: Sense,
    pub quantity: Option<Quantity>,
}

impl Token {
    fn new(term: impl Into<String>, sense: Sense) -> Self {
        Self { term: term.into(), sense, quantity: None }
    }

    pub fn is_character(&self) -> bool {
        self.term.len() == 3 && self.term.starts_with(is_han)
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    lexicon::apply(atoms(text))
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

/// Stems, characters, quantities and punctuation, before any phrase is looked up.
pub fn atoms(text: &str) -> Vec<Token> {
    let mut atoms = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some((quantity, read)) = quantity::read(rest) {
            atoms.push(Token { term: quantity.term(), sense: Sense::Number, quantity: Some(quantity) });
            length = read;
        } else if is_han(first) || "❌✗✘✅✓✔⚠".contains(first) {
            atoms.push(Token::new(first, Sense::Word));
        } else if first.is_alphanumeric() {
            length = word_length(rest);
            push_word(&mut atoms, &rest[..length]);
        } else if ":：".contains(first) {
            atoms.push(Token::new(":", Sense::Colon));
        } else if ",;，；、()（）—|.。!！?？".contains(first) {
            atoms.push(Token::new(",", Sense::Break));
        }
        rest = &rest[length..];
    }
    atoms
}

fn word_length(text: &str) -> usize {
    let is_letter = |letter: char| letter.is_alphanumeric() && !is_han(letter);
    let ends = |&(at, letter): &(usize, char)| {
        let next = &text[at + letter.len_utf8()..];
        let joins = match letter {
            '\'' | '’' => next.starts_with(is_letter),
            '.' => next.starts_with(|next: char| next.is_ascii_digit()),
            _ => is_letter(letter),
        };
        !joins
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn push_word(atoms: &mut Vec<Token>, word: &str) {
    let lower = word.to_lowercase().replace('’', "'");
    if lower.ends_with("n't") || lower == "cannot" {
        return atoms.extend([Token::new("do", Sense::Word), Token::new("not", Sense::Word)]);
    }
    let bare = lower.split('\'').next().unwrap_or_default();
    // A capital proves nothing at the start of a sentence, unless the word owns something or has another.
    let opens = atoms.last().is_none_or(|last| matches!(last.sense, Sense::Colon | Sense::Break));
    let is_name = word.chars().skip(usize::from(opens && bare == lower)).any(char::is_uppercase);
    let sense = if word.contains(|letter: char| letter.is_ascii_digit()) {
        Sense::Qualifier
    } else if is_name {
        Sense::Name
    } else {
        Sense::Word
    };
    // "Vendor A" is not the article.
    let term = if is_name && bare == "a" { "A".into() } else { stem(bare) };
    atoms.push(Token::new(term, sense));
}

fn stem(word: &str) -> String {
    fn cut<'a>(word: &'a str, endings: &[&str], least: usize) -> &'a str {
        let stem =
            endings.iter().filter_map(|ending| word.strip_suffix(ending)).find(|stem| stem.len() >= least);
        stem.unwrap_or(word)
    }
    // These would collide with "not", "on", "new", "the" and "them".
    if ["note", "notes", "noted", "one", "news", "they", "theme", "themes"].contains(&word) {
        return word.to_owned();
    }
    let keeps_s = ["ss", "us", "is"].iter().any(|ending| word.ends_with(ending));
    let word = if keeps_s { word } else { cut(word, &["s"], 3) };
    let word = cut(cut(word, &["ing", "ed"], 3), &["ment", "ion", "ly"], 4);
    let mut stem = cut(word, &["ie", "e", "y", "i"], 3).to_owned();
    if matches!(stem.as_bytes(), [_, _, .., before, last] if before == last && last.is_ascii_alphabetic()) {
        stem.pop();
    }
    stem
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
