//! How much of their wording two texts share. It has no word list, and knows nothing of meaning.

use std::collections::BTreeSet;

/// Bounds the work that one pair of texts can cause.
const READ_BYTES: usize = 8 << 10;
/// Leaves room for a word or two more, such as "still".
const RESTATEMENT: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Similarity {
    /// How much of both texts is in words that both have, from 0 to 1. Long words count for more, as they are rarer.
    pub shared: f64,
    /// Each has a word that the other lacks, as "the date is missing" and "the price is missing" do.
    pub diverges: bool,
}

impl Similarity {
    /// One text is the other, with at most a few words added.
    pub fn is_restatement(self) -> bool {
        !self.diverges && self.shared >= RESTATEMENT
    }
}

pub fn similarity(one: &str, other: &str) -> Similarity {
    let [one, other] = [one, other].map(words);
    let shared: usize = one.intersection(&other).map(String::len).sum();
    let all: usize = one.iter().chain(&other).map(String::len).sum();
    Similarity {
        shared: 2.0 * shared as f64 / all.max(1) as f64,
        diverges: !one.is_subset(&other) && !other.is_subset(&one),
    }
}

/// Chinese, Japanese and Thai put no space between words, so each of their characters stands for one.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

fn words(text: &str) -> BTreeSet<String> {
    let text = text[..text.floor_char_boundary(READ_BYTES)].to_lowercase();
    let spaced = text.split(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter));
    spaced.chain(text.matches(is_unspaced)).filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restatement_may_add_a_word_but_not_swap_one() {
        let cases = [
            ("The date is missing.", "the DATE is still missing", true),
            ("缺少日期。", "仍然缺少日期", true),
            ("The date is missing.", "The price is missing.", false),
            (
                "List the limits, costs and risks of Go in a table",
                "List the limits, costs and risks of C in a table",
                false,
            ),
            ("Step 3 is missing.", "Step 5 is missing.", false),
            ("缺少日期。", "缺少价格。", false),
            ("Missing.", "The date of the launch is missing.", false),
            ("", "", false),
        ];
        for (one, other, expected) in cases {
            assert_eq!(similarity(one, other).is_restatement(), expected, "{one} / {other}");
            assert_eq!(similarity(one, other), similarity(other, one));
        }
    }

    #[test]
    fn words_are_found_in_mixed_scripts() {
        assert_eq!(similarity("存在SQL注入", "sql 注入, 存在").shared, 1.0);
        assert_eq!(similarity("ab cd", "ab ef").shared, 0.5);
    }
}
