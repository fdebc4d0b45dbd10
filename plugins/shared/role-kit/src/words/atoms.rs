//! Cuts text into stems, characters, quantities and punctuation, before any phrase is looked up.

use super::quantity;
use super::token::{Sense, Token};
use crate::text::is_han;

pub fn atoms(text: &str) -> Vec<Token> {
    let mut atoms = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if let Some((quantity, read)) = quantity::read(rest) {
            atoms.push(Token {
                quantity: Some(quantity.clone()),
                ..Token::new(quantity.term(), Sense::Number)
            });
            length = read;
        } else if is_han(first) || "❌✗✘🚫✅✓✔⚠🚨❗".contains(first) {
            atoms.push(Token::new(first, Sense::Word));
        } else if first.is_alphanumeric() {
            length = word_length(rest);
            push_word(&mut atoms, &rest[..length]);
        } else if ":：→|".contains(first) {
            atoms.push(Token::new(":", Sense::Colon));
        } else if ";；—".contains(first) {
            atoms.push(Token::new(";", Sense::Break));
        } else if ",，、()（）。!！?？”".contains(first) || rest == "." || rest.starts_with(". ") {
            atoms.push(Token::new(",", Sense::Break));
        } else if first == '/' && atoms.last().is_some_and(|last| last.quantity.is_some()) {
            atoms.push(Token::new(if rest[1..].starts_with(is_han) { "每" } else { "per" }, Sense::Word));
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
        let verb = if ["isn", "aren", "wasn", "weren"].iter().any(|verb| lower.starts_with(verb)) {
            "is"
        } else {
            "do"
        };
        return atoms.extend([Token::new(verb, Sense::Word), Token::new("not", Sense::Word)]);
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
    atoms.push(Token { spelling: bare.into(), ..Token::new(term, sense) });
    if ["that's", "it's", "there's", "they're"].contains(&lower.as_str()) {
        atoms.push(Token::new("is", Sense::Word));
    }
}

fn stem(word: &str) -> String {
    fn cut<'a>(word: &'a str, endings: &[&str], least: usize) -> &'a str {
        let stem =
            endings.iter().filter_map(|ending| word.strip_suffix(ending)).find(|stem| stem.len() >= least);
        stem.unwrap_or(word)
    }
    // These would have the stem of another word, as "note" would of "not".
    const WHOLE: [&str; 13] = [
        "note", "one", "news", "they", "theme", "care", "plane", "site", "here", "fine", "unit", "even",
        "some",
    ];
    let keeps_s = ["ss", "us", "is", "news"].iter().any(|ending| word.ends_with(ending));
    let word = if keeps_s { word } else { cut(word, &["s"], 3) };
    if WHOLE.contains(&word) || word == "noted" {
        return word.to_owned();
    }
    let word = cut(cut(word, &["ing", "ed"], 3), &["ment", "ion", "ly"], 5);
    let mut stem = cut(word, &["ie", "e", "y", "i"], 3).to_owned();
    if matches!(stem.as_bytes(), [_, _, .., before, last] if before == last && last.is_ascii_alphabetic()) {
        stem.pop();
    }
    stem
}
