//! Values that need more than their type to be read: each as clap parses it, and as serde does.

use std::convert::Infallible;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::input::parse_duration;

/// Providers may be named in any case.
pub fn provider_name(text: &str) -> Result<String, Infallible> {
    Ok(text.trim().to_lowercase())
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
