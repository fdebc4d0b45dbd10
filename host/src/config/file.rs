//! Parses `config.toml`. An unknown key is an error: a misspelt `exclude` would send text to a site that was ruled out.

use std::time::Duration;

use serde::Deserialize;
use toml::de::{DeTable, DeValue};

use super::Config;
use crate::input::{nearest, parse_duration, place, quoted};
use crate::model::UserError;

/// Every key, with a value that it could have.
pub(super) const KEYS: [(&str, &str); 19] = [
    ("chain", r#"["gemini", "claude"]"#),
    ("exclude", r#"["claude"]"#),
    ("tabs_per_provider", "2"),
    ("max_parallel", "3"),
    ("stuck_after", r#""45m""#),
    ("expire_after", r#""2d""#),
    ("judge", "false"),
    ("temporary", "true"),
    ("chrome.cdp", r#""http://127.0.0.1:9222""#),
    ("chrome.dedicated", "true"),
    ("chrome.path", "'/usr/bin/chromium'"),
    ("chrome.profile", "'~/chrome-profile'"),
    ("chrome.chosen_profile", "'/home/me/.config/google-chrome/Profile 1'"),
    ("chrome.headless", "true"),
    ("chrome.args", r#"["--lang=en"]"#),
    ("task.foreground_steps", "5"),
    ("task.foreground_tokens", "5000"),
    ("task.tier", r#""standard""#),
    ("task.max_review_rounds", "3"),
];

/// Keys that an earlier release read. They have no effect, but a file that has one still opens.
const RETIRED_KEYS: [&str; 1] = ["local_model"];

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "i64")]
pub(super) struct Count(pub usize);

impl TryFrom<i64> for Count {
    type Error = &'static str;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        if (1..=1000).contains(&number) {
            Ok(Self(number as usize))
        } else {
            Err("it must be from 1 to 1000")
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) struct Period(pub Duration);

impl TryFrom<toml::Value> for Period {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        parse_duration(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).map(Self)
    }
}

pub(super) fn parse(text: &str, name: &str) -> Result<Config, UserError> {
    let fault = |offset: usize, message: &str, hint: String| {
        UserError::config(format!("{}: {message}", place(name, text, offset)), hint)
    };
    let offset_of = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
    let table = DeTable::parse(text).map_err(|error| {
        let line = text[..text.floor_char_boundary(offset_of(&error))].matches('\n').count();
        let is_odd_space = |character: char| character.is_whitespace() && !character.is_ascii();
        let hint = if text.lines().nth(line).is_some_and(|line| line.contains(is_odd_space)) {
            "this line has a no-break or wide space, as pasted text often does; type plain spaces instead"
        } else {
            r#"write each line as key = "value", with plain quotes; put a Windows path in single quotes"#
        };
        fault(offset_of(&error), error.message(), hint.into())
    })?;
    if let Some((key, offset)) = unknown_key(table.get_ref(), "") {
        return Err(fault(offset, &format!("unknown key {}", quoted(&key)), key_hint(&key)));
    }
    serde_path_to_error::deserialize(toml::de::Deserializer::from(table)).map_err(|error| {
        let path = error.path().to_string();
        let example = KEYS.iter().find(|(key, _)| path.starts_with(key) || key.starts_with(&path));
        let hint = example.map(|(key, value)| format!("for example: {key} = {value}")).unwrap_or_default();
        fault(offset_of(error.inner()), &format!("`{path}`: {}", error.inner().message()), hint)
    })
}

fn unknown_key(table: &DeTable, prefix: &str) -> Option<(String, usize)> {
    table.iter().find_map(|(key, value)| {
        let path = format!("{prefix}{}", key.get_ref());
        let section = format!("{path}.");
        let is_section = KEYS.iter().any(|(known, _)| known.starts_with(&section));
        let is_key = KEYS.iter().any(|(known, _)| *known == path) && !key.get_ref().contains('.');
        match value.get_ref() {
            DeValue::Table(inner) if is_section => unknown_key(inner, &section),
            _ if is_section || is_key || RETIRED_KEYS.contains(&path.as_str()) => None,
            _ => Some((path, key.span().start)),
        }
    })
}

/// Looks in every section, since a key under the wrong heading is as common as a misspelt one.
fn key_hint(unknown: &str) -> String {
    let split = |key: &'static str| key.split_once('.').unwrap_or(("", key));
    let (section, name) = unknown.rsplit_once('.').unwrap_or(("", unknown));
    let keys = || KEYS.iter().map(|(key, _)| split(key));
    let near =
        nearest(name, keys().flat_map(|(section, name)| [name, section]).filter(|word| !word.is_empty()));
    match near.map(|near| (near, keys().find(|(_, name)| *name == near))) {
        Some((near, None)) => format!("did you mean `[{near}]`?"),
        Some((near, Some((its_section, _)))) if its_section == section => format!("did you mean `{near}`?"),
        Some((near, Some(("", _)))) => format!("did you mean `{near}`, above the first [section]?"),
        Some((near, Some((its_section, _)))) => format!("did you mean `{near}`, under `[{its_section}]`?"),
        None => format!("the keys are: {}", KEYS.map(|(key, _)| key).join(", ")),
    }
}
