//! One plugin folder: which files it has, and the last good version of each.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::perspective::Perspective;
use super::sandbox::{Guest, Sandbox};
use super::{Kind, SiteFile, check_name, digest};
use crate::input;
use crate::model::limits::{MIB, PLUGIN_FILE_BYTES};
use crate::platform::write_whole;

/// The coarsest step of a modification time, which is FAT's. A younger file can change unseen, so it is read again.
const MTIME_RESOLUTION: Duration = Duration::from_secs(2);
/// Among the copies of a folder's files, holds that folder's path.
const SOURCE: &str = ".source";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Wasm,
    Toml,
    Markdown,
}

impl Format {
    /// `None` for a file that is no plugin, such as an editor's hidden copy.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?.to_lowercase();
        match name.rsplit_once('.')? {
            ("readme", "md") | ("cargo", "toml") => None,
            _ if name.starts_with(['.', '#']) => None,
            (_, "wasm") => Some(Self::Wasm),
            (_, "toml") => Some(Self::Toml),
            (_, "md") => Some(Self::Markdown),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub enum PluginContent {
    Component(Guest),
    Site(Arc<SiteFile>),
    Perspective(Arc<Perspective>),
}

/// A file's content, checked.
#[derive(Clone)]
pub struct Loaded {
    pub name: String,
    pub digest: String,
    pub content: PluginContent,
}

impl Loaded {
    pub async fn from_bytes(sandbox: &Arc<Sandbox>, path: &Path, bytes: Arc<[u8]>) -> Result<Self, String> {
        let (stem, digest) = (stem(path), digest(&bytes));
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        let text = || input::decode(&bytes, &file_name).map_err(|error| error.message);
        let (name, content) = match Format::of(path).ok_or("it is no .wasm, .toml or .md plugin")? {
            Format::Wasm => {
                let guest = sandbox.load(bytes.clone()).await?;
                (guest.identity().name.clone(), PluginContent::Component(guest))
            }
            Format::Toml => {
                check_name(&stem)?;
                (stem, PluginContent::Site(SiteFile::parse(&text()?)?.into()))
            }
            Format::Markdown => {
                let perspective = Perspective::parse(&stem, &text()?)?;
                (perspective.name.clone(), PluginContent::Perspective(perspective.into()))
            }
        };
        Ok(Self { name, digest, content })
    }

    /// Only a component has one.
    pub fn version(&self) -> Option<String> {
        match &self.content {
            PluginContent::Component(guest) => Some(guest.identity().version.clone()),
            PluginContent::Site(_) | PluginContent::Perspective(_) => None,
        }
    }

    pub fn kind(&self) -> Kind {
        match &self.content {
            PluginContent::Component(guest) => guest.kind(),
            PluginContent::Site(_) => Kind::Provider,
            PluginContent::Perspective(_) => Kind::Role,
        }
    }
}

#[derive(Clone)]
pub struct PluginFile {
    pub path: PathBuf,
    /// What the file holds, or held when it was last good.
    pub good: Option<Loaded>,
    pub problem: Option<String>,
    modified: Option<SystemTime>,
    /// The size and time at which the file need not be read again.
    unchanged_at: Option<(u64, SystemTime)>,
    /// Of the bytes that were tried last.
    tried: Option<String>,
}

impl PluginFile {
    pub fn new(path: PathBuf, good: Option<Loaded>) -> Self {
        Self { path, good, problem: None, modified: None, unchanged_at: None, tried: None }
    }
}

pub struct Folder {
    pub path: PathBuf,
    /// Holds a copy of each file as it was when last good, so that a new host serves the same as the old one.
    copies: PathBuf,
    files: BTreeMap<PathBuf, PluginFile>,
}

impl Folder {
    pub fn new(path: PathBuf, last_good: &Path) -> Self {
        let copies = last_good.join(&digest(path.as_os_str().as_encoded_bytes())[..16]);
        Self { path, copies, files: BTreeMap::new() }
    }

    /// Newest first, since of two files with one plugin the newer is the fix.
    pub fn files(&self) -> Vec<PluginFile> {
        let mut files: Vec<_> = self.files.values().cloned().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.modified));
        files
    }

    pub async fn refresh(&mut self, sandbox: &Arc<Sandbox>) {
        let present = plugin_files(&self.path);
        self.files.retain(|path, _| present.contains(path));
        for copy in plugin_files(&self.copies) {
            if !present.iter().any(|path| path.file_name() == copy.file_name()) {
                let _ = fs::remove_file(copy);
            }
        }
        for path in present {
            let known = self.files.get(&path).cloned().unwrap_or_else(|| PluginFile::new(path.clone(), None));
            let file = self.reload(sandbox, known).await;
            self.files.insert(path, file);
        }
    }

    async fn reload(&self, sandbox: &Arc<Sandbox>, mut file: PluginFile) -> PluginFile {
        let state = fs::metadata(&file.path).and_then(|meta| Ok((meta.len(), meta.modified()?))).ok();
        if state.is_some() && state == file.unchanged_at {
            return file;
        }
        file.modified = state.map(|(_, modified)| modified);
        file.unchanged_at =
            state.filter(|(_, modified)| modified.elapsed().is_ok_and(|age| age > MTIME_RESOLUTION));
        let copy = self.copies.join(file.path.file_name().unwrap_or_default());
        let loaded = match read(&file.path).await {
            Ok(bytes) => {
                let tried = Some(digest(&bytes));
                if tried == file.tried {
                    return file;
                }
                file.tried = tried;
                let loaded = Loaded::from_bytes(sandbox, &file.path, bytes.clone()).await;
                if loaded.is_ok() {
                    // Without a copy, the last good version still serves for as long as this process lives.
                    let _ = self.keep(&copy, &bytes);
                }
                loaded
            }
            Err(reason) => {
                (file.tried, file.unchanged_at) = (None, None);
                Err(reason)
            }
        };
        file.problem = loaded.as_ref().err().cloned();
        file.good = loaded.ok().or(file.good);
        if file.good.is_none()
            && let Ok(bytes) = read(&copy).await
        {
            file.good = Loaded::from_bytes(sandbox, &file.path, bytes).await.ok();
        }
        file
    }

    fn keep(&self, copy: &Path, bytes: &[u8]) -> io::Result<()> {
        if fs::read(copy).is_ok_and(|kept| kept == bytes) {
            return Ok(());
        }
        if !self.copies.is_dir() {
            self.forget_vanished_folders();
            write_whole(&self.copies.join(SOURCE), self.path.to_string_lossy().as_bytes())?;
        }
        write_whole(copy, bytes)
    }

    fn forget_vanished_folders(&self) {
        for copies in self.copies.parent().into_iter().flat_map(fs::read_dir).flatten().flatten() {
            if fs::read_to_string(copies.path().join(SOURCE)).is_ok_and(|source| !Path::new(&source).exists())
            {
                let _ = fs::remove_dir_all(copies.path());
            }
        }
    }
}

fn plugin_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| Format::of(path).is_some() && !path.is_dir()).collect()
}

/// A file's name as a plugin's.
pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub async fn read(path: &Path) -> Result<Arc<[u8]>, String> {
    let path = path.to_owned();
    let read = move || {
        let meta = fs::metadata(&path)?;
        if !meta.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if meta.len() > PLUGIN_FILE_BYTES as u64 {
            return Err(io::Error::other(format!("it is over the limit of {} MiB", PLUGIN_FILE_BYTES / MIB)));
        }
        let mut bytes = Vec::new();
        File::open(&path)?.take(meta.len()).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    };
    let result = tokio::task::spawn_blocking(read).await.map_err(|error| error.to_string())?;
    result.map_err(|error| error.to_string())
}
