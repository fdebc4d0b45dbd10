//! Writes inline Markdown with as few backslashes as will do. Answers are read by people and parsers, and neither wants
//! `snake\_case`; so each plainer spelling is tried first, and kept if a Markdown parser reads it back the same.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::de::IgnoredAny;

use super::pieces::{Mark, Piece, append};

#[derive(Clone, Copy, PartialEq)]
pub enum InlinePlace {
    Paragraph,
    Heading,
    Cell,
}

#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    None,
    Likely,
    All,
}

#[derive(Clone, Copy)]
struct SpellingStyle {
    escapes: Escapes,
    /// The signs that get no backslash, whatever `escapes` says.
    plain: u32,
    /// Asterisks cannot say every nesting, nor a mark that starts with punctuation in mid-word.
    tags: bool,
    place: InlinePlace,
    has_math: bool,
}

/// The signs that may need a backslash. A style's `plain` has one bit for each.
const SIGNS: &str = "\\_*`~[]&$#>-+=|.)!:";

pub fn spell(pieces: &[Piece], place: InlinePlace) -> String {
    let has_math = pieces.iter().any(|piece| matches!(piece, Piece::Math(_)));
    let style = |escapes, tags| SpellingStyle { escapes, plain: 0, tags, place, has_math };
    let unescaped = write(pieces, style(Escapes::None, false));
    if holds_json(&unescaped) {
        return unescaped;
    }
    let mut candidates = [false, true]
        .into_iter()
        .flat_map(|tags| [Escapes::None, Escapes::Likely, Escapes::All].map(|escapes| style(escapes, tags)));
    match candidates.find(|&style| reads_back(pieces, style)) {
        Some(style) if style.escapes == Escapes::None => write(pieces, style),
        Some(style) => write(pieces, with_fewest_escapes(pieces, style, &unescaped)),
        None => write(pieces, style(Escapes::Likely, false)),
    }
}

/// A backslash would change such a text for the program that it is meant for.
fn holds_json(text: &str) -> bool {
    let (Some(start), Some(end)) = (text.find(['{', '[']), text.rfind(['}', ']'])) else { return false };
    let is_json = |json: &str| json.contains('"') && serde_json::from_str::<IgnoredAny>(json).is_ok();
    text.get(start..=end).is_some_and(is_json)
}

/// One sign that needs a backslash is no reason to give one to the others.
fn with_fewest_escapes(pieces: &[Piece], style: SpellingStyle, text: &str) -> SpellingStyle {
    let used = SIGNS.char_indices().filter(|(_, sign)| text.contains(*sign));
    used.fold(style, |style, (bit, _)| {
        let plainer = SpellingStyle { plain: style.plain | (1 << bit), ..style };
        if reads_back(pieces, plainer) { plainer } else { style }
    })
}

/// Chat sites differ from CommonMark in two ways, and models write for them. They show HTML as text, so `<` is tried as
/// a sign with no meaning. They let `**` touch Chinese, Japanese and Korean text, which is therefore also tried as if it
/// were all letters, and as if it were all punctuation.
fn reads_back(pieces: &[Piece], style: SpellingStyle) -> bool {
    let is_wide = |character: char| matches!(character, '\u{2e80}'..='\u{d7ff}' | '\u{ff00}'..='\u{ffef}');
    [None, Some("字"), Some("。")].into_iter().any(|wide| {
        let disguise = |piece: &Piece| match (piece, wide) {
            (Piece::Text(text), None) => Piece::Text(text.replace('<', "%")),
            (Piece::Text(text), Some(wide)) => Piece::Text(text.replace('<', "%").replace(is_wide, wide)),
            (other, _) => other.clone(),
        };
        let disguised: Vec<_> = pieces.iter().map(disguise).collect();
        read(&write(&disguised, style), style) == Some(disguised)
    })
}

fn write(pieces: &[Piece], style: SpellingStyle) -> String {
    let mut out = String::new();
    let mut in_link = false;
    for piece in pieces {
        match piece {
            Piece::Text(text) => escape(&mut out, text, style, in_link),
            Piece::Code(code) => {
                let ticks = backticks(code, 1);
                let spaced = code.starts_with(' ') && code.ends_with(' ') && !code.trim().is_empty();
                let pad = if spaced || code.starts_with('`') || code.ends_with('`') { " " } else { "" };
                out.extend([&ticks, pad, code, pad, &ticks]);
            }
            Piece::Math(tex) => out.extend(["$", tex, "$"]),
            Piece::Image { alt, url } => {
                out.push_str("![");
                escape(&mut out, alt, style, true);
                out.push_str(&link_end(url, style));
            }
            Piece::Open(Mark::Link(_)) => {
                in_link = true;
                out.push('[');
            }
            Piece::Close(Mark::Link(url)) => {
                in_link = false;
                out.push_str(&link_end(url, style));
            }
            Piece::Open(mark) => out.push_str(delimiters(mark, style.tags)[0]),
            Piece::Close(mark) => out.push_str(delimiters(mark, style.tags)[1]),
            Piece::HardBreak if style.place == InlinePlace::Cell => out.push_str("<br>"),
            Piece::HardBreak => out.push_str("  \n"),
            Piece::SoftBreak | Piece::NewParagraph => out.push('\n'),
        }
    }
    out
}

fn delimiters(mark: &Mark, tags: bool) -> [&'static str; 2] {
    match (mark, tags) {
        (Mark::Strong, false) => ["**"; 2],
        (Mark::Emphasis, false) => ["*"; 2],
        (Mark::Struck, false) => ["~~"; 2],
        (Mark::Underscores, false) => ["__"; 2],
        (Mark::Underscores, true) => ["<b>", "</b>"],
        (Mark::Strong, true) => ["<strong>", "</strong>"],
        (Mark::Emphasis, true) => ["<em>", "</em>"],
        (Mark::Struck, true) => ["<del>", "</del>"],
        (Mark::Superscript, _) => ["<sup>", "</sup>"],
        (Mark::Subscript, _) => ["<sub>", "</sub>"],
        (Mark::Link(_), _) => ["[", "]"],
    }
}

fn link_end(url: &str, style: SpellingStyle) -> String {
    let unbalanced = url.matches('(').count() != url.matches(')').count();
    if !(unbalanced || url.contains(' ') || style.escapes == Escapes::All) {
        return format!("]({url})");
    }
    let escaped = url.replace('\\', "\\\\").replace('<', "\\<").replace('>', "\\>").replace('&', "\\&");
    format!("](<{escaped}>)")
}

fn escape(out: &mut String, text: &str, style: SpellingStyle, in_link: bool) {
    let starts_line = style.place == InlinePlace::Paragraph && (out.is_empty() || out.ends_with('\n'));
    let first_mark = text.find(|character: char| !character.is_ascii_digit()).filter(|_| starts_line);
    let mut before = None;
    for (at, character) in text.char_indices() {
        let rest = &text[at + character.len_utf8()..];
        let after = rest.chars().next();
        let both = |test: fn(char) -> bool| before.is_some_and(test) && after.is_some_and(test);
        let likely = match character {
            '`' => true,
            '*' | '~' => !both(char::is_whitespace),
            '_' => !both(char::is_alphanumeric) && !both(char::is_whitespace),
            '\\' => after.is_none_or(|next| next.is_ascii_punctuation()),
            '[' => in_link,
            ']' => in_link || matches!(after, Some('(' | ':')),
            '&' => rest
                .trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '#')
                .starts_with(';'),
            '$' => style.has_math,
            '#' | '>' | '-' | '+' | '=' | '|' => at == 0 && starts_line,
            '.' | ')' => at > 0 && first_mark == Some(at) && after.is_none_or(|next| next == ' '),
            _ => false,
        };
        let needed = match style.escapes {
            Escapes::None => false,
            Escapes::Likely => likely,
            Escapes::All => likely || "*~_\\[]&!#|".contains(character) || (at == 0 && character == ':'),
        };
        if needed && SIGNS.find(character).is_none_or(|bit| style.plain & (1 << bit) == 0) {
            out.push('\\');
        }
        out.push(character);
        before = Some(character);
    }
}

/// What a parser makes of `markdown` in its place, or `None` if that is more than inline text.
fn read(markdown: &str, style: SpellingStyle) -> Option<Vec<Piece>> {
    let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES;
    // A site that draws no formulas shows the model's dollar signs, and they should come back as they were.
    options.set(Options::ENABLE_MATH, style.has_math);
    let source = match style.place {
        InlinePlace::Paragraph => markdown.to_owned(),
        InlinePlace::Heading => format!("# {markdown}"),
        InlinePlace::Cell => format!("# {markdown} #"),
    };
    let strong_at = |at: usize| if source[at..].starts_with('_') { Mark::Underscores } else { Mark::Strong };
    let mut events = Parser::new_ext(&source, options).into_offset_iter();
    match events.next()?.0 {
        Event::Start(Tag::Paragraph) => {}
        Event::Start(Tag::Heading { .. }) if style.place != InlinePlace::Paragraph => {}
        _ => return None,
    }
    let mut pieces = Vec::new();
    let mut link = String::new();
    loop {
        let (event, span) = events.next()?;
        let piece = match event {
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => {
                return events.next().is_none().then_some(pieces);
            }
            Event::Text(text) if text.is_empty() => continue,
            Event::Text(text) => Piece::Text(text.into_string()),
            Event::Code(code) => Piece::Code(code.into_string()),
            Event::InlineMath(tex) => Piece::Math(tex.into_string()),
            Event::SoftBreak => Piece::SoftBreak,
            Event::HardBreak => Piece::HardBreak,
            Event::InlineHtml(tag) => tag_piece(&tag)?,
            Event::Start(Tag::Strong) => Piece::Open(strong_at(span.start)),
            Event::End(TagEnd::Strong) => Piece::Close(strong_at(span.start)),
            Event::Start(Tag::Emphasis) => Piece::Open(Mark::Emphasis),
            Event::End(TagEnd::Emphasis) => Piece::Close(Mark::Emphasis),
            Event::Start(Tag::Strikethrough) => Piece::Open(Mark::Struck),
            Event::End(TagEnd::Strikethrough) => Piece::Close(Mark::Struck),
            Event::Start(Tag::Link { dest_url, .. }) => {
                link = dest_url.into_string();
                Piece::Open(Mark::Link(link.clone()))
            }
            Event::End(TagEnd::Link) => Piece::Close(Mark::Link(link.clone())),
            Event::Start(Tag::Image { dest_url, .. }) => {
                let texts = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                Piece::Image { alt: texts.collect(), url: dest_url.into_string() }
            }
            _ => return None,
        };
        append(&mut pieces, piece);
    }
}

fn tag_piece(tag: &str) -> Option<Piece> {
    if tag == "<br>" {
        return Some(Piece::HardBreak);
    }
    [Mark::Strong, Mark::Underscores, Mark::Emphasis, Mark::Struck, Mark::Superscript, Mark::Subscript]
        .into_iter()
        .find_map(|mark| {
            let [open, close] = delimiters(&mark, true);
            if tag == open { Some(Piece::Open(mark)) } else { (tag == close).then_some(Piece::Close(mark)) }
        })
}

/// A run of backticks longer than any in `text`.
pub fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
