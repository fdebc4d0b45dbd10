//! Tells an expression or a type from a value that was written with no quotes.

use super::HINTS;
use super::value::Value;
use crate::input::secrets::words::{is_random, run_length, words};

/// Numbers that are common in names, besides those of one digit.
const BIT_COUNTS: [&str; 6] = ["16", "32", "64", "128", "256", "512"];

/// Names of standards, whose digits say nothing of a password.
const STANDARDS: [&str; 16] = [
    "25519",
    "ed448",
    "x509",
    "secp256k1",
    "secp256r1",
    "oauth1",
    "oauth2",
    "pkcs8",
    "pkcs12",
    "pbkdf2",
    "argon2",
    "sha256",
    "sha512",
    "aes256",
    "base64",
    "utf8",
];

pub fn is_code(value: &Value) -> bool {
    let text = value.sample.trim_start_matches(['&', '*', '!', '@', ':', '$', '-', '+', '(', '[', '{', '<']);
    let (path, rest) =
        text.split_at(run_length(text, |byte| byte.is_ascii_alphanumeric() || b"_.:$#".contains(&byte)));
    if is_call(rest, value.line) || (path.starts_with("0x") && path.len() <= 10) {
        return true;
    }
    if !value.is_setting && (rest.is_empty() || rest.starts_with([')', '>', ']', '?'])) && is_type(path) {
        return true;
    }
    let is_name = |part: &str| {
        !starts_with_digit(part) && (part.len() < 16 || !is_random(part) || HINTS.is_match(part))
    };
    if !path.split(['.', ':']).all(is_name) {
        return false;
    }
    let is_member = path.contains('.') || path.contains("::");
    if value.is_setting {
        is_member && rest.is_empty() && HINTS.is_match(path)
    } else if value.is_config {
        is_member && is_variable(path)
    } else if value.is_in_code {
        is_member || path.contains('$') || is_variable(path)
    } else {
        is_member || (rest.is_empty() && is_variable(path))
    }
}

/// `Ed25519Secret` and `Web3Token` are types, for all their digits.
pub fn is_type(name: &str) -> bool {
    if !name.contains(|next: char| next.is_ascii_digit()) {
        return false;
    }
    let lower = name.to_ascii_lowercase();
    let is_standard = STANDARDS
        .iter()
        .filter_map(|standard| lower.split_once(standard))
        .any(|(before, after)| !before.bytes().chain(after.bytes()).any(|byte| byte.is_ascii_digit()));
    is_standard || ((name.ends_with("Token") || name.ends_with("Key")) && is_variable(name))
}

/// A call, an index or a generic type. A password may hold brackets too, but a letter then follows one that closes.
fn is_call(after_name: &str, line: &str) -> bool {
    const CLOSERS: [char; 4] = [')', ']', '>', '}'];
    let rest = after_name.trim_start_matches(['!', '?']);
    let goes_on =
        |after: &str| after.starts_with(|next: char| next.is_ascii_alphanumeric() || "@#$^_".contains(next));
    let is_closed = line.contains(CLOSERS) && !rest.split(CLOSERS).skip(1).any(goes_on);
    (rest.starts_with(['(', '[', '<', '{', '.']) && is_closed)
        || rest.ends_with(['(', '[', '{'])
        || rest.starts_with("->")
}

/// `password1` and `base64Secret` are variables. `hunter22`, `s3cret` and `Summer1` are not.
fn is_variable(name: &str) -> bool {
    let has_digit_for_letter =
        name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
    let mut numbers = words(name).filter(|word| starts_with_digit(word));
    match (numbers.next(), numbers.next()) {
        (None, _) => !name.contains(['$', '#']) || name.starts_with("this."),
        (Some(number), None) => {
            (number.len() == 1 || BIT_COUNTS.contains(&number))
                && !has_digit_for_letter
                && (HINTS.is_match(name) || words(name).count() > 2)
        }
        _ => false,
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_digit())
}
