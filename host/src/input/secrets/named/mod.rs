//! Values that are secret by the name that they are given, as in `DB_PASSWORD=…` or `"apiKey": "…"`.
//!
//! The plainer the name and the syntax say so, the less the value itself has to look like a secret.

mod code;
mod name;
mod value;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use self::code::{is_code, is_type};
use self::name::{Meaning, Name};
use self::value::{Separator, Value};
use super::Secret;
use super::sections::{self, Section};
use super::words::{is_one_of, is_placeholder, is_random, words};

/// A name with one of these in it has to do with secrets.
const HINT_WORDS: [&str; 13] = [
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
static HINTS: LazyLock<AhoCorasick> = LazyLock::new(|| search_for(&HINT_WORDS));
/// Each name of a secret has one of these in it. The last two say nothing where they stand in a value.
static NAMES: LazyLock<AhoCorasick> =
    LazyLock::new(|| search_for(&[&HINT_WORDS[..], &["pw", "identified"]].concat()));

fn search_for(hints: &[&str]) -> AhoCorasick {
    AhoCorasick::builder().ascii_case_insensitive(true).build(hints).expect("the hints are few")
}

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
/// What a translation file gives for the word "password".
const LABELS: [&str; 5] = ["passwort", "kennwort", "wachtwoord", "senha", "mot de passe"];
/// They are in a message about a password, and seldom in a passphrase.
const PROSE: [&str; 24] = [
    "a", "an", "the", "is", "are", "be", "must", "not", "no", "to", "of", "for", "and", "or", "in", "at",
    "your", "you", "enter", "invalid", "required", "too", "password", "secret",
];

pub(super) fn find(text: &str, sections: &[Section], found: &mut Vec<Secret>) {
    let mut read_to = 0;
    for hit in NAMES.find_iter(text) {
        if hit.start() < read_to {
            continue;
        }
        let range = name::around(text, hit.range());
        read_to = range.end;
        let is_in_secret_file = sections::around(sections, range.start).is_secret_file;
        if let Some(value) = Value::after(text, range.clone(), is_in_secret_file)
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
    if is_one_of(text, &LABELS) || is_test_result(name, value) {
        return false;
    }
    let is_password = name.meaning == Meaning::Password;
    if text.contains(char::is_whitespace) {
        // With no quotes, a value holds a space only where its line can be nothing but a setting.
        return if value.is_quoted {
            is_password && is_passphrase(value)
        } else {
            name.meaning != Meaning::Possible || is_random(text)
        };
    }
    if !text.is_ascii() && !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let is_mixed = text.contains(|next: char| next.is_ascii_digit() || "!@#$%^&*+".contains(next))
        && (is_password || text.contains(|next: char| next.is_ascii_alphabetic()));
    match (name.meaning, value.separator) {
        (_, Separator::Adjacent) => {
            is_mixed && is_random(text) && (text.len() >= 16 || is_password && is_strong(text))
        }
        (Meaning::Possible, _) => {
            (text.len() >= 16 && is_random(text))
                || (name.kind == "password" && value.is_environment && is_strong(text))
        }
        (Meaning::Password, Separator::Assignment) if value.is_quoted || value.is_setting => true,
        (Meaning::Token, Separator::Assignment) if value.is_setting && text.len() >= 12 => true,
        (Meaning::Password, _) => is_mixed && text.len() >= 6 || is_random(text) || is_long_word(value),
        (Meaning::Token, _) => is_mixed && text.len() >= 8 || is_random(text),
    }
}

/// Tells a password with spaces from a label or a message.
fn is_passphrase(value: &Value) -> bool {
    let text = value.sample;
    if value.separator != Separator::Assignment || text.starts_with(' ') || text.ends_with(' ') {
        return false;
    }
    if value.is_environment {
        return !(is_prose(text) && HINTS.is_match(text));
    }
    let is_sentence = text.starts_with(char::is_uppercase)
        && text.chars().skip(1).all(|next| next.is_lowercase() || " -'.".contains(next));
    text.is_ascii()
        && !text.contains(['(', ')', '<', '>', '|', '=', ':', '%'])
        && !is_sentence
        && !is_prose(text)
}

fn is_prose(text: &str) -> bool {
    text.split(' ').any(|word| is_one_of(word.trim_matches(['.', ',', '!', '?', ':']), &PROSE))
}

/// It has the capitals, small letters and digits that rules for passwords ask for.
fn is_strong(text: &str) -> bool {
    let classes = [char::is_ascii_uppercase, char::is_ascii_lowercase, char::is_ascii_digit];
    text.len() >= 8 && classes.iter().all(|class| text.chars().any(|next| class(&next))) && !is_type(text)
}

/// Test runners print `PASS` and a colon before the name of a test.
fn is_test_result(name: &Name, value: &Value) -> bool {
    let text = value.sample;
    let is_test = words(text).next().is_some_and(|first| is_one_of(first, &["test", "example", "fuzz"]))
        || (text.contains(['_', '/', '.']) && !is_random(text));
    name.text == "PASS" && !value.is_environment && !value.is_quoted && is_test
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
