//! Why a site may not get a step.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Restriction {
    #[strum(to_string = "excluded")]
    Excluded,
    #[strum(to_string = "not in `chain`")]
    NotInChain,
    #[strum(to_string = "a site that you name has no fallback until `chain` is set")]
    Named,
    #[strum(to_string = "--only")]
    Only,
    #[strum(to_string = "a judge must have answered in this run")]
    HasNotAnswered,
    #[strum(to_string = "in a council, each site has a step of its own")]
    HasOwnStep,
    #[strum(to_string = "without a mode that the step needs")]
    LacksMode,
    #[strum(to_string = "without a temporary chat")]
    NoTemporaryChat,
    #[strum(to_string = "a model's name belongs to the site that it was given with")]
    ModelIsElsewhere,
    #[strum(to_string = "--chat")]
    ChatIsElsewhere,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuledOut {
    pub provider: String,
    pub reason: Restriction,
}

impl RuledOut {
    /// Such as ``claude (excluded); qwen, kimi (not in `chain`)``.
    pub fn summary(sites: &[Self]) -> String {
        let mut groups = indexmap::IndexMap::<String, Vec<&str>>::new();
        for site in sites {
            groups.entry(site.reason.to_string()).or_default().push(&site.provider);
        }
        let groups = groups.iter().map(|(reason, names)| format!("{} ({reason})", names.join(", ")));
        groups.collect::<Vec<_>>().join("; ")
    }
}
