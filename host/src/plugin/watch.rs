//! Tells when a plugin file or the grants may have changed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::{Config, Event, EventKindMask, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use super::folder::Format;

/// Only for a system that has run out of watches. A saved file still seems to apply at once.
const POLL: Duration = Duration::from_millis(250);

pub struct FolderWatcher {
    filter: Filter,
    watcher: Option<Box<dyn Watcher + Send>>,
}

#[derive(Clone)]
struct Filter {
    folders: Vec<PathBuf>,
    grants: PathBuf,
    events: mpsc::Sender<()>,
}

impl FolderWatcher {
    pub fn new(folders: Vec<PathBuf>, grants: PathBuf) -> (Self, mpsc::Receiver<()>) {
        let (events, receiver) = mpsc::channel(1);
        let filter = Filter { folders, grants, events };
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher =
            RecommendedWatcher::new(filter.clone(), config).ok().map(|watcher| Box::new(watcher) as _);
        (Self { filter, watcher }, receiver)
    }

    /// Call before each look at the folders, since a folder that was deleted and made again has lost its watch.
    pub fn renew(&mut self) {
        if !self.watch_all() {
            let poller = PollWatcher::new(self.filter.clone(), Config::default().with_poll_interval(POLL));
            self.watcher = poller.ok().map(|poller| Box::new(poller) as _);
            self.watch_all();
        }
    }

    fn watch_all(&mut self) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let folders = self.filter.folders.iter().map(PathBuf::as_path).chain(self.filter.grants.parent());
        let mut existing = folders.filter_map(|folder| folder.ancestors().find(|folder| folder.is_dir()));
        existing.all(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_ok() || !folder.is_dir())
    }
}

impl Filter {
    /// By name alone, since some systems report a path with its links resolved.
    fn concerns(&self, path: &Path) -> bool {
        let is_on_the_way = |folder: &PathBuf| folder.iter().any(|part| Some(part) == path.file_name());
        Format::of(path).is_some() || self.folders.iter().any(is_on_the_way)
    }
}

impl notify::EventHandler for Filter {
    fn handle_event(&mut self, event: notify::Result<Event>) {
        // An error or an overflow may hide a change.
        if event
            .map_or(true, |event| event.need_rescan() || event.paths.iter().any(|path| self.concerns(path)))
        {
            let _ = self.events.try_send(());
        }
    }
}
