//! Which file or part of a prompt a secret stood in, and how that is told to the person.

use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;

use super::{Masked, is_secret_path};
use crate::input::text::quoted;

/// How many places, and how many secrets of one place, are named.
const NAMED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Prompt,
    Heading(String),
    File(String),
    Diff(String),
}

pub struct Section {
    pub range: Range<usize>,
    pub origin: Origin,
    pub is_secret_file: bool,
}

#[derive(Clone, Debug)]
pub struct Location {
    pub origin: Origin,
    /// Counted from the start of the section.
    pub line: usize,
    pub kind: &'static str,
}

impl Section {
    fn new(range: Range<usize>, origin: Origin) -> Self {
        let mut section = Self { range, origin, is_secret_file: false };
        section.is_secret_file = section.path().is_some_and(|path| is_secret_path(Path::new(path)));
        section
    }

    pub fn path(&self) -> Option<&str> {
        match &self.origin {
            Origin::File(path) | Origin::Diff(path) => Some(path),
            _ => None,
        }
    }
}

/// The section that holds the byte at `at`.
pub fn around(sections: &[Section], at: usize) -> &Section {
    &sections[sections.partition_point(|section| section.range.start <= at) - 1]
}

/// Cuts a text at the blocks that `FileSet` writes, at the files of a diff, and at headings.
pub fn split(text: &str, file: Option<&str>) -> Vec<Section> {
    let origin = file.map_or(Origin::Prompt, |path| Origin::File(path.into()));
    let mut sections = vec![Section::new(0..text.len(), origin)];
    let (mut end, mut previous, mut fence) = (0, "", None);
    for whole in text.split_inclusive('\n') {
        let (start, line) = (end, whole.trim_end());
        end += whole.len();
        let is_in_diff = matches!(sections.last(), Some(Section { origin: Origin::Diff(_), .. }));
        let is_in_file = file.is_some() || fence.is_some();
        let next = if fence == Some(line) {
            fence = None;
            Some((start, Origin::Prompt))
        } else if let Some(path) =
            previous.strip_prefix("File: ").filter(|_| !is_in_file && line.starts_with("```"))
        {
            fence = Some(line);
            Some((end, Origin::File(path.into())))
        } else if let Some((new, old)) = line.strip_prefix("+++ ").zip(previous.strip_prefix("--- ")) {
            let path =
                if new.starts_with("/dev/null") { old } else { new }.split('\t').next().unwrap_or_default();
            Some((
                end,
                Origin::Diff(path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path).into()),
            ))
        } else if let Some(heading) = line.strip_prefix("## ").filter(|_| !is_in_file) {
            Some((end, Origin::Heading(heading.into())))
        } else {
            let ends_diff = is_in_diff && !line.is_empty() && !line.starts_with(['+', '-', ' ', '@', '\\']);
            ends_diff.then_some((start, Origin::Prompt))
        };
        if let (Some((at, origin)), Some(last)) = (next, sections.last_mut()) {
            last.range.end = at;
            sections.push(Section::new(at..text.len(), origin));
        }
        previous = line;
    }
    sections
}

/// A line for each place, such as ``masked 2 likely secrets in `.env`: password (line 1), jwt (line 4)``.
pub fn describe(texts: &[Masked]) -> Vec<String> {
    let mut places = IndexMap::<&Origin, Vec<&Location>>::new();
    for location in texts.iter().flat_map(|masked| &masked.locations) {
        places.entry(&location.origin).or_default().push(location);
    }
    let masked = |count: usize| format!("masked {count} likely secret{}", if count == 1 { "" } else { "s" });
    let line = |(origin, locations): (&&Origin, &Vec<&Location>)| {
        let place = match origin {
            Origin::Prompt => "the prompt".into(),
            Origin::Heading(heading) => format!("the prompt, under {}", quoted(heading)),
            Origin::File(path) => quoted(path),
            Origin::Diff(path) => format!("the diff of {}", quoted(path)),
        };
        let item = |&&Location { kind, line, .. }: &&Location| match origin {
            Origin::File(_) => format!("{kind} (line {line})"),
            _ => kind.into(),
        };
        let items: Vec<String> = locations.iter().take(NAMED).map(item).collect();
        let more = if locations.len() > NAMED { ", …" } else { "" };
        format!("{} in {place}: {}{more}", masked(locations.len()), items.join(", "))
    };
    let others: usize = places.values().skip(NAMED).map(Vec::len).sum();
    let others = (others > 0).then(|| format!("{} in {} more places", masked(others), places.len() - NAMED));
    places.iter().take(NAMED).map(line).chain(others).collect()
}
