//! Settings from flags, the environment and `config.toml`, in that order of precedence.

mod edit;
mod file;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use url::Url;

pub use edit::ConfigEdit;

use crate::home::Home;
use crate::input::{Reader, expand_home, quoted};
use crate::model::{ChromeSettings, ErrorKind, Settings, Tier, UserError};

/// What `config.toml` says.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Config {
    chain: Option<Vec<String>>,
    exclude: Vec<String>,
    tabs_per_provider: Option<file::Count>,
    max_parallel: Option<file::Count>,
    stuck_after: Option<file::Period>,
    expire_after: Option<file::Period>,
    judge: Option<bool>,
    pub temporary: bool,
    chrome: ChromeConfig,
    pub task: TaskConfig,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct ChromeConfig {
    cdp: Option<String>,
    path: Option<PathBuf>,
    profile: Option<PathBuf>,
    dedicated: bool,
    chosen_profile: Option<String>,
    headless: bool,
    args: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
pub struct TaskConfig {
    /// A task of at most this many steps, and at most `foreground_tokens`, runs in the foreground.
    pub foreground_steps: u32,
    pub foreground_tokens: usize,
    pub tier: Option<Tier>,
    pub max_review_rounds: u32,
}

impl Default for TaskConfig {
    fn default() -> Self {
        Self { foreground_steps: 3, foreground_tokens: 3000, tier: None, max_review_rounds: 2 }
    }
}

/// Looks up an environment variable.
type Environment<'a> = &'a dyn Fn(&str) -> Option<OsString>;

impl Config {
    /// The defaults, if there is no file.
    pub fn load(home: &Home) -> Result<Self, UserError> {
        let path = home.config_file();
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = Reader::new(home.root().to_owned())
            .file(&path)
            .map_err(|error| UserError { kind: ErrorKind::Config, ..error })?;
        file::parse(&text, &path.display().to_string())
    }

    /// `cdp` and `plugins` are the flags of those names.
    pub fn settings(
        &self,
        home: &Home,
        cdp: Option<&str>,
        plugins: &[PathBuf],
    ) -> Result<Settings, UserError> {
        self.settings_in(home, cdp, plugins, &|name| std::env::var_os(name).filter(|value| !value.is_empty()))
    }

    fn settings_in(
        &self,
        home: &Home,
        cdp: Option<&str>,
        plugins: &[PathBuf],
        environment: Environment,
    ) -> Result<Settings, UserError> {
        let defaults = Settings::default();
        Ok(Settings {
            chrome: self.chrome.settings(home, cdp, environment)?,
            plugin_folders: plugin_folders(plugins, environment)?,
            chain: self.chain.as_deref().map_or(defaults.chain, provider_names),
            chain_is_set: self.chain.is_some(),
            exclude: provider_names(&self.exclude),
            tabs_per_provider: self.tabs_per_provider.map_or(defaults.tabs_per_provider, |count| count.0),
            max_parallel: self.max_parallel.map_or(defaults.max_parallel, |count| count.0),
            stuck_after: self.stuck_after.map_or(defaults.stuck_after, |period| period.0),
            expire_after: self.expire_after.map_or(defaults.expire_after, |period| period.0),
            judge: switch(environment, "TABCOUNCIL_JUDGE").or(self.judge).unwrap_or(defaults.judge),
        })
    }
}

impl ChromeConfig {
    fn settings(
        &self,
        home: &Home,
        cdp: Option<&str>,
        environment: Environment,
    ) -> Result<ChromeSettings, UserError> {
        let from_environment = |name| environment(name).map(PathBuf::from);
        // A bare name such as `chromium` is left for the search of PATH.
        let program = |path: &Path, anchor: &dyn Fn(&Path) -> PathBuf| {
            if path.components().count() > 1 { anchor(path) } else { path.to_owned() }
        };
        let in_home = |path: &Path| home.root().join(expand_home(path));
        Ok(ChromeSettings {
            endpoint: self.endpoint(cdp, environment)?,
            path: (from_environment("CHROMIUM_PATH").map(|path| program(&path, &absolute)))
                .or_else(|| self.path.as_deref().map(|path| program(path, &in_home))),
            profile: (from_environment("CHROME_PROFILE").map(|path| absolute(&path)))
                .or_else(|| self.profile.as_deref().map(in_home))
                .unwrap_or_else(|| home.chrome_profile()),
            dedicated: switch(environment, "TABCOUNCIL_DEDICATED").unwrap_or(self.dedicated),
            chosen_profile: self.chosen_profile.clone(),
            headless: self.headless,
            args: self.args.clone(),
        })
    }

    fn endpoint(&self, flag: Option<&str>, environment: Environment) -> Result<Option<String>, UserError> {
        let variable = |name| environment(name).map(|value| value.to_string_lossy().trim().to_owned());
        let host_and_port = match (variable("CDP_HOST"), variable("CDP_PORT")) {
            (None, None) => None,
            (host, port) => {
                let host = host.unwrap_or_else(|| "127.0.0.1".into());
                let host =
                    if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host };
                Some(format!("{host}:{}", port.as_deref().unwrap_or("9222")))
            }
        };
        let choices = [
            ("--cdp", flag.map(str::to_owned)),
            ("TABCOUNCIL_CDP", variable("TABCOUNCIL_CDP")),
            ("CDP_HOST and CDP_PORT", host_and_port),
            ("`cdp` in config.toml", self.cdp.clone()),
        ];
        let Some((origin, address)) = choices.into_iter().find_map(|(origin, value)| Some((origin, value?)))
        else {
            return Ok(None);
        };
        endpoint_url(address.trim()).map(Some).ok_or_else(|| {
            UserError::config(
                format!("{origin}: {} is not the address of a Chrome", quoted(&address)),
                "write a port, HOST:PORT, or a URL such as http://127.0.0.1:9222",
            )
        })
    }
}

/// An environment variable that turns something on or off.
fn switch(environment: Environment, name: &str) -> Option<bool> {
    let value = environment(name)?;
    Some(!["0", "false", "no", "off"].iter().any(|word| value.eq_ignore_ascii_case(word)))
}

fn endpoint_url(address: &str) -> Option<String> {
    let address = if address.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("http://127.0.0.1:{}", address.parse::<u16>().ok()?)
    } else if address.contains("://") {
        address.to_owned()
    } else {
        format!("http://{address}")
    };
    let url = Url::parse(&address).ok()?;
    matches!(url.scheme(), "http" | "https" | "ws" | "wss").then(|| address.trim_end_matches('/').to_owned())
}

fn plugin_folders(flags: &[PathBuf], environment: Environment) -> Result<Vec<PathBuf>, UserError> {
    let (origin, folders) = match environment("TABCOUNCIL_PLUGINS") {
        Some(list) if flags.is_empty() => ("TABCOUNCIL_PLUGINS", std::env::split_paths(&list).collect()),
        _ => ("--plugins", flags.to_vec()),
    };
    let check = |folder: &PathBuf| {
        Some(absolute(folder)).filter(|folder| folder.is_dir()).ok_or_else(|| {
            UserError::config(
                format!("{origin}: {} is not a folder", folder.display()),
                "name the folder that holds the plugin files",
            )
        })
    };
    folders.iter().filter(|folder| !folder.as_os_str().is_empty()).map(check).collect()
}

fn absolute(path: &Path) -> PathBuf {
    let path = expand_home(path);
    std::path::absolute(&path).unwrap_or(path)
}

fn provider_names(names: &[String]) -> Vec<String> {
    let unique: indexmap::IndexSet<String> = names.iter().map(|name| name.trim().to_lowercase()).collect();
    unique.into_iter().collect()
}
