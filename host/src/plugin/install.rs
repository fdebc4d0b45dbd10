//! Adds plugins to the home folder, removes them, and records the person's approvals.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use url::Url;

use super::catalog::Catalog;
use super::download::Download;
use super::folder::{self, Loaded, PluginContent, PluginFile};
use super::grants::Grants;
use super::installed::{FetchRecord, InstallRecord, InstallRecords};
use super::sandbox::Guest;
use super::state_file::StateFile;
use super::{Kind, Registry, SiteFile, check_name};
use crate::input::choices_hint;
use crate::model::UserError;
use crate::platform::write_whole;

/// A file that has been checked, and can be installed once its origins are approved.
pub struct CheckedPluginFile {
    pub name: String,
    pub kind: Kind,
    /// All that the provider would reach.
    pub origins: Vec<String>,
    /// What `plugin add` asks the person about.
    pub unapproved: Vec<String>,
    /// Where it will be.
    pub path: PathBuf,
    /// Only a component has one.
    pub version: Option<String>,
    pub sha256: String,
    bytes: Arc<[u8]>,
    source: FileSource,
}

enum FileSource {
    File(PathBuf),
    Address(Url),
    /// `repair` or `learn` wrote it.
    Generated,
}

impl Registry {
    pub async fn inspect_file(&self, file: &Path) -> Result<CheckedPluginFile, UserError> {
        let bytes = folder::read(file).await.map_err(|reason| unusable(file.display(), &reason))?;
        self.inspect(file, bytes, FileSource::File(file.into())).await
    }

    pub async fn inspect_download(&self, download: &Download) -> Result<CheckedPluginFile, UserError> {
        let Download { url, file_name, bytes } = download;
        self.inspect(Path::new(file_name), bytes.clone(), FileSource::Address(url.clone())).await
    }

    /// `text` is the `.toml` of the provider `name`: [`SiteFile::to_toml`], perhaps under a comment.
    pub async fn inspect_site_file(&self, name: &str, text: &str) -> Result<CheckedPluginFile, UserError> {
        check_name(name).map_err(|reason| UserError::usage(reason, "choose another name"))?;
        self.inspect(Path::new(&format!("{name}.toml")), text.as_bytes().into(), FileSource::Generated).await
    }

    /// The plugins as they would be with `text` installed as the `.toml` of the provider `name`. Nothing is written.
    pub async fn with_site_file(&self, name: &str, text: &str) -> Result<Self, UserError> {
        let CheckedPluginFile { path, bytes, .. } = self.inspect_site_file(name, text).await?;
        let loaded = Loaded::from_bytes(&self.0.sandbox, &path, bytes).await;
        let loaded = loaded.map_err(|reason| unusable(path.display(), &reason))?;
        let now = self.catalog();
        let others = now.files.iter().filter(|file| file.path != path).cloned();
        let files = others.chain([PluginFile::new(path.clone(), Some(loaded))]).collect();
        Ok(self.frozen(Catalog::new(self.0.sandbox.clone(), files, now.grants.clone())))
    }

    /// The provider's `.toml` in the home folder, which installing another replaces.
    pub fn installed_site_file(&self, name: &str) -> Option<SiteFile> {
        let catalog = self.catalog();
        let files = catalog.site_files(name);
        files.iter().find(|(path, ..)| self.is_in_home(path)).map(|(_, file, _)| (*file).clone())
    }

    pub(super) fn install_records(&self) -> Result<InstallRecords, UserError> {
        let path = self.0.home.install_records();
        InstallRecords::read(&path).map_err(|reason| {
            UserError::plugin(format!("cannot read {}: {reason}", path.display()), "mend or delete that file")
        })
    }

    pub(super) fn is_in_home(&self, path: &Path) -> bool {
        path.parent() == Some(&self.0.home.plugins())
    }

    async fn inspect(
        &self,
        file: &Path,
        bytes: Arc<[u8]>,
        source: FileSource,
    ) -> Result<CheckedPluginFile, UserError> {
        let refuse = |reason: String| match &source {
            FileSource::Address(url) => unusable(url, &reason),
            FileSource::File(_) | FileSource::Generated => unusable(file.display(), &reason),
        };
        let loaded = Loaded::from_bytes(&self.0.sandbox, file, bytes.clone()).await.map_err(refuse)?;
        let (name, kind) = (loaded.name.clone(), loaded.kind());
        let (version, sha256) = (loaded.version(), loaded.digest.clone());
        let extension = match loaded.content {
            PluginContent::Component(_) => "wasm",
            PluginContent::Site(_) => "toml",
            PluginContent::Perspective(_) => "md",
        };
        // A `.toml` can hide a component's own origins, which count again once that file is removed.
        let own_origins = match &loaded.content {
            PluginContent::Component(Guest::Provider(guest)) => guest.site.origins.clone(),
            _ => Vec::new(),
        };
        let folder = self.0.home.plugins();
        // A file that was dropped in is added only to approve it, and must not gain a twin.
        let dropped_in = file.file_name().map(|name| folder.join(name)).filter(|own| source.is_file(own));
        let path = dropped_in.unwrap_or_else(|| folder.join(format!("{name}.{extension}")));

        let now = self.catalog();
        let (replaced, mut files): (Vec<_>, Vec<_>) =
            now.files.iter().cloned().partition(|file| file.path == path);
        if let Some(other) = replaced.iter().flat_map(|file| &file.good).find(|other| other.kind() != kind) {
            return Err(refuse(format!("{} holds the {} {}", path.display(), other.kind(), other.name)));
        }
        files.insert(0, PluginFile::new(path.clone(), Some(loaded)));
        let then = Catalog::new(self.0.sandbox.clone(), files, now.grants.clone());
        let origins = match kind {
            Kind::Provider => then.provider(&name).await.map_err(refuse)?.site.origins,
            Kind::Role => Vec::new(),
        };
        let asked: IndexSet<_> = origins.iter().cloned().chain(own_origins).collect();
        let unapproved = then.unconfirmed(&name, &Vec::from_iter(asked)).await;
        Ok(CheckedPluginFile { name, kind, origins, unapproved, path, version, sha256, bytes, source })
    }

    /// Those of `origins` that need the person's approval for the plugin `name`.
    pub async fn unapproved(&self, name: &str, origins: &[String]) -> Vec<String> {
        self.catalog().ungranted(name, origins).await
    }

    /// Records an approval. Only the person's own command may lead here.
    pub async fn grant(&self, name: &str, origins: &[String]) -> Result<(), UserError> {
        if !origins.is_empty() {
            let add =
                |grants: &mut Grants| grants.origins.entry(name.into()).or_default().extend(origins.to_vec());
            Grants::update(&self.0.home.grants(), add)?;
            self.refresh().await;
        }
        Ok(())
    }

    /// Takes back approvals: all of the plugin's, or only those in `origins`. Returns whether there were any.
    pub async fn revoke(&self, name: &str, origins: Option<&[String]>) -> Result<bool, UserError> {
        let had_any = self.catalog().grants.as_ref().is_ok_and(|grants| grants.origins.contains_key(name));
        if had_any {
            Grants::update(&self.0.home.grants(), |grants| {
                let granted = grants.origins.entry(name.into()).or_default();
                granted.retain(|origin| origins.is_some_and(|origins| !origins.contains(origin)));
                grants.origins.retain(|_, granted| !granted.is_empty());
            })?;
            self.refresh().await;
        }
        Ok(had_any)
    }

    /// Writes the file, and grants nothing. Returns where a different file that was in its place has been kept.
    pub async fn install(&self, candidate: &CheckedPluginFile) -> Result<Option<PathBuf>, UserError> {
        let path = &candidate.path;
        let kept = InstallRecords::update(&self.0.home.install_records(), |records| {
            let kept = candidate.write()?;
            candidate.record_in(records);
            Ok(kept)
        });
        self.refresh().await;
        kept?.map_err(|error| cannot_change(path, &error))
    }

    /// Deletes a plugin's files in the home folder, and its approvals. A file's name picks that file alone.
    pub async fn remove(&self, name: &str) -> Result<Vec<PathBuf>, UserError> {
        let catalog = self.catalog();
        let name_of =
            |file: &PluginFile| file.good.as_ref().map_or(folder::stem(&file.path), |good| good.name.clone());
        let is_meant = |file: &&PluginFile| name_of(file) == name.to_lowercase() || file.path.ends_with(name);
        let (own, elsewhere): (Vec<_>, Vec<_>) =
            catalog.files.iter().filter(is_meant).partition(|file| self.is_in_home(&file.path));
        for file in &own {
            fs::remove_file(&file.path).map_err(|error| cannot_change(&file.path, &error))?;
            // A record without its file is never used, so this must not keep a plugin from being removed.
            let forget =
                |records: &mut InstallRecords| records.files.remove(&InstallRecords::key(&file.path));
            let _ = InstallRecords::update(&self.0.home.install_records(), forget);
        }
        self.refresh().await;
        let plugin = own.first().map_or(name.to_lowercase(), |file| name_of(file));
        let has_files_left =
            self.catalog().files.iter().any(|file| self.is_in_home(&file.path) && name_of(file) == plugin);
        let revoked = !has_files_left && self.revoke(&plugin, None).await?;
        if !own.is_empty() || revoked {
            return Ok(own.iter().map(|file| file.path.clone()).collect());
        }
        Err(if let Some(file) = elsewhere.first() {
            let message =
                format!("{name} comes from {}, which is not in the home folder", file.path.display());
            UserError::plugin(message, "delete that file, or leave its folder out of --plugins")
        } else if [Kind::Provider, Kind::Role].iter().any(|kind| Catalog::is_embedded(*kind, &plugin)) {
            let message = format!("{name} is embedded, and no file overrides it");
            UserError::plugin(message, "to stop using a provider, put it in `exclude` in config.toml")
        } else {
            let installed: Vec<_> =
                catalog.files.iter().filter(|file| self.is_in_home(&file.path)).map(name_of).collect();
            let hint = match installed.is_empty() {
                true => "`tabcouncil plugin list` shows what there is".into(),
                false => choices_hint(name, installed.iter().map(String::as_str)),
            };
            UserError::plugin(format!("no plugin {} is installed", crate::input::quoted(name)), hint)
        })
    }
}

impl CheckedPluginFile {
    fn write(&self) -> std::io::Result<Option<PathBuf>> {
        let earlier = self.path.is_file().then(|| fs::read(&self.path)).transpose()?;
        let earlier = earlier.filter(|earlier| **earlier != *self.bytes);
        let kept_at = self.path.with_added_extension("previous");
        let kept = earlier.map(|earlier| write_whole(&kept_at, &earlier).map(|()| kept_at)).transpose()?;
        write_whole(&self.path, &self.bytes).map(|()| kept)
    }

    fn record_in(&self, records: &mut InstallRecords) {
        let key = InstallRecords::key(&self.path);
        let fetched = match &self.source {
            FileSource::Address(url) => Some(FetchRecord { url: url.clone(), sha256: self.sha256.clone() }),
            source @ FileSource::File(_) if !source.is_file(&self.path) => None,
            FileSource::File(_) | FileSource::Generated => {
                records.files.get(&key).and_then(|old| old.fetched.clone())
            }
        };
        let embedded_sha256 = Catalog::embedded_digest(&self.name);
        records.files.insert(key, InstallRecord { sha256: self.sha256.clone(), embedded_sha256, fetched });
    }
}

impl FileSource {
    fn is_file(&self, path: &Path) -> bool {
        let Self::File(own) = self else { return false };
        dunce::canonicalize(own).is_ok_and(|own| dunce::canonicalize(path).is_ok_and(|path| own == path))
    }
}

fn unusable(file: impl std::fmt::Display, reason: &str) -> UserError {
    UserError::plugin(
        format!("{file} cannot be used: {reason}"),
        "give a .wasm component, a PROVIDER.toml or a ROLE.md; nothing was installed",
    )
}

fn cannot_change(path: &Path, error: &std::io::Error) -> UserError {
    UserError::plugin(
        format!("cannot change {}: {error}", path.display()),
        "check that the folder can be written",
    )
}
