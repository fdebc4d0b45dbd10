//! Merges the perspectives' findings into issues. The same reviews always give the same issues.

use serde::{Deserialize, Serialize};

use super::likeness::Likeness;
use super::result::{Finding, Severity};
use crate::workflow::likeness::Fingerprint;

/// What a perspective's role parsed.
#[derive(Debug, Deserialize)]
pub struct Review {
    #[serde(default)]
    pub summary: String,
    /// The summary, cut to three sentences.
    #[serde(default)]
    pub opening: String,
    pub findings: Vec<Marked>,
}

#[derive(Debug, Deserialize)]
pub struct Marked {
    #[serde(flatten)]
    pub finding: Finding,
    pub fingerprint: Option<Fingerprint>,
}

/// A finding, and who raised it.
#[derive(Clone, Copy)]
pub struct Raised<'a> {
    pub perspective: &'a str,
    pub marked: &'a Marked,
}

impl<'a> Raised<'a> {
    /// Every two of `all` that different perspectives raised.
    pub fn pairs(all: &[Self]) -> impl Iterator<Item = (usize, usize)> {
        let pairs = (0..all.len()).flat_map(|later| (0..later).map(move |one| (one, later)));
        pairs.filter(|(one, other)| all[*one].perspective != all[*other].perspective)
    }

    /// None if one perspective raised both.
    pub fn fingerprints(self, other: Self) -> Option<(&'a Fingerprint, &'a Fingerprint)> {
        let both = self.marked.fingerprint.as_ref().zip(other.marked.fingerprint.as_ref());
        both.filter(|_| self.perspective != other.perspective)
    }

    pub fn matches_by_words(self, other: Self) -> bool {
        self.fingerprints(other).is_some_and(|(one, other)| one.matches(other))
    }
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
    pub fn is_blocking(&self) -> bool {
        self.perspectives.len() > 1
    }

    pub fn is_critical(&self) -> bool {
        self.finding.severity == Severity::Critical
    }
}

/// Findings in groups, each of which is one issue. A group never holds two findings of one perspective.
pub struct Merge<'a> {
    raised: &'a [Raised<'a>],
    likeness: Likeness,
    groups: Vec<Vec<usize>>,
}

impl<'a> Merge<'a> {
    pub fn new(raised: &'a [Raised<'a>], likeness: Likeness) -> Self {
        let groups = (0..raised.len()).map(|finding| vec![finding]).collect();
        let mut merge = Self { raised, likeness, groups };
        let matching = Raised::pairs(raised).filter(|(one, other)| merge.matches(*one, *other));
        let mut pairs =
            Vec::from_iter(matching.map(|(one, other)| (merge.closeness(one, other), one, other)));
        // The closest go first, so that a weak match cannot take the place of a strong one.
        pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, one, other) in pairs {
            merge.join_if(one, other, Self::matches);
        }
        merge
    }

    fn fingerprints(&self, one: usize, other: usize) -> Option<(&Fingerprint, &Fingerprint)> {
        self.raised[one].fingerprints(self.raised[other])
    }

    fn matches(&self, one: usize, other: usize) -> bool {
        let by_words = || self.raised[one].matches_by_words(self.raised[other]);
        self.likeness.of(one, other).map_or_else(by_words, |score| score > 0.0)
    }

    fn closeness(&self, one: usize, other: usize) -> f32 {
        let by_words =
            || self.fingerprints(one, other).map_or(0.0, |(one, other)| one.shared_weight(other) as f32);
        self.likeness.of(one, other).unwrap_or_else(by_words)
    }

    fn could_match(&self, one: usize, other: usize) -> bool {
        self.matches(one, other)
            || self.fingerprints(one, other).is_some_and(|(one, other)| one.could_match(other))
    }

    #[cfg(test)]
    pub fn are_one(&self, one: usize, other: usize) -> bool {
        self.groups.iter().any(|group| group.contains(&one) && group.contains(&other))
    }

    /// Joins two findings on a chair's word, unless the findings themselves speak against it.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        self.join_if(one, other, Self::could_match)
    }

    /// Joins the groups of two findings, if every finding of one fits every finding of the other.
    fn join_if(&mut self, one: usize, other: usize, fit: fn(&Self, usize, usize) -> bool) -> bool {
        let group_of = |finding| self.groups.iter().position(|group| group.contains(&finding));
        let Some((one, other)) = group_of(one).zip(group_of(other)) else { return false };
        let fits_the_other = |this: &usize| self.groups[other].iter().all(|that| fit(self, *this, *that));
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
        let findings = || group.iter().map(|finding| &self.raised[*finding].marked.finding);
        let mut finding = findings().rev().max_by_key(|finding| finding.severity)?.clone();
        if finding.location.is_empty() {
            finding.location = findings().map(|other| other.location.clone()).max_by_key(String::len)?;
        }
        finding.suggestion =
            finding.suggestion.or_else(|| findings().find_map(|other| other.suggestion.clone()));
        let perspectives = group.iter().map(|finding| self.raised[*finding].perspective.to_owned()).collect();
        let wordings = group.iter().map(|at| self.raised[*at]).map(|Raised { perspective, marked }| {
            Wording { perspective: perspective.into(), finding: marked.finding.clone() }
        });
        let also = wordings.filter(|other| other.finding.detail != finding.detail).collect();
        Some(Issue { finding, perspectives, also })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn marked(severity: &str, location: &str, detail: &str) -> Marked {
        let fingerprint = role_kit::issue::fingerprint(location, detail);
        let finding = json!({ "severity": severity, "location": location, "detail": detail, "fingerprint": fingerprint });
        serde_json::from_value(finding).unwrap()
    }

    fn raised<'a>(findings: &'a [(&'a str, Marked)]) -> Vec<Raised<'a>> {
        findings.iter().map(|(perspective, marked)| Raised { perspective, marked }).collect()
    }

    fn who(merge: &Merge) -> Vec<String> {
        merge.issues().iter().map(|issue| issue.perspectives.join("+")).collect()
    }

    #[test]
    fn an_issue_takes_its_gravest_finding_and_needs_two_perspectives_to_block() {
        let findings = [
            ("a", marked("risk", "db.py:4", "SQL injection.")),
            ("a", marked("smell", "db.py:5", "SQL injection again.")),
            ("b", marked("critical", "b/db.py:4", "存在SQL注入。")),
        ];
        let raised = raised(&findings);
        let merge = Merge::new(&raised, Likeness::default());
        assert_eq!(who(&merge), ["a+b", "a"]);
        let Issue { finding, also, .. } = &merge.issues()[0];
        assert_eq!(finding.detail, "存在SQL注入。");
        let also = Vec::from_iter(also.iter().map(|it| (&*it.perspective, &*it.finding.detail)));
        assert_eq!(also, [("a", "SQL injection.")]);
    }

    #[test]
    fn a_weak_match_neither_displaces_a_strong_one_nor_rides_on_it() {
        let findings = ["a", "b", "c"].map(|who| (who, marked("risk", "db.py:4", who)));
        let likeness = Likeness::from_iter([((0, 1), 0.2), ((0, 2), 3.0), ((1, 2), -1.0)]);
        assert_eq!(who(&Merge::new(&raised(&findings), likeness)), ["a+c", "b"]);
    }

    #[test]
    fn a_subsection_is_in_its_section_and_in_no_other() {
        let findings = [("a", "section 4"), ("b", "section 4.2"), ("c", "section 42")]
            .map(|(who, place)| (who, marked("risk", place, "The refund period is never defined.")));
        assert_eq!(who(&Merge::new(&raised(&findings), Likeness::default())), ["a+b", "c"]);
    }

    #[test]
    fn a_finding_that_lists_places_is_in_each_of_them() {
        let findings = [("a", "db.py:4 and 90"), ("b", "db.py:91"), ("c", "db.py:50")]
            .map(|(who, place)| (who, marked("risk", place, "SQL injection.")));
        assert_eq!(who(&Merge::new(&raised(&findings), Likeness::default())), ["a+b", "c"]);
    }

    #[test]
    fn a_chair_may_join_only_what_could_be_one_issue() {
        let findings = [
            ("a", marked("risk", "pay.py:9", "Refunds can be claimed twice.")),
            ("b", marked("risk", "pay.py:9", "The handler is not idempotent.")),
            ("c", marked("risk", "mail.py:70", "Refunds can be claimed twice.")),
        ];
        let raised = raised(&findings);
        let mut merge = Merge::new(&raised, Likeness::default());
        assert_eq!(who(&merge), ["a", "b", "c"]);
        assert!(merge.join(0, 1) && !merge.join(0, 2));
        assert_eq!(who(&merge), ["a+b", "c"]);
    }
}
