//! Writes a table in GitHub's pipe syntax.

use htmd::node::Node;

use super::inline::InlineRun;
use super::nodes::{attribute, children};
use super::spelling::InlinePlace;

/// A page may claim any span; past this, the empty cells would only waste memory.
const MAX_SPAN: usize = 64;

pub fn write(table: &Node) -> String {
    let rows = rows(table);
    let grid = grid(&rows);
    let width = grid.iter().map(Vec::len).max().unwrap_or(0);
    let Some((header, body)) = grid.split_first().filter(|_| width > 0) else { return String::new() };

    let mut rules: Vec<String> =
        cells(&rows[0]).flat_map(|cell| vec![rule(&cell).to_owned(); span(&cell, "colspan")]).collect();
    rules.resize(width, "---".to_owned());
    let mut header = header.clone();
    header.resize(width, String::new());
    let lines = [&header, &rules].into_iter().chain(body).map(|row| format!("| {} |", row.join(" | ")));
    let text = lines.collect::<Vec<_>>().join("\n");

    match children(table).find(|child| child.tag_name() == Some("caption")) {
        Some(caption) => {
            format!("{}\n\n{text}", InlineRun::of(&caption, InlinePlace::Paragraph)).trim_start().to_owned()
        }
        None => text,
    }
}

fn rows<'a>(table: &Node<'a>) -> Vec<Node<'a>> {
    children(table)
        .flat_map(|section| children(&section))
        .filter(|row| row.tag_name() == Some("tr"))
        .collect()
}

fn cells<'a>(row: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    children(row).filter(|cell| matches!(cell.tag_name(), Some("th" | "td")))
}

/// Markdown has no spans, so the places that one covers are left empty and the columns stay in line.
fn grid(rows: &[Node]) -> Vec<Vec<String>> {
    let mut covered_until: Vec<usize> = Vec::new();
    let mut grid = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let mut texts = Vec::new();
        for cell in cells(row) {
            while covered_until.get(texts.len()).is_some_and(|&until| until > index) {
                texts.push(String::new());
            }
            let (from, to) = (texts.len(), texts.len() + span(&cell, "colspan"));
            texts.push(InlineRun::of(&cell, InlinePlace::Cell).replace('|', "\\|"));
            texts.resize(to, String::new());
            covered_until.resize(covered_until.len().max(to), 0);
            covered_until[from..to].fill(index + span(&cell, "rowspan"));
        }
        grid.push(texts);
    }
    grid
}

fn span(cell: &Node, name: &str) -> usize {
    attribute(cell, name).and_then(|span| span.parse().ok()).unwrap_or(1).clamp(1, MAX_SPAN)
}

fn rule(cell: &Node) -> &'static str {
    let align = attribute(cell, "align").or_else(|| attribute(cell, "style")).unwrap_or_default();
    match align.trim_start_matches("text-align:").trim() {
        "left" => ":---",
        "center" => ":---:",
        "right" => "---:",
        _ => "---",
    }
}
