//! All the plugins at one moment, and which file serves each name.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

use super::folder::{Format, Loaded, PluginContent, PluginFile, stem};
use super::grants::{Grants, is_loopback};
use super::perspective::{Perspective, RUNNER};
use super::sandbox::{Guest, Sandbox};
use super::site::GENERIC;
use super::{Kind, Provider, Role, SiteFile, check_name, digest, embedded, short};

pub struct Catalog {
    sandbox: Arc<Sandbox>,
    /// In look-up order.
    pub files: Vec<PluginFile>,
    pub grants: Result<Grants, String>,
    /// Providers that were found to be sound and granted.
    pub ready: Mutex<HashMap<String, Arc<Provider>>>,
}

impl Catalog {
    pub fn new(sandbox: Arc<Sandbox>, files: Vec<PluginFile>, grants: Result<Grants, String>) -> Self {
        Self { sandbox, files, grants, ready: Mutex::default() }
    }

    /// Whether a step would get the same plugins from both.
    pub fn serves_as(&self, other: &Self) -> bool {
        let version = |(path, loaded): (&Path, &Loaded)| (path.to_owned(), loaded.digest.clone());
        self.grants == other.grants && self.loaded().map(version).eq(other.loaded().map(version))
    }

    fn loaded(&self) -> impl DoubleEndedIterator<Item = (&Path, &Loaded)> {
        self.files.iter().filter_map(|file| Some((file.path.as_path(), file.good.as_ref()?)))
    }

    /// The components and perspectives that go by this name. The first one serves.
    pub fn sources(&self, kind: Kind, name: &str) -> Vec<(&Path, &Loaded)> {
        let named = self.loaded().filter(|(_, loaded)| loaded.name == name && loaded.kind() == kind);
        named.filter(|(_, loaded)| !matches!(loaded.content, PluginContent::Site(_))).collect()
    }

    /// The `.toml` files of a provider, with their digests, in the order in which they are applied.
    pub fn site_files(&self, name: &str) -> Vec<(&Path, &SiteFile, &str)> {
        let files = self.loaded().rev().filter_map(|(path, loaded)| match &loaded.content {
            PluginContent::Site(file) if loaded.name == name => Some((path, &**file, loaded.digest.as_str())),
            _ => None,
        });
        files.collect()
    }

    pub fn is_embedded(kind: Kind, name: &str) -> bool {
        embedded_names(kind).any(|known| known == name)
    }

    /// Whether there is something by this name to serve.
    pub fn has(&self, kind: Kind, name: &str) -> bool {
        Self::is_embedded(kind, name)
            || !self.sources(kind, name).is_empty()
            || (kind == Kind::Provider && self.site_files(name).iter().any(|(_, file, _)| file.url.is_some()))
    }

    /// The names that serve, but for the two components that only run other files.
    pub fn names(&self, kind: Kind) -> BTreeSet<String> {
        let runner = if kind == Kind::Provider { GENERIC } else { RUNNER };
        let names = embedded_names(kind).chain(self.loaded().map(|(_, loaded)| loaded.name.as_str()));
        names.filter(|name| *name != runner && self.has(kind, name)).map(String::from).collect()
    }

    /// Files that have never been good, by the name that each would probably have had.
    pub fn broken(&self, kind: Kind) -> impl Iterator<Item = (String, &PluginFile)> {
        let other_format = if kind == Kind::Provider { Format::Markdown } else { Format::Toml };
        let files = self.files.iter().filter(move |file| Format::of(&file.path) != Some(other_format));
        let named = files.filter(|file| file.good.is_none()).map(|file| (stem(&file.path), file));
        named.filter(|(name, _)| check_name(name).is_ok())
    }

    /// Why the file that should have supplied this name does not.
    pub fn breakage(&self, kind: Kind, name: &str) -> Option<String> {
        let (_, file) = self.broken(kind).find(|(stem, _)| stem == name)?;
        Some(format!("{} cannot be used: {}", file.path.display(), file.problem.as_deref()?))
    }

    async fn component(&self, kind: Kind, name: &str) -> Result<Option<Guest>, String> {
        let from_file = self.sources(kind, name).into_iter().find_map(|(_, loaded)| match &loaded.content {
            PluginContent::Component(guest) => Some(guest.clone()),
            _ => None,
        });
        match (from_file, embedded_index(kind, name)) {
            (None, Some(index)) => self.sandbox.embedded(index).await.map(Some),
            (from_file, _) => Ok(from_file),
        }
    }

    /// The embedded provider of this name, whatever overrides it.
    pub async fn embedded_provider(&self, name: &str) -> Option<Guest> {
        self.sandbox.embedded(embedded_index(Kind::Provider, name)?).await.ok()
    }

    pub fn embedded_digest(provider: &str) -> Option<String> {
        Some(digest(embedded::COMPONENTS[embedded_index(Kind::Provider, provider)?].2))
    }

    /// The selectors that the provider's component has, before any `.toml` is applied.
    pub async fn component_selectors(&self, name: &str) -> BTreeSet<String> {
        let Ok(Some(Guest::Provider(guest))) = self.provider_component(name).await else {
            return BTreeSet::new();
        };
        guest.site.layouts.iter().flat_map(|layout| layout.selectors.values().flatten().cloned()).collect()
    }

    async fn provider_component(&self, name: &str) -> Result<Option<Guest>, String> {
        match self.component(Kind::Provider, name).await? {
            None => self.component(Kind::Provider, GENERIC).await,
            own => Ok(own),
        }
    }

    /// The provider as its files describe it, granted or not.
    pub async fn provider(&self, name: &str) -> Result<Provider, String> {
        if !self.has(Kind::Provider, name) {
            return Err(self.breakage(Kind::Provider, name).unwrap_or_else(|| self.no_provider(name)));
        }
        let guest = self.provider_component(name).await?;
        let Some(Guest::Provider(guest)) = guest else { return Err(self.no_provider(name)) };
        let (mut site, mut stamp) = (guest.site.clone(), guest.identity.stamp.clone());
        site.name = name.into();
        for (path, file, digest) in self.site_files(name) {
            file.apply(&mut site).map_err(|reason| format!("{}: {reason}", path.display()))?;
            stamp += &format!(" + {name}.toml {}", short(digest));
        }
        if site.start_url.is_empty() {
            return Err("it has no site of its own: write a NAME.toml with a url".into());
        }
        Ok(Provider { guest, site, stamp })
    }

    pub fn no_provider(&self, name: &str) -> String {
        let names = self.names(Kind::Provider);
        match crate::input::nearest(name, names.iter().map(String::as_str)) {
            Some(near) => format!("there is no provider {name}: name the file {near}.toml, or give it a url"),
            None => format!("there is no provider {name}: a .toml for a new site needs a url"),
        }
    }

    pub async fn role(&self, name: &str) -> Result<Option<Role>, String> {
        let built_in = embedded::PERSPECTIVES.iter().find(|(known, _)| *known == name);
        let perspective = match (self.sources(Kind::Role, name).first(), built_in) {
            (Some((_, Loaded { content: PluginContent::Perspective(perspective), digest, .. })), _) => {
                Some((perspective.clone(), digest.clone()))
            }
            (None, Some((_, text))) => {
                Some((Perspective::parse(name, text)?.into(), digest(text.as_bytes())))
            }
            _ => None,
        };
        let runs_on = if perspective.is_some() { RUNNER } else { name };
        let Some(Guest::Role(guest)) = self.component(Kind::Role, runs_on).await? else {
            return self.breakage(Kind::Role, name).map_or(Ok(None), Err);
        };
        Ok(Some(match perspective {
            Some((perspective, digest)) => Role::for_perspective(guest, &perspective, &digest),
            None => Role::new(guest),
        }))
    }

    /// Those of `origins` that neither the person has approved for this plugin, nor its embedded namesake has.
    pub async fn unconfirmed(&self, name: &str, origins: &[String]) -> Vec<String> {
        let approved = |origin: &str| self.grants.as_ref().is_ok_and(|grants| grants.allow(name, origin));
        let left = origins.iter().filter(|origin| !approved(origin)).cloned().collect();
        self.without_embedded_origins(left, |known| known == name).await
    }

    /// Those of `origins` that keep this plugin from running until the person approves them.
    pub async fn ungranted(&self, name: &str, origins: &[String]) -> Vec<String> {
        // The namesake first: it nearly always settles the matter, and then no other need be compiled.
        let mut left = self.unconfirmed(name, origins).await;
        left.retain(|origin| !is_loopback(origin));
        self.without_embedded_origins(left, |known| known != name).await
    }

    async fn without_embedded_origins(
        &self,
        mut origins: Vec<String>,
        counts: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        for (index, (kind, name, _)) in embedded::COMPONENTS.iter().enumerate() {
            if !origins.is_empty()
                && *kind == Kind::Provider
                && counts(name)
                && let Ok(Guest::Provider(guest)) = self.sandbox.embedded(index).await
            {
                origins.retain(|origin| !guest.site.origins.contains(origin));
            }
        }
        origins
    }

    /// The command with which the person approves a provider's origins.
    pub fn approval_command(&self, name: &str) -> String {
        let (site_files, sources) = (self.site_files(name), self.sources(Kind::Provider, name));
        let file = site_files.last().map(|(path, ..)| *path).or(sources.first().map(|(path, _)| *path));
        let file = file.map_or("FILE".into(), Path::to_string_lossy);
        let is_plain = file
            .chars()
            .all(|c| c.is_alphanumeric() || "/._-:".contains(c) || c == std::path::MAIN_SEPARATOR);
        let file = if is_plain { file.into_owned() } else { format!("'{}'", file.replace('\'', r"'\''")) };
        format!("tabcouncil plugin add {file}")
    }
}

/// The sites that come with tabcouncil.
pub fn embedded_providers() -> impl Iterator<Item = String> {
    embedded_names(Kind::Provider).filter(|name| *name != GENERIC).map(String::from)
}

fn embedded_index(kind: Kind, name: &str) -> Option<usize> {
    embedded::COMPONENTS.iter().position(|(own, known, _)| (*own, *known) == (kind, name))
}

fn embedded_names<'a>(kind: Kind) -> impl Iterator<Item = &'a str> {
    let components =
        embedded::COMPONENTS.iter().filter(move |(own, ..)| *own == kind).map(|(_, name, _)| *name);
    let perspectives =
        embedded::PERSPECTIVES.iter().filter(move |_| kind == Kind::Role).map(|(name, _)| *name);
    components.chain(perspectives).map(|name| -> &'a str { name })
}
