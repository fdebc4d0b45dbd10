//! Tells the creator what form its answer must have.

use tabcouncil_sdk::Brief;

const NO_TOOLS: &str = "A program reads your answer and writes the files, so put them in the answer itself: no \
    attachment, canvas or download.";

const EDIT_EXAMPLE: &str = "````
<<<<<<< SEARCH
the lines to change, copied from the file
=======
the lines that take their place
>>>>>>> REPLACE
````";

const EDIT_RULES: &str = "\
- SEARCH is whole lines, exactly as the file has them now, with their indentation.
- SEARCH must match one place only. Add neighbouring lines until it does, and otherwise keep it short.
- Give one block for each place. To insert, search for a line next to the place, and repeat it with the new lines.
- Only to replace most of a file, write `REWRITE:` in place of `FILE:`, and put its whole new text in the fence.";

const NO_ELISIONS: &str = "Never leave text out with a comment such as \"... rest unchanged\".";

const IF_STUCK: &str = "If the spec depends on a file that you were not given, do not guess its content: answer only \
    `MISSING_FILE: its name`. If you cannot go on without a decision from the user, answer only `QUESTION:` and what \
    you need to know. Decide small matters yourself.";

pub fn for_brief(brief: &Brief) -> String {
    let editable: Vec<&str> = brief.field("editable").unwrap_or_default().lines().collect();
    let is_revision = brief.field("notes").is_some();
    let mut paragraphs = vec![NO_TOOLS.to_owned()];
    if let Some(example) = editable.first() {
        let state = if is_revision {
            " Your earlier changes are already in, unless I said otherwise above."
        } else {
            ""
        };
        paragraphs.push(format!(
            "You can change {}.{state} Give only the changes, as search-and-replace blocks inside a code fence of \
             four backticks:\n\nFILE: {example}\n{EDIT_EXAMPLE}\n\n{EDIT_RULES}",
            listed(&editable)
        ));
    }
    match crate::single_file(brief) {
        Some(_) if !editable.is_empty() => paragraphs.push("No other file can be written.".into()),
        Some(name) => paragraphs.push(new_single_file(brief.field("output").unwrap_or(name))),
        None => paragraphs.push(new_files(brief.field("output").unwrap_or_default())),
    }
    if is_revision && !editable.is_empty() && crate::single_file(brief).is_none() {
        paragraphs.push(
            "A file that you do not mention stays as it is. To take back all that you did to a file, write a line \
             `WITHDRAW: its path`. If nothing more needs to change, answer only `NO_CHANGE`."
                .into(),
        );
    }
    paragraphs.push(format!("Change only what is asked for. {NO_ELISIONS}"));
    paragraphs.push(IF_STUCK.into());
    paragraphs.join("\n\n")
}

fn new_single_file(path: &str) -> String {
    let saved = if path.is_empty() { String::new() } else { format!(" It will be saved as `{path}`.") };
    format!("Give the whole result, and nothing else, inside one code fence of four backticks.{saved}")
}

/// `folder` is empty, or ends in `/`.
fn new_files(folder: &str) -> String {
    let place = match folder {
        "" => String::new(),
        _ => format!(" Only files under `{folder}` can be written, so every path starts with that."),
    };
    format!(
        "For each new file, write a line `FILE: {folder}path/of/the/file`, and then its whole text inside a code fence \
         of four backticks.{place} Other files may exist that you were not shown, so add none that the task does not \
         need. You cannot delete or rename a file of the user's."
    )
}

fn listed(paths: &[&str]) -> String {
    const NAMED_PATHS: usize = 20;
    let named: Vec<String> = paths.iter().take(NAMED_PATHS).map(|path| format!("`{path}`")).collect();
    let more = if paths.len() > NAMED_PATHS {
        ", and the other files that you have seen in that folder"
    } else {
        ""
    };
    format!("{}{more}", named.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_are_asked_for_only_where_there_is_a_file_to_edit() {
        let brief = Brief::new("task").with_field("target", "app.py").with_field("output", "src/app.py");
        let for_new_file = for_brief(&brief);
        assert!(for_new_file.contains("saved as `src/app.py`") && !for_new_file.contains("SEARCH"));
        let for_existing_file = for_brief(&brief.with_field("editable", "src/app.py"));
        assert!(for_existing_file.contains("FILE: src/app.py\n````\n<<<<<<< SEARCH"));
    }
}
