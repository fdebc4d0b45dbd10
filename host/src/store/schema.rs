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
", "
    -- A row has the position of its step.
    CREATE VIRTUAL TABLE step_text USING fts5 (prompt, answer, tokenize = 'porter unicode61 remove_diacritics 2');
    -- Without this, the words of a removed run would stay in the index.
    INSERT INTO step_text (step_text, rank) VALUES ('secure-delete', 1);
    CREATE TABLE unindexed_steps (position INTEGER PRIMARY KEY);
    INSERT INTO unindexed_steps SELECT position FROM steps;
    CREATE TRIGGER step_added AFTER INSERT ON steps
    WHEN coalesce(new.record ->> '$.view.state', '') NOT IN ('pending', 'running') BEGIN
        INSERT INTO unindexed_steps VALUES (new.position) ON CONFLICT DO NOTHING;
    END;
    CREATE TRIGGER step_changed AFTER UPDATE ON steps
    WHEN coalesce(new.record ->> '$.view.state', '') NOT IN ('pending', 'running') BEGIN
        INSERT INTO unindexed_steps VALUES (new.position) ON CONFLICT DO NOTHING;
    END;
    CREATE TRIGGER step_removed AFTER DELETE ON steps BEGIN
        DELETE FROM unindexed_steps WHERE position = old.position;
        DELETE FROM step_text WHERE rowid = old.position;
    END;

    CREATE TABLE sends (provider TEXT NOT NULL, at INTEGER NOT NULL);
    CREATE INDEX sends_by_time ON sends (provider, at);
    INSERT INTO sends
    SELECT send.value ->> 'provider', coalesce(
        (SELECT min(value ->> 'started_at') FROM json_each(record, '$.view.attempts')
         WHERE value ->> 'provider' = send.value ->> 'provider' AND value ->> 'sent' != 'no'),
        status ->> 'touched_at')
    FROM steps JOIN runs ON number = run, json_each(record, '$.sends') AS send, json_each(send.value) AS message
    WHERE message.type = 'object' AND message.value ->> 'arrived';
    CREATE TABLE rests (provider TEXT PRIMARY KEY, chrome TEXT NOT NULL, until INTEGER NOT NULL);
    CREATE TABLE quotas (provider TEXT PRIMARY KEY, list TEXT NOT NULL, at INTEGER NOT NULL);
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
