//! The markers that ChatGPT draws as citation pills, names and widgets. `content_references` describes each.

use tabcouncil_sdk::decode::{Decoded, ValueExt, replace_markers};
use tabcouncil_sdk::{Value, serde_json};

/// A marker is `OPENING kind SEPARATOR arguments CLOSING`, in characters for private use.
const OPENING: &str = "\u{e200}";
const CLOSING: char = '\u{e201}';
const SEPARATOR: char = '\u{e202}';
/// Older markers, which count only where a reference lists them: `【3†source】`, and the bounds of a cited passage.
const LISTED_OPENINGS: [&str; 4] = ["【", "\u{e203}", "\u{e204}", "\u{e206}"];

/// Moves the citations to `decoded`. `None` if a marker stands for something that only the page can show.
pub fn remove(text: &str, references: &[&Value], decoded: &mut Decoded) -> Option<String> {
    for reference in references.iter().filter(|reference| !reference["type"].text().starts_with("image")) {
        let pages = ["items", "sources"].into_iter().flat_map(|name| reference[name].items());
        for page in pages.chain([*reference]) {
            for page in [page].into_iter().chain(page["supporting_websites"].items()) {
                decoded.cite(page["title"].text(), page["url"].text());
            }
        }
    }
    let listed = |rest: &str| {
        let markers = references.iter().map(|reference| (reference["matched_text"].text(), *reference));
        markers.into_iter().find(|(marker, _)| !marker.is_empty() && rest.starts_with(marker))
    };
    let mut is_readable = true;
    let mut text = replace_markers(text, OPENING, |rest| {
        let inside = rest[OPENING.len()..].split(OPENING).next()?;
        let Some((inside, _)) = inside.split_once(CLOSING) else {
            // The answer was cut in the middle of a citation.
            let is_cut = rest.len() == OPENING.len() + inside.len()
                && inside.starts_with("cite")
                && !inside.contains(char::is_whitespace);
            return is_cut.then(|| (rest.len(), String::new()));
        };
        let shown = shown_text(inside, listed(rest).map(|(_, reference)| reference));
        is_readable &= shown.is_some();
        Some((OPENING.len() + inside.len() + CLOSING.len_utf8(), shown?))
    });
    for opening in LISTED_OPENINGS {
        text = replace_markers(&text, opening, |rest| Some((listed(rest)?.0.len(), String::new())));
    }
    is_readable.then_some(text)
}

/// What a marker adds to the answer's words.
fn shown_text(inside: &str, reference: Option<&Value>) -> Option<String> {
    match inside.split_once(SEPARATOR).unwrap_or((inside, "")) {
        ("cite" | "filecite", _) => Some(String::new()),
        ("entity", arguments) => serde_json::from_str::<Value>(arguments).ok()?[1].as_str().map(String::from),
        _ => reference?["alt"].as_str().map(String::from),
    }
}
