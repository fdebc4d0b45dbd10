//! Whether a Markdown source is the one that the page drew.
//!
//! Everything that the page shows must be in the source, in order, and everything else in the source must be of a kind
//! that a renderer hides. There is no threshold, so one missing or changed word is a disagreement in a text of any
//! length. `shown` says what the page shows and may have added, and `hidden` what a renderer may hide.

mod hidden;
mod shown;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use self::hidden::{LONGEST_HIDDEN, is_markup, may_begin_hidden, ways_to_hide};
use self::shown::{ShownText, plain_form};
use crate::model::Source;

/// Real answers need about two steps for each byte. A text that needs many more is given up on, as a disagreement.
const STEPS_PER_BYTE: usize = 16;
/// Room for a short text that is mostly formulas.
const LEAST_STEPS: usize = 1 << 20;
/// Looking for something hidden costs about as much as comparing so many characters.
const STEPS_PER_SEARCH: usize = 32;

/// `page` is the page's text as Markdown. `sources` are the pages that either side cites.
pub fn agrees(source: &str, page: &str, sources: &[Source]) -> bool {
    if source.trim() == page.trim() {
        return true;
    }
    let search = Alignment {
        source,
        shown: ShownText::new(page, sources),
        sources,
        pending: vec![Step::Compare(0, 0)],
        tried: HashSet::new(),
        furthest: 0,
        steps_left: LEAST_STEPS + STEPS_PER_BYTE * (source.len() + page.len()),
    };
    search.succeeds()
}

/// Each holds an offset in the source and one in the shown text.
enum Step {
    Compare(usize, usize),
    /// Try leaving out what begins there, on either side.
    Skip(usize, usize),
}

/// A depth-first search, which leaves something out only after comparing it has failed.
struct Alignment<'a> {
    source: &'a str,
    shown: ShownText,
    sources: &'a [Source],
    pending: Vec<Step>,
    tried: HashSet<(usize, usize)>,
    /// The greatest offset in the source that has been reached.
    furthest: usize,
    steps_left: usize,
}

impl Alignment<'_> {
    fn succeeds(mut self) -> bool {
        while self.steps_left > 0 {
            match self.pending.pop() {
                Some(Step::Compare(in_source, in_shown)) => {
                    if self.compare(in_source, in_shown) {
                        return true;
                    }
                }
                Some(Step::Skip(in_source, in_shown)) if in_source + 2 * LONGEST_HIDDEN >= self.furthest => {
                    self.skip(in_source, in_shown);
                }
                // Nothing that is hidden so far back reaches the place where the texts differ.
                Some(Step::Skip(..)) | None => break,
            }
        }
        false
    }

    /// Goes on until both texts end, or they differ. It notes each place where something could be left out.
    fn compare(&mut self, mut in_source: usize, mut in_shown: usize) -> bool {
        loop {
            self.steps_left = self.steps_left.saturating_sub(1);
            self.furthest = self.furthest.max(in_source);
            let (before, rest) = self.source.split_at(in_source);
            if may_begin_hidden(before, rest) || self.shown.added.contains_key(&in_shown) {
                if self.tried.contains(&(in_source, in_shown)) {
                    return false;
                }
                self.pending.push(Step::Skip(in_source, in_shown));
            }
            let (from_source, from_shown) =
                match (rest.chars().next(), self.shown.text[in_shown..].chars().next()) {
                    (None, None) => return true,
                    (Some(written), Some(shown)) if plain_form(written) == shown => {
                        (written.len_utf8(), shown.len_utf8())
                    }
                    (Some(written), _) if is_markup(written) => (written.len_utf8(), 0),
                    // A typographer makes these out of dots and hyphens.
                    (_, Some(shown @ '…')) if rest.starts_with("...") => (3, shown.len_utf8()),
                    (_, Some(shown @ ('–' | '—'))) => (0, shown.len_utf8()),
                    // A tag or a mark that was hidden can leave a space.
                    (_, Some(' ')) if !before.ends_with(char::is_alphanumeric) => (0, 1),
                    _ => return false,
                };
            in_source += from_source;
            in_shown += from_shown;
        }
    }

    fn skip(&mut self, in_source: usize, in_shown: usize) {
        if !self.tried.insert((in_source, in_shown)) {
            return;
        }
        let (before, rest) = self.source.split_at(in_source);
        let mut ways = ways_to_hide(before, rest, &self.shown.text[in_shown..], self.sources);
        ways.extend(self.shown.added.get(&in_shown).map(|length| (0, *length)));
        self.steps_left = self.steps_left.saturating_sub(STEPS_PER_SEARCH + ways.len());
        let compare = |(hidden, drawn)| Step::Compare(in_source + hidden, in_shown + drawn);
        self.pending.extend(ways.into_iter().map(compare));
    }
}
