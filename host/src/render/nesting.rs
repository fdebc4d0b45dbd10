//! Fits a model's Markdown under a heading of ours.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

/// Our own sections have `##`.
const HIGHEST_LEVEL: usize = 3;
const LOWEST_LEVEL: usize = 6;

/// A section of ours with `markdown` in it, or nothing if that is empty.
pub fn section(heading: &str, markdown: &str) -> String {
    if markdown.trim().is_empty() { String::new() } else { format!("## {heading}\n\n{}", nested(markdown)) }
}

/// Lowers the headings until all are below ours, and closes a code block that would swallow what follows.
pub fn nested(markdown: &str) -> String {
    let headings = headings(markdown);
    let highest = headings.iter().map(|(level, _)| *level).min().unwrap_or(HIGHEST_LEVEL);
    let shift = HIGHEST_LEVEL.saturating_sub(highest);
    let (mut text, mut copied) = (String::new(), 0);
    for (level, range) in headings.into_iter().filter(|_| shift > 0) {
        let source = markdown[range.clone()].trim_end();
        let marks = "#".repeat((level + shift).min(LOWEST_LEVEL));
        text.extend([&markdown[copied..range.start], &marks, &after_marks(source)]);
        copied = range.start + source.len();
    }
    text += &markdown[copied..];
    match open_fence(&text) {
        Some(fence) => format!("{}\n{fence}", text.trim_end()),
        None => text,
    }
}

/// Each heading's level, and where it is.
fn headings(markdown: &str) -> Vec<(usize, Range<usize>)> {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter();
    let headings = events.filter_map(|(event, range)| match event {
        Event::Start(Tag::Heading { level, .. }) => Some((level as usize, range)),
        _ => None,
    });
    headings.filter(|(_, range)| !is_in_formula(&markdown[range.clone()])).collect()
}

/// To a parser, a line of a displayed formula that holds only `=` or `-` underlines a heading.
fn is_in_formula(source: &str) -> bool {
    let is_open =
        source.matches("$$").count() % 2 == 1 || (source.contains("\\[") && !source.contains("\\]"));
    is_open && !source.starts_with('#')
}

/// What follows the `#` marks once the heading has them. An underlined heading becomes one line.
fn after_marks(source: &str) -> String {
    match source.rsplit_once('\n') {
        None => source.trim_start().trim_start_matches('#').into(),
        Some((text, _underline)) => text
            .lines()
            .flat_map(|line| [" ", line.trim_start_matches(['>', ' ', '\t']).trim_end()])
            .collect(),
    }
}

/// The fence of a code block that is still open where `markdown` ends.
fn open_fence(markdown: &str) -> Option<String> {
    let continued = format!("{markdown}\n\nnext");
    let start = Parser::new(&continued).into_offset_iter().find_map(|(event, range)| {
        let is_fenced = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        (is_fenced && range.end == continued.len()).then_some(range.start)
    })?;
    let opening = continued[start..].trim_start();
    let mark = opening.chars().next()?;
    Some(opening.chars().take_while(|character| *character == mark).collect())
}

#[cfg(test)]
mod tests {
    use super::nested;

    #[test]
    fn headings_keep_their_order_below_ours() {
        for (given, expected) in [
            ("# A\ntext\n## B ##\n##### C", "### A\ntext\n#### B ##\n###### C"),
            ("## 结论\r\n好\r\n", "### 结论\r\n好\r\n"),
            ("A\n===\n\nB and\nmore\n---\ntext", "### A\n\n#### B and more\ntext"),
            ("> # A\n>\n> B\n> C\n> ---\n\n- ## D", "> ### A\n>\n> #### B C\n\n- #### D"),
            ("  # A", "  ### A"),
            ("```sh\n# open", "```sh\n# open\n```"),
            ("~~~~\n```\n", "~~~~\n```\n~~~~"),
        ] {
            assert_eq!(nested(given), expected);
        }
    }

    #[test]
    fn what_is_no_high_heading_stays_as_it_is() {
        for text in [
            "### A\n#### B",
            "```\n# comment\nA\n===\n```",
            "    # comment",
            "#hashtag\n\n---\n\n`# a`",
            "$$\na\n=\nb\n$$",
            "| a |\n|---|\n| b |",
            "- ```\n  # in a list",
        ] {
            assert_eq!(nested(text), text);
        }
    }
}
