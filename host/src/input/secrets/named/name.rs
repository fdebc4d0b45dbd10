//! What a name says of its value.

use std::ops::Range;

use crate::input::secrets::words::{is_one_of, run_length, words};

/// Anything longer is data in which a hint turned up by chance.
const LONGEST: usize = 64;

const PASSWORDS: [&str; 4] = ["password", "passwd", "passphrase", "pwd"];
/// A key of one of these kinds is a secret. Other keys are mostly those of a map or a table.
const KEY_KINDS: [&str; 13] = [
    "api",
    "access",
    "secret",
    "private",
    "account",
    "signing",
    "encryption",
    "master",
    "license",
    "app",
    "auth",
    "client",
    "service",
];
/// With one of these before the hint, the value is not secret.
const OPEN_KINDS: [&str; 14] = [
    "public",
    "pub",
    "publishable",
    "cache",
    "primary",
    "foreign",
    "sort",
    "partition",
    "idempotency",
    "page",
    "next",
    "continuation",
    "hashed",
    "gpg",
];
/// With one of these after the hint, the value only describes a secret.
const ATTRIBUTES: [&str; 20] = [
    "id",
    "ids",
    "name",
    "file",
    "path",
    "dir",
    "url",
    "uri",
    "type",
    "hash",
    "digest",
    "fingerprint",
    "sha",
    "address",
    "endpoint",
    "arn",
    "version",
    "chars",
    "alphabet",
    "pattern",
];
/// With one of these after the hint, the name only says which of several secrets it is.
const VARIANTS: [&str; 12] = [
    "prod",
    "production",
    "live",
    "staging",
    "stage",
    "dev",
    "development",
    "test",
    "qa",
    "local",
    "old",
    "new",
];
/// Each of these and `pass` or `pw` are often written as one word.
const OWNERS: [&str; 12] =
    ["db", "pg", "sql", "mysql", "ssh", "ftp", "smtp", "mail", "user", "admin", "root", "store"];
/// With one of these first, the name is that of an action, a state or a message.
const ACTIONS: [&str; 16] = [
    "is", "has", "use", "show", "hide", "forgot", "reset", "change", "update", "require", "invalid", "wrong",
    "missing", "enter", "no", "on",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A person may have chosen it, so it can be any word.
    Password,
    Token,
    /// Only a value that looks random is a secret.
    Possible,
}

pub struct Name<'a> {
    pub text: &'a str,
    pub meaning: Meaning,
    pub kind: &'static str,
}

/// The whole name that a hint is part of.
pub fn around(text: &str, hint: Range<usize>) -> Range<usize> {
    if !text.as_bytes()[hint.start].is_ascii() {
        return hint;
    }
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let before = text.as_bytes()[..hint.start].iter().rev().take(LONGEST).take_while(|byte| is_part(**byte));
    let start = hint.start - before.count();
    // The letter of an escape such as `\n` is no part of it.
    let is_escape = start < hint.start && text[..start].ends_with('\\');
    start + usize::from(is_escape)..hint.end + run_length(&text[hint.end..], is_part)
}

impl<'a> Name<'a> {
    /// None if it is not the name of a secret.
    pub fn read(whole: &'a str, range: Range<usize>) -> Option<Self> {
        let text = Some(&whole[range.clone()]).filter(|text| text.len() <= LONGEST)?;
        match text {
            "密码" | "口令" => return Some(Self { text, meaning: Meaning::Password, kind: "password" }),
            "密钥" | "令牌" => return Some(Self { text, meaning: Meaning::Token, kind: "key" }),
            "IDENTIFIED" | "identified" => {
                return Some(Self { text, meaning: Meaning::Password, kind: "password" });
            }
            _ => {}
        }
        if whole[..range.start].ends_with("type=\"") {
            return None;
        }
        let mut parts: Vec<String> = words(text).map(str::to_ascii_lowercase).collect();
        parts.retain(|part| !part.starts_with(|first: char| first.is_ascii_digit()));
        // In prose, the word before belongs to the name: "my API key is".
        let word_before = whole[..range.start]
            .strip_suffix(' ')
            .and_then(|before| before.rsplit(|next: char| !next.is_ascii_alphabetic()).next());
        let before = |index: usize| {
            index.checked_sub(1).map_or(word_before.unwrap_or_default(), |index| &*parts[index])
        };
        let (index, (meaning, kind)) = (0..parts.len())
            .rev()
            .find_map(|index| Some((index, meaning(&parts[index], before(index), parts.len())?)))?;
        let after = &parts[index + 1..];
        if is_one_of(before(index), &OPEN_KINDS) && index > 0
            || after.iter().any(|part| is_one_of(part, &ATTRIBUTES))
        {
            return None;
        }
        let is_plain = after.iter().all(|part| is_one_of(part, &VARIANTS)) && !is_one_of(&parts[0], &ACTIONS);
        Some(Self { text, meaning: if is_plain { meaning } else { Meaning::Possible }, kind })
    }
}

fn meaning(word: &str, before: &str, word_count: usize) -> Option<(Meaning, &'static str)> {
    let key_kind = word.strip_suffix("key").map(|kind| if kind.is_empty() { before } else { kind });
    let owner = word.strip_suffix("pass").or(word.strip_suffix("pw"));
    Some(match word {
        // Alone, these are more often the working directory and a round of some work.
        "pwd" | "pass" | "pw" if word_count == 1 => (Meaning::Token, "password"),
        // Two letters turn up by chance in packed data.
        "pw" if before.len() == 1 => return None,
        "pass"
            if is_one_of(
                before,
                &["all", "any", "first", "second", "render", "compute", "single", "multi", "by"],
            ) =>
        {
            return None;
        }
        // Kubernetes refers to a secret by its name.
        "secret" if word_count > 1 && is_one_of(before, &["existing", "pull", "tls"]) => {
            (Meaning::Possible, "secret")
        }
        _ if owner.is_some_and(|owner| owner.is_empty() || OWNERS.contains(&owner))
            || PASSWORDS.iter().any(|password| word.ends_with(password)) =>
        {
            (Meaning::Password, "password")
        }
        _ if owner.is_some() => (Meaning::Possible, "password"),
        _ if word.ends_with("secret") => (Meaning::Password, "secret"),
        _ if word.ends_with("token") || word == "bearer" || word == "authorization" => {
            (Meaning::Token, "token")
        }
        _ if key_kind.is_some_and(|kind| kind.eq_ignore_ascii_case("api")) => (Meaning::Token, "api-key"),
        _ if key_kind.is_some_and(|kind| is_one_of(kind, &KEY_KINDS)) => (Meaning::Token, "key"),
        "key" if word_count > 1 => (Meaning::Possible, "key"),
        "auth" | "credential" | "credentials" | "cookie" | "secrets" => (Meaning::Possible, "credential"),
        _ => return None,
    })
}
