//! Cuts Markdown into sentences, each with the heading and list item that it stands under.

use crate::text::{Fences, numbered, strip_prefix_ignoring_case, unescape, without_leader};

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub text: String,
    pub heading: String,
    /// It is the first thing said under its heading, or opens an item of the list that is.
    pub leads: bool,
    /// It is the first sentence of its passage.
    pub opens: bool,
    /// The number of its paragraph, table row, or list item with all that is nested in that.
    pub passage: usize,
    /// The number of its list item.
    pub item: Option<u32>,
    /// In a list item, a table row, or a paragraph that opens with a bold label.
    pub is_listed: bool,
    /// A heading, or a line of sources: it claims nothing.
    pub is_heading: bool,
    /// Somebody else's words: a block quotation, or the claim that is about to be checked.
    pub is_quoted: bool,
    /// For a table row: each cell after the first.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub struct Cell {
    /// The row's name and the column's.
    pub label: String,
    pub text: String,
}

const SOURCES: &[&str] =
    &["source", "sources", "references", "来源", "资料来源", "数据来源", "参考", "参考资料", "依据"];
/// Labels that open the check of one claim, and those that carry it on.
const RESTATING: &[&str] =
    &["claim", "statement", "original", "original claim", "原文", "说法", "原文说法", "原文表述"];
const JUDGING: &[&str] = &[
    "finding",
    "verdict",
    "result",
    "evidence",
    "assessment",
    "status",
    "correction",
    "check",
    "核查",
    "核查结果",
    "判定",
    "更正",
];

pub fn of(markdown: &str) -> Vec<Sentence> {
    let mut fences = Fences::default();
    let mut reader = Reader::default();
    for (number, line) in (1..).zip(markdown.lines()).filter(|(_, line)| !fences.is_code(line)) {
        reader.read(number, line);
    }
    reader.sentences
}

#[derive(Default)]
struct Reader {
    sentences: Vec<Sentence>,
    heading: String,
    /// The header of the table that is being read.
    columns: Option<Vec<String>>,
    items: u32,
    /// Under a numbered heading, such as "### 2. The fee", whose whole section is one passage.
    is_in_section: bool,
    /// The last line that was not nested.
    before: Sentence,
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) {
        let text = plain(without_leader(line));
        if text.starts_with('|') {
            let heading = self.heading.clone();
            let within = Sentence { heading, passage: number, is_listed: true, ..Sentence::default() };
            return self.sentences.extend(table_row(&text, &mut self.columns, within));
        }
        self.columns = None;
        if !text.is_empty() {
            let within = self.place(number, line, &text);
            self.sentences.extend(split(&text).into_iter().enumerate().map(|(at, text)| Sentence {
                text: text.into(),
                leads: within.leads && at == 0,
                opens: within.opens && at == 0,
                ..within.clone()
            }));
        }
    }

    /// What the sentences of a line have in common.
    fn place(&mut self, number: usize, line: &str, text: &str) -> Sentence {
        let before = &self.before;
        let is_nested = line.starts_with([' ', '\t']) && before.item.is_some();
        let is_bullet = line.starts_with(['-', '*', '+']) && line[1..].starts_with(' ');
        let own_item = numbered(line).map(|(number, _)| number).or(is_bullet.then_some(self.items + 1));
        let item = if is_nested { before.item } else { own_item };
        self.items = item.unwrap_or(self.items);

        let is_title = is_heading(line, text) && item.is_none();
        let is_restated = has_label(text, RESTATING) || strip_prefix_ignoring_case(text, "claim ").is_some();
        let opens_check = is_restated
            || line.strip_prefix('#').is_some_and(|title| numbered(title.trim_start_matches('#')).is_some());
        let carries_on = is_nested
            || (has_label(text, JUDGING) && before.is_listed)
            || (self.is_in_section && !is_title && !opens_check);
        let is_title = is_title && !opens_check && !carries_on;
        self.is_in_section =
            if line.starts_with('#') { opens_check } else { self.is_in_section && !line.starts_with("---") };

        // A line such as "Three things matter:" speaks only for the list that follows it.
        let is_past_list = self.heading.ends_with([':', '：']) && !before.is_heading && item.is_none();
        if is_title || is_past_list {
            self.heading.clear();
        }
        let is_labelled = !is_title && (line.starts_with("**") || line.starts_with(['✅', '❌', '⚠']));
        let within = Sentence {
            heading: self.heading.clone(),
            leads: !is_nested && (before.is_heading || (before.leads && before.item.and(item).is_some())),
            opens: !carries_on,
            passage: if carries_on { before.passage } else { number },
            item,
            is_listed: item.is_some() || opens_check || carries_on || is_labelled,
            is_heading: is_title || (!carries_on && has_label(text, SOURCES)),
            is_quoted: is_restated || line.trim_start().starts_with('>'),
            ..Sentence::default()
        };
        if is_title {
            self.heading = text.into();
        }
        if !is_nested {
            self.before = within.clone();
        }
        within
    }
}

fn is_heading(line: &str, text: &str) -> bool {
    let body = without_leader(line);
    let is_bold = body.starts_with("**") && body.ends_with("**") && body.matches("**").count() == 2;
    let is_title = is_bold && !text.ends_with(['.', '。']) && !text.contains([':', '：']);
    text.len() < 120 && (line.starts_with('#') || is_title || text.ends_with([':', '：']))
}

fn has_label(text: &str, labels: &[&str]) -> bool {
    text.split_once([':', '：']).is_some_and(|(label, _)| labels.contains(&label.to_lowercase().as_str()))
}

fn table_row(text: &str, columns: &mut Option<Vec<String>>, within: Sentence) -> Option<Sentence> {
    let cells: Vec<String> =
        text.trim_matches('|').split('|').take(16).map(|cell| cell.trim().into()).collect();
    let Some(columns) = columns else {
        // Capitals in a header do not mark names.
        *columns = Some(cells.iter().map(|cell| cell.to_lowercase()).collect());
        return None;
    };
    let named = columns.iter().zip(&cells).skip(1);
    let named =
        named.map(|(column, cell)| Cell { label: format!("{} {column}", cells[0]), text: cell.clone() });
    let heading = format!("{} {}", within.heading, columns[0]);
    let row = Sentence { text: cells.join(" | "), cells: named.collect(), heading, ..within };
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
    const ABBREVIATIONS: [&str; 14] =
        ["e.g", "i.e", "vs", "approx", "Dr", "Mr", "Inc", "No", "U.S", "St", "Mt", "Rev", "Rul", "Art"];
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
