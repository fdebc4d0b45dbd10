//! Values that need more than their type to be read: each as clap parses it, and as serde does.

use std::convert::Infallible;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::input::{parse_duration, quoted};
use crate::model::UserError;

/// Providers may be named in any case.
pub fn provider_name(text: &str) -> Result<String, Infallible> {
    Ok(text.trim().to_lowercase())
}

pub(super) fn model_name(text: &str) -> Result<String, UserError> {
    match text.trim() {
        "" => Err(UserError::usage("the model's name is empty", "`tabcouncil models` lists the names")),
        name => Ok(name.into()),
    }
}

/// Modes may be named in any case, and several at once with commas.
pub(super) fn mode_names(texts: &[String]) -> Result<Vec<String>, UserError> {
    let names = texts.iter().flat_map(|text| text.split(',')).map(|name| name.trim().to_lowercase());
    let names: indexmap::IndexSet<_> = names.filter(|name| !name.is_empty()).collect();
    if names.is_empty() && !texts.is_empty() {
        return Err(UserError::usage("the mode's name is empty", "`tabcouncil models` lists the modes"));
    }
    Ok(names.into_iter().collect())
}

/// An address as a browser's bar shows it may lack its scheme.
pub(super) fn chat_address(text: &str) -> Result<String, UserError> {
    let given = text.trim();
    let parsed =
        url::Url::parse(&if given.contains("://") { given.into() } else { format!("https://{given}") });
    match parsed {
        Ok(url) if matches!(url.scheme(), "http" | "https") && url.username().is_empty() => Ok(url.into()),
        _ => Err(UserError::usage(
            format!("{} is not the address of a chat", quoted(text)),
            "open the chat in your browser, and copy its address",
        )),
    }
}

pub(super) fn provider<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(provider_name(&String::deserialize(input)?).ok())
}

pub(super) fn providers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<String>::deserialize(input)?.iter().flat_map(|name| provider_name(name)).collect())
}

pub fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Duration>, D::Error> {
    parse_duration(&String::deserialize(input)?).map(Some).map_err(Error::custom)
}

pub(super) fn at_least_one<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    Ok(Some(NonZeroU32::deserialize(input)?.get()))
}
