//! Whether a quote is really in a text, allowing for white space and Markdown marks.

use std::sync::LazyLock;

use regex_lite::Regex;

/// What Markdown puts at the start of a line: quote marks, then a heading's marks, a bullet or a list's number.
static LEADER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t>]*(?:(?:#{1,6}|[-+•]|\d{1,2}\\?[.)])[ \t]+)*"));
static LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[([^\[\]\n]*)\]\([^()\s]*\)"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// A text as its words, numbers and signs, each between spaces. So "safe" is not found in "unsafe", nor 4 in 4.5.
#[derive(Clone, Debug, PartialEq)]
pub struct Tokens(String);

impl Tokens {
    pub fn of(text: &str) -> Self {
        let text = LEADER.replace_all(text, "");
        let text = LINK.replace_all(&text, "$1");
        let is_letter = |letter: char| letter.is_alphanumeric() && !wording::is_unspaced(letter);
        let mut tokens = String::new();
        let (mut letters, mut before, mut is_in_word) = (text.chars().peekable(), ' ', false);
        while let Some(letter) = letters.next() {
            let is_between_digits =
                before.is_ascii_digit() && letters.peek().is_some_and(char::is_ascii_digit);
            let is_of_word = is_letter(letter) || (is_between_digits && ".,".contains(letter));
            if !(letter.is_whitespace() || "*_`~|\\\u{200b}".contains(letter)) {
                tokens.extend((!(is_of_word && is_in_word)).then_some(' '));
                tokens.push(straightened(letter));
            }
            (before, is_in_word) = (letter, is_of_word);
        }
        Self(tokens + " ")
    }

    pub fn contains(&self, quote: &Self) -> bool {
        quote.0.contains(char::is_alphanumeric) && self.0.contains(&quote.0)
    }
}

/// Sites and models curl quotation marks at will, and swap double ones for single inside JSON.
fn straightened(letter: char) -> char {
    if "\"“”‘’「」".contains(letter) { '\'' } else { letter }
}

/// Without the quotation marks, ellipses and full stop that a model puts around a fragment.
pub fn bare(quote: &str) -> &str {
    let is_wrapping = |letter: char| letter.is_whitespace() || "\"“”「」…".contains(letter);
    let quote = quote.trim_start_matches(is_wrapping).trim_start_matches("...");
    quote.trim_end_matches(|letter| is_wrapping(letter) || ".。".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWER: &str = "## Costs\n\n1. The toll is **$4.50**, see [the tariff](https://x.example/a).\n\
        2. It is *not* safe; it's   unsafe at x > -5.\n\n| Item | Price |\n|---|---|\n| `max\\_age` | 1,500 |\n\n- 大桥全长 **36** 公里。\n- 行人不可以上桥。";

    fn is_found(quote: &str) -> bool {
        Tokens::of(ANSWER).contains(&Tokens::of(quote))
    }

    #[test]
    fn white_space_and_markdown_do_not_matter() {
        let quotes = [
            "The toll is $4.50, see the tariff.",
            "1. The toll is **$4.50**",
            "the tariff. It is not\nsafe; it’s unsafe",
            "max_age 1,500",
            "| `max_age` | 1,500 |",
            "大桥全长36公里。行人不可以上桥",
            ANSWER,
        ];
        for quote in quotes {
            assert!(is_found(quote), "{quote}");
        }
    }

    #[test]
    fn any_other_change_does() {
        let quotes = [
            "The toll is $4",
            "It is safe",
            "it's safe",
            "safe at x",
            "x > 5",
            "x < -5",
            "500",
            "The toll … the tariff",
            "大桥全长3",
            "行人可以上桥",
            "",
            "**",
            ".",
        ];
        for quote in quotes {
            assert!(!is_found(quote), "{quote}");
        }
    }
}
