//! Writes a draft to a spec, and mends it.
//!
//! The prompt is the task. Fields: `files`, `history` and `decisions` (the rest of the spec), `target` (the file's
//! name, or `/` for a folder), `notes` (what to mend) and `draft` (the last draft, for a chat that has not seen it).

mod draft;

use role_kit::prompt::Prompt;
use role_kit::sections::after_label;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, json};

/// With its line numbers and the spec, a draft must fit into a prompt.
const DRAFT_BYTES: usize = 2 << 20;
const FOLDER: &str = "/";
const ONE_FILE: &str = "Give the whole result, and nothing else, inside one code fence of four backticks.";
const MANY_FILES: &str = "Give every file in full. Before each, put a line `FILE: relative/path`, then its content \
    inside a code fence of four backticks.";
const IF_MISSING: &str = "If the spec depends on a file that you were not given, do not guess its content. Answer \
    only with a line `MISSING_FILE: its name`.";

struct Creator;

impl Role for Creator {
    fn profile() -> Profile {
        Profile::new("draft_creator", "Writes a draft to a spec, and mends what a review finds")
    }

    fn frame(brief: &Brief) -> String {
        let prompt = match (brief.field("notes"), brief.field("draft")) {
            (None, _) => Prompt::new("Create what this spec asks for, in the user's own language and terms.")
                .spec(brief),
            (Some(_), Some(draft)) => Prompt::new("Mend a draft that was written to this spec.")
                .spec(brief)
                .part("The draft", draft),
            (Some(_), None) => Prompt::new("Your draft is not finished.")
                .part("The user's decisions", brief.field("decisions")),
        };
        let notes = brief
            .field("notes")
            .map(|notes| format!("{notes}\n\nMend only these, and leave the rest as it is."));
        let answer = format!("{} {IF_MISSING}", form(brief));
        prompt
            .part("What to mend", notes.as_deref())
            .part("Your answer", answer.as_str())
            .in_language_of(&brief.prompt)
    }

    /// Parses into `{files: [{path, text}], missing}`. The host checks the paths.
    fn judge(brief: &Brief, answer: &str) -> Judgement {
        if answer.len() > DRAFT_BYTES {
            return Judgement::reject("the draft is over 2 MiB, which is too long to review");
        }
        let mut lines = if answer.len() < 1000 && !answer.contains("```") { answer } else { "" }.lines();
        if let Some(name) = lines.find_map(|line| after_label(line, "MISSING_FILE|MISSING\\_FILE")) {
            return Judgement::Accept(json!({ "files": [], "missing": name.trim_matches('`') }));
        }
        role_kit::gated(answer, || {
            let target = brief.field("target").unwrap_or_default();
            let files = if target == FOLDER {
                draft::files(answer)
            } else {
                draft::file(answer, target).map(|text| vec![(target.into(), text)])
            };
            match files {
                Ok(files) => {
                    let files: Vec<_> =
                        files.iter().map(|(path, text)| json!({ "path": path, "text": text })).collect();
                    Judgement::Accept(json!({ "files": files }))
                }
                Err(reason) => {
                    Judgement::ask_again(format!("I could not use that: {reason}. {}", form(brief)), reason)
                }
            }
        })
    }
}

fn form(brief: &Brief) -> String {
    match brief.field("target") {
        Some(FOLDER) => MANY_FILES.into(),
        Some(name) if !name.is_empty() => format!("{ONE_FILE} It will be saved as `{name}`."),
        _ => ONE_FILE.into(),
    }
}

tabcouncil_sdk::role!(Creator);
