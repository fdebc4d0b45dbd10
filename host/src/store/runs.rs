//! Runs: their numbers, their inputs and where each stands.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Transaction, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Result, Store, Survives, json, signed};
use crate::model::{Ending, Receipt, Reply, RunKind, RunState, RunView};

#[derive(Clone, Debug)]
pub struct RunRecord {
    pub number: u64,
    pub id: String,
    pub status: RunStatus,
}

/// Times are milliseconds since 1970.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunStatus {
    pub kind: RunKind,
    pub state: RunState,
    pub title: String,
    /// Where the caller was.
    pub directory: PathBuf,
    /// Equal for two requests that ask the same.
    pub fingerprint: String,
    pub created_at: u64,
    /// When a person last started, resumed or replied to it.
    pub touched_at: u64,
    /// When it last got anywhere.
    pub progressed_at: u64,
    pub stuck_after: Duration,
    pub expire_after: Duration,
    /// The reminder for being stuck has gone out.
    pub reminded: bool,
    /// A stop was asked for. Kept so that a crash cannot turn a stopped answer into a whole one.
    pub stopping: bool,
    pub warnings: Vec<String>,
    pub replies: Vec<Reply>,
    /// How the workflow ended; none while it has more to do.
    pub ending: Option<Ending>,
    pub detail: Option<String>,
    pub receipt: Option<Receipt>,
}

impl RunStatus {
    pub fn stuck_at(&self) -> u64 {
        self.progressed_at.saturating_add(crate::clock::millis(self.stuck_after))
    }

    pub fn expires_at(&self) -> u64 {
        self.touched_at.saturating_add(crate::clock::millis(self.expire_after))
    }

    pub fn is_stuck(&self, now: u64) -> bool {
        self.state.is_unfinished() && now >= self.stuck_at()
    }
}

/// A run as a caller names it: by number (`7`, `#7`) or by id.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunRef(pub String);

impl From<u64> for RunRef {
    fn from(number: u64) -> Self {
        Self(number.to_string())
    }
}

impl Store {
    pub fn create_run(&self, id: &str, status: RunStatus, request: &impl Serialize) -> Result<RunRecord> {
        let number = self.write(Survives::PowerCut, |database| {
            database.execute(
                "INSERT INTO runs (id, unfinished, status) VALUES (?, 1, ?)",
                params![id, json(&status)?],
            )?;
            let number = database.last_insert_rowid();
            database.execute("INSERT INTO inputs VALUES (?, ?)", params![number, json(request)?])?;
            Ok(number.unsigned_abs())
        })?;
        Ok(RunRecord { number, id: id.into(), status })
    }

    pub fn request<T: DeserializeOwned>(&self, run: u64) -> Result<T> {
        let found = self.records("SELECT request FROM inputs WHERE run = ?", [signed(run)])?.pop();
        Ok(found.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    pub fn replace_request(&self, run: u64, request: &impl Serialize) -> Result<()> {
        self.write(Survives::Crash, |database| {
            database.execute(
                "UPDATE inputs SET request = ? WHERE run = ?",
                params![json(request)?, signed(run)],
            )?;
            Ok(())
        })
    }

    /// Saves a run that is unfinished.
    pub fn save_run(&self, run: &RunRecord, survives: Survives) -> Result<()> {
        self.write(survives, |database| update(database, run, None))
    }

    /// Saves an ending together with its receipt.
    pub fn end_run(&self, run: &RunRecord, receipt: &Receipt, summary: &RunView) -> Result<()> {
        self.write(Survives::PowerCut, |database| {
            update(database, run, Some(summary).filter(|_| !run.status.state.is_unfinished()))?;
            database.execute(
                "INSERT INTO receipts (run_id, seq, receipt) VALUES (?, ?, ?)",
                params![receipt.run_id, receipt.seq, receipt.json()],
            )?;
            Ok(())
        })?;
        self.copy_receipts_to_file()
    }

    pub fn find_run(&self, RunRef(name): &RunRef) -> Result<Option<RunRecord>> {
        let name = name.trim().trim_start_matches('#');
        let found = match name.parse::<i64>() {
            Ok(number) => self.runs("WHERE number = ?", [number]),
            Err(_) => self.runs("WHERE id = ?", [name]),
        };
        Ok(found?.pop())
    }

    pub fn newest_run_from(&self, directory: &Path) -> Result<Option<RunRecord>> {
        let clauses = "WHERE status ->> 'directory' = ? ORDER BY number DESC LIMIT 1";
        Ok(self.runs(clauses, [directory.to_string_lossy()])?.pop())
    }

    /// Oldest first.
    pub fn unfinished_runs(&self) -> Result<Vec<RunRecord>> {
        self.runs("WHERE unfinished ORDER BY number", [])
    }

    /// Newest first.
    pub fn newest_runs(&self, count: u32) -> Result<Vec<RunRecord>> {
        self.runs("ORDER BY number DESC LIMIT ?", [count])
    }

    /// The numbers and JSON summaries of the newest finished runs, newest first. `started_in` picks by directory.
    pub fn finished_summaries(
        &self,
        limit: Option<u32>,
        started_in: Option<&dyn Fn(&Path) -> bool>,
    ) -> Result<Vec<(u64, String)>> {
        let database = self.database.lock();
        // Reading the directory parses the whole status, which a list of every run has no need of.
        let mut statement = database.prepare_cached(
            "SELECT number, summary, CASE WHEN ? THEN status ->> 'directory' ELSE '' END
             FROM runs WHERE NOT unfinished ORDER BY number DESC",
        )?;
        let rows = statement.query_map([started_in.is_some()], |row| {
            let directory: String = row.get(2)?;
            let summary = (row.get::<_, i64>(0)?.unsigned_abs(), row.get(1)?);
            Ok(started_in.is_none_or(|picks| picks(Path::new(&directory))).then_some(summary))
        })?;
        let picked = rows.filter_map(rusqlite::Result::transpose);
        Ok(picked.take(limit.map_or(usize::MAX, |limit| limit as usize)).collect::<rusqlite::Result<_>>()?)
    }

    pub fn remove_run(&self, run: u64) -> Result<()> {
        self.write(Survives::PowerCut, |database| {
            database.execute("DELETE FROM runs WHERE number = ?", [signed(run)])?;
            Ok(())
        })
    }

    /// Empties the write-ahead log, which holds old pages. `secure_delete` clears the database itself.
    pub fn erase_deleted(&self) -> Result<()> {
        let database = self.database.lock();
        let is_log_in_use: bool =
            database.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_log_in_use {
            return Err(std::io::Error::other("another program is reading it").into());
        }
        Ok(())
    }

    fn runs(&self, clauses: &str, values: impl rusqlite::Params) -> Result<Vec<RunRecord>> {
        let database = self.database.lock();
        let mut statement =
            database.prepare_cached(&format!("SELECT number, id, status FROM runs {clauses}"))?;
        let rows = statement.query_and_then(values, |row| {
            let status = serde_json::from_str(&row.get::<_, String>(2)?)?;
            Ok(RunRecord { number: row.get::<_, i64>(0)?.unsigned_abs(), id: row.get(1)?, status })
        })?;
        rows.collect()
    }
}

fn update(database: &Transaction, run: &RunRecord, summary: Option<&RunView>) -> Result<()> {
    database.execute(
        "UPDATE runs SET unfinished = ?, status = ?, summary = ? WHERE number = ?",
        params![summary.is_none(), json(&run.status)?, summary.map(json).transpose()?, signed(run.number)],
    )?;
    Ok(())
}
