//! Reads search-and-replace blocks and unified diffs. Both become edits that the host finds by their text alone,
//! since models get line numbers wrong.

use crate::blocks::{Block, bare_name, labelled_name};

#[derive(Debug, Default, PartialEq)]
pub struct Edit {
    /// Set if the code block itself names the file.
    pub path: Option<String>,
    pub search: String,
    pub replace: String,
}

const MALFORMED: &str = "a search-and-replace block lacks one of its three marker lines";
const DIVIDER: &str = "=======";

/// Models miscount the seven characters of a marker.
fn is_marker(line: &str, mark: char, word: &str) -> bool {
    let line = line.trim_end();
    let rest = line.trim_start_matches(mark);
    (4..=9).contains(&(line.len() - rest.len())) && rest.trim_start().eq_ignore_ascii_case(word)
}

pub fn has_search_marker(text: &str) -> bool {
    text.lines()
        .map(str::trim_start)
        .any(|line| is_marker(line, '<', "SEARCH") || is_marker(line, '>', "REPLACE"))
}

pub fn search_and_replace(text: &str) -> Result<Vec<Edit>, &'static str> {
    let (mut edits, mut path) = (Vec::new(), None);
    let mut open: Option<Vec<&str>> = None;
    for line in text.split_inclusive('\n') {
        let (starts, ends) = (is_marker(line, '<', "SEARCH"), is_marker(line, '>', "REPLACE"));
        match &mut open {
            None if starts => open = Some(Vec::new()),
            None if line.trim().is_empty() || line.starts_with("```") => {}
            None => match labelled_name(line).or_else(|| bare_name(line)) {
                Some(name) => path = Some(name.path),
                None => return Err("a code fence has text outside its search-and-replace blocks"),
            },
            Some(_) if starts => return Err(MALFORMED),
            Some(lines) if ends => {
                let divider = divider_in(lines)?;
                let (search, replace) = (lines[..divider].concat(), lines[divider + 1..].concat());
                edits.push(Edit { path: path.clone(), search, replace });
                open = None;
            }
            Some(lines) => lines.push(line),
        }
    }
    if open.is_some() { Err(MALFORMED) } else { Ok(edits) }
}

fn divider_in(lines: &[&str]) -> Result<usize, &'static str> {
    let mut found: Vec<usize> = (0..lines.len()).filter(|&index| is_marker(lines[index], '=', "")).collect();
    if found.iter().any(|&index| lines[index].trim_end() == DIVIDER) {
        found.retain(|&index| lines[index].trim_end() == DIVIDER);
    }
    match found[..] {
        [index] => Ok(index),
        [] => Err(MALFORMED),
        _ => Err(
            "a block has several `=======` lines; if the file has such a line, give a unified diff instead",
        ),
    }
}

pub fn is_diff(block: &Block) -> bool {
    let text = block.text.trim_start();
    let has_headers =
        text.starts_with("--- ") && text.lines().nth(1).is_some_and(|line| line.starts_with("+++ "));
    let openings = ["diff --git ", "@@ ", "@@\n", "*** Begin Patch"];
    ["diff", "patch", "udiff"].contains(&&*block.language)
        || has_headers
        || openings.iter().any(|opening| text.starts_with(opening))
}

/// Also reads the `*** Begin Patch` form that OpenAI's models write.
pub fn unified_diff(text: &str) -> Result<Vec<Edit>, &'static str> {
    const CANNOT_DELETE: &str = "a file cannot be deleted or renamed";
    const DELETIONS: [&str; 4] = ["deleted file mode", "rename from ", "*** Delete File:", "*** Move to:"];
    const SEPARATORS: [&str; 6] = ["@@", "diff --git ", "index ", "new file mode", "*** ", "\\ "];
    let mut hunks: Vec<Vec<&str>> = vec![Vec::new()];
    let mut paths = vec![None];
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let new_header = lines.next_if(|next| line.starts_with("--- ") && next.starts_with("+++ "));
        let named = ["*** Update File: ", "*** Add File: "].iter().find_map(|label| line.strip_prefix(label));
        let path = new_header.map(|header| path_in_headers(line, header)).or(named);
        if path == Some("/dev/null") || DELETIONS.iter().any(|start| line.starts_with(start)) {
            return Err(CANNOT_DELETE);
        }
        if line.starts_with("\\ ") {
            continue;
        }
        if path.is_some() || SEPARATORS.iter().any(|start| line.starts_with(start)) {
            paths.push(path.or(paths[paths.len() - 1]));
            hunks.push(Vec::new());
        } else if let Some(hunk) = hunks.last_mut() {
            hunk.push(line);
        }
    }
    let edits = hunks.iter().zip(paths).map(|(hunk, path)| edit_of(hunk, path));
    let edits: Vec<Edit> = edits.filter(|edit| edit.search != edit.replace).collect();
    if edits.is_empty() { Err("the diff changes nothing") } else { Ok(edits) }
}

fn path_in_headers<'a>(old: &'a str, new: &'a str) -> &'a str {
    let [old, new] = [old, new].map(|header| header[4..].split('\t').next().unwrap_or_default().trim());
    new.strip_prefix("b/").filter(|_| old.starts_with("a/") || old == "/dev/null").unwrap_or(new)
}

fn edit_of(hunk: &[&str], path: Option<&str>) -> Edit {
    let mut edit = Edit { path: path.map(str::to_owned), ..Edit::default() };
    let end = hunk.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
    for line in &hunk[..end] {
        // A line of context often loses its leading space.
        let text = line.strip_prefix(['+', '-', ' ']).unwrap_or(line);
        if !line.starts_with('+') {
            edit.search.extend([text, "\n"]);
        }
        if !line.starts_with('-') {
            edit.replace.extend([text, "\n"]);
        }
    }
    edit
}
