//! What `plugin list` and `doctor` show.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::catalog::Catalog;
use super::folder::PluginContent;
use super::installed::InstallRecords;
use super::superseded::why_superseded;
use super::{FetchedFile, Kind, Registry};

const EMBEDDED: &str = "embedded";

#[derive(Debug, Serialize)]
pub struct Listing {
    pub plugins: Vec<ListedPlugin>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct ListedPlugin {
    pub name: String,
    pub kind: Kind,
    pub version: String,
    /// A path, or `embedded`.
    pub source: String,
    /// The sources that this one takes the place of.
    pub overrides: Vec<String>,
    /// The `.toml` files that are applied to it.
    pub fixes: Vec<String>,
    /// Those of its files that came from an address.
    pub fetched: Vec<FetchedFile>,
    pub origins: Vec<String>,
    /// Origins that wait for the person's approval. Until then the provider is not used.
    pub unapproved: Vec<String>,
    pub description: String,
    /// As an attempt records it.
    pub stamp: String,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Problem {
    pub file: PathBuf,
    pub reason: String,
    pub remedy: String,
    /// Whether an earlier version of the file still serves.
    pub last_good_serves: bool,
}

impl Registry {
    /// Compiles every plugin that has not been used yet.
    pub async fn listing(&self) -> Listing {
        let catalog = self.catalog();
        let (mut plugins, mut problems) = (Vec::new(), self.problems().await);
        let records = self.install_records().unwrap_or_else(|error| {
            problems.push(Problem::new(&self.0.home.install_records(), error.message));
            InstallRecords::default()
        });
        let fetched = self.fetched_files().await.unwrap_or_default();
        for kind in [Kind::Provider, Kind::Role] {
            for name in catalog.names(kind) {
                match entry(&catalog, kind, &name).await {
                    Ok(mut entry) => {
                        let is_its_own = |file: &&FetchedFile| file.name == name && file.kind == Some(kind);
                        entry.fetched = fetched.iter().filter(is_its_own).cloned().collect();
                        if kind == Kind::Provider {
                            entry.warnings.extend(self.superseded_files(&catalog, &name, &records).await);
                        }
                        plugins.push(entry);
                    }
                    Err(reason) => problems.push(Problem::new(Path::new(&name), reason)),
                }
            }
        }
        Listing { plugins, problems }
    }

    /// A warning for each file that hides a newer embedded provider.
    async fn superseded_files(&self, catalog: &Catalog, name: &str, records: &InstallRecords) -> Vec<String> {
        let mut warnings = Vec::new();
        for file in &catalog.files {
            let loaded = file.good.as_ref().filter(|good| good.name == name && good.kind() == Kind::Provider);
            let (key, is_in_home) = (InstallRecords::key(&file.path), self.is_in_home(&file.path));
            let record = records.files.get(&key).filter(|_| is_in_home);
            if let Some(loaded) = loaded
                && let Some(why) = why_superseded(catalog, &file.path, loaded, record).await
            {
                let remedy = match is_in_home {
                    true => format!("run `tabcouncil plugin remove {key}`"),
                    false => "delete it".into(),
                };
                warnings
                    .push(format!("{key} hides a newer built-in {name}: {why}. To do without it, {remedy}"));
            }
        }
        warnings
    }

    /// Files that are not in use as they stand.
    pub async fn problems(&self) -> Vec<Problem> {
        let catalog = self.catalog();
        let mut problems = Vec::new();
        if let Err(reason) = &catalog.grants {
            problems.push(Problem::new(&self.0.home.grants(), reason.clone()));
        }
        let mut checked = Vec::new();
        for file in &catalog.files {
            if let Some(reason) = &file.problem {
                let problem = Problem::new(&file.path, reason.clone());
                problems.push(Problem { last_good_serves: file.good.is_some(), ..problem });
            }
            let Some(good) = file.good.as_ref().filter(|good| good.kind() == Kind::Provider) else {
                continue;
            };
            if !catalog.has(Kind::Provider, &good.name) {
                problems.push(Problem::new(&file.path, catalog.no_provider(&good.name)));
            } else if !checked.contains(&&good.name) {
                checked.push(&good.name);
                problems.extend(unapproved(&catalog, &file.path, &good.name).await);
            }
        }
        problems
    }
}

impl ListedPlugin {
    pub fn is_embedded(&self) -> bool {
        self.source == EMBEDDED
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meanwhile = if self.last_good_serves { " (its last good version still serves)" } else { "" };
        write!(formatter, "{}: {}{meanwhile}", self.file.display(), self.reason)
    }
}

impl Problem {
    fn new(file: &Path, reason: String) -> Self {
        Self {
            file: file.into(),
            reason,
            remedy: "mend, replace or delete the file".into(),
            last_good_serves: false,
        }
    }
}

async fn unapproved(catalog: &Catalog, file: &Path, name: &str) -> Option<Problem> {
    let origins = catalog.ungranted(name, &catalog.provider(name).await.ok()?.site.origins).await;
    (!origins.is_empty()).then(|| Problem {
        remedy: format!("run `{}`, or delete the file", catalog.approval_command(name)),
        ..Problem::new(file, format!("{name} asks for {}, which needs your approval", origins.join(", ")))
    })
}

async fn entry(catalog: &Catalog, kind: Kind, name: &str) -> Result<ListedPlugin, String> {
    let shown = |path: &Path| path.display().to_string();
    let mut sources: Vec<_> = catalog.sources(kind, name).iter().map(|(path, _)| shown(path)).collect();
    sources.extend(Catalog::is_embedded(kind, name).then(|| EMBEDDED.into()));
    let mut fixes: Vec<_> = match kind {
        Kind::Provider => catalog.site_files(name).iter().map(|(path, ..)| shown(path)).collect(),
        Kind::Role => Vec::new(),
    };
    let source = if sources.is_empty() { fixes.remove(0) } else { sources.remove(0) };
    let passed_over =
        catalog.sources(kind, name).first().map_or(Vec::new(), |(_, loaded)| match &loaded.content {
            PluginContent::Component(guest) => guest.identity().unknown.clone(),
            _ => Vec::new(),
        });
    let mut entry = ListedPlugin {
        name: name.into(),
        kind,
        version: String::new(),
        source,
        overrides: sources,
        fixes,
        fetched: Vec::new(),
        origins: Vec::new(),
        unapproved: Vec::new(),
        description: String::new(),
        stamp: String::new(),
        warnings: passed_over.iter().map(|what| format!("this tabcouncil does not know {what}")).collect(),
    };
    match kind {
        Kind::Provider => {
            let provider = catalog.provider(name).await?;
            entry.unapproved = catalog.ungranted(name, &provider.site.origins).await;
            (entry.version, entry.origins, entry.stamp) =
                (provider.site.version, provider.site.origins, provider.stamp);
        }
        Kind::Role => {
            let role = catalog.role(name).await?.ok_or("there is no role to run it")?;
            let info = role.info().clone();
            (entry.version, entry.description, entry.stamp) =
                (info.version, info.description, role.stamp().into());
        }
    }
    Ok(entry)
}
