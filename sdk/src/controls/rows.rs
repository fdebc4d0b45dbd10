//! Splits a menu's rows into their texts, since a name often runs straight into its description.

use crate::{Element, Page, Result, plain_text};

pub struct Row {
    pub element: Element,
    /// Its separate texts, in order. There is at least one.
    pub texts: Vec<String>,
}

/// The visible rows that have any text.
pub fn read(page: &Page, selector: &str) -> Result<Vec<Row>> {
    let rows = page.query(selector)?;
    // In document order, each row is followed by what it holds.
    let with_parts =
        page.query(&format!(":is({selector}), :is({selector}) :is(span, div, p, button, b, small)"))?;
    let mut parts: Vec<Vec<String>> = Vec::new();
    for element in with_parts {
        let is_next_row = rows
            .get(parts.len())
            .is_some_and(|row| (&row.text, &row.attributes) == (&element.text, &element.attributes));
        match parts.last_mut() {
            Some(of_row) if !is_next_row => of_row.push(element.label()),
            _ => parts.push(Vec::new()),
        }
    }
    parts.resize(rows.len(), Vec::new());
    let rows = rows
        .into_iter()
        .zip(parts)
        .map(|(element, parts)| Row { texts: split(&element.text, &parts), element });
    Ok(rows.filter(|row| row.element.visible && !row.texts.is_empty()).collect())
}

/// Cuts `text` at its line breaks, and at the ends of the `parts` that it holds.
fn split(text: &str, parts: &[String]) -> Vec<String> {
    let whole = plain_text(text);
    let mut cuts = vec![0, whole.len()];
    let mut cut_around = |pieces: &mut dyn Iterator<Item = String>| {
        let mut from = 0;
        for piece in pieces.filter(|piece| !piece.is_empty()) {
            // A part may lie inside the one before it, so the search goes on from that one's start.
            if let Some(at) = whole[from..].find(&piece) {
                from += at;
                cuts.extend([from, from + piece.len()]);
            }
        }
    };
    cut_around(&mut text.lines().map(plain_text));
    cut_around(&mut parts.iter().cloned());
    cuts.sort_unstable();
    let is_version = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '.');
    let mut texts: Vec<String> = Vec::new();
    for piece in cuts.windows(2).map(|cut| whole[cut[0]..cut[1]].trim()).filter(|piece| !piece.is_empty()) {
        match texts.last_mut() {
            // A version may have an element of its own, before the rest of the name or after it.
            Some(last) if is_version(last) || is_version(piece) => *last = format!("{last} {piece}"),
            _ => texts.push(piece.into()),
        }
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn a_name_is_parted_from_its_description() {
        let cases: [(&str, &[&str], &[&str]); 7] = [
            (
                "Opus 5.5\u{200b}For everyday work",
                &["Opus 5.5", "For everyday work"],
                &["Opus 5.5", "For everyday work"],
            ),
            ("MediumRecommended", &["Recommended"], &["Medium", "Recommended"]),
            ("X Pro\nThe best X", &[], &["X Pro", "The best X"]),
            ("K\u{200b}3.1 Pro", &["K3.1 Pro"], &["K3.1 Pro"]),
            ("Opus 5.5 New", &["Opus 5.5", "Opus", "5.5", "New"], &["Opus 5.5", "New"]),
            ("3.1 Pro", &["3.1", "Pro"], &["3.1 Pro"]),
            (" ", &[], &[]),
        ];
        for (text, parts, expected) in cases {
            let parts: Vec<_> = parts.iter().map(ToString::to_string).collect();
            assert_eq!(split(text, &parts), expected, "{text}");
        }
    }
}
