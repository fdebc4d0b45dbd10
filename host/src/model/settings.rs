//! What a caller resolved from its flags, environment and config file. It travels with each request, so callers that
//! differ can share one host.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Tier;

/// The order of fallback when the config sets no `chain`.
pub const BUILT_IN_ORDER: [&str; 8] =
    ["gemini", "chatgpt", "claude", "qwen", "kimi", "minimax", "mimo", "deepseek"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ChromeSettings {
    /// Given by `--cdp`, `TABCOUNCIL_CDP` or `CDP_HOST` and `CDP_PORT`. With one, nothing else is tried.
    pub endpoint: Option<String>,
    pub path: Option<PathBuf>,
    /// The profile for a Chrome that we start.
    pub profile: PathBuf,
    /// Use only the Chrome on `profile`: never look in the person's own profiles or at the usual port.
    pub dedicated: bool,
    /// The folder of the one profile to keep to, in a Chrome that has several or is the person's own.
    pub chosen_profile: Option<String>,
    pub headless: bool,
    pub args: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub chrome: ChromeSettings,
    /// From `--plugins`, absolute. They come before `<home>/plugins`.
    pub plugin_folders: Vec<PathBuf>,
    /// The order of fallback, and the only providers that fallback may use.
    pub chain: Vec<String>,
    /// The person chose `chain`. Otherwise it is the built-in order.
    pub chain_is_set: bool,
    pub exclude: Vec<String>,
    pub tabs_per_provider: usize,
    pub max_parallel: usize,
    pub stuck_after: Duration,
    pub expire_after: Duration,
    /// Whether a plan gets a judge, and a council a chair, when no flag says.
    pub judge: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            chrome: ChromeSettings::default(),
            plugin_folders: Vec::new(),
            chain: BUILT_IN_ORDER.map(String::from).into(),
            chain_is_set: false,
            exclude: Vec::new(),
            tabs_per_provider: 1,
            max_parallel: 5,
            // Longer than the slowest models think without writing.
            stuck_after: Duration::from_secs(30 * 60),
            // A run that waits for a reply overnight is still there in the morning.
            expire_after: Duration::from_secs(24 * 60 * 60),
            judge: true,
        }
    }
}

/// The flags that every kind of run takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    /// No fallback.
    pub only: bool,
    pub exclude: Vec<String>,
    pub attachments: Vec<PathBuf>,
    /// The folder that gets copies of the run's outputs.
    pub save: Option<PathBuf>,
    pub tier: Option<Tier>,
    /// A model or an effort, by the name that its site shows.
    pub model: Option<String>,
    pub modes: Vec<String>,
    /// One of the run's modes is a slow one, to which the default time limits do not apply.
    pub is_slow: bool,
    pub temporary: bool,
    /// The address of the person's own chat or project, in which an `ask` begins.
    pub chat: Option<String>,
    /// Secrets are not masked.
    pub allow_secrets: bool,
    pub no_heal: bool,
    pub wait_for_fix: Option<Duration>,
    pub timeout: Option<Duration>,
    /// The caller did not choose `timeout`.
    pub timeout_is_default: bool,
    pub step_timeout: Option<Duration>,
    pub upload_timeout: Option<Duration>,
    /// The provider that is to judge a plan or chair a council, whatever the settings say.
    pub judge: Option<String>,
    pub no_judge: bool,
}

impl RunOptions {
    /// For the whole run.
    pub fn time_limit(&self) -> Option<Duration> {
        self.timeout.filter(|_| !(self.is_slow && self.timeout_is_default))
    }

    /// The options of a run after a `reply` or `resume` that gave `new`. No limit that the first caller set is lost.
    pub fn continued_with(self, new: Self) -> Self {
        let exclude: indexmap::IndexSet<String> = new.exclude.into_iter().chain(self.exclude).collect();
        Self {
            only: self.only || new.only,
            exclude: exclude.into_iter().collect(),
            attachments: self.attachments,
            save: new.save.or(self.save),
            tier: self.tier,
            model: self.model,
            modes: self.modes,
            is_slow: self.is_slow,
            temporary: self.temporary,
            chat: self.chat,
            allow_secrets: new.allow_secrets,
            no_heal: self.no_heal || new.no_heal,
            wait_for_fix: new.wait_for_fix.or(self.wait_for_fix),
            timeout: new.timeout,
            timeout_is_default: new.timeout_is_default,
            step_timeout: new.step_timeout.or(self.step_timeout),
            upload_timeout: new.upload_timeout.or(self.upload_timeout),
            no_judge: new.no_judge || (self.no_judge && new.judge.is_none()),
            judge: new.judge.or(self.judge),
        }
    }
}

#[test]
fn only_a_limit_that_the_caller_chose_holds_for_a_slow_run_and_its_replies() {
    let limit = |is_slow, timeout_is_default| {
        let reply =
            RunOptions { timeout: Some(Duration::from_secs(9)), timeout_is_default, ..RunOptions::default() };
        RunOptions { is_slow, ..RunOptions::default() }.continued_with(reply).time_limit().is_some()
    };
    assert_eq!([limit(false, true), limit(true, true), limit(true, false)], [true, false, true]);
}
