//! The commands that start a run. Their arguments are in [`crate::request`].

use std::io::{self, IsTerminal};

use crate::cli::follow;
use crate::model::{Exit, UserError};
use crate::request::{
    AskRequest, Context, CouncilRequest, Format, PanelRequest, PlanRequest, RefineRequest, StartRequest,
    TaskRequest,
};
use crate::workflow::panel::DEFAULT_PERSPECTIVES;

#[derive(clap::Subcommand)]
pub enum StartCommand {
    /// Send one prompt, as written, and print the answer
    #[command(after_help = "Examples:
  tabcouncil ask \"Why is the sky blue?\"
  cat error.log | tabcouncil ask \"Explain this\"
  tabcouncil ask --provider claude --only --file 'src/**/*.rs' \"Where can this deadlock?\"
  tabcouncil ask --each 'docs/*.md' --provider claude --provider gemini \"What is out of date here?\"")]
    Ask(AskRequest),
    /// Put one prompt to several sites at once, and get one verdict that keeps the dissent
    #[command(after_help = "Examples:
  tabcouncil council \"Should we move from SQLite to PostgreSQL?\"
  tabcouncil council --provider claude --provider gemini --review --file src/lock.rs \"Can this deadlock?\"")]
    Council(CouncilRequest),
    /// Run a plan: steps on several sites, each as soon as its inputs are there
    #[command(after_help = r#"Examples:
  tabcouncil run plan.json
  tabcouncil run examples/decide.json --var proposal="Move to PostgreSQL"
  tabcouncil run --decompose "Should we move from SQLite to PostgreSQL?"
  tabcouncil run '{"subtasks": [{"id": "a", "prompt": "Name a prime."}]}'"#)]
    Run(PlanRequest),
    /// Review one input from several perspectives at once, each on its own site
    #[command(after_help = "Examples:
  git diff | tabcouncil panel -
  git diff --cached | tabcouncil panel - --no-chair --fail-on critical
  git diff main... | tabcouncil panel - --output markdown | gh pr comment --body-file -
  tabcouncil panel design.md --perspective security=claude")]
    Panel(PanelRequest),
    /// Have one site create or change something and another review it, until it passes
    #[command(after_help = r#"Examples:
  tabcouncil refine "Write the release notes" --spec CHANGELOG.md --out notes.md
  tabcouncil refine "Write a CSV splitter" --out split.py --check 'python3 -m py_compile "$TABCOUNCIL_DRAFT"'
  tabcouncil refine "Round tax half up" --out src/tax.py --check 'cd "$TABCOUNCIL_PROJECT" && python3 -m pytest'
  tabcouncil refine "A guide for new users" --review-only guide.md"#)]
    Refine(RefineRequest),
    /// Hand over a piece of work; a large one runs in the background
    #[command(after_help = "Examples:
  tabcouncil task \"Write a migration guide\" --file CHANGELOG.md --goal \"cover each breaking change\" --review
  tabcouncil task \"Translate this into German\" --context - < notes.txt")]
    Task(TaskRequest),
}

impl StartCommand {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let prepared = match self {
            Self::Ask(request) => request.prepare(context),
            Self::Council(request) => request.prepare(context),
            Self::Run(request) => request.prepare(context),
            Self::Panel(request) if may_ask(&request, context) => {
                request.prepare_with(context, choose_perspectives)
            }
            Self::Panel(request) => request.prepare(context),
            Self::Refine(request) => request.prepare(context),
            Self::Task(request) => request.prepare(context),
        };
        follow::start(context, prepared?).await
    }
}

/// A script, a hook or a pipe must never wait for a key.
fn may_ask(request: &PanelRequest, context: &Context) -> bool {
    let is_scripted = context.json() || context.format != Format::Report || request.fail_on.is_some();
    !is_scripted && io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn choose_perspectives() -> Result<Vec<&'static str>, UserError> {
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
