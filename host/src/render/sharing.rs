//! Prepares a run for a report, which may be passed on.

use std::path::Path;

use serde_json::{Value, json};

use crate::input::secrets::{Masks, Unmasked};
use crate::model::{RunKind, RunView};

/// Leaves only what the sites answered, and how. `home` is tabcouncil's home folder.
pub fn leave_out_inputs(run: &mut RunView, home: &Path) {
    // The title is the start of the first prompt.
    run.title = format!("Run {}", run.number);
    // They name the files that were skipped, and say where secrets are.
    if !run.warnings.is_empty() {
        run.warnings = vec![format!("This run has warnings, which `tabcouncil show {}` prints.", run.number)];
    }
    for step in &mut run.steps {
        // Reasoning mostly begins by restating the prompt, and the address leads to the chat that holds it.
        (step.prompt, step.reasoning, step.url) = (None, None, None);
    }
    if run.kind == RunKind::Refine {
        leave_out_local_verdicts(run);
    }
    edit_own_words(run, &mut |text| without_folders(text, home));
}

/// A title and a check's output are stored with no masks, and so are the prompts of a run with `--allow-secrets`.
pub fn mask_secrets(run: &mut RunView) {
    let mut masks = Masks::new(&run.run_id);
    let mut masked = |text: &str| {
        let mut results = masks.apply(&[Unmasked { text, file: None }]);
        results.pop().and_then(|masked| masked.text).unwrap_or_else(|| text.into())
    };
    let prompts = run.steps.iter_mut().filter_map(|step| step.prompt.as_mut());
    prompts.chain([&mut run.title]).for_each(|text| *text = masked(text));
    edit_own_words(run, &mut masked);
}

/// A check's output, and a remark on an edit that did not apply, quote the person's own files.
fn leave_out_local_verdicts(run: &mut RunView) {
    let mut last_remark = None;
    for round in run.result.get_mut("rounds").and_then(Value::as_array_mut).into_iter().flatten() {
        last_remark = match round["judged_by"].as_str() {
            Some("review" | "creator") => None,
            Some("check") => Some("The draft failed its check."),
            _ => Some("The draft could not be applied."),
        };
        if let Some(remark) = last_remark {
            round["notes"] = json!(remark);
        }
    }
    if let Some(remark) = last_remark {
        (run.result["notes"], run.result["escalation"], run.detail) = (json!(remark), Value::Null, None);
    }
    for path in run.result.get_mut("artifacts").and_then(Value::as_array_mut).into_iter().flatten() {
        *path = json!(file_name(Path::new(path.as_str().unwrap_or_default())));
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn without_folders(text: &str, home: &Path) -> String {
    let folders = [(Some(home.to_owned()), "…"), (std::env::home_dir(), "~")];
    folders.into_iter().fold(text.into(), |text, (folder, mark)| match folder {
        Some(folder) if folder.parent().is_some() => text.replace(&*folder.to_string_lossy(), mark),
        _ => text,
    })
}

/// Changes each text that tabcouncil wrote about the run, as opposed to the answers.
fn edit_own_words(run: &mut RunView, edit: &mut dyn FnMut(&str) -> String) {
    let of_steps = run.steps.iter_mut().flat_map(|step| {
        step.notes.iter_mut().chain(step.attempts.iter_mut().filter_map(|attempt| attempt.detail.as_mut()))
    });
    of_steps.chain(&mut run.detail).for_each(|text| *text = edit(text));
    if run.kind == RunKind::Refine {
        edit_strings(&mut run.result, edit);
    }
}

fn edit_strings(value: &mut Value, edit: &mut dyn FnMut(&str) -> String) {
    match value {
        Value::String(text) => *text = edit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| edit_strings(item, edit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| edit_strings(field, edit)),
        _ => {}
    }
}
