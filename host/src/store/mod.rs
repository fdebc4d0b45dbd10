//! What outlives the host: runs, their journals and their receipts, in one SQLite database.

mod file;
mod journal;
mod receipts;
mod runs;
mod schema;
mod search;
#[cfg(test)]
mod tests;
mod usage;

use std::path::PathBuf;

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, Transaction};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use file::damaged_databases;
pub use runs::{RunRecord, RunRef, RunStatus};
pub use search::{SearchHit, SearchText, UnindexedStep};
pub use usage::{SiteUsage, StoredRest, UsagePeriods};

use crate::home::Home;
use crate::model::{ErrorKind, UserError};

pub struct Store {
    database: Mutex<Connection>,
    home: Home,
}

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{0}")]
    Database(rusqlite::Error),
    #[error("tabcouncil.db is damaged: {0}")]
    Damaged(String),
    #[error("{} {fault}; {}", .database.display(), match .kept {
        Some(kept) => format!("what was there is kept as {}", kept.display()),
        None => "nothing of it was left to keep".into(),
    })]
    Replaced { database: PathBuf, fault: String, kept: Option<PathBuf> },
    #[error("{0}")]
    File(#[from] std::io::Error),
    #[error("a record is unreadable: {0}")]
    Record(#[from] serde_json::Error),
    #[error("it was written by a newer tabcouncil (format {found}; this one reads up to {known})")]
    Newer { found: u32, known: u32 },
}

pub type Result<T> = std::result::Result<T, StoreError>;

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            _ => Self::Database(error),
        }
    }
}

impl From<StoreError> for UserError {
    fn from(error: StoreError) -> Self {
        let hint = match error {
            StoreError::Newer { .. } => "upgrade tabcouncil, or set TABCOUNCIL_HOME to another folder",
            StoreError::Damaged(_) => "run `tabcouncil host stop`; the next command keeps that file aside",
            StoreError::Replaced { .. } => {
                "run the command again to go on without the earlier runs, with numbers from 1; or put a backup in its place"
            }
            _ => "see that the disk has room and the home folder is writable; the next command carries on",
        };
        Self::new(ErrorKind::Store, format!("cannot use the store: {error}"), hint)
    }
}

/// What a write must survive.
#[derive(Clone, Copy)]
pub enum Survives {
    /// The host being killed. Enough for what can be read again from the chat.
    Crash,
    /// Power being cut; it waits for the disk, and takes all earlier writes along.
    PowerCut,
}

impl Store {
    pub fn open(home: &Home) -> Result<Self> {
        let store = Self { database: Mutex::new(file::open(home)?), home: home.clone() };
        store.copy_receipts_to_file()?;
        Ok(store)
    }

    /// Writes the format number over itself, which needs all that a real write does.
    pub fn check_writable(&self) -> Result<()> {
        self.write(Survives::PowerCut, |database| {
            let format: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
            Ok(database.pragma_update(None, "user_version", format)?)
        })
    }

    fn write<T>(&self, survives: Survives, change: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        let mut database = self.database.lock();
        let level = match survives {
            Survives::Crash => "NORMAL",
            Survives::PowerCut => "FULL",
        };
        database.pragma_update(None, "synchronous", level)?;
        let transaction = database.transaction()?;
        let value = change(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    /// Runs a query whose one column holds JSON.
    fn records<T: DeserializeOwned>(&self, query: &str, values: impl rusqlite::Params) -> Result<Vec<T>> {
        let database = self.database.lock();
        let mut statement = database.prepare_cached(query)?;
        statement
            .query_and_then(values, |row| Ok(serde_json::from_str(&row.get::<_, String>(0)?)?))?
            .collect()
    }
}

fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// SQLite's integers are signed.
fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}
