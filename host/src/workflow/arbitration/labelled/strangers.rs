//! Texts that have nothing to do with each other. Most pairs in a real run are like that, and no labelled case is.
//!
//! Each is half of one case, and half of its writer's next.

use std::collections::BTreeSet;

use serde_json::{Value, from_value, json};

use super::case::Case;

pub fn among(cases: &[Case]) -> Vec<Case> {
    let crossed = cases.iter().enumerate().filter_map(|(at, case)| {
        let next = cases[at + 1..].iter().find(|next| next.writer() == case.writer() && next.kind() == case.kind())?;
        let (own, other) = (&case.labels, &next.labels);
        let (kind, first, seconds) = match case.kind() {
            Some("match") => ("match", &own["first"], findings(own, &other["second"])),
            Some("conflict") => ("conflict", &own["first"], vec![other["second"].clone()]),
            None => ("conflict", &own["research"], vec![other["analyze"].clone()]),
            Some(_) => return None,
        };
        let labels = move |second| json!({ "id": own["id"], "kind": kind, "expected": false, "unrelated": true, "first": first, "second": second });
        Some(seconds.into_iter().map(labels))
    });
    crossed.flatten().map(Case::new).collect()
}

/// The stranger at its own place, and at that of the finding it replaces. Two of one known kind may well be one issue.
fn findings(case: &Value, stranger: &Value) -> Vec<Value> {
    if !kinds(&case["first"]).is_disjoint(&kinds(stranger)) {
        return Vec::new();
    }
    [stranger, &case["second"]]
        .map(|at| json!({ "location": at["location"], "detail": stranger["detail"] }))
        .into()
}

fn kinds(finding: &Value) -> BTreeSet<String> {
    let fingerprint = json!(role_kit::issue::fingerprint("", finding["detail"].as_str().unwrap()));
    from_value(fingerprint["kinds"].clone()).unwrap()
}
