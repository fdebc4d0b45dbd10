//! Cuts Markdown into sentences, each with the heading and list item that it stands under.

use crate::text::{Fences, numbered, unescape, without_leader};

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub text: String,
    pub heading: String,
    /// The number of its line, which in Markdown is a paragraph.
    pub line: usize,
    /// The number of its list item.
    pub item: Option<u32>,
    /// In a block quotation, so somebody else's words.
    pub is_quoted: bool,
    /// For a table row: each cell after the first, with the row's name and the column's.
    pub cells: Vec<String>,
}

pub fn of(markdown: &str) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    let mut fences = Fences::default();
    let mut heading = String::new();
    let mut columns: Option<Vec<String>> = None;
    let mut items = 0;
    for (number, line) in (1..).zip(markdown.lines()).filter(|(_, line)| !fences.is_code(line)) {
        let text = plain(without_leader(line));
        if text.starts_with('|') {
            sentences.extend(table_row(&text, &mut columns));
            continue;
        }
        columns = None;
        let is_bullet = line.starts_with(['-', '*', '+']) && line[1..].starts_with(' ');
        let item = numbered(line).map(|(number, _)| number).or(is_bullet.then_some(items + 1));
        items = item.unwrap_or(items);
        let is_heading = is_heading(line, &text);
        if is_heading {
            heading.clear();
        }
        let is_quoted = line.trim_start().starts_with('>');
        let within =
            Sentence { heading: heading.clone(), line: number, item, is_quoted, ..Sentence::default() };
        sentences
            .extend(split(&text).into_iter().map(|text| Sentence { text: text.into(), ..within.clone() }));
        if is_heading {
            heading = text;
        }
    }
    sentences
}

fn is_heading(line: &str, text: &str) -> bool {
    let body = without_leader(line);
    let is_bold = body.starts_with("**") && body.ends_with("**") && body.matches("**").count() == 2;
    text.len() < 120 && (line.starts_with('#') || is_bold || text.ends_with([':', '：']))
}

fn table_row(text: &str, columns: &mut Option<Vec<String>>) -> Option<Sentence> {
    let cells: Vec<String> =
        text.trim_matches('|').split('|').take(16).map(|cell| cell.trim().into()).collect();
    let Some(columns) = columns else {
        // Capitals in a header do not mark names.
        *columns = Some(cells.iter().map(|cell| cell.to_lowercase()).collect());
        return None;
    };
    let subject = format!("{} {}", cells[0], columns[0]);
    let named =
        columns.iter().zip(&cells).skip(1).map(|(column, cell)| format!("{subject} {column}: {cell}"));
    let row = Sentence { text: cells.join(" | "), cells: named.collect(), ..Sentence::default() };
    text.contains(char::is_alphanumeric).then_some(row)
}

/// Without emphasis, link addresses and citation numbers.
fn plain(line: &str) -> String {
    let line = unescape(line).replace(['*', '`'], "");
    let mut plain = String::new();
    let mut rest = line.as_str();
    while let Some((before, (label, after))) =
        rest.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)))
    {
        let is_citation = label.chars().all(|letter| letter.is_ascii_digit() || "^, ".contains(letter));
        plain.extend([before, if is_citation { "" } else { label }]);
        let address = after.strip_prefix('(').and_then(|address| address.split_once(')'));
        rest = address.map_or(after, |(_, after)| after);
    }
    plain + rest
}

pub fn split(text: &str) -> Vec<&str> {
    const ABBREVIATIONS: [&str; 9] = ["e.g", "i.e", "vs", "approx", "Dr", "Mr", "Inc", "No", "U.S"];
    let mut sentences = Vec::new();
    let mut start = 0;
    for (at, letter) in text.char_indices() {
        let end = at + letter.len_utf8();
        let ends_here = match letter {
            '。' | '！' | '？' => !text[end..].starts_with('”'),
            '.' | '!' | '?' if text[end..].starts_with(' ') => {
                !ABBREVIATIONS.contains(&text[start..at].rsplit([' ', '(']).next().unwrap_or_default())
            }
            _ => false,
        };
        if ends_here {
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| sentence.contains(char::is_alphanumeric));
    sentences
}
