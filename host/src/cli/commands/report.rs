//! `tabcouncil report`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::cli::terminal;
use crate::model::{Exit, RunView, UserError};
use crate::platform;
use crate::request::Context;
use crate::service::{Detail, HostRequest};
use crate::store::RunRef;

/// Write a run as one HTML page, with its answers, that needs no network
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tabcouncil report 7 --out report.html")]
pub struct Args {
    /// The run's number or id
    run: String,
    /// The file to write, or - for standard output [default: tabcouncil-RUN.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Include the prompts, with the files and history that went into them
    #[arg(long)]
    prompts: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let request = HostRequest::Show { run: RunRef(self.run), detail: Detail::Everything };
        let mut run: RunView = context.client().call(&request).await?;
        if !self.prompts {
            leave_out_prompts(&mut run);
        }
        let page = crate::render::html::page(&run).map_err(|error| {
            let hint = format!("`tabcouncil show {}` prints it as text", run.number);
            UserError::run(format!("cannot lay out run {}: {error}", run.number), hint)
        })?;
        let out = self.out.unwrap_or_else(|| format!("tabcouncil-{}.html", run.number).into());
        if out == Path::new("-") {
            terminal::print(&page);
            return Ok(Exit::Success);
        }
        let path = context.reader.resolve(&out)?;
        let shown = path.display().to_string();
        (path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| platform::write_private(&path, page.as_bytes())))
        .map_err(|error| {
            UserError::input(
                format!("cannot write {shown}: {error}"),
                "give `--out` a file that you can write",
            )
        })?;
        match context.json() {
            true => terminal::print_json(&json!({ "path": shown })),
            false => terminal::print(&shown),
        }
        Ok(Exit::Success)
    }
}

fn leave_out_prompts(run: &mut RunView) {
    // The title is the start of the first prompt.
    run.title = format!("Run {}", run.number);
    run.steps.iter_mut().for_each(|step| step.prompt = None);
}
