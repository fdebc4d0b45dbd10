//! Opens the models, which takes a quarter of a second each, and shares them for as long as any run holds them.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use tabcouncil_encoder::{Aligner, Encoder};

use crate::local_model::SCREEN;

static ENCODER: Mutex<Weak<Encoder>> = Mutex::new(Weak::new());
static ALIGNER: Mutex<Weak<Aligner>> = Mutex::new(Weak::new());

pub fn encoder(folder: &Path) -> Result<Arc<Encoder>> {
    share(&ENCODER, || Encoder::open(folder))
}

/// None if the screening model is not installed.
pub fn aligner(folder: &Path) -> Option<Result<Arc<Aligner>>> {
    let folder = SCREEN.folder_in(folder);
    folder.exists().then(|| share(&ALIGNER, || Aligner::open(&folder)))
}

/// The lock is not held while it opens, so that a run never waits for a thread of low priority.
fn share<T>(shared: &Mutex<Weak<T>>, open: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(opened) = lock().upgrade() {
        return Ok(opened);
    }
    let opened = Arc::new(open()?);
    *lock() = Arc::downgrade(&opened);
    Ok(opened)
}

/// Keeps the models open until it is dropped.
pub struct Ready {
    _opening: Option<JoinHandle<Box<dyn Send>>>,
}

impl Ready {
    /// Opens them while the sites answer. A fault is reported when they are used.
    pub fn begin(folder: &Path) -> Self {
        static OPENING: Mutex<()> = Mutex::new(());
        let folder = folder.to_owned();
        let opening = thread::Builder::new().spawn(move || -> Box<dyn Send> {
            crate::platform::lower_thread_priority();
            let _one_at_a_time = OPENING.lock();
            Box::new((aligner(&folder), encoder(&folder)))
        });
        Self { _opening: opening.ok() }
    }
}
