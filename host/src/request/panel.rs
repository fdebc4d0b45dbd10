//! `panel`: one input, reviewed from several perspectives.

use super::context::Context;
use super::flags::RunFlags;
use super::format::ReviewFormat;
use super::prepared::{PreparedRun, StartRequest};
use crate::input::quoted;
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::panel::{DEFAULT_PERSPECTIVES, PanelJob, PerspectiveChoice, Severity};

#[derive(Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct PanelRequest {
    /// What to review: text, a file, a folder, or - for standard input
    pub input: String,
    /// A perspective, with its provider if you like; can be repeated [default: correctness, security, performance,
    /// maintainability]
    #[arg(long, value_name = "ROLE[=PROVIDER]")]
    pub perspective: Vec<String>,
    /// Merge the reviews without asking a model to improve the summary and the matching
    #[arg(long)]
    pub no_chair: bool,
    /// Exit with 3 if a finding is at least this grave, or a perspective fails
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
    /// Print the review as a pull-request comment, or as SARIF 2.1.0
    #[arg(long, value_name = "FORMAT", conflicts_with = "answer")]
    pub output: Option<ReviewFormat>,
    #[command(flatten)]
    #[serde(flatten)]
    pub flags: RunFlags,
}

impl StartRequest for PanelRequest {
    fn prepare(self, context: &Context) -> Result<PreparedRun, UserError> {
        self.prepare_with(context, || Ok(DEFAULT_PERSPECTIVES.into()))
    }
}

impl PanelRequest {
    /// `choose` gives the perspectives if none is named. It is called only once the input has been read.
    pub fn prepare_with(
        self,
        context: &Context,
        choose: impl FnOnce() -> Result<Vec<&'static str>, UserError>,
    ) -> Result<PreparedRun, UserError> {
        let named = context.reader.excluding(&self.flags.file).named_files(&self.input)?.unwrap_or_default();
        let text = if named.files.is_empty() { context.reader.text(&self.input)? } else { String::new() };
        let files = self.flags.files_beside(context, !named.files.is_empty())?;
        let input = files.append_to(&named.after(text))?;
        let choices = match self.perspective.as_slice() {
            [] => choices(&choose()?)?,
            named => choices(named)?,
        };
        let job = PanelJob { input, choices, chair: !self.no_chair, fail_on: self.fail_on };
        Ok(PreparedRun::new(context, Job::Panel(job), self.flags).with_files(&named).with_files(&files))
    }
}

fn choices(named: &[impl AsRef<str>]) -> Result<Vec<PerspectiveChoice>, UserError> {
    let mut choices: Vec<PerspectiveChoice> = Vec::new();
    for word in named.iter().map(AsRef::as_ref) {
        let (role, provider) =
            word.split_once('=').map_or((word, None), |(role, provider)| (role, Some(provider)));
        let role = role.trim().to_lowercase();
        if choices.iter().any(|choice| choice.role == role) {
            return Err(UserError::usage(
                format!("the perspective {} is named twice", quoted(&role)),
                "name each once",
            ));
        }
        choices.push(PerspectiveChoice {
            role,
            provider: provider.map(|provider| provider.trim().to_lowercase()),
        });
    }
    Ok(choices)
}
