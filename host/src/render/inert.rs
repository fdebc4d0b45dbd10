//! Makes a model's text safe in Markdown that someone else renders: it holds no HTML, loads no image, and links to no script.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::input::fenced;

/// What was HTML is read as Markdown once it is escaped, and may hold more. Real text needs two passes.
const MOST_PASSES: usize = 8;
/// Invisible, and enough to keep `@name` from notifying someone and `#12` from marking an issue.
pub const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// Keeps the formatting. An image becomes a link, and HTML and a link that could run something show as text.
pub fn document(markdown: &str) -> String {
    let mut text = markdown.to_owned();
    for _ in 0..MOST_PASSES {
        let mut marks = active_marks(&text);
        if marks.is_empty() {
            return text;
        }
        marks.sort_unstable();
        let escape = |(at, character): (usize, char)| match (marks.binary_search(&at), character) {
            (Ok(_), '<') => "&lt;".into(),
            (Ok(_), '[') => "\\[".into(),
            (Ok(_), _) => "Image: ".into(),
            (Err(_), _) => character.to_string(),
        };
        text = text.char_indices().map(escape).collect();
    }
    text.replace('<', "&lt;").replace('[', "&#91;")
}

/// Such as `javascript:` and `data:`. An address that has no scheme leads to a file beside the document.
fn may_run(address: &str) -> bool {
    url::Url::parse(address).map_or_else(
        |error| error != url::ParseError::RelativeUrlWithoutBase,
        |url| !matches!(url.scheme(), "http" | "https" | "mailto"),
    )
}

/// Where each `<` of HTML, each `!` of an image and the start of each link that may run something is.
fn active_marks(markdown: &str) -> Vec<usize> {
    let mut marks = Vec::new();
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &markdown[range.clone()];
        match event {
            Event::Start(Tag::Image { .. }) => marks.push(range.start),
            Event::Start(Tag::Link { dest_url, .. }) if may_run(&dest_url) => marks.push(range.start),
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {}
            // Past a blank line, a block that was never closed holds ordinary Markdown, which may be code.
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                let html = source.split("\n\n").next().unwrap_or_default();
                marks.extend(html.match_indices('<').map(|(at, _)| range.start + at));
            }
            _ => {}
        }
    }
    marks
}

/// Keeps only code. The rest shows as it was typed, on one line, and notifies nobody.
pub fn text(markdown: &str) -> String {
    let (mut safe, mut copied) = (String::new(), 0);
    let mut block = None;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut block) {
            (Event::Start(Tag::CodeBlock(_)), _) => block = Some(String::new()),
            (Event::Text(line), Some(block)) => block.push_str(&line),
            (Event::End(TagEnd::CodeBlock), _) => {
                push_literal(&mut safe, &markdown[copied.min(range.start)..range.start]);
                safe.truncate(safe.trim_end().len());
                safe += &format!("\n\n{}\n\n", fenced(&block.take().unwrap_or_default()));
                copied = range.end;
            }
            (Event::Code(content), _) => {
                push_literal(&mut safe, &markdown[copied.min(range.start)..range.start]);
                // GitHub takes a backtick that touches an address for a part of it, which would leave the code bare.
                let word = safe.rsplit(' ').next().unwrap_or_default().to_lowercase();
                safe.extend((word.contains("://") || word.contains("www.")).then_some(' '));
                safe += &code(&content);
                copied = range.end;
            }
            _ => {}
        }
    }
    push_literal(&mut safe, &markdown[copied..]);
    let safe = safe.trim_end();
    // A fence must start its line, whatever is put before the text.
    if safe.starts_with('\n') { safe.into() } else { safe.trim_start().into() }
}

/// A code span that nothing in `content` can close.
pub fn code(content: &str) -> String {
    let longest_run = content.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let (ticks, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{ticks}{padding}{}{padding}{ticks}", content.replace(char::is_control, " "))
}

/// Breaks each `@name` and `#12`. GitHub looks for them after rendering, so an escape would not help.
pub fn without_mentions(text: &str) -> String {
    let (mut safe, mut previous) = (String::new(), ' ');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        let is_mention =
            character == '@' && !previous.is_ascii_alphanumeric() && next.is_ascii_alphanumeric();
        safe.push(character);
        safe.extend((is_mention || (character == '#' && next.is_ascii_digit())).then_some(ZERO_WIDTH_SPACE));
        previous = character;
    }
    safe
}

fn push_literal(safe: &mut String, text: &str) {
    let text = without_mentions(text);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let line = &safe[safe.rfind('\n').map_or(0, |at| at + 1)..];
        let is_in_word = line.ends_with(char::is_alphanumeric)
            && characters.peek().is_some_and(|next| next.is_alphanumeric());
        let is_after_number = !line.is_empty() && line.bytes().all(|byte| byte.is_ascii_digit());
        match character {
            _ if character.is_whitespace() || character.is_control() => {
                safe.extend((!line.is_empty() && !line.ends_with(' ')).then_some(' '));
            }
            '<' => *safe += "&lt;",
            '&' => *safe += "&amp;",
            '_' if is_in_word => safe.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' | '$' => safe.extend(['\\', character]),
            '#' | '>' | '-' | '+' | '=' if line.is_empty() => safe.extend(['\\', character]),
            '.' | ')' if is_after_number => safe.extend(['\\', character]),
            _ => safe.push(character),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_document_keeps_its_formatting_and_its_code() {
        for (given, expected) in [
            ("**a** <img src=x> `<b>`<br>", "**a** &lt;img src=x> `<b>`<br>"),
            ("![chart](https://a/b.png)", "Image: [chart](https://a/b.png)"),
            ("[a](JavaScript:b) <data:c> [d](https://e)", "\\[a](JavaScript:b) &lt;data:c> [d](https://e)"),
            ("<div>\n![a](b)\n</div>", "&lt;div>\nImage: [a](b)\n&lt;/div>"),
            ("<!-- open\n\n```\n<b>\n```", "&lt;!-- open\n\n```\n<b>\n```"),
        ] {
            assert_eq!(document(given), expected);
        }
    }

    #[test]
    fn text_shows_as_it_was_typed() {
        for (given, expected) in [
            ("user_name in __init__ is `a <b>`.", "user_name in \\_\\_init\\_\\_ is `a <b>`."),
            ("# A\n\n<img src=x> ![a](b)", "\\# A &lt;img src=x> !\\[a\\](b)"),
            (
                "1. Ask @ann or a@b.c of #7 &#64;x",
                "1\\. Ask @\u{200b}ann or a@b.c of #\u{200b}7 &amp;#\u{200b}64;x",
            ),
            ("Use:\n```py\n@a <b>\n```\nthen - go", "Use:\n\n```\n@a <b>\n```\n\nthen - go"),
            ("https://a.b/`<i>`", "https://a.b/ `<i>`"),
        ] {
            assert_eq!(text(given), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nothing_active_is_left(given in r"(<i>|<div>|<!--|!\[a\]\(b\)|\[a\]: b|!\[a\]|`|```|\\|\n|\n\n|    |> |- |# |@a| |字){0,24}") {
            prop_assert!(active_marks(&document(&given)).is_empty());
            let item = format!("- a: {}", text(&given).replace('\n', "\n  "));
            let is_active = |event: Event| {
                matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. } | Tag::Link { .. } | Tag::Heading { .. }))
            };
            prop_assert!(!Parser::new(&item).any(is_active), "{item}");
        }
    }
}
