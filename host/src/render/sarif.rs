//! A panel's review as a SARIF 2.1.0 log, within what GitHub code scanning accepts.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::inert::{ZERO_WIDTH_SPACE, without_mentions};
use super::paragraphs;
use crate::model::RunView;
use crate::workflow::panel::{Issue, PanelResult, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// One perspective's findings of one severity. GitHub matches alerts from run to run by their rule.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Rule<'a> {
    perspective: &'a str,
    severity: Severity,
}

impl<'a> Rule<'a> {
    fn of(issue: &'a Issue) -> Self {
        Self { perspective: issue.main_perspective(), severity: issue.finding.severity }
    }

    fn id(self) -> String {
        format!("{}/{}", self.perspective, self.severity)
    }

    fn level(self) -> &'static str {
        match self.severity {
            Severity::Critical => "error",
            Severity::Risk => "warning",
            Severity::Smell => "note",
        }
    }

    fn descriptor(self) -> Value {
        let Self { perspective, severity } = self;
        let (title, meaning) = match severity {
            Severity::Critical => ("Critical finding", "does harm as it stands"),
            Severity::Risk => ("Risk", "may do harm"),
            Severity::Smell => ("Smell", "is worth improving"),
        };
        json!({
            "id": self.id(),
            "shortDescription": { "text": format!("{title} in the {perspective} review") },
            "fullDescription": { "text": format!("A model that reviewed for {perspective} found something that {meaning}.") },
            "help": { "text": "An AI chat site wrote this finding, and it can be wrong. Check it before you act on it." },
            "defaultConfiguration": { "level": self.level() },
            "properties": { "tags": [perspective] },
        })
    }
}

pub fn log(run: &RunView, panel: &PanelResult) -> Value {
    let mut rules = IndexSet::new();
    let results = Vec::from_iter(panel.issues.iter().map(|issue| {
        let rule = Rule::of(issue);
        let (index, _) = rules.insert_full(rule);
        json!({
            "ruleId": rule.id(),
            "ruleIndex": index,
            "level": rule.level(),
            "message": message(&description(issue)),
            "locations": [{ "physicalLocation": location(issue, panel) }],
            "properties": { "perspectives": issue.perspectives, "placeVerified": issue.finding.verified.line.is_some() },
        })
    }));
    let failures = Vec::from_iter(panel.failed().into_iter().map(|name| {
        json!({ "level": "error", "message": message(&format!("{name}: {}", panel.perspectives[name].summary)) })
    }));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "tabcouncil",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules.into_iter().map(Rule::descriptor)),
            } },
            "invocations": [{ "executionSuccessful": failures.is_empty(), "toolExecutionNotifications": failures }],
            "results": results,
            "properties": { "runId": run.run_id, "summary": panel.summary },
        }],
    })
}

fn description(issue: &Issue) -> String {
    let Issue { finding, perspectives, also } = issue;
    let place = match (&finding.verified.file, finding.verified.line) {
        (_, Some(_)) => "",
        (Some(_), None) => "No line was verified, so this is shown on the file as a whole.",
        (None, None) => "No place was verified, so this may not be about the file on which it is shown.",
    };
    let fix = finding.suggestion.iter().map(|fix| format!("Fix: {fix}"));
    let others =
        also.iter().map(|other| format!("As {} puts it: {}", other.perspective, other.finding.detail));
    let credit = format!("Raised by: {}.", perspectives.join(", "));
    paragraphs([finding.detail.clone(), place.into()].into_iter().chain(fix).chain(others).chain([credit]))
}

/// In SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let unlinked = text.replace("](", &format!("]{ZERO_WIDTH_SPACE}("));
    json!({ "text": without_mentions(&unlinked.replace('{', "{{").replace('}', "}}")) })
}

/// GitHub refuses a whole log if one result has no file. So a finding that has none goes on the first that was
/// reviewed, or on the repository itself, and says so.
fn location(Issue { finding, .. }: &Issue, panel: &PanelResult) -> Value {
    let file = finding.verified.file.as_ref().or(panel.files.iter().flatten().next());
    let mut location = json!({ "artifactLocation": { "uri": file.map_or(".".into(), |path| uri(path)) } });
    if let Some(line) = finding.verified.line {
        location["region"] =
            json!({ "startLine": line, "endLine": finding.verified.end_line.unwrap_or(line) });
    }
    location
}

fn uri(path: &str) -> String {
    let encoded = |name: &str| String::from_iter(url::form_urlencoded::byte_serialize(name.as_bytes()));
    Vec::from_iter(path.split('/').map(encoded)).join("/").replace('+', "%20")
}
