//! Reads a number, in digits or in English or Chinese words.

use crate::text::strip_prefix_ignoring_case;

#[derive(Clone, Copy)]
pub struct Number {
    pub value: f64,
    /// The worth of the last digit that is not a trailing zero.
    pub last_place: f64,
    pub is_spelt: bool,
}

const SMALL: [&str; 19] = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const PARTS: [(&str, f64); 6] =
    [("third", 3.0), ("quarter", 4.0), ("fifth", 5.0), ("sixth", 6.0), ("eighth", 8.0), ("tenth", 10.0)];

/// The number that `text` starts with, and what follows it.
pub fn number(text: &str) -> Option<(Number, &str)> {
    if text.starts_with(|letter: char| letter.is_ascii_digit()) {
        return in_digits(text);
    }
    let (value, rest) =
        if text.starts_with(|letter: char| letter.is_ascii()) { english(text) } else { chinese(text) }?;
    Some((Number { value, last_place: 1.0, is_spelt: true }, rest))
}

/// A share in words, as a percentage: "two thirds", "one in five", "三分之一", "七成".
pub fn share(text: &str) -> Option<(f64, &str)> {
    if let Some((whole, rest)) = [("千分之", 1e3), ("万分之", 1e4)]
        .iter()
        .find_map(|(name, whole)| Some((whole, text.strip_prefix(name)?)))
    {
        return number(rest).map(|(parts, rest)| (100.0 * parts.value / whole, rest));
    }
    if let Some((count, rest)) = chinese(text) {
        if let Some(rest) =
            rest.strip_prefix('成').filter(|rest| count < 10.0 && !rest.starts_with(['不', '本', '员']))
        {
            return Some(
                rest.strip_prefix('半').map_or((count * 10.0, rest), |rest| (count * 10.0 + 5.0, rest)),
            );
        }
        let (parts, rest) = chinese(rest.strip_prefix("分之")?)?;
        return (parts < count).then_some((100.0 * parts / count, rest));
    }
    let (parts, rest) = english(text).or_else(|| Some((1.0, word(text, "a")?)))?;
    let rest = rest.strip_prefix([' ', '-'])?;
    if let Some(rest) = rest.strip_prefix("in ").or_else(|| rest.strip_prefix("out of ")) {
        let (whole, rest) = english(rest)?;
        return (parts < whole).then_some((100.0 * parts / whole, rest));
    }
    PARTS.iter().find_map(|(name, whole)| {
        let rest = if parts == 1.0 { word(rest, name)? } else { word(rest, &format!("{name}s"))? };
        // "A third option" is no share.
        let is_share =
            parts > 1.0 || rest.starts_with(" of") || !rest.trim_start().starts_with(char::is_alphabetic);
        (is_share && parts < *whole).then_some((100.0 * parts / whole, rest))
    })
}

fn in_digits(text: &str) -> Option<(Number, &str)> {
    let bytes = text.as_bytes();
    let digits_at = |at: usize| bytes[at..].iter().take(20).take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_at(0);
    while end < 24 && bytes.get(end) == Some(&b',') && digits_at(end + 1) == 3 {
        end += 4;
    }
    let decimals = if bytes.get(end) == Some(&b'.') { digits_at(end + 1) } else { 0 };
    end += decimals + usize::from(decimals > 0);
    if bytes.get(end) == Some(&b'.') && digits_at(end + 1) > 0 {
        return None;
    }
    let digits = text[..end].replace(',', "");
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let place = if decimals > 0 { -(decimals as i32) } else { zeros as i32 };
    Some((
        Number { value: digits.parse().ok()?, last_place: 10f64.powi(place), is_spelt: false },
        &text[end..],
    ))
}

/// Up to ninety-nine; "hundred" and what is above it are scales.
fn english(text: &str) -> Option<(f64, &str)> {
    fn among<'a>(text: &'a str, names: &[&str]) -> Option<(f64, &'a str)> {
        (1..).zip(names).find_map(|(value, name)| Some((f64::from(value), word(text, name)?)))
    }
    if let Some(rest) = word(text, "half a").or_else(|| word(text, "half an")) {
        return Some((0.5, rest));
    }
    if let Some(rest) = word(text, "a full").or_else(|| word(text, "a whole")) {
        return Some((1.0, rest));
    }
    let Some((tens, rest)) = among(text, &TENS) else { return among(text, &SMALL) };
    let (ones, rest) =
        rest.strip_prefix(['-', ' ']).and_then(|ones| among(ones, &SMALL[..9])).unwrap_or((0.0, rest));
    Some(((tens + 1.0) * 10.0 + ones, rest))
}

fn word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    strip_prefix_ignoring_case(text, word).filter(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// Up to 九千九百九十九; 万 and 亿 are scales.
fn chinese(text: &str) -> Option<(f64, &str)> {
    if let Some(rest) = text.strip_prefix('半') {
        return Some((0.5, rest));
    }
    let (mut total, mut digit, mut end, mut place) = (0.0, None, 0, 1.0);
    for (at, letter) in text.char_indices().take(8) {
        let numeral = if letter == '两' { '二' } else { letter };
        if let Some(value) = "零一二三四五六七八九".chars().position(|known| known == numeral) {
            if digit.is_some_and(|digit| digit > 0.0) {
                return None;
            }
            digit = Some(value as f64);
            place = if value == 0 { 1.0 } else { place };
        } else if let Some(power) = "十百千".chars().position(|known| known == numeral) {
            total += digit.take().or((power == 0).then_some(1.0))? * 10f64.powi(power as i32 + 1);
            place = 10f64.powi(power as i32);
        } else {
            break;
        }
        end = at + letter.len_utf8();
    }
    // 三千五 is 3,500.
    (end > 0).then(|| (total + digit.unwrap_or(0.0) * place, &text[end..]))
}
