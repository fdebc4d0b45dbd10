//! The parts of a Markdown source that a renderer hides, or draws as something else.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::shown::is_invisible;
use crate::chat::response::sources::is_cited;
use crate::model::Source;

/// More than any address, formula or diagram needs. It bounds each search for the end of one.
pub const LONGEST_HIDDEN: usize = 64 * 1024;
/// The languages of code blocks that sites draw as pictures or formulas.
const DRAWN_LANGUAGES: &str =
    "mermaid dot graphviz plantuml svg vega vega-lite echarts markmap math latex tex";
/// HTML elements that a renderer may drop with their content. Of any other element it drops only the tags.
const DROPPED_ELEMENTS: &str = "html head title script style iframe svg math video audio canvas object template \
    noscript form button select textarea div p center section figure details summary table ul ol h1 h2 h3 h4";
const FORMULA_MARKS: [(&str, &str); 4] = [("$$", "$$"), ("$", "$"), (r"\(", r"\)"), (r"\[", r"\]")];

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static LIST_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\d+[.)](\s|$)"));
static ENTITY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^&#?\w+;"));
/// A task's box, a citation's or a footnote's mark, the label of a reference link, and its definition.
static IN_BRACKETS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(\[[xX]\]|\[\^[\w-]+\]|\[+[a-z_: ]*\d[\d, -]*\]+|【\d[^】\n]*】|\]\[[^\[\]\n]*\])")
});
static LINK_DEFINITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\[[^\]\n]+\]:[ \t]*\S+([ \t]+["'(].*)?"#));
/// The numbers in a formula that are not drawn.
static LENGTH_OR_COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\d.]+(pt|em|ex|mu|cm|mm|px)|#\w+"));

/// Whether a renderer may hide this character by itself.
pub fn is_markup(letter: char) -> bool {
    letter.is_whitespace() || is_invisible(letter) || r"*_`~#><|-+=\[]()!:$^".contains(letter)
}

/// A quick test for the place between `before` and `rest`.
pub fn may_begin_hidden(before: &str, rest: &str) -> bool {
    match rest.chars().next() {
        Some('<' | '[' | ']' | '!' | '&' | '$' | '\\' | '|' | '【') => true,
        Some('`' | '~') => fence(rest).is_some(),
        Some('0'..='9') => begins_line(before),
        _ => false,
    }
}

/// Each way in which the start of `rest` may be hidden: how many bytes of it, and how many of `shown` in their place.
pub fn ways_to_hide(before: &str, rest: &str, shown: &str, sources: &[Source]) -> Vec<(usize, usize)> {
    let rest = &rest[..rest.floor_char_boundary(LONGEST_HIDDEN)];
    let length_of = |pattern: &Regex| pattern.find(rest).map(|found| found.end());
    let (mut dropped, mut drawn) = (Vec::new(), None);
    match rest.chars().next() {
        Some('<') => dropped.extend([element(rest), tag(rest)]),
        Some('!') => dropped.push(link(&rest[1..]).map(|(length, _)| 1 + length)),
        Some('[' | '【') => dropped.extend([
            link(rest).filter(|(_, address)| is_cited(address, sources)).map(|(length, _)| length),
            begins_line(before).then(|| length_of(&LINK_DEFINITION)).flatten(),
            length_of(&IN_BRACKETS),
        ]),
        Some(']') => dropped.extend([destination(rest), length_of(&IN_BRACKETS)]),
        Some('|') => dropped.push(surplus_cells(before, rest)),
        Some('0'..='9') if begins_line(before) => dropped.push(length_of(&LIST_NUMBER)),
        Some('$' | '\\') => drawn = formula(rest),
        Some('`' | '~') => {
            dropped.push(fence(rest).map(|_| first_line(rest).len()));
            drawn = drawn_block(rest);
        }
        Some('&') => {
            let letter = shown.chars().next().map_or(0, char::len_utf8);
            return length_of(&ENTITY).map_or_else(Vec::new, |length| vec![(length, letter), (length, 0)]);
        }
        _ => {}
    }
    let drawings = drawn.into_iter().flat_map(|length| {
        drawing_lengths(&rest[..length], shown).into_iter().map(move |drawing| (length, drawing))
    });
    dropped.into_iter().flatten().map(|length| (length, 0)).chain(drawings).collect()
}

/// Whether only the marks of quotations and lists stand before this place on its line.
fn begins_line(before: &str) -> bool {
    let start = before.trim_end_matches([' ', '\t', '>', '-', '*', '+']);
    let in_item = start.len() < before.len() && start.ends_with(['.', ')']);
    let start = match in_item {
        true => start[..start.len() - 1].trim_end_matches(|it: char| it.is_ascii_digit() || it == ' '),
        false => start,
    };
    start.is_empty() || start.ends_with(['\n', '\r'])
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn length_through(text: &str, from: usize, end: &str) -> Option<usize> {
    Some(from + text[from..].find(end)? + end.len())
}

fn tag(rest: &str) -> Option<usize> {
    if rest.starts_with("<!--") {
        return length_through(rest, 0, "-->");
    }
    let is_tag = rest[1..].starts_with(|it: char| it.is_ascii_alphabetic() || "/!?".contains(it));
    length_through(rest, 0, ">").filter(|length| is_tag && !rest[..*length].contains("\n\n"))
}

/// From an opening tag to the one that closes it.
fn element(rest: &str) -> Option<usize> {
    let name = rest[1..].split(|it: char| !it.is_ascii_alphanumeric()).next()?;
    DROPPED_ELEMENTS.split(' ').find(|known| known.eq_ignore_ascii_case(name))?;
    let (opening, closing) = (format!("<{name}"), format!("</{name}>"));
    let (mut length, mut depth) = (0, 0);
    loop {
        let end = length_through(rest, length, &closing)?;
        depth += rest[length..end].matches(&opening).count();
        (length, depth) = (end, depth - 1);
        if depth == 0 {
            return Some(length);
        }
    }
}

/// `](address "title")`
fn destination(rest: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth < 0
    };
    Some("]()".len() + first_line(rest.strip_prefix("](")?).find(closes)?)
}

/// The length of `[text](address)`, and the address.
fn link(rest: &str) -> Option<(usize, &str)> {
    let text_end = 1 + rest.strip_prefix('[')?.find([']', '\n'])?;
    let length = text_end + destination(&rest[text_end..])?;
    Some((length, rest[text_end + 2..length - 1].split(' ').next()?))
}

/// A table drops the cells of a row that its header has no columns for, as happens after a `|` in a cell.
fn surplus_cells(before: &str, rest: &str) -> Option<usize> {
    let bars = |line: &str| line.matches('|').count() - line.matches(r"\|").count();
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_HIDDEN))..];
    let (above, row) = near.rsplit_once('\n')?;
    let is_rule = |line: &&str| line.contains('-') && line.chars().all(|it| "|-:> \t\r".contains(it));
    let rule = above.rsplit('\n').take_while(|line| line.contains('|')).find(is_rule)?;
    (bars(row) + 1 >= bars(rule)).then(|| first_line(rest).len())
}

/// The backticks or tildes that open a code block.
fn fence(rest: &str) -> Option<&str> {
    let mark = ["```", "~~~"].into_iter().find(|mark| rest.starts_with(mark))?;
    Some(&rest[..rest.len() - rest.trim_start_matches(&mark[..1]).len()])
}

fn drawn_block(rest: &str) -> Option<usize> {
    let fence = fence(rest)?;
    let language = first_line(&rest[fence.len()..]).trim();
    DRAWN_LANGUAGES.split(' ').find(|drawn| drawn.eq_ignore_ascii_case(language))?;
    length_through(rest, fence.len(), fence)
}

fn formula(rest: &str) -> Option<usize> {
    let (opening, closing) = FORMULA_MARKS.into_iter().find(|(opening, _)| rest.starts_with(opening))?;
    let length = length_through(rest, opening.len(), closing)?;
    let tex = &rest[opening.len()..length - closing.len()];
    // Prices and shell variables have a space on one side only.
    let is_prose = opening == "$" && (tex.starts_with(' ') != tex.ends_with(' ') || tex.contains('\n'));
    (!is_prose && !tex.contains("\n\n")).then_some(length)
}

/// How much of `shown` could be the drawing of `source`: nothing, or glyphs or other TeX that have all of its digits,
/// and no letter or digit that it lacks.
fn drawing_lengths(source: &str, shown: &str) -> Vec<usize> {
    let letters: HashSet<char> = source.chars().collect();
    let mut digits: HashSet<char> =
        LENGTH_OR_COLOUR.replace_all(source, "").chars().filter(char::is_ascii_digit).collect();
    // A page can hold a formula three times, as MathML, TeX and glyphs, and TeX that is rebuilt has longer commands.
    let longest = 4 * source.len() + 32;
    let (mut lengths, mut in_command) = (vec![0], false);
    for (at, letter) in shown.char_indices().take(longest) {
        let names_environment =
            letter == '{' && [r"\begin", r"\end"].iter().any(|it| shown[..at].ends_with(it));
        in_command = letter == '\\' || (in_command && (letter.is_ascii_alphabetic() || names_environment));
        if !(in_command || letters.contains(&letter) || is_symbol(letter)) {
            break;
        }
        digits.remove(&letter);
        if digits.is_empty() {
            lengths.push(at + letter.len_utf8());
        }
    }
    lengths
}

/// Punctuation, accents, Greek letters, and the signs and alphabets of mathematics.
fn is_symbol(letter: char) -> bool {
    letter.is_ascii_punctuation()
        || matches!(letter, ' ' | '\u{a1}'..='\u{bf}' | '×' | '÷' | '\u{2b0}'..='\u{3ff}')
        || matches!(letter, '\u{2010}'..='\u{2bff}' | '\u{1d400}'..='\u{1d7ff}')
}
