//! Puts an answer's text together, and takes a site's citation markers out of it.

use std::ops::Range;

/// Joins the texts that a site shows as separate blocks, with a blank line between them. A single one is unchanged.
pub fn join_blocks<T: AsRef<str>>(blocks: impl IntoIterator<Item = T>) -> String {
    let mut text = String::new();
    for block in blocks {
        let block = block.as_ref();
        if !text.is_empty() && !block.is_empty() {
            let ending = text.bytes().rev().take(2).take_while(|byte| *byte == b'\n').count();
            let opening = block.bytes().take(2).take_while(|byte| *byte == b'\n').count();
            text.push_str(&"\n\n"[(ending + opening).min(2)..]);
        }
        text.push_str(block);
    }
    text
}

/// Replaces the markers in Markdown, but not text in a fence or a code span that only looks like one.
///
/// `read` is given the text from each `opening` on. For a marker, it returns its length in bytes and what takes its
/// place, which is usually nothing.
pub fn replace_markers(
    markdown: &str,
    opening: &str,
    mut read: impl FnMut(&str) -> Option<(usize, String)>,
) -> String {
    if !markdown.contains(opening) {
        return markdown.into();
    }
    let mut code = code_ranges(markdown).into_iter().peekable();
    let (mut text, mut copied) = (String::with_capacity(markdown.len()), 0);
    for (at, _) in markdown.match_indices(opening) {
        while code.next_if(|range| range.end <= at).is_some() {}
        if at >= copied
            && !code.peek().is_some_and(|range| range.contains(&at))
            && let Some((length, replacement)) = read(&markdown[at..])
        {
            text.extend([&markdown[copied..at], &replacement]);
            copied = at + length;
        }
    }
    text + &markdown[copied..]
}

/// Where the fences and code spans are, in order.
fn code_ranges(markdown: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut fence: Option<(usize, &str)> = None;
    let (mut paragraph, mut end) = (0, 0);
    for line in markdown.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let (run, after) = fence_run(line);
        match fence {
            Some((opened_at, opening)) if run.starts_with(opening) && after.trim().is_empty() => {
                ranges.push(opened_at..end);
                (fence, paragraph) = (None, end);
            }
            Some(_) => {}
            None if run.len() >= 3 && !(run.starts_with('`') && after.contains('`')) => {
                add_spans(markdown, paragraph..start, &mut ranges);
                fence = Some((start, run));
            }
            // A code span ends with its paragraph, list item or table row.
            None if line.trim().is_empty() || line.trim_start().starts_with(['-', '*', '|', '#']) => {
                add_spans(markdown, paragraph..start, &mut ranges);
                paragraph = start;
            }
            None => {}
        }
    }
    match fence {
        Some((opened_at, _)) => ranges.push(opened_at..end),
        None => add_spans(markdown, paragraph..end, &mut ranges),
    }
    ranges
}

/// The backticks or tildes that begin a line, after the marks of any list or quote, and the rest of the line.
fn fence_run(line: &str) -> (&str, &str) {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-+*.)".contains(c));
    let mark = if line.starts_with('~') { '~' } else { '`' };
    line.split_at(line.len() - line.trim_start_matches(mark).len())
}

fn add_spans(markdown: &str, paragraph: Range<usize>, ranges: &mut Vec<Range<usize>>) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, _) in markdown[paragraph.clone()].match_indices('`') {
        let at = paragraph.start + at;
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut rest = runs.as_slice();
    while let Some(opening) = rest.split_off_first() {
        if !markdown[..opening.start].ends_with('\\')
            && let Some(index) = rest.iter().position(|run| run.len() == opening.len())
        {
            ranges.push(opening.start..rest[index].end);
            rest = &rest[index + 1..];
        }
    }
}
