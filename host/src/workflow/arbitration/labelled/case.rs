//! One labelled case or plan, and how what is found in it is marked.

use serde_json::{Value, from_value, json};

use crate::workflow::arbitration::tests::witness;
use crate::workflow::arbitration::{Entry, Witness, weigh};
use crate::workflow::likeness::Fingerprint;
use crate::workflow::meaning::Judge;
use crate::workflow::panel::labelled::{Pair, Panel, scores};

pub struct Case {
    pub labels: Value,
    texts: Texts,
}

enum Texts {
    Steps(Vec<Witness>),
    Findings(Box<[Fingerprint; 2]>),
    Panel(Panel),
}

impl Texts {
    fn findings(fingerprints: [role_kit::issue::Fingerprint; 2]) -> Self {
        Self::Findings(Box::new(fingerprints.map(|it| from_value(json!(it)).unwrap())))
    }
}

fn fingerprints(labels: &Value) -> [role_kit::issue::Fingerprint; 2] {
    ["first", "second"].map(|key| {
        let [location, detail] = ["location", "detail"].map(|part| labels[key][part].as_str().unwrap());
        role_kit::issue::fingerprint(location, detail)
    })
}

pub struct Verdict {
    pub kind: String,
    pub is_expected: bool,
    pub is_found: bool,
}

impl Case {
    pub fn read(name: &str) -> Vec<Self> {
        let file = format!("{}/../tests/labelled/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(file).unwrap();
        text.lines().map(|line| Self::new(serde_json::from_str(line).unwrap())).collect()
    }

    pub fn new(labels: Value) -> Self {
        let step = |id: &str, inputs: &[&str]| witness(id, inputs, labels[id].as_str().unwrap_or_default());
        let texts = match labels["kind"].as_str() {
            Some("match") => Texts::findings(fingerprints(&labels)),
            Some("panel") => Texts::Panel(Panel::new(&labels["reviews"])),
            Some("dispute") => Texts::Steps(vec![step("first", &[]), step("review", &["first"])]),
            Some("conflict") => Texts::Steps(vec![step("first", &[]), step("second", &[])]),
            Some(_) => {
                Texts::Steps(vec![step("first", &[]), step("review", &["first"]), step("last", &["review"])])
            }
            None => Texts::Steps(vec![
                step("research", &[]),
                step("analyze", &["research"]),
                step("verify", &["research"]),
                step("synthesize", &["research", "analyze", "verify"]),
            ]),
        };
        Self { labels, texts }
    }

    /// Two findings as they would be read if `defects.txt` did not list their kinds. None if it does not.
    pub fn unlisted(&self) -> Option<Self> {
        let mut pair = (self.kind()? == "match").then(|| fingerprints(&self.labels))?;
        let is_listed = pair.iter().any(|it| !it.kinds.is_empty())
            && pair.iter().all(|it| !it.kinds.is_empty() || !it.hints.is_empty());
        for fingerprint in &mut pair {
            fingerprint.kinds.clear();
            fingerprint.hints.clear();
        }
        is_listed.then(|| Self { labels: self.labels.clone(), texts: Texts::findings(pair) })
    }

    /// A panel's findings, two at a time.
    pub fn pairs(&self) -> Vec<Self> {
        let Texts::Panel(panel) = &self.texts else { return Vec::new() };
        let labels = |Pair { findings: [first, second], is_one_issue, .. }| json!({ "id": self.labels["id"], "kind": "match", "expected": is_one_issue, "in_panel": true, "first": first, "second": second });
        panel.pairs(None).into_iter().map(labels).map(Self::new).collect()
    }

    pub fn writer(&self) -> &str {
        self.labels["id"].as_str().unwrap().split('-').next().unwrap()
    }

    /// None for a plan.
    pub fn kind(&self) -> Option<&str> {
        self.labels["kind"].as_str()
    }

    pub fn list(&self, kind: &str) -> &[Value] {
        self.labels[kind].as_array().unwrap()
    }

    /// A short case is right if anything of its kind is reported. A plan's entries are judged by what they quote.
    pub fn verdicts(&self, judge: Option<&dyn Judge>) -> Vec<Verdict> {
        let short = |kind: &str, is_found| {
            vec![Verdict { kind: kind.into(), is_expected: self.labels["expected"] == true, is_found }]
        };
        let mut found = match (&self.texts, judge) {
            (Texts::Steps(steps), _) => weigh(steps, judge, Vec::new()),
            (Texts::Panel(panel), _) => {
                let verdict = |pair: Pair| Verdict {
                    kind: "match".into(),
                    is_expected: pair.is_one_issue,
                    is_found: pair.is_merged,
                };
                return panel.pairs(judge).into_iter().map(verdict).collect();
            }
            (Texts::Findings(pair), None) => return short("match", pair[0].matches(&pair[1])),
            (Texts::Findings(pair), Some(judge)) => {
                let details = ["first", "second"].map(|key| self.labels[key]["detail"].as_str().unwrap());
                let question = pair[0].question(&pair[1], details);
                return short(
                    "match",
                    question.map_or_else(
                        || pair[0].matches(&pair[1]),
                        |question| scores(judge, &[question])[0] > 0.0,
                    ),
                );
            }
        };
        match self.kind() {
            Some("dispute") => return short("dispute", !found.disputes.is_empty()),
            Some("conflict") => return short("conflict", !found.conflicts.is_empty()),
            Some(kind) => return short(kind, !found.gaps.is_empty()),
            None => {}
        }
        // Conflicts are labelled only between the first two steps, so a corrected figure counts neither way.
        found.conflicts.retain(|entry| {
            entry.steps == ["research", "analyze"]
                || !self.list("disputes").iter().any(|label| fits("disputes", entry, label))
        });
        let mut verdicts = Vec::new();
        for (kind, entries) in
            [("disputes", found.disputes), ("conflicts", found.conflicts), ("gaps", found.gaps)]
        {
            let verdict = |is_expected, is_found| Verdict { kind: kind.into(), is_expected, is_found };
            let labels = self.list(kind);
            verdicts.extend(
                labels
                    .iter()
                    .map(|label| verdict(true, entries.iter().any(|entry| fits(kind, entry, label)))),
            );
            let unfounded =
                entries.iter().filter(|entry| !labels.iter().any(|label| fits(kind, entry, label)));
            verdicts.extend(unfounded.map(|_| verdict(false, true)));
        }
        verdicts
    }
}

fn fits(kind: &str, entry: &Entry, label: &Value) -> bool {
    let quotes = |words| entry.quotes.iter().any(|quote| holds(&quote.text, words));
    match kind {
        "disputes" => quotes(&label["claim"]) || quotes(&label["objection"]),
        "conflicts" => quotes(&label["research"]) && quotes(&label["analyze"]),
        _ => quotes(label),
    }
}

pub fn letters(text: &str) -> String {
    text.replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// Whether `quote` has the labelled words, or is a sentence of them.
pub fn holds(quote: &str, words: &Value) -> bool {
    let (quote, words) = (letters(quote), letters(words.as_str().unwrap()));
    quote.contains(&words) || (quote.len() > 8 && words.contains(&quote))
}
