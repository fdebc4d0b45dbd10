//! `tabcouncil panel`

use std::io::{self, IsTerminal};

use crate::cli::{Context, Launch, RunFlags};
use crate::input::quoted;
use crate::model::UserError;
use crate::workflow::Job;
use crate::workflow::panel::{DEFAULT_PERSPECTIVES, PanelJob, Seat, Severity};

/// Review one input from several perspectives at once, each on its own site
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  git diff | tabcouncil panel -
  git diff --cached | tabcouncil panel - --no-chair --fail-on critical
  tabcouncil panel design.md --perspective security=claude")]
pub struct Args {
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
    #[command(flatten)]
    pub flags: RunFlags,
}

impl Args {
    pub fn launch(self, context: &Context) -> Result<Launch, UserError> {
        let named = context.reader.named_files(&self.input)?.unwrap_or_default();
        let text = if named.files.is_empty() { context.reader.text(&self.input)? } else { String::new() };
        let files = self.flags.files(context)?;
        let input = files.append_to(&named.after(text))?;
        let seats = match self.perspective.as_slice() {
            [] if self.may_ask(context) => seats(&choose()?)?,
            [] => seats(&DEFAULT_PERSPECTIVES)?,
            named => seats(named)?,
        };
        let job = PanelJob { input, seats, chair: !self.no_chair, fail_on: self.fail_on };
        Ok(Launch::new(Job::Panel(job), self.flags).listing(&named).listing(&files))
    }

    /// A script, a hook or a pipe must never wait for a key.
    fn may_ask(&self, context: &Context) -> bool {
        let is_scripted = context.json() || context.reader.is_confined() || self.fail_on.is_some();
        !is_scripted && io::stdin().is_terminal() && io::stderr().is_terminal()
    }
}

fn choose() -> Result<Vec<&'static str>, UserError> {
    let chosen = dialoguer::MultiSelect::new()
        .with_prompt("Perspectives (Space chooses, Enter starts)")
        .items(DEFAULT_PERSPECTIVES)
        .defaults(&[true; DEFAULT_PERSPECTIVES.len()])
        .interact_opt();
    let chosen = chosen.ok().flatten().filter(|chosen| !chosen.is_empty());
    let chosen = chosen
        .ok_or_else(|| UserError::usage("no perspective was chosen", "choose one, or use --perspective"))?;
    Ok(chosen.into_iter().map(|index| DEFAULT_PERSPECTIVES[index]).collect())
}

fn seats(named: &[impl AsRef<str>]) -> Result<Vec<Seat>, UserError> {
    let mut seats: Vec<Seat> = Vec::new();
    for word in named.iter().map(AsRef::as_ref) {
        let (role, provider) =
            word.split_once('=').map_or((word, None), |(role, provider)| (role, Some(provider)));
        let role = role.trim().to_lowercase();
        if seats.iter().any(|seat| seat.role == role) {
            return Err(UserError::usage(
                format!("the perspective {} is named twice", quoted(&role)),
                "name each once",
            ));
        }
        seats.push(Seat { role, provider: provider.map(|provider| provider.trim().to_lowercase()) });
    }
    Ok(seats)
}
