//! Merges the perspectives' findings into issues. The same reviews always give the same issues.

use serde::{Deserialize, Serialize};

use super::location::FindingLocation;
use super::result::{Finding, Severity};

/// Below this, most findings at one place turn out to be about different things.
const SHARED_WORDING: f64 = 0.35;
/// Findings past this many are reported, but not compared: the pairs grow with the square.
const COMPARED: usize = 400;

/// What a perspective's role parsed.
#[derive(Debug, Deserialize)]
pub struct PerspectiveReview {
    #[serde(default)]
    pub summary: String,
    /// The summary, cut to three sentences.
    #[serde(default)]
    pub opening: String,
    pub findings: Vec<Finding>,
}

/// A finding, and who raised it.
#[derive(Clone, Copy)]
pub struct AttributedFinding<'a> {
    pub perspective: &'a str,
    pub finding: &'a Finding,
}

/// One problem, as its gravest finding puts it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issue {
    #[serde(flatten)]
    pub finding: Finding,
    pub perspectives: Vec<String>,
    /// Its findings that are worded otherwise, so that a wrong match hides none.
    #[serde(default)]
    pub also: Vec<Wording>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wording {
    pub perspective: String,
    #[serde(flatten)]
    pub finding: Finding,
}

impl Issue {
    pub fn is_raised_by_several(&self) -> bool {
        self.perspectives.len() > 1
    }

    /// The perspective in whose words it is given.
    pub fn main_perspective(&self) -> &str {
        let is_main = |name: &&String| self.also.iter().all(|other| other.perspective != **name);
        self.perspectives.iter().find(is_main).map_or("", String::as_str)
    }

    pub fn is_critical(&self) -> bool {
        self.finding.severity == Severity::Critical
    }
}

/// Findings in groups, each of which is one issue. A group never holds two findings of one perspective.
pub struct Merge<'a> {
    raised: &'a [AttributedFinding<'a>],
    groups: Vec<Vec<usize>>,
}

impl<'a> Merge<'a> {
    /// With each finding as an issue of its own.
    pub fn new(raised: &'a [AttributedFinding<'a>]) -> Self {
        Self { raised, groups: (0..raised.len()).map(|finding| vec![finding]).collect() }
    }

    /// Joins two findings because the chair matched them, unless that would put two of one perspective together.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        self.join_if(one, other, |_, _| true)
    }

    /// For a panel with no chair: joins findings at the same place that share their wording.
    pub fn join_by_wording(&mut self) {
        let findings = Vec::from_iter(self.raised.iter().take(COMPARED).map(|raised| raised.finding));
        let locations = Vec::from_iter(findings.iter().map(|finding| {
            finding.verified.line.and(finding.verified.text()).unwrap_or_else(|| finding.location.clone())
        }));
        let places = Vec::from_iter(locations.iter().map(|location| FindingLocation::new(location)));
        let closeness = |one: usize, other: usize| {
            let shared = || wording::similarity(&findings[one].detail, &findings[other].detail).shared;
            places[one].is_same(&places[other]).then(shared).filter(|shared| *shared >= SHARED_WORDING)
        };
        let pairs = (0..findings.len()).flat_map(|later| (0..later).map(move |one| (one, later)));
        let mut matches =
            Vec::from_iter(pairs.filter_map(|(one, other)| Some((closeness(one, other)?, one, other))));
        // The closest go first, so that a weak match cannot take the place of a strong one.
        matches.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, one, other) in matches {
            self.join_if(one, other, |one, other| closeness(one, other).is_some());
        }
    }

    /// Joins the groups of two findings, if every finding of one fits every finding of the other.
    fn join_if(&mut self, one: usize, other: usize, fit: impl Fn(usize, usize) -> bool) -> bool {
        let group_of = |finding| self.groups.iter().position(|group| group.contains(&finding));
        let Some((one, other)) = group_of(one).zip(group_of(other)) else { return false };
        let fit = |this: usize, that: usize| {
            self.raised[this].perspective != self.raised[that].perspective && fit(this, that)
        };
        let fits_the_other = |this: &usize| self.groups[other].iter().all(|that| fit(*this, *that));
        if one != other && self.groups[one].iter().all(fits_the_other) {
            let moved = self.groups.remove(one.max(other));
            self.groups[one.min(other)].extend(moved);
            return true;
        }
        one == other
    }

    /// The gravest first, and among equals those that more perspectives raised.
    pub fn issues(&self) -> Vec<Issue> {
        let mut issues: Vec<Issue> = self.groups.iter().filter_map(|group| self.issue(group)).collect();
        issues.sort_by_key(|issue| std::cmp::Reverse((issue.finding.severity, issue.perspectives.len())));
        issues
    }

    fn issue(&self, group: &[usize]) -> Option<Issue> {
        let mut group = group.to_vec();
        group.sort_unstable();
        let findings = || group.iter().map(|finding| self.raised[*finding].finding);
        let mut finding = findings().rev().max_by_key(|finding| finding.severity)?.clone();
        if finding.location.is_empty() {
            finding.location = findings().map(|other| other.location.clone()).max_by_key(String::len)?;
        }
        let precision =
            |finding: &&Finding| (finding.verified.line.is_some(), finding.verified.file.is_some());
        if let Some(best) =
            findings().rev().max_by_key(precision).filter(|best| precision(best) > precision(&&finding))
        {
            (finding.location, finding.verified) = (best.location.clone(), best.verified.clone());
        }
        finding.suggestion =
            finding.suggestion.or_else(|| findings().find_map(|other| other.suggestion.clone()));
        let perspectives = group.iter().map(|finding| self.raised[*finding].perspective.to_owned()).collect();
        let wordings =
            group.iter().map(|at| self.raised[*at]).map(|AttributedFinding { perspective, finding }| {
                Wording { perspective: perspective.into(), finding: finding.clone() }
            });
        let also = wordings.filter(|other| other.finding.detail != finding.detail).collect();
        Some(Issue { finding, perspectives, also })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(severity: Severity, location: &str, detail: &str) -> Finding {
        let (location, detail) = (location.into(), detail.into());
        Finding { severity, location, detail, suggestion: None, verified: Default::default() }
    }

    fn raised<'a>(findings: &'a [(&'a str, Finding)]) -> Vec<AttributedFinding<'a>> {
        findings.iter().map(|(perspective, finding)| AttributedFinding { perspective, finding }).collect()
    }

    fn who(merge: &Merge) -> Vec<String> {
        merge.issues().iter().map(|issue| issue.perspectives.join("+")).collect()
    }

    #[test]
    fn an_issue_takes_its_gravest_finding_and_keeps_the_other_wordings() {
        let findings = [
            (
                "a",
                finding(Severity::Smell, "db.py:5", "The query also allows a second kind of SQL injection."),
            ),
            ("a", finding(Severity::Risk, "db.py:4", "SQL injection in the query.")),
            ("b", finding(Severity::Critical, "b/db.py:4", "The query allows SQL injection.")),
            ("c", finding(Severity::Smell, "db.py:4", "The query has no index to use, and scans the table.")),
            ("d", finding(Severity::Smell, "mail.py:4", "The query allows SQL injection.")),
        ];
        let raised = raised(&findings);
        let mut merge = Merge::new(&raised);
        merge.join_by_wording();
        assert_eq!(who(&merge), ["a+b", "a", "c", "d"]);
        let Issue { finding, also, .. } = &merge.issues()[0];
        assert_eq!(finding.detail, "The query allows SQL injection.");
        let also = Vec::from_iter(also.iter().map(|it| (&*it.perspective, &*it.finding.detail)));
        assert_eq!(also, [("a", "SQL injection in the query.")]);
    }

    #[test]
    fn a_chair_may_join_any_findings_but_two_of_one_perspective() {
        let findings = [
            ("a", finding(Severity::Risk, "pay.py:9", "Refunds can be claimed twice.")),
            ("b", finding(Severity::Risk, "refund()", "处理函数不是幂等的。")),
            ("a", finding(Severity::Risk, "pay.py:9", "The name is vague.")),
        ];
        let raised = raised(&findings);
        let mut merge = Merge::new(&raised);
        assert!(merge.join(0, 1) && !merge.join(1, 2));
        assert_eq!(who(&merge), ["a+b", "a"]);
    }
}
