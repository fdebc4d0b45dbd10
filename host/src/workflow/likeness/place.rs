//! Compares the places that two findings name.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;

use super::diverge;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Place {
    file: Option<String>,
    lines: Option<(u32, u32)>,
    /// Functions, headings and the like. A section's number starts with `§`.
    parts: BTreeSet<String>,
    /// The bare name of the file, and the names of code in the finding.
    units: BTreeSet<String>,
}

/// From the nearest to the furthest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    Same,
    /// One file or class, and nothing to say that they are in different parts of it.
    Within,
    /// Different lines, but close or about the same names.
    Near,
    Unknown,
    Apart,
}

/// Models count lines loosely.
const LINE_SLACK: u32 = 3;
/// In a diff, one counts the lines of the diff and another those of the file.
const DIFF_SLACK: u32 = 20;

/// §4.2 is in §4.
fn is_subsection(part: &str, whole: &str) -> bool {
    part.strip_prefix(whole).is_some_and(|rest| rest.starts_with('.'))
}

impl Place {
    /// How far apart their lines are, if both give any.
    pub fn gap(&self, other: &Self) -> Option<u32> {
        let ((from, to), (start, end)) = self.lines.zip(other.lines)?;
        Some(from.max(start).saturating_sub(to.min(end)))
    }

    pub fn nearness(&self, other: &Self) -> Nearness {
        let shared_parts = self.parts.intersection(&other.parts).count();
        let shared_units = self.units.intersection(&other.units).count();
        match (self.gap(other), self.section().zip(other.section())) {
            _ if self.is_in_another_file(other) => Nearness::Apart,
            (Some(..=LINE_SLACK), _) => Nearness::Same,
            (_, Some((one, other))) if one == other => Nearness::Same,
            (_, Some((one, other))) if is_subsection(one, other) || is_subsection(other, one) => {
                Nearness::Within
            }
            (_, Some(_)) => Nearness::Apart,
            _ if self.is_in_another_part(other)
                && shared_parts * 2 > self.parts.len().max(other.parts.len()) =>
            {
                Nearness::Unknown
            }
            _ if self.is_in_another_part(other) => Nearness::Apart,
            _ if shared_parts > 0 && !diverge(&self.parts, &other.parts) => Nearness::Same,
            (Some(gap), _) if gap <= DIFF_SLACK || shared_units > 1 => Nearness::Near,
            (Some(_), _) => Nearness::Apart,
            _ if shared_parts + shared_units > 0
                || self.is_named_after(other)
                || other.is_named_after(self) =>
            {
                Nearness::Within
            }
            _ if self.is_nowhere() && other.is_nowhere() && diverge(&self.units, &other.units) => {
                Nearness::Apart
            }
            _ => Nearness::Unknown,
        }
    }

    fn is_in_another_file(&self, other: &Self) -> bool {
        // A diff puts `a/` or `b/` in front.
        let bare =
            |path| ["a/", "b/", "./"].iter().find_map(|side| str::strip_prefix(path, side)).unwrap_or(path);
        let files = self.file.as_deref().zip(other.file.as_deref());
        files.is_some_and(|(one, other)| {
            !Path::new(one).ends_with(bare(other)) && !Path::new(other).ends_with(bare(one))
        })
    }

    /// Names of different sorts, such as a number and a title, may be two names for one place.
    fn is_in_another_part(&self, other: &Self) -> bool {
        let sort = |place: &Self| (place.section().is_some(), place.lines.is_some());
        let name_each_other = self.mentions(other) && other.mentions(self);
        diverge(&self.parts, &other.parts) && sort(self) == sort(other) && !name_each_other
    }

    /// A class that both are in does not count.
    fn mentions(&self, other: &Self) -> bool {
        other.parts.difference(&self.parts).any(|part| self.units.contains(part))
    }

    /// `download_invoice` is likely to be in `invoices.py`.
    fn is_named_after(&self, other: &Self) -> bool {
        let mut stems =
            other.units.iter().map(|unit| unit.trim_end_matches('s')).filter(|stem| stem.len() > 3);
        !self.parts.is_disjoint(&other.units)
            || stems.any(|stem| self.parts.iter().any(|part| part.contains(stem)))
    }

    fn is_nowhere(&self) -> bool {
        self.file.is_none() && self.lines.is_none() && self.parts.is_empty()
    }

    fn section(&self) -> Option<&String> {
        self.parts.iter().find(|part| part.starts_with('§'))
    }
}
