//! Finds likely secrets, and replaces them with masks that can be undone.

mod colors;
mod credentials;
mod masks;
mod named;
mod paths;
mod private_keys;
mod sections;
#[cfg(test)]
mod tests;
mod tokens;
mod words;

use std::ops::Range;

pub use masks::{Masked, Masks, Unmasked, masks_in};
pub use paths::is_secret_path;
pub use private_keys::holds_private_key;
pub use sections::describe;

/// How much of a value is read to decide about it. The bound keeps the time linear on any text.
const SAMPLE_BYTES: usize = 256;

/// A secret, or one line of one. It never spans a line end, so masking keeps the line count.
#[derive(Clone, Debug)]
struct Secret {
    range: Range<usize>,
    kind: &'static str,
    /// A later line of the secret before it.
    continues: bool,
    /// It would be found without the text around it.
    has_known_form: bool,
}

impl Secret {
    fn new(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, kind, continues: false, has_known_form: false }
    }
}

/// The detectors run from the most specific to the least, since the first to find a secret names its kind.
fn find(text: &str, sections: &[sections::Section]) -> Vec<Secret> {
    let mut found = Vec::new();
    private_keys::find(text, &mut found);
    tokens::find(text, &mut found);
    credentials::find(text, &mut found);
    named::find(text, sections, &mut found);
    for section in sections.iter().filter(|section| section.is_secret_file) {
        paths::find(text, section, &mut found);
    }
    merged(found)
}

/// In order, with those that overlap joined into one.
fn merged(mut found: Vec<Secret>) -> Vec<Secret> {
    found.sort_by_key(|secret| secret.range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps && next.range.end > kept.range.end {
            (kept.range.end, kept.has_known_form) = (next.range.end, false);
        }
        overlaps
    });
    found
}

fn sample(text: &str) -> &str {
    &text[..text.floor_char_boundary(SAMPLE_BYTES)]
}
