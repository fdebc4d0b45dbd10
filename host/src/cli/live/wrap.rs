//! Breaks a line of untrusted text into rows that fit a terminal, and that hold nothing which it would obey.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::cli::terminal::escape_controls;

const TAB: &str = "    ";
/// Chinese and Japanese do not begin a row with one of these.
const CLOSING_MARKS: &str = "，。、；：！？）》」』】”’";

#[derive(Clone, Copy)]
struct Grapheme<'a> {
    text: &'a str,
    style: Style,
    width: usize,
}

/// A line as it can be shown. Wrapping expects this.
pub fn printable(line: &str) -> String {
    escape_controls(line).replace('\t', TAB).replace('\n', " ")
}

/// As much of `text` as fits in `width` columns, with an ellipsis if that is not all.
pub fn one_row(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text;
    }
    let mut used = 0;
    let fitting = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used < width
    });
    fitting.chain((width > 0).then_some("…")).collect()
}

/// Rows after the first are indented by `indent`, if that leaves them room.
pub fn wrap(pieces: &[(&str, Style)], width: usize, indent: usize) -> Vec<Line<'static>> {
    let graphemes = pieces.iter().flat_map(|&(piece, style)| {
        piece.graphemes(true).map(move |text| Grapheme { text, style, width: text.width() })
    });
    let graphemes = Vec::from_iter(graphemes);
    let indent = if indent + indent.max(2) <= width { indent } else { 0 };
    let (mut rows, mut rest) = (Vec::new(), &graphemes[..]);
    loop {
        let margin = if rows.is_empty() { 0 } else { indent };
        let (shown, after) = rest.split_at(row_length(rest, width - margin));
        rows.push(row(shown, margin));
        rest = &after[after.iter().take_while(|grapheme| grapheme.text == " ").count()..];
        if rest.is_empty() {
            return rows;
        }
    }
}

/// How many graphemes go on a row: up to the last place where it may break, or else all that fit, and at least one.
fn row_length(graphemes: &[Grapheme], width: usize) -> usize {
    let mut used = 0;
    let overflowing = graphemes.iter().position(|grapheme| {
        used += grapheme.width;
        used > width
    });
    let Some(fitting) = overflowing else { return graphemes.len() };
    let may_break_before = |index: &usize| {
        let (before, after) = (graphemes[index - 1], graphemes[*index]);
        let is_wide = before.width > 1 || after.width > 1;
        before.text == " " || after.text == " " || (is_wide && !CLOSING_MARKS.contains(after.text))
    };
    let margin = graphemes.iter().take_while(|grapheme| grapheme.text == " ").count();
    (margin + 1..=fitting).rev().find(may_break_before).unwrap_or(fitting.max(1))
}

fn row(graphemes: &[Grapheme], margin: usize) -> Line<'static> {
    let runs = graphemes.chunk_by(|one, next| one.style == next.style);
    let spans = runs.map(|run| Span::styled(String::from_iter(run.iter().map(|one| one.text)), run[0].style));
    Line::from_iter((margin > 0).then(|| Span::raw(" ".repeat(margin))).into_iter().chain(spans))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str, width: usize, indent: usize) -> Vec<String> {
        let rows = wrap(&[(text, Style::new())], width, indent);
        rows.iter().map(|row| row.to_string().trim_end().into()).collect()
    }

    #[test]
    fn rows_break_between_words_and_between_wide_characters() {
        assert_eq!(rows("- one two three", 9, 2), ["- one two", "  three"]);
        assert_eq!(rows("abcdefgh", 3, 0), ["abc", "def", "gh"]);
        assert_eq!(rows("天空是蓝的，因为", 11, 0), ["天空是蓝", "的，因为"]);
        assert_eq!(rows("天空", 0, 4), ["天", "空"]);
        assert_eq!(rows("", 5, 0), [""]);
    }

    #[test]
    fn one_row_is_cut_by_columns() {
        assert_eq!(one_row("天空是蓝的", 6), "天空…");
        assert_eq!(one_row("a\nb\x1b", 6), "a b␛");
        assert_eq!(one_row("abc", 0), "");
    }
}
