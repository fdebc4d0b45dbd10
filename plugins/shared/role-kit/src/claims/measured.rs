//! Tells the numbers that measure something from those that name it, such as a version or the year of a result.

use crate::words::{Quantity, Sense, Token};

const NUMBERED: [&str; 12] = [
    "version", "port", "step", "section", "clause", "article", "level", "type", "phase", "line", "page",
    "class",
];

pub fn is_figure(tokens: &[Token], at: usize) -> bool {
    let Some(quantity) = &tokens[at].quantity else { return false };
    let names_a_model = tokens
        .get(at + 1)
        .is_some_and(|next| ["=version", "=model", "版", "款"].contains(&next.term.as_str()));
    match quantity.unit {
        _ if names_a_model => false,
        "date" => false,
        Quantity::YEAR => dates_an_event(tokens, at),
        "" if tokens[..at].last().is_some_and(|before| before.term == "第") => false,
        "" if quantity.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') => {
            is_bare_figure(tokens, at, quantity)
        }
        _ => true,
    }
}

/// A year or a bare number that nothing marks as a figure, or as part of a name.
pub fn may_be_figure(tokens: &[Token], at: usize) -> bool {
    let names = |before: &Token| {
        before.sense == Sense::Name || before.term == "第" || NUMBERED.contains(&before.spelling.as_str())
    };
    !is_figure(tokens, at)
        && tokens[at].quantity.as_ref().is_some_and(|quantity| match quantity.unit {
            Quantity::YEAR => true,
            "" => !tokens[..at].last().is_some_and(names),
            _ => false,
        })
}

/// "1889, not 1899" and "up from 3%" do not assert their last figure.
pub fn is_rejected(tokens: &[Token], at: usize) -> bool {
    let tells =
        |token: &&Token| token.term == "from" || !matches!(token.sense, Sense::Filler | Sense::Copula);
    tokens[..at]
        .iter()
        .rfind(tells)
        .is_some_and(|before| before.sense == Sense::Negator || before.term == "from")
}

fn dates_an_event(tokens: &[Token], at: usize) -> bool {
    let goes_on = |token: &&Token| token.sense != Sense::Break;
    let mut clause =
        tokens[..at].iter().rev().take_while(goes_on).chain(tokens[at..].iter().take_while(goes_on));
    let is_measure = |token: &Token| {
        token.quantity.as_ref().is_some_and(|other| ![Quantity::YEAR, "date", ""].contains(&other.unit))
    };
    clause.clone().any(|token| token.sense == Sense::Event) && !clause.any(is_measure)
}

/// "It has 12 doors" and "the ratio is 2.8" are figures. "Python 3.12" and "port 8080" are not.
fn is_bare_figure(tokens: &[Token], at: usize, quantity: &Quantity) -> bool {
    let after = tokens.get(at + 1);
    let counts = !quantity.text.contains('.') && after.is_some_and(Token::is_word);
    let Some(before) = tokens[..at].last() else { return counts || after.is_none() };
    match before.sense {
        Sense::Name => false,
        Sense::Copula | Sense::About | Sense::AtLeast | Sense::AtMost | Sense::Break => true,
        // Not the second half of 10:1.
        Sense::Colon => at < 2 || tokens[at - 2].quantity.is_none(),
        // A Chinese name has no capital, so a small number after a word is more often part of one.
        Sense::Word | Sense::Opposite if !before.spelling.is_ascii() => {
            (counts && quantity.low >= 20.0) || before.term == "率"
        }
        Sense::Word => counts && !NUMBERED.contains(&before.spelling.as_str()),
        _ => counts || ["of", "达", "set"].contains(&before.term.as_str()),
    }
}
