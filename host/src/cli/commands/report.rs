//! `tabcouncil report`

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::cli::terminal;
use crate::model::{Exit, RunView, UserError};
use crate::platform;
use crate::render::{self, sharing};
use crate::request::Context;
use crate::service::{Detail, HostRequest};

/// Write a run with its answers as one HTML page that needs no network, or as Markdown
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil report 7 --out report.html\n  tabcouncil report 7 --out notes.md --prompts"
)]
pub struct Args {
    /// The run's number or id, or `last`
    run: String,
    /// The file to write, as Markdown if it ends in .md, or - for standard output [default: tabcouncil-RUN.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Include the prompts with their files and history, the models' reasoning, and links to the chats
    #[arg(long)]
    prompts: bool,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let request =
            HostRequest::Show { run: context.find_run(self.run).await?, detail: Detail::Everything };
        let mut run: RunView = context.client().call(&request).await?;
        if !self.prompts {
            sharing::leave_out_inputs(&mut run, context.home.root());
        }
        sharing::mask_secrets(&mut run);
        let out = self.out.unwrap_or_else(|| format!("tabcouncil-{}.html", run.number).into());
        let page = if is_markdown(&out) { render::markdown(&run) } else { html(&run)? };
        if out == Path::new("-") {
            terminal::print(&page);
            return Ok(Exit::Success);
        }
        let path = context.reader.resolve(&out)?;
        let shown = path.display().to_string();
        (path
            .parent()
            .map_or(Ok(()), std::fs::create_dir_all)
            .and_then(|()| platform::write_private(&path, terminal::escape_for_file(&page).as_bytes())))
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

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["md", "markdown"].iter().any(|it| ending.eq_ignore_ascii_case(it)))
}

fn html(run: &RunView) -> Result<String, UserError> {
    render::html::page(run).map_err(|error| {
        let hint = format!("`tabcouncil show {}` prints it as text", run.number);
        UserError::run(format!("cannot lay out run {}: {error}", run.number), hint)
    })
}
