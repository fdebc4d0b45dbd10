//! The plugins that one list of folders gives, kept up to date as files come and go.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::{Mutex, mpsc, watch};

use super::catalog::Catalog;
use super::folder::Folder;
use super::grants::Grants;
use super::sandbox::Sandbox;
use super::state_file::StateFile;
use super::watch::FolderWatcher;
use super::{Kind, Provider, Role, fault};
use crate::home::Home;
use crate::model::{Failure, Site};

/// Saving a file is a burst of events, with the file empty or absent in the middle. Its gaps are shorter than this.
const DEBOUNCE: Duration = Duration::from_millis(30);
/// A folder that never stops changing is still read this often.
const LONGEST_DEBOUNCE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Registry(pub(super) Arc<RegistryState>);

pub(super) struct RegistryState {
    pub home: Home,
    pub sandbox: Arc<Sandbox>,
    /// Held for a whole refresh. Steps read `catalog`, so they never wait for a compiler.
    disk: Mutex<Disk>,
    catalog: RwLock<Arc<Catalog>>,
    changes: watch::Sender<u64>,
}

struct Disk {
    folders: Vec<Folder>,
    watch: FolderWatcher,
}

impl Registry {
    pub(super) fn new(home: &Home, sandbox: Arc<Sandbox>, folders: &[PathBuf]) -> Self {
        // It is where people are told to drop a file. A home that cannot be written is reported elsewhere.
        let _ = crate::platform::create_private_dir(&home.plugins());
        let paths: indexmap::IndexSet<_> = folders.iter().cloned().chain([home.plugins()]).collect();
        let paths: Vec<_> = paths.into_iter().collect();
        let (watch, events) = FolderWatcher::new(paths.clone(), home.grants());
        let folders = paths.into_iter().map(|path| Folder::new(path, &home.last_good_plugins())).collect();
        let shared = Arc::new(RegistryState {
            home: home.clone(),
            disk: Mutex::new(Disk { folders, watch }),
            catalog: RwLock::new(Arc::new(Catalog::new(sandbox.clone(), Vec::new(), Ok(Grants::default())))),
            sandbox,
            changes: watch::Sender::new(0),
        });
        tokio::spawn(follow(Arc::downgrade(&shared), events));
        Self(shared)
    }

    /// A registry that serves `catalog` for good, whatever happens on disk.
    pub(super) fn frozen(&self, catalog: Catalog) -> Self {
        let (watch, _) = FolderWatcher::new(Vec::new(), self.0.home.grants());
        Self(Arc::new(RegistryState {
            home: self.0.home.clone(),
            sandbox: self.0.sandbox.clone(),
            disk: Mutex::new(Disk { folders: Vec::new(), watch }),
            catalog: RwLock::new(Arc::new(catalog)),
            changes: watch::Sender::new(0),
        }))
    }

    pub(super) fn catalog(&self) -> Arc<Catalog> {
        self.0.catalog.read().clone()
    }

    /// Compiles and checks what has changed, and only then swaps it in.
    pub async fn refresh(&self) {
        let mut disk = self.0.disk.lock().await;
        disk.watch.renew();
        for folder in &mut disk.folders {
            folder.refresh(&self.0.sandbox).await;
        }
        let files = disk.folders.iter().flat_map(Folder::files).collect();
        let mut catalog = Catalog::new(self.0.sandbox.clone(), files, Grants::read(&self.0.home.grants()));
        let old = self.catalog();
        let is_same = catalog.serves_as(&old);
        if is_same {
            catalog.ready.get_mut().clone_from(&old.ready.lock());
        }
        *self.0.catalog.write() = Arc::new(catalog);
        if !is_same {
            self.0.changes.send_modify(|count| *count += 1);
        }
    }

    /// Ticks after each swap or grant.
    pub fn changes(&self) -> watch::Receiver<u64> {
        self.0.changes.subscribe()
    }

    /// A file that is broken counts, so that a step on it fails with the reason and falls back.
    pub fn provider_names(&self) -> Vec<String> {
        let catalog = self.catalog();
        let mut names = catalog.names(Kind::Provider);
        let broken = catalog.broken(Kind::Provider).map(|(name, _)| name);
        names.extend(broken.filter(|name| !catalog.has(Kind::Role, name)));
        names.into_iter().collect()
    }

    pub fn role_names(&self) -> Vec<String> {
        self.catalog().names(Kind::Role).into_iter().collect()
    }

    /// The newest good version, with its `.toml` files applied. Fails while any of its origins is not granted.
    pub async fn provider(&self, name: &str) -> Result<Arc<Provider>, Failure> {
        let catalog = self.catalog();
        if let Some(provider) = catalog.ready.lock().get(name) {
            return Ok(provider.clone());
        }
        let provider = catalog.provider(name).await.map_err(|reason| fault(name, &reason))?;
        let ungranted = catalog.ungranted(name, &provider.site.origins).await;
        if !ungranted.is_empty() {
            let (origins, command) = (ungranted.join(", "), catalog.approval_command(name));
            return Err(fault(
                name,
                &format!("it asks for {origins}, which needs your approval: run `{command}`"),
            ));
        }
        Ok(catalog.ready.lock().entry(name.into()).or_insert_with(|| Arc::new(provider)).clone())
    }

    /// What a provider knows, whether or not its origins are granted.
    pub async fn site(&self, name: &str) -> Result<Site, String> {
        Ok(self.catalog().provider(name).await?.site)
    }

    /// The selectors that anyone with the provider's component has.
    pub async fn own_selectors(&self, name: &str) -> std::collections::BTreeSet<String> {
        self.catalog().component_selectors(name).await
    }

    /// Whether a provider has code of its own, rather than only a `.toml`.
    pub fn has_component(&self, name: &str) -> bool {
        Catalog::is_embedded(Kind::Provider, name) || !self.catalog().sources(Kind::Provider, name).is_empty()
    }

    /// Whether the person put this provider in place, which a mere fix for an embedded one does not show.
    pub fn was_added(&self, name: &str) -> bool {
        let catalog = self.catalog();
        !Catalog::is_embedded(Kind::Provider, name)
            || !catalog.sources(Kind::Provider, name).is_empty()
            || catalog.site_files(name).iter().any(|(_, file, _)| file.url.is_some())
    }

    /// `None` if there is no such plugin.
    pub async fn role(&self, name: &str) -> Result<Option<Arc<Role>>, Failure> {
        let role = self.catalog().role(name).await.map_err(|reason| fault(name, &reason))?;
        Ok(role.map(Arc::new))
    }
}

/// Refreshes after each burst of events, for as long as anyone holds the registry.
async fn follow(shared: Weak<RegistryState>, mut events: mpsc::Receiver<()>) {
    while events.recv().await.is_some() {
        let burst = async { while let Ok(Some(())) = tokio::time::timeout(DEBOUNCE, events.recv()).await {} };
        let _ = tokio::time::timeout(LONGEST_DEBOUNCE, burst).await;
        let Some(shared) = shared.upgrade() else { return };
        Registry(shared).refresh().await;
    }
}
