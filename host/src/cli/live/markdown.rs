//! A growing Markdown text as styled rows. The marks stay, so it reads as the finished answer will.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use ratatui::style::Style;
use ratatui::text::Line;
use regex_lite::Regex;

use super::wrap::{printable, wrap};
use crate::model::LiveText;

const CODE: Style = Style::new().cyan();

/// What opens an item of a list or a quotation. The rows after the first are indented as far.
static MARGIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^ *(?:(?:[-*+>]|\d{1,3}[.)]) +)*").expect("the pattern is valid"));

/// Where a line of the text begins, and how things stand there.
#[derive(Clone, Copy, Default)]
struct LineStart {
    offset: usize,
    row: usize,
    /// The mark and the length of the fence of a code block that is open.
    fence: Option<(char, usize)>,
}

/// Only the lines that have changed are laid out again.
#[derive(Default)]
pub struct MarkdownRows {
    text: String,
    width: usize,
    rows: Vec<Line<'static>>,
    lines: Vec<LineStart>,
    /// The first byte that has changed since the rows were made.
    changed_from: Option<usize>,
}

impl MarkdownRows {
    pub fn new(text: String) -> Self {
        Self { text, changed_from: Some(0), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn apply(&mut self, LiveText { kept, added, .. }: &LiveText) {
        let kept = self.text.floor_char_boundary(*kept);
        self.text.truncate(kept);
        self.text += added;
        self.changed_from = Some(self.changed_from.map_or(kept, |earlier| earlier.min(kept)));
    }

    pub fn rows(&mut self, width: usize) -> &[Line<'static>] {
        if width != self.width {
            (self.width, self.changed_from) = (width, Some(0));
        }
        if let Some(offset) = self.changed_from.take() {
            self.lay_out_from(offset);
        }
        &self.rows
    }

    fn lay_out_from(&mut self, offset: usize) {
        self.lines.truncate(self.lines.partition_point(|line| line.offset <= offset));
        let LineStart { mut offset, row, mut fence } = self.lines.pop().unwrap_or_default();
        self.rows.truncate(row);
        for line in self.text[offset..].split_inclusive('\n') {
            self.lines.push(LineStart { offset, row: self.rows.len(), fence });
            offset += line.len();
            let line = printable(line.trim_end_matches(['\n', '\r']));
            let margin = MARGIN.find(&line).map_or(0, |margin| margin.end());
            self.rows.extend(wrap(&styled(&line, margin, &mut fence), self.width, margin));
        }
    }
}

fn styled<'a>(line: &'a str, margin: usize, fence: &mut Option<(char, usize)>) -> Vec<(&'a str, Style)> {
    let content = line[margin..].trim_end();
    let mark = content.chars().next().filter(|mark| matches!(mark, '`' | '~'));
    let rest = mark.map_or(content, |mark| content.trim_start_matches(mark));
    let run = mark.map(|mark| (mark, content.len() - rest.len())).filter(|(_, length)| *length >= 3);
    match (*fence, run) {
        (None, Some(_)) if !rest.contains('`') => *fence = run,
        (Some(open), Some(run)) if run.0 == open.0 && run.1 >= open.1 && rest.is_empty() => *fence = None,
        (Some(_), _) => return vec![(line, CODE)],
        (None, _) => return styled_prose(line, margin),
    }
    vec![(line, Style::new().dim())]
}

fn styled_prose(line: &str, margin: usize) -> Vec<(&str, Style)> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (event, Range { start, end }) in Parser::new(&line[margin..]).into_offset_iter() {
        let style = match event {
            Event::Start(Tag::Heading { .. } | Tag::Strong) => Style::new().bold(),
            Event::Start(Tag::Emphasis) => Style::new().italic(),
            Event::Code(_) => CODE,
            _ => continue,
        };
        let (start, end) = (margin + start, margin + end);
        // The outermost of nested styles holds.
        if start >= done {
            pieces.extend([(&line[done..start], Style::new()), (&line[start..end], style)]);
            done = end;
        }
    }
    pieces.push((&line[done..], Style::new()));
    pieces
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn code_is_styled_up_to_its_own_fence() {
        let mut text = MarkdownRows::new("# A\n````md\n```\n# b\n````\n- **c** d".into());
        let styles = Vec::from_iter(text.rows(20).iter().map(|row| row.spans[0].style));
        let (bold, dim) = (Style::new().bold(), Style::new().dim());
        assert_eq!(styles, [bold, dim, CODE, CODE, dim, Style::new()]);
        assert_eq!(text.rows(20)[5].to_string(), "- **c** d");
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(21), ..Config::default() })]

        #[test]
        fn any_edits_give_the_rows_of_the_whole_text_which_fit_and_are_harmless(
            edits in prop::collection::vec((0..60_usize, "(a|天| |\n|\r|\t|```|- |\\*|\x1b|\u{9b}|\u{202e}){0,20}"), 1..6),
            width in 2..30_usize,
        ) {
            let mut growing = MarkdownRows::default();
            for (kept, added) in edits {
                growing.apply(&LiveText { step: String::new(), provider: None, kept, added });
                let rows = growing.rows(width).to_vec();
                let mut whole = MarkdownRows::new(growing.text.clone());
                prop_assert_eq!(&rows[..], whole.rows(width));
                let is_obeyed = |character: char| character.is_control() || character == '\u{202e}';
                prop_assert!(rows.iter().all(|row| row.width() <= width && !row.to_string().contains(is_obeyed)));
            }
        }
    }
}
