//! What `--dry-run` prints.

use serde_json::{Value, json};

use super::{lines, paragraphs};
use crate::engine::{Preview, RuledOut};
use crate::input::fenced;
use crate::request::PreparedRun;
use crate::service::DryRun;

fn total_tokens(dry_run: &DryRun) -> usize {
    dry_run.steps.iter().chain(&dry_run.judge).map(|step| step.tokens).sum()
}

fn attachments(run: &PreparedRun) -> impl Iterator<Item = (String, u64)> {
    let size = |path: &std::path::Path| path.metadata().map_or(0, |file| file.len());
    run.flags.attach.iter().map(move |path| (path.display().to_string(), size(path)))
}

pub fn dry_run_json(run: &PreparedRun, dry_run: &DryRun) -> Value {
    let attachments = attachments(run).map(|(path, bytes)| json!({ "path": path, "bytes": bytes }));
    json!({
        "dry_run": true,
        "kind": run.job.workflow().kind(),
        "steps": dry_run.steps,
        "judge": dry_run.judge,
        "files": run.files,
        "attachments": attachments.collect::<Vec<_>>(),
        "tokens": total_tokens(dry_run),
        "notes": run.notes,
        "warnings": dry_run.warnings,
    })
}

pub fn dry_run(run: &PreparedRun, dry_run: &DryRun) -> String {
    let headline =
        format!("Dry run: nothing was sent. In all, about {} tokens would be.", total_tokens(dry_run));
    let warnings = dry_run.warnings.iter().map(|warning| format!("warning: {warning}"));
    let files = (run.files.iter())
        .map(|file| format!("- file {}: {} bytes, about {} tokens", file.path, file.bytes, file.tokens));
    let uploads = attachments(run).map(|(path, bytes)| format!("- upload {path}: {bytes} bytes"));
    let opening = [headline, lines(run.notes.iter().cloned().chain(warnings)), lines(files.chain(uploads))];
    paragraphs(opening.into_iter().chain(dry_run.steps.iter().chain(&dry_run.judge).map(step)))
}

fn step(step: &Preview) -> String {
    let fact =
        |name: &str, value: String| if value.is_empty() { value } else { format!("- {name}: {value}") };
    let sites = |names: &[String]| {
        let is_conditional = names.iter().any(|name| step.if_signed_in.contains(name));
        names.join(", ") + if is_conditional { " (if signed in)" } else { "" }
    };
    let facts = [
        fact(
            "to",
            if step.provider.is_some() {
                sites(step.provider.as_slice())
            } else {
                "no provider is left".into()
            },
        ),
        fact("fallback", sites(&step.fallback)),
        fact("ruled out", RuledOut::summary(&step.ruled_out)),
        fact("role", step.role.clone().unwrap_or_default()),
        fact("tier", step.tier.map(|tier| tier.to_string()).unwrap_or_default()),
        fact("model", step.model.clone().unwrap_or_default()),
        fact("with", step.modes.join(", ")),
        fact("after", step.depends_on.join(", ")),
        fact("size", format!("{} bytes, about {} tokens", step.prompt.len(), step.tokens)),
    ];
    paragraphs([format!("## {}", step.id), lines(facts), fenced(&step.prompt)])
}
