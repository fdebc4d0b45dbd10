//! The masks of one run. A secret keeps its mask throughout, and is masked wherever it turns up again.

use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::colors::Uncolored;
use super::sections::{self, Location, Section};
use super::words::{is_word_start, run_length};
use super::{Secret, find, merged, tokens};

pub(super) const OPENING: &str = "[masked:";

/// It is stored with the run, since a draft may be unmasked by a later host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Masks {
    /// Part of each mask, so that one which an input quotes from another run is not taken for ours.
    tag: String,
    by_value: IndexMap<String, Mask>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Mask {
    text: String,
    /// The value is searched for, as it may come again without what gave it away.
    is_searched: bool,
}

pub struct Unmasked<'a> {
    pub text: &'a str,
    /// Its name, if the whole text is one file.
    pub file: Option<&'a str>,
}

pub struct Masked {
    /// None if nothing was masked.
    pub text: Option<String>,
    pub(super) locations: Vec<Location>,
}

impl Masks {
    pub fn new(run_id: &str) -> Self {
        const TAG_LENGTH: usize = 4;
        let tag = &run_id[run_id.floor_char_boundary(run_id.len().saturating_sub(TAG_LENGTH))..];
        Self { tag: tag.into(), by_value: IndexMap::new() }
    }

    pub fn count(&self) -> usize {
        self.by_value.len()
    }

    /// Masks texts that leave together, so what is found in one is masked in all.
    pub fn apply(&mut self, texts: &[Unmasked]) -> Vec<Masked> {
        let mut scanned = Vec::new();
        for &Unmasked { text, file } in texts {
            let plain = Uncolored::new(text);
            let sections = sections::split(&plain.text, file);
            let secrets = outside_masks(&plain.text, find(&plain.text, &sections));
            for secret in &secrets {
                self.mask_for(&plain.text, secret);
            }
            scanned.push((text, plain, sections, secrets));
        }
        let searched = self.by_value.iter().filter(|(_, mask)| mask.is_searched).map(|(value, _)| value);
        let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(searched);
        let search = search.expect("an automaton holds 2 GiB, far more than the secrets of a run");
        let mask =
            |(original, plain, mut sections, mut secrets): (&str, Uncolored, Vec<Section>, Vec<Secret>)| {
                let text = &*plain.text;
                if search.patterns_len() > 0 {
                    let again = search
                        .find_iter(text)
                        .map(|hit| hit.range())
                        .filter(|range| stands_alone(text, range));
                    secrets.extend(outside_masks(
                        text,
                        again.map(|range| Secret::new(range, "secret")).collect(),
                    ));
                }
                if plain.differs() {
                    let ranges = secrets.iter_mut().map(|secret| &mut secret.range);
                    for range in ranges.chain(sections.iter_mut().map(|section| &mut section.range)) {
                        *range = plain.original(range);
                    }
                    sections[0].range.start = 0;
                    // In a diff by words, only a colour parts a token from the word before it.
                    tokens::find(original, &mut secrets);
                }
                self.replace(original, &sections, &merged(secrets))
            };
        scanned.into_iter().map(mask).collect()
    }

    /// Puts the real values back.
    pub fn restore(&self, text: &str) -> String {
        let values: HashMap<&str, &str> =
            self.by_value.iter().map(|(value, mask)| (&*mask.text, &**value)).collect();
        let known = masks_in(text).filter_map(|(range, mask)| Some((range, *values.get(&*mask)?)));
        let (mut restored, mut copied) = (String::new(), 0);
        for (range, value) in known {
            restored.extend([&text[copied..range.start], value]);
            copied = range.end;
        }
        restored + &text[copied..]
    }

    fn mask_for(&mut self, text: &str, secret: &Secret) -> &str {
        let (value, number) = (&text[secret.range.clone()], self.by_value.len() + 1);
        let mask = self.by_value.entry(value.into()).or_insert_with(|| Mask {
            text: format!("{OPENING}{}:{}-{number}]", secret.kind, self.tag),
            is_searched: !secret.has_known_form && is_distinctive(value),
        });
        &mask.text
    }

    fn replace(&mut self, text: &str, sections: &[Section], secrets: &[Secret]) -> Masked {
        let (mut masked, mut locations) = (String::new(), Vec::new());
        let (mut copied, mut line) = (0, 1);
        for secret in secrets {
            let start = secret.range.start;
            let section = sections::around(sections, start);
            if section.range.start >= copied {
                line = 1;
            }
            line += text[copied.max(section.range.start)..start].matches('\n').count();
            masked.extend([&text[copied..start], self.mask_for(text, secret)]);
            copied = secret.range.end;
            if !secret.continues {
                locations.push(Location { origin: section.origin.clone(), line, kind: secret.kind });
            }
        }
        Masked { text: (copied > 0).then(|| masked + &text[copied..]), locations }
    }
}

/// Each mask in a text with where it stands, also if Markdown has escaped its brackets.
pub fn masks_in(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let rest = &text[start + OPENING.len()..];
        let length = run_length(rest, |byte| byte.is_ascii_alphanumeric() || b":-".contains(&byte));
        let closing = ["]", "\\]"].into_iter().find(|closing| rest[length..].starts_with(closing))?;
        let is_escaped = closing.len() > 1 && text[..start].ends_with('\\');
        let range = start - usize::from(is_escaped)..start + OPENING.len() + length + closing.len();
        Some((range, format!("{OPENING}{}]", &rest[..length])))
    })
}

/// Answers quote masks, and go out again in later prompts. A mask names its kind, and so can look like a secret.
fn outside_masks(text: &str, mut secrets: Vec<Secret>) -> Vec<Secret> {
    let masks: Vec<_> = masks_in(text).map(|(range, _)| range).collect();
    secrets.retain(|secret| {
        let next = masks.get(masks.partition_point(|mask| mask.end <= secret.range.start));
        next.is_none_or(|mask| mask.start > secret.range.start)
    });
    secrets
}

/// A password such as `postgres` is also an ordinary word, which must stay where it is one.
fn is_distinctive(value: &str) -> bool {
    let is_one_class = value.bytes().all(|byte| byte.is_ascii_alphabetic())
        || value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() >= if is_one_class { 9 } else { 6 }
}

/// A short value can be part of a longer word by chance.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let is_word_end = !text[range.end..].starts_with(|next: char| next.is_ascii_alphanumeric());
    range.len() >= 16 || (is_word_start(text, range.start) && is_word_end)
}
