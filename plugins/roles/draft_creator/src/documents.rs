//! A site may put the work into a document beside the chat, or offer it as a download, though it was asked not to. The
//! file is then that document or download, and never the remark that comes with it.

use role_kit::text::Fences;
use tabcouncil_sdk::{Brief, Value};

use crate::blocks::labelled_name;
use crate::edits::has_search_marker;
use crate::file_types::{base_name, extension, is_document, is_path, suits};
use crate::reply::UNNAMED_DRAFT;

const UNCLEAR: &str = "it is not clear which of your documents is which file";
const NOT_IN_REPLY: &str = "the file has to be written out in your reply, and not offered as a download";
/// A few sentences. Beside a download, a reply that is no longer only announces it.
const LONGEST_REMARK: usize = 500;

/// The reply as it would be with each document written into it as a file. None if it has no documents.
/// `target` is the name of the one file to write, or none for a folder.
pub fn written_out(brief: &Brief, target: Option<&str>) -> Option<Result<String, &'static str>> {
    let documents: Value = brief.field("answer_documents")?.parse().ok()?;
    let documents = documents.as_array()?;
    let remark = brief.field("answer_remark").unwrap_or_default();
    let written = documents.iter().map(|document| {
        let [title, name, text] = ["title", "name", "text"].map(|key| document[key].as_str());
        let (title, name, text) = (title.unwrap_or_default(), name.unwrap_or_default(), text.ok_or(UNCLEAR)?);
        let is_prose = extension(name) == "md";
        match target {
            _ if is_prose && names_files(text) => Ok(text.into()),
            Some(path) if documents.len() == 1 || base_name(title) == path => {
                let fits = if is_prose {
                    is_document(path)
                } else {
                    path == UNNAMED_DRAFT || suits(extension(name), path)
                };
                fits.then(|| as_file(path, text)).ok_or(UNCLEAR)
            }
            None if is_path(title) => Ok(as_file(title, text)),
            _ => Err(UNCLEAR),
        }
    });
    let remark = (names_files(remark) || asks_user(remark)).then(|| Ok(remark.to_owned()));
    Some(remark.into_iter().chain(written).collect::<Result<Vec<_>, _>>().map(|parts| parts.join("\n\n")))
}

/// The same for the one file `path`, if the reply offers it as a download. None if the work is in `answer` itself.
pub fn offered(brief: &Brief, path: &str, answer: &str) -> Option<Result<String, &'static str>> {
    let files: Value = brief.field("answer_files")?.parse().ok()?;
    if names_files(answer) || asks_user(answer) {
        return None;
    }
    let is_remark = answer.len() <= LONGEST_REMARK && !answer.contains("```");
    let texts =
        files.as_array()?.iter().filter_map(|file| Some((file["title"].as_str()?, file["text"].as_str()?)));
    let named = texts.clone().find(|(title, _)| base_name(title) == base_name(path));
    let alike: Vec<_> = texts
        .filter(|(title, _)| path == UNNAMED_DRAFT || extension(title) == extension(path))
        .filter(|(_, text)| is_remark || text.len() > answer.len())
        .collect();
    match (named, alike.as_slice()) {
        (Some((_, text)), _) | (None, &[(_, text)]) => Some(Ok(as_file(path, text))),
        (None, []) if !is_remark => None,
        _ => Some(Err(NOT_IN_REPLY)),
    }
}

/// Whether a text is in the form that the creator was asked for, with labelled files or edits.
fn names_files(text: &str) -> bool {
    let mut fences = Fences::default();
    let mut is_labelled = false;
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    has_search_marker(text)
        || lines.any(|line| {
            let is_code = fences.is_code(line);
            std::mem::replace(&mut is_labelled, !is_code && labelled_name(line).is_some()) && is_code
        })
}

fn asks_user(remark: &str) -> bool {
    ["QUESTION:", "MISSING_FILE:"].iter().any(|label| remark.replace('\\', "").contains(label))
}

fn as_file(path: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(3) + 1);
    format!("FILE: `{path}`\n{fence}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}

#[cfg(test)]
mod tests {
    use tabcouncil_sdk::{Judgement, Role, json};

    use super::*;

    /// The path and text of each file, or None if the creator is asked again.
    fn files(target: &str, remark: &str, documents: &[[&str; 3]]) -> Option<Vec<(String, String)>> {
        let listed =
            documents.iter().map(|[title, name, text]| json!({ "title": title, "name": name, "text": text }));
        let brief = Brief::new("task")
            .with_field("target", target)
            .with_field("answer_remark", remark)
            .with_field("answer_documents", &Value::from_iter(listed).to_string());
        let Judgement::Accept(parsed) =
            crate::Creator::judge(&brief, &format!("{}\n{remark}", documents[0][2]))
        else {
            return None;
        };
        let text = |file: &Value, key: &str| file[key].as_str().unwrap().to_owned();
        Some(
            parsed["files"].as_array()?.iter().map(|file| (text(file, "path"), text(file, "text"))).collect(),
        )
    }

    #[test]
    fn the_file_is_the_document_and_not_the_remark() {
        let guide = "Read this first.\n\n```sh\nmake\n```\n\nAny questions?\n";
        let remark = "I've written it. Open it so:\n\n```sh\nless guide.md\n```\n\nWould you like more?";
        let saved = files("guide.md", remark, &[["Guide", "Guide.md", guide]]);
        assert_eq!(saved, Some(vec![("guide.md".into(), guide.into())]));
        let saved = files(
            "/",
            "Done.",
            &[["a/__init__.py", "a___init__.py", "x = 1\n"], ["b.md", "b.md", "Text.\n"]],
        );
        assert_eq!(
            saved,
            Some(vec![("a/__init__.py".into(), "x = 1\n".into()), ("b.md".into(), "Text.\n".into())])
        );
    }

    #[test]
    fn a_document_in_the_form_that_was_asked_for_is_read_as_a_reply() {
        let saved = files("/", "Done.", &[["Files", "Files.md", "FILE: a.py\n\n```python\nx = 1\n```\n"]]);
        assert_eq!(saved, Some(vec![("a.py".into(), "x = 1\n".into())]));
    }

    #[test]
    fn the_file_is_the_download_and_not_the_remark() {
        let saved = |answer: &str, offered: Value| {
            let brief = Brief::new("task").with_field("target", "guide.md");
            let brief = brief.with_field("answer_files", &offered.to_string());
            let Judgement::Accept(parsed) = crate::Creator::judge(&brief, answer) else { return None };
            parsed["files"][0]["text"].as_str().map(|text| text.trim().to_owned())
        };
        let remark = "I've written the guide.\n\n[Download it](sandbox:/mnt/data/Tides.md)";
        let file = |title: &str, text: Option<&str>| json!({ "title": title, "text": text });
        let (guide, table) = (file("Tides.md", Some("# Tides\n")), file("tides.csv", Some("1,2\n")));
        assert_eq!(saved(remark, json!([table, guide])).as_deref(), Some("# Tides"));
        assert_eq!(
            saved(remark, json!([guide, file("guide.md", Some("# Ours\n"))])).as_deref(),
            Some("# Ours")
        );
        assert_eq!(saved(remark, json!([file("guide.docx", None)])), None);
        let essay = format!("# Mills\n\n{}", "They ground grain on the ebb. ".repeat(30));
        assert_eq!(saved(&essay, json!([table, guide])).as_deref(), Some(essay.trim()));
    }

    #[test]
    fn documents_that_may_not_be_the_file_are_asked_about() {
        assert_eq!(files("a.py", "Done.", &[["Notes", "Notes.md", "About the code.\n"]]), None);
        assert_eq!(files("a.md", "Done.", &[["One", "One.md", "One.\n"], ["Two", "Two.md", "Two.\n"]]), None);
        assert_eq!(files("/", "Done.", &[["Tide helper", "Tide helper.py", "x = 1\n"]]), None);
    }
}
