//! What every request starts with: where its caller is, what it may reach, and the global flags.

use std::path::PathBuf;

use super::format::Format;
use crate::browser::Desktop;
use crate::config::Config;
use crate::home::Home;
use crate::input::stdin::{self, PIPE_WAIT, Piped, STDIN};
use crate::input::{FileSet, Reader, TextFile, estimate_tokens};
use crate::model::{RunView, Settings, UserError};
use crate::service::{Client, Detail, HostRequest};
use crate::store::RunRef;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// The debugging endpoint of a running Chrome [env: TABCOUNCIL_CDP]
    #[arg(long, global = true, value_name = "URL")]
    pub cdp: Option<String>,
    /// Look for plugins in this folder first; can be repeated [env: TABCOUNCIL_PLUGINS]
    #[arg(long, global = true, value_name = "DIR")]
    pub plugins: Vec<PathBuf>,
    /// Changes nothing: tabs are kept for reuse anyway
    #[arg(long, global = true, hide = true)]
    keep_tabs: bool,
}

#[derive(Clone)]
pub struct Context {
    pub home: Home,
    pub reader: Reader,
    pub globals: Globals,
    pub format: Format,
    /// Writes a remark to standard error.
    say: fn(&str),
}

impl Context {
    pub fn new(globals: Globals, say: fn(&str)) -> Result<Self, UserError> {
        let directory = std::env::current_dir().map_err(|error| {
            UserError::usage(
                format!("cannot read the working directory: {error}"),
                "change to a folder that exists",
            )
        })?;
        Ok(Self {
            home: Home::locate()?,
            reader: Reader::new(directory),
            globals,
            format: Format::Report,
            say,
        })
    }

    /// For an agent: only the files and the runs of `project`, and nothing in the home folder.
    pub fn confined_to(&self, project: PathBuf) -> Self {
        let home = self.home.clone().follow_pointer();
        let reader = Reader::confined(project).closed_to(home.root());
        Self { home, reader, ..self.clone() }
    }

    /// For one of many requests that a process serves, so that none gets the notes about another's files.
    pub fn for_one_request(&self) -> Self {
        Self { reader: self.reader.with_own_notes(), ..self.clone() }
    }

    pub fn json(&self) -> bool {
        self.globals.json
    }

    /// Read when it is needed, so that a mistake in the file does not get in the way of `stop` or `list`.
    pub fn config(&self) -> Result<Config, UserError> {
        Config::load(&self.home)
    }

    /// The host may have to start a Chrome for these settings, so it is also told of the caller's desktop.
    pub fn settings(&self) -> Result<Settings, UserError> {
        let settings =
            self.config()?.settings(&self.home, self.globals.cdp.as_deref(), &self.globals.plugins)?;
        if settings.chrome.endpoint.is_none() {
            Desktop::remember(&self.home.desktop());
        }
        Ok(settings)
    }

    /// The files of `--file`, after any piped input. Call it once the text arguments are read, since `-` comes first.
    pub fn files(&self, patterns: &[String], no_stdin: bool) -> Result<FileSet, UserError> {
        let (dashes, patterns): (Vec<String>, Vec<String>) =
            patterns.iter().cloned().partition(|pattern| pattern == "-");
        let mut set = self.reader.files(&patterns)?;
        let piped = match dashes.first() {
            Some(dash) => Piped::Text(self.reader.text(dash)?),
            None if no_stdin || self.reader.is_confined() => Piped::Nothing,
            None => stdin::piped(&self.reader)?,
        };
        match piped {
            Piped::Text(text) => {
                (self.say)(&format!(
                    "added {} bytes (about {} tokens) from {STDIN}",
                    text.len(),
                    estimate_tokens(&text)
                ));
                set.files.insert(0, TextFile { path: STDIN.into(), text });
            }
            Piped::Silent => (self.say)(&format!(
                "{STDIN} was silent for {} s, and is left out; `--file -` waits for it, and `--no-stdin` skips it",
                PIPE_WAIT.as_secs()
            )),
            Piped::Nothing => {}
        }
        Ok(set)
    }

    pub fn client(&self) -> Client {
        Client::new(&self.home, self.say)
    }

    /// Every request that names a run gets it from here, so a confined caller reaches only its project's.
    pub async fn find_run(&self, name: String) -> Result<RunRef, UserError> {
        if name.trim().eq_ignore_ascii_case("last") {
            let request = HostRequest::FindLast { directory: self.reader.cwd().into() };
            return self.client().call::<u64>(&request).await.map(RunRef::from);
        }
        if self.reader.is_confined() { self.find_in_project(Some(name)).await } else { Ok(RunRef(name)) }
    }

    /// Where each of these runs stands, without its answers.
    pub async fn find_runs(&self, names: Vec<String>) -> Result<Vec<RunView>, UserError> {
        let mut runs = Vec::new();
        for name in names {
            let request = HostRequest::Show { run: self.find_run(name).await?, detail: Detail::Summary };
            runs.push(self.client().call(&request).await?);
        }
        Ok(runs)
    }

    /// With no name, the project's newest unfinished run.
    pub(super) async fn find_in_project(&self, name: Option<String>) -> Result<RunRef, UserError> {
        let request = HostRequest::FindInProject { project: self.reader.cwd().into(), run: name.map(RunRef) };
        self.client().call::<u64>(&request).await.map(RunRef::from)
    }
}
