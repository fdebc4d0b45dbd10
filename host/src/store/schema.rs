//! The database's tables, and how an older database is brought up to date.

use std::collections::HashSet;

use rusqlite::Connection;

use super::{Result, StoreError};

/// Entry `n` takes the database from format `n` to `n + 1`. Append; never edit one that has been released.
const MIGRATIONS: &[&str] = &["
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        unfinished INTEGER NOT NULL,
        status TEXT NOT NULL,
        -- What `list` prints for a finished run, so that listing reads no steps.
        summary TEXT
    );
    CREATE INDEX unfinished_runs ON runs (number) WHERE unfinished;
    CREATE TABLE inputs (
        run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        request TEXT NOT NULL
    );
    CREATE TABLE steps (
        position INTEGER PRIMARY KEY,
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        id TEXT NOT NULL,
        record TEXT NOT NULL,
        UNIQUE (run, id)
    );
    CREATE TABLE effects (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        key TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (run, key)
    );
    -- Receipts outlive their runs.
    CREATE TABLE receipts (
        position INTEGER PRIMARY KEY,
        run_id TEXT NOT NULL,
        seq INTEGER NOT NULL,
        receipt TEXT NOT NULL,
        in_file INTEGER NOT NULL DEFAULT 0,
        UNIQUE (run_id, seq)
    );
    CREATE INDEX receipts_to_copy ON receipts (position) WHERE NOT in_file;
"];

pub fn migrate(database: &mut Connection) -> Result<()> {
    apply(database, MIGRATIONS)
}

/// Whether the database has every table and index of the format that it claims.
pub fn is_complete(database: &Connection) -> Result<bool> {
    let found = format(database, MIGRATIONS)?;
    let mut model = Connection::open_in_memory()?;
    apply(&mut model, &MIGRATIONS[..found as usize])?;
    Ok(found > 0 && names(&model)?.is_subset(&names(database)?))
}

fn names(database: &Connection) -> rusqlite::Result<HashSet<String>> {
    database.prepare("SELECT name FROM sqlite_schema")?.query_map([], |row| row.get(0))?.collect()
}

fn format(database: &Connection, migrations: &[&str]) -> Result<u32> {
    let found: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let known = migrations.len() as u32;
    if found > known {
        return Err(StoreError::Newer { found, known });
    }
    Ok(found)
}

pub(super) fn apply(database: &mut Connection, migrations: &[&str]) -> Result<()> {
    let found = format(database, migrations)?;
    // On macOS an ordinary sync leaves the data in the drive's cache. It also applies to checkpoints.
    database.pragma_update(None, "fullfsync", true)?;
    database.pragma_update(None, "journal_mode", "WAL")?;
    database.pragma_update(None, "foreign_keys", true)?;
    // Removed prompts and answers must not linger in the file's free pages.
    database.pragma_update(None, "secure_delete", true)?;
    for (migration, format) in migrations.iter().zip(1u32..).skip(found as usize) {
        let transaction = database.transaction()?;
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", format)?;
        transaction.commit()?;
    }
    Ok(())
}
