//! Writes a draft to a spec, as new files or as edits to existing ones, and revises it.
//!
//! The prompt is the task. The fields are:
//! - `files`, `history` and `decisions`: the rest of the spec.
//! - `target`: the file's name, or `/` for a folder.
//! - `output`: the path of that file or folder, in the form in which `files` gives paths.
//! - `editable`: the files whose current text the creator has and may change, one path to a line.
//! - `notes`: what to fix.
//! - `draft`: the last draft, for a chat that has not seen it.
//! - `lost`, when a reply is judged: what the site's page did not keep of it.
//!
//! A reply is parsed into `{files, withdrawn}`, `{no_change}`, `{missing}` or `{question}`. Each file has a `path`,
//! and either its whole `text` or `edits` of `{search, replace}`. It may have `elisions`, the lines that seem to stand
//! for text that was left out; `possible_elisions`, which count only where they take the place of existing lines; and
//! `rewrite`, which says that most of the old text is meant to go. `withdrawn` lists the paths to take out of the draft.
//! The host checks the paths and applies the edits.

mod blocks;
mod documents;
mod edits;
mod elisions;
mod examples;
mod file_types;
mod instructions;
mod reply;

use role_kit::gate;
use role_kit::prompt::Prompt;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Value, json};

use crate::reply::{Content, File, Reply};

/// With its line numbers and the spec, a draft must fit into a prompt.
const DRAFT_BYTES: usize = 2 << 20;

struct Creator;

impl Role for Creator {
    fn profile() -> Profile {
        Profile::new("draft_creator", "Writes a draft to a spec, and fixes what a review finds")
    }

    fn frame(brief: &Brief) -> String {
        let prompt = match (brief.field("notes"), brief.field("draft")) {
            (None, _) => {
                Prompt::new("Do what this spec asks for, in the user's own language and terms.").spec(brief)
            }
            (Some(_), Some(draft)) => Prompt::new("Revise a draft that was written to this spec.")
                .spec(brief)
                .part("The draft, which is the current text of these files", draft),
            (Some(_), None) => Prompt::new("Your work is not finished.")
                .part("The user's decisions", brief.field("decisions")),
        };
        prompt
            .part("What to fix", brief.field("notes"))
            .part("Your answer", instructions::for_brief(brief).as_str())
            .in_language_of(&brief.prompt)
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        if answer.len() > DRAFT_BYTES {
            return Judgement::reject("the draft is over 2 MiB, which is too long to review");
        }
        let is_second_answer = brief.earlier_answer.is_some();
        let target = single_file(brief);
        let written =
            documents::written_out(brief, target).or_else(|| documents::offered(brief, target?, answer));
        let parsed = match written {
            Some(written) => written.and_then(|written| reply::parse(&written, target, is_second_answer)),
            None => reply::parse(answer, target, is_second_answer),
        };
        match (parsed.and_then(|reply| unless_altered(reply, brief, answer)), gate::check(answer)) {
            (Ok(Reply::Missing(name)), _) => Judgement::Accept(json!({ "files": [], "missing": name })),
            (Ok(Reply::Question(text)), _) => Judgement::Accept(json!({ "files": [], "question": text })),
            (Ok(Reply::NoChange), _) => Judgement::Accept(json!({ "files": [], "no_change": true })),
            (_, Err(reason)) => Judgement::Reject(reason),
            (Ok(Reply::Files { files, withdrawn }), _) => {
                let files: Vec<Value> = files.iter().map(file_as_json).collect();
                Judgement::Accept(json!({ "files": files, "withdrawn": withdrawn }))
            }
            (Err(reason), _) => {
                let instructions = instructions::for_brief(brief);
                let prompt =
                    format!("I could not use that, and saved none of it: {reason}.\n\n{instructions}");
                Judgement::ask_again(prompt, reason)
            }
        }
    }
}

/// Refuses files that the page has shown otherwise than the model wrote them.
fn unless_altered(reply: Reply, brief: &Brief, answer: &str) -> Result<Reply, &'static str> {
    let is_lost = |what| brief.field("lost").is_some_and(|lost| lost.split(' ').any(|word| word == what));
    let uses_tabs =
        ["files", "draft"].iter().filter_map(|name| brief.field(name)).any(|text| text.contains("\n\t"));
    match reply {
        Reply::Files { .. } if is_lost("fences") => Err(reply::INNER_FENCE),
        Reply::Files { .. } if is_lost("tabs") && uses_tabs && !answer.contains('\t') => {
            Err("the files are indented with tabs, and the page shows your code with spaces")
        }
        reply => Ok(reply),
    }
}

/// The name of the one file to write, or none for a folder.
fn single_file(brief: &Brief) -> Option<&str> {
    Some(brief.field("target").unwrap_or_default()).filter(|target| *target != "/")
}

fn file_as_json(File { path, content, is_rewrite }: &File) -> Value {
    let (elisions, possible) = (elisions::find(path, content), elisions::find_possible(path, content));
    match content {
        Content::Whole(text) => {
            json!({
                "path": path, "text": text, "rewrite": is_rewrite, "elisions": elisions, "possible_elisions": possible,
            })
        }
        Content::Edits(edits) => {
            let edits: Vec<Value> =
                edits.iter().map(|edit| json!({ "search": edit.search, "replace": edit.replace })).collect();
            json!({ "path": path, "edits": edits, "elisions": elisions, "possible_elisions": possible })
        }
    }
}

tabcouncil_sdk::role!(Creator);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_that_may_have_been_tabs_do_not_go_among_files_with_tabs() {
        let answer = "```c\nint f() {\n    return 1;\n}\n```";
        let is_accepted = |files: &str, lost: &str| {
            let brief = Brief::new("task").with_field("target", "a.c").with_field("files", files);
            matches!(Creator::judge(&brief.with_field("lost", lost), answer), Judgement::Accept(_))
        };
        assert!(!is_accepted("{\n\tb();\n}", "tabs"));
        assert!(is_accepted("{\n\tb();\n}", "tex") && is_accepted("{\n    b();\n}", "tabs"));
    }
}
