//! Values that are secret by the name that they are given, as in `DB_PASSWORD=…` or `"apiKey": "…"`.
//!
//! The plainer the name and the syntax say so, the less the value itself has to look like a secret.

mod code;
mod name;
mod value;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use self::code::is_code;
use self::name::{Meaning, Name};
use self::value::{Separator, Value};
use super::Secret;
use super::words::{is_one_of, is_placeholder, is_random, words};

/// Each name of a secret has one of these in it.
static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let hints = [
        "pass",
        "pwd",
        "secret",
        "token",
        "key",
        "auth",
        "bearer",
        "credential",
        "cookie",
        "密码",
        "口令",
        "密钥",
        "令牌",
    ];
    AhoCorasick::builder().ascii_case_insensitive(true).build(hints).expect("the hints are few")
});

const SETTINGS: [&str; 18] = [
    "true",
    "false",
    "null",
    "none",
    "undefined",
    "required",
    "optional",
    "enabled",
    "disabled",
    "string",
    "text",
    "hidden",
    "empty",
    "unset",
    "default",
    "inherit",
    "write",
    "read",
];
/// They are in a message about a password, and seldom in a passphrase.
const PROSE: [&str; 24] = [
    "a", "an", "the", "is", "are", "be", "must", "not", "no", "to", "of", "for", "and", "or", "in", "at",
    "your", "you", "enter", "invalid", "required", "too", "password", "secret",
];

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let mut read_to = 0;
    for hit in HINTS.find_iter(text) {
        if hit.start() < read_to {
            continue;
        }
        let range = name::around(text, hit.range());
        read_to = range.end;
        if let Some(value) = Value::after(text, range.clone())
            && (value.is_quoted || !is_code(&value))
            && let Some(name) = Name::read(text, range)
            && is_secret(&name, &value)
        {
            read_to = value.end(text);
            found.push(Secret::new(value.start..read_to, name.kind));
        }
    }
}

fn is_secret(name: &Name, value: &Value) -> bool {
    let text = value.sample;
    // The first is a piece of a message that is being joined, and the second a prefix.
    if text.starts_with(['"', '\'']) || (text.ends_with('_') && text.len() < 16) {
        return false;
    }
    if is_placeholder(text) || is_one_of(text, &SETTINGS) || is_reference(text) || repeats(name, text) {
        return false;
    }
    let is_password = name.meaning == Meaning::Password;
    if text.contains(char::is_whitespace) {
        let is_phrase = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" !".contains(&byte));
        let is_prose =
            text.starts_with(' ') || text.ends_with(' ') || words(text).any(|word| is_one_of(word, &PROSE));
        return is_password && value.separator == Separator::Assignment && is_phrase && !is_prose;
    }
    if !text.is_ascii() && !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let is_mixed = text.contains(|next: char| next.is_ascii_digit() || "!@#$%^&*+".contains(next))
        && (is_password || text.contains(|next: char| next.is_ascii_alphabetic()));
    match (name.meaning, value.separator) {
        (_, Separator::Adjacent) => is_mixed && is_random(text),
        (Meaning::Possible, _) => text.len() >= 16 && is_random(text),
        (Meaning::Password, Separator::Assignment) if value.is_quoted || value.is_setting => true,
        (Meaning::Token, Separator::Assignment) if value.is_setting && text.len() >= 12 => true,
        (Meaning::Password, _) => is_mixed && text.len() >= 6 || is_random(text) || is_long_word(value),
        (Meaning::Token, _) => is_mixed && text.len() >= 8 || is_random(text),
    }
}

/// As in YAML's `password: correcthorsebattery`. A variable's name of that length would have more than one word.
fn is_long_word(value: &Value) -> bool {
    let is_one_word = value.sample.bytes().all(|byte| byte.is_ascii_lowercase());
    value.separator == Separator::Assignment && value.is_config && is_one_word && value.sample.len() >= 14
}

/// A path, an address, a version or a checksum.
fn is_reference(text: &str) -> bool {
    let version = text.trim_start_matches(['^', '~', '>', '<', '=', 'v']);
    let is_version = version.split('.').take(2).filter(|part| part.parse::<u16>().is_ok()).count() == 2;
    let is_path = text.starts_with(['/', '.', '~', '#', '@'])
        && !is_random(text)
        && !text.contains(|next: char| next.is_ascii_digit());
    let prefixes =
        ["./", "../", "~/", "sha1-", "sha256", "sha384-", "sha512-", "npm:", "workspace:", "arn:", "urn:"];
    is_version || is_path || text.contains("://") || prefixes.iter().any(|prefix| text.starts_with(prefix))
}

/// A constant that holds its own name, or that of a variable: `ACCESS_TOKEN = "access_token"`.
fn repeats(name: &Name, text: &str) -> bool {
    let letters = |text| words(text).collect::<String>().to_ascii_lowercase();
    let (own, given) = (letters(name.text), letters(text));
    let is_variable =
        text.contains('_') && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    own.contains(&given)
        || (is_variable && HINTS.is_match(text))
        || (given.ends_with(&own) && words(name.text).count() > 1 && !is_random(text))
}
