use std::time::Duration;

use super::*;
use crate::model::{RunKind, RunState};

pub(super) fn status() -> RunStatus {
    RunStatus {
        kind: RunKind::Ask,
        state: RunState::Queued,
        title: "a question".into(),
        directory: "/project".into(),
        fingerprint: String::new(),
        created_at: 1_000,
        touched_at: 1_000,
        progressed_at: 5_000,
        stuck_after: Duration::from_secs(10),
        expire_after: Duration::from_secs(60),
        reminded: false,
        stopping: false,
        warnings: Vec::new(),
        replies: Vec::new(),
        ending: None,
        detail: None,
        receipt: None,
    }
}

pub(super) fn temporary_home() -> (tempfile::TempDir, Home) {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    (folder, home)
}

#[test]
fn a_removed_runs_number_is_not_used_again() {
    let (_folder, home) = temporary_home();
    let store = Store::open(&home).unwrap();
    let first = store.create_run("ac-1", status(), &"secret words").unwrap();
    store.remove_run(first.number).unwrap();
    store.erase_deleted().unwrap();
    drop(store);
    assert!(!String::from_utf8_lossy(&std::fs::read(home.database()).unwrap()).contains("secret words"));
    assert_eq!(Store::open(&home).unwrap().create_run("ac-2", status(), &"").unwrap().number, 2);
}

#[test]
fn nothing_stays_of_a_removed_run_whose_rows_had_moved() {
    const RUNS: u64 = 60;
    let (_folder, home) = temporary_home();
    let store = Store::open(&home).unwrap();
    for run in 1..=RUNS {
        store.create_run(&format!("ac-{run}"), status(), &"").unwrap();
    }
    // Rows that grow and shrink make SQLite move their neighbours between pages.
    for turn in 0..600 {
        let run = turn * 7 % RUNS + 1;
        let text = format!("<{run}>").repeat((turn * turn * 7 % 293 + 5) as usize);
        let step = (turn / RUNS % 3).to_string();
        store.save_steps(run, [(step.as_str(), &text)], Survives::Crash).unwrap();
    }
    for run in (0..RUNS).map(|turn| turn * 11 % RUNS + 1) {
        store.remove_run(run).unwrap();
        store.erase_deleted().unwrap();
        for file in [home.database(), home.root().join("tabcouncil.db-wal")] {
            let bytes = std::fs::read(file).unwrap();
            assert!(!String::from_utf8_lossy(&bytes).contains(&format!("<{run}><{run}>")), "run {run}");
        }
    }
}

#[test]
fn a_rewritten_step_keeps_its_place() {
    let (_folder, home) = temporary_home();
    let store = Store::open(&home).unwrap();
    let run = store.create_run("ac-1", status(), &"").unwrap().number;
    store.save_steps(run, [("z", &1), ("a'; --", &2)], Survives::Crash).unwrap();
    store.save_steps(run, [("z", &3)], Survives::Crash).unwrap();
    assert_eq!(store.steps::<u8>(run).unwrap(), [3, 2]);
}

#[test]
fn a_newer_store_is_refused_and_left_alone() {
    let (_folder, home) = temporary_home();
    Connection::open(home.database()).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(home.database()).unwrap();
    let error = UserError::from(Store::open(&home).err().unwrap());
    assert!(error.message.contains("newer tabcouncil (format 99"), "{}", error.message);
    assert_eq!(std::fs::read(home.database()).unwrap(), before);
}

/// A home whose database holds one run, in several pages.
fn used_home() -> (tempfile::TempDir, Home) {
    let (folder, home) = temporary_home();
    Store::open(&home).unwrap().create_run("ac-1", status(), &"words ".repeat(10_000)).unwrap();
    (folder, home)
}

#[test]
fn a_damaged_database_is_named_once_and_kept_as_it_was() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(1),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes[..16].fill(b'x'),
        |bytes| bytes.iter_mut().rev().take(20_000).for_each(|byte| *byte = 0xff),
    ];
    for (case, damage) in damages.into_iter().enumerate() {
        let (_folder, home) = used_home();
        let mut bytes = std::fs::read(home.database()).unwrap();
        damage(&mut bytes);
        std::fs::write(home.database(), &bytes).unwrap();
        let message = Store::open(&home).err().unwrap_or_else(|| panic!("case {case} opened")).to_string();
        let [kept] = &damaged_databases(&home)[..] else { panic!("case {case}: {message}") };
        assert!(message.ends_with(&format!("is kept as {}", kept.display())), "{message}");
        assert_eq!(std::fs::read(kept).unwrap(), bytes, "case {case}");
        assert!(Store::open(&home).unwrap().newest_runs(9).unwrap().is_empty());
    }
}

#[test]
fn a_database_without_its_tables_is_not_filled_in() {
    for change in ["DROP TABLE steps", "PRAGMA user_version = 0"] {
        let (_folder, home) = used_home();
        Connection::open(home.database()).unwrap().execute_batch(change).unwrap();
        assert!(matches!(Store::open(&home), Err(StoreError::Replaced { kept: Some(_), .. })), "{change}");
    }
}

#[test]
fn a_deleted_database_is_named_once() {
    let (_folder, home) = used_home();
    std::fs::write(home.receipts(), "{}\n").unwrap();
    std::fs::remove_file(home.database()).unwrap();
    assert!(matches!(Store::open(&home), Err(StoreError::Replaced { kept: None, .. })));
    assert!(Store::open(&home).is_ok());
}

#[test]
fn a_migration_keeps_the_rows_and_a_failed_one_changes_nothing() {
    let mut database = Connection::open_in_memory().unwrap();
    let first = "CREATE TABLE t (a); INSERT INTO t VALUES (7)";
    schema::apply(&mut database, &[first]).unwrap();
    schema::apply(&mut database, &[first, "DELETE FROM t; nonsense"]).unwrap_err();
    schema::apply(&mut database, &[first, "ALTER TABLE t ADD b DEFAULT 8"]).unwrap();
    let row: (u8, u8) = database.query_row("SELECT a, b FROM t", [], |row| row.try_into()).unwrap();
    assert_eq!(row, (7, 8));
}

#[test]
fn a_full_disk_is_an_error_that_damages_nothing() {
    let (_folder, home) = temporary_home();
    let store = Store::open(&home).unwrap();
    let run = store.create_run("ac-1", status(), &"").unwrap().number;
    store.save_steps(run, [("a", &"kept")], Survives::PowerCut).unwrap();
    store.database.lock().pragma_update(None, "max_page_count", 1).unwrap();
    let error = store.save_steps(run, [("a", &"x".repeat(100_000))], Survives::PowerCut).unwrap_err();
    assert!(error.to_string().contains("full"), "{error}");
    drop(store);
    assert_eq!(Store::open(&home).unwrap().steps::<String>(run).unwrap(), ["kept"]);
}

#[test]
fn stuck_counts_from_progress_and_expiry_from_the_person() {
    let waiting = RunStatus { state: RunState::Waiting, ..status() };
    assert!(!waiting.is_stuck(14_999) && waiting.is_stuck(15_000));
    assert_eq!(waiting.expires_at(), 61_000);
    assert!(!RunStatus { state: RunState::Done, ..status() }.is_stuck(u64::MAX));
}
