//! What one check of a provider came to.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::chat::Inspection;
use crate::model::{Failure, Part};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckResult {
    Pass,
    Fail,
    /// The check could not be made, which says nothing against the provider.
    Skip,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub result: CheckResult,
    /// Our own words only, so that it can be posted in public.
    pub summary: String,
    /// May hold text from the page, addresses and paths.
    pub private_detail: Option<String>,
    pub matched: BTreeMap<Part, String>,
    pub healed: Vec<Part>,
}

impl Finding {
    fn new(result: CheckResult, summary: String) -> Self {
        Self { result, summary, private_detail: None, matched: BTreeMap::new(), healed: Vec::new() }
    }

    pub fn pass(summary: impl Into<String>) -> Self {
        Self::new(CheckResult::Pass, summary.into())
    }

    pub fn fail(summary: impl Into<String>) -> Self {
        Self::new(CheckResult::Fail, summary.into())
    }

    pub fn skip(summary: impl Into<String>) -> Self {
        Self::new(CheckResult::Skip, summary.into())
    }

    pub fn because_of(mut self, failure: &Failure) -> Self {
        let element = failure.element.map(|part| format!(", at `{part}`")).unwrap_or_default();
        self.summary += &format!(" ({}{element})", failure.outcome);
        self.with_private(failure.detail.clone())
    }

    pub fn with_private(self, detail: String) -> Self {
        Self { private_detail: Some(detail), ..self }
    }

    /// Says how `parts` were found. One that needed healing fails the check, since its selectors are stale.
    pub fn with_parts<'a>(mut self, parts: &[Part], pages: impl IntoIterator<Item = &'a Inspection>) -> Self {
        for page in pages {
            let matched = page.matched.iter().filter(|(part, _)| parts.contains(part));
            self.matched.extend(matched.map(|(part, selector)| (*part, selector.clone())));
            self.healed.extend(page.healed.iter().filter(|part| parts.contains(part)));
        }
        self.healed.sort();
        self.healed.dedup();
        self.matched.retain(|part, _| !self.healed.contains(part));
        if !self.healed.is_empty() && self.result != CheckResult::Fail {
            let names: Vec<_> = self.healed.iter().map(|part| format!("`{part}`")).collect();
            self.result = CheckResult::Fail;
            self.summary = format!("no selector matches {}, which had to be healed", names.join(" or "));
        }
        self
    }

    /// For the person's own eyes.
    pub fn detail(&self) -> String {
        match &self.private_detail {
            Some(private) => format!("{}: {private}", self.summary),
            None => self.summary.clone(),
        }
    }
}
