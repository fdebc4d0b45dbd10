//! The flags that every run takes. Each field is both a flag of the command line and an argument that MCP can read.
//!
//! A flag that the host acts on also has a field in [`RunOptions`], which is stored with the run.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::context::Context;
use super::save::save_folder;
use super::values::{self, provider_name};
use crate::input::{FileSet, parse_duration, unreadable};
use crate::model::{RunOptions, Tier, UserError};
use crate::service::{Attach, CallerSettings};

/// Enough for the slowest models to think, and a caller that waits is not kept for an hour.
const FOREGROUND_TIMEOUT: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Run options")]
pub struct RunFlags {
    /// Print what would be sent, and where, and send nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Put these text files into the prompt; `!GLOB` leaves some out, and `-` is standard input; can be repeated
    #[arg(long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Do not read piped input beside the prompt
    #[arg(long)]
    pub no_stdin: bool,
    /// Upload this file through the site's own file input; can be repeated
    #[arg(long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// The model to choose; `standard` leaves your choice on the site alone
    #[arg(long)]
    pub tier: Option<Tier>,
    /// Use exactly this model or effort, as `tabcouncil models` names it; your own choice is put back
    #[arg(long, value_name = "NAME", conflicts_with = "tier")]
    pub model: Option<String>,
    /// Turn on one of the site's modes, such as search, research, think or image; can be repeated
    #[arg(long, value_name = "MODE")]
    pub with: Vec<String>,
    /// Use the site's temporary chat, which stays out of your history and cannot be reopened
    #[arg(long)]
    pub temporary: bool,
    /// Use a lasting chat, though the config file says `temporary = true`
    #[arg(long, conflicts_with = "temporary")]
    #[serde(skip)]
    pub no_temporary: bool,
    /// Set by `ask --chat`.
    #[arg(skip)]
    #[serde(skip)]
    pub chat_address: Option<String>,
    /// How long an upload may take
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(deserialize_with = "values::duration")]
    pub upload_timeout: Option<Duration>,
    #[command(flatten)]
    #[serde(flatten)]
    pub execution: ExecutionFlags,
}

/// The flags that also suit a run that is being continued.
#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Run options")]
pub struct ExecutionFlags {
    /// Print the run's number and return at once
    #[arg(long)]
    pub background: bool,
    /// Print only the final answer, and exit with 2 if there is none
    #[arg(long)]
    pub answer: bool,
    /// Copy the answers' documents, images and files into this folder; no file there is replaced
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
    /// Never fall back to another provider
    #[arg(long)]
    pub only: bool,
    /// Send nothing to this provider; can be repeated
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    #[serde(deserialize_with = "values::providers")]
    pub exclude: Vec<String>,
    /// Send likely secrets as they are, and not masked
    #[arg(long)]
    #[serde(skip)]
    pub allow_secrets: bool,
    /// Fail when a selector misses, instead of finding the part by its behaviour
    #[arg(long)]
    pub no_heal: bool,
    /// When a page has changed, wait this long for a new plugin before falling back
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(deserialize_with = "values::duration")]
    pub wait_for_fix: Option<Duration>,
    /// For the whole run, such as 90s or 15m [default: 15m in the foreground]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(deserialize_with = "values::duration")]
    pub timeout: Option<Duration>,
    /// For one attempt on one site [default: the run's, or else 1h]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    #[serde(deserialize_with = "values::duration")]
    pub step_timeout: Option<Duration>,
    /// Set by the commands that have these flags.
    #[arg(skip)]
    #[serde(skip)]
    pub judge: JudgeFlags,
}

#[derive(Clone, Debug, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct JudgeFlags {
    /// The site that judges a plan's answers, or chairs a council
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    #[serde(deserialize_with = "values::provider")]
    pub judge: Option<String>,
    /// Do not have the answers compared, which saves one prompt
    #[arg(long, conflicts_with = "judge")]
    pub no_judge: bool,
}

impl ExecutionFlags {
    fn options(&self, context: &Context) -> Result<RunOptions, UserError> {
        Ok(RunOptions {
            save: self.save.as_deref().map(|folder| save_folder(context, folder)).transpose()?,
            only: self.only,
            exclude: self.exclude.clone(),
            allow_secrets: self.allow_secrets,
            no_heal: self.no_heal,
            wait_for_fix: self.wait_for_fix,
            timeout: self.timeout.or((!self.background).then_some(FOREGROUND_TIMEOUT)),
            timeout_is_default: self.timeout.is_none(),
            step_timeout: self.step_timeout,
            judge: self.judge.judge.clone(),
            no_judge: self.judge.no_judge,
            ..RunOptions::default()
        })
    }

    pub fn caller_settings(&self, context: &Context) -> Result<Box<CallerSettings>, UserError> {
        Ok(Box::new(CallerSettings { settings: context.settings()?, options: self.options(context)? }))
    }

    pub fn attach(&self, has_handler: bool) -> Attach {
        match (self.background, has_handler) {
            (true, _) => Attach::No,
            (false, true) => Attach::Assist,
            (false, false) => Attach::Watch,
        }
    }
}

impl RunFlags {
    /// See [`Context::files`].
    pub fn files(&self, context: &Context) -> Result<FileSet, UserError> {
        context.files(&self.file, self.no_stdin)
    }

    /// For a run that may select files in another way too. If it does, `--file` may hold only exclusions.
    pub fn files_beside(&self, context: &Context, has_selection: bool) -> Result<FileSet, UserError> {
        let mut patterns = self.file.clone();
        if has_selection && patterns.iter().all(|pattern| pattern == "-" || pattern.starts_with('!')) {
            patterns.retain(|pattern| pattern == "-");
        }
        context.files(&patterns, self.no_stdin)
    }

    /// The config's `temporary` gives way to a chat that the person names.
    pub fn is_temporary(&self, context: &Context) -> Result<bool, UserError> {
        let takes_default = !self.no_temporary && self.chat_address.is_none();
        Ok(self.temporary || (takes_default && context.config()?.temporary))
    }

    pub fn options(&self, context: &Context) -> Result<RunOptions, UserError> {
        let readable = |path: &PathBuf| {
            let refuse = |cause: String| {
                UserError::input(
                    format!("cannot attach {}: {cause}", path.display()),
                    "name a file that you can read",
                )
            };
            let file = context.reader.resolve(path)?;
            if !file.metadata().map_err(|error| unreadable(path, &file, &error))?.is_file() {
                return Err(refuse("it is not a file".into()));
            }
            std::fs::File::open(&file).map(|_| file).map_err(|error| refuse(error.to_string()))
        };
        let mut attachments: Vec<_> = self.attach.iter().map(readable).collect::<Result<_, _>>()?;
        let mut named = std::collections::HashSet::new();
        attachments.retain(|path| named.insert(path.clone()));
        Ok(RunOptions {
            attachments,
            tier: self.tier,
            model: self.model.as_deref().map(values::model_name).transpose()?,
            modes: values::mode_names(&self.with)?,
            temporary: self.is_temporary(context)?,
            chat: self.chat_address.clone(),
            upload_timeout: self.upload_timeout,
            ..self.execution.options(context)?
        })
    }
}
