//! What ChatGPT says about errors and the account's allowances.

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{End, EndKind, Quota, ValueExt};

/// Found in an error's code or message, in lower case. The first that is found decides.
const ERROR_KINDS: [(EndKind, &[&str]); 2] = [
    (EndKind::TooLong, &["too_large", "too long", "length_exceed", "maximum length"]),
    (EndKind::RateLimited, &["limit", "cap_exceeded", "usage cap", "too many requests", "too_many_requests"]),
];

/// The `error` of an event, or the `detail` with which a request is turned down. Each is a string or an object.
pub fn error(event: &Value) -> Option<End> {
    let is_error = |error: &&Value| error.is_object() || !error.text().is_empty();
    let error = [&event["error"], &event["detail"]].into_iter().find(is_error)?;
    let message = error.as_str().unwrap_or(error["message"].text());
    let words = [event["error_code"].text(), error["code"].text(), message].join(" ").to_ascii_lowercase();
    let known = ERROR_KINDS.iter().find(|(_, signs)| signs.iter().any(|sign| words.contains(sign)));
    let wait = error["clears_in"].as_u64().map(|seconds| seconds.saturating_mul(1000));
    Some(End::new(known.map_or(EndKind::SiteError, |(kind, _)| *kind), message).retry_after_ms(wait))
}

/// `limits_progress` counts what is left of each feature. The other two lists name what is used up.
pub fn quotas(details: &Value) -> Vec<Quota> {
    let mut quotas: Vec<Quota> = Vec::new();
    for (list, left) in [("model_limits", Some(0)), ("blocked_features", Some(0)), ("limits_progress", None)]
    {
        for entry in details[list].items() {
            let name = entry.as_str().unwrap_or(entry.first_text(&["model_slug", "feature_name", "name"]));
            if !name.is_empty() && !quotas.iter().any(|quota| quota.name == name) {
                quotas.push(Quota {
                    name: name.into(),
                    used_percent: None,
                    remaining: entry["remaining"].as_u64().or(left),
                    resets_at: entry["resets_after"].time_ms().or(entry["reset_after"].time_ms()),
                });
            }
        }
    }
    quotas
}
