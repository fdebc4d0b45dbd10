//! `tabcouncil refine`

use std::path::{Path, PathBuf, is_separator};

use crate::cli::check::CheckFlag;
use crate::cli::{Context, Launch, RunFlags, provider_name};
use crate::input::{FileSet, TextFile, check_prompt_size, estimate_tokens, history};
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::refine::{RefineJob, Target, Work};

const MAX_RETRIES: u32 = 3;

/// Have one site create something and another review it, until it passes
#[derive(Default, clap::Args)]
#[command(after_help = r#"Examples:
  tabcouncil refine "Write the release notes" --spec CHANGELOG.md --out notes.md
  tabcouncil refine "Write a CSV splitter" --out split.py --check 'python3 -m py_compile "$TABCOUNCIL_DRAFT"'
  tabcouncil refine "A guide for new users" --review-only guide.md"#)]
pub struct Args {
    /// What to create, or - for standard input
    pub task: String,
    /// Write the result here once it passes: a file, or a folder ending in /
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// A file that is part of the spec; can be repeated
    #[arg(long, value_name = "FILE")]
    pub spec: Vec<PathBuf>,
    /// The provider that creates
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    pub creator: Option<String>,
    /// The provider that reviews
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    pub reviewer: Option<String>,
    /// How often the creator may mend its draft before you are asked [default: 3]
    #[arg(long, value_name = "N")]
    pub max_retries: Option<u32>,
    #[command(flatten)]
    pub check: CheckFlag,
    /// Give both roles your conversation with codex, claude or opencode
    #[arg(long, value_name = "SOURCE[:ID]")]
    pub history: Option<String>,
    /// Review this file or folder, and create nothing
    #[arg(long, value_name = "PATH", conflicts_with_all = ["out", "creator"])]
    pub review_only: Option<PathBuf>,
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Args {
    pub fn launch(self, context: &Context) -> Result<Launch, UserError> {
        let reader = &context.reader;
        let errands = self.check.errands(context, &self.flags.conduct)?;
        let task = reader.request(&self.task)?;
        let files = self.spec_files(context)?;
        let (work, skipped) =
            self.review_only.as_deref().map(|path| Work::read(reader, path)).transpose()?.unzip();
        let out = self.out.as_deref().map(|path| self.target(context, path)).transpose()?;
        let (history, note) =
            self.history.as_deref().map(|source| conversation(context, source)).transpose()?.unzip();
        let extra_bytes = history.as_ref().map_or(0, String::len) + work.as_ref().map_or(0, Work::bytes);
        check_prompt_size(files.after(task.clone()).len() + extra_bytes, "the spec")?;
        let job = RefineJob {
            task,
            files: files.clone(),
            history,
            out,
            creator: self.creator,
            reviewer: self.reviewer,
            max_retries: self.max_retries.unwrap_or(MAX_RETRIES),
            check: errands.is_some(),
            review_only: work,
        };
        let launch = Launch::new(Job::Refine(Box::new(job)), self.flags)
            .listing(&files)
            .listing(&skipped.unwrap_or_default());
        Ok(Launch { errands, notes: note.into_iter().collect(), ..launch })
    }

    fn spec_files(&self, context: &Context) -> Result<FileSet, UserError> {
        let read = |path: &PathBuf| {
            Ok(TextFile { path: path.display().to_string(), text: context.reader.file(path)? })
        };
        let mut files: Vec<TextFile> = self.spec.iter().map(read).collect::<Result<_, UserError>>()?;
        let others = self.flags.files(context)?;
        files.extend(others.files);
        Ok(FileSet { files, skipped: others.skipped })
    }

    fn target(&self, context: &Context, path: &Path) -> Result<Target, UserError> {
        if self.review_only.is_some() {
            return Err(UserError::usage("--review-only creates nothing for --out", "drop one of them"));
        }
        Target::new(&context.reader.resolve(path)?, path.to_string_lossy().ends_with(is_separator))
    }
}

/// The text, and a note on how much of it there is.
fn conversation(context: &Context, source: &str) -> Result<(String, String), UserError> {
    if context.reader.is_confined() {
        return Err(UserError::usage(
            "--history reads outside the project folder",
            "put what matters into the task",
        ));
    }
    let history::History { text, messages, origin } =
        history::load(source, context.reader.cwd(), &context.home)?;
    let (bytes, tokens) = (text.len(), estimate_tokens(&text));
    let note = format!(
        "history: {messages} messages from {origin} ({bytes} bytes, about {tokens} tokens) go to both roles"
    );
    Ok((text, note))
}
