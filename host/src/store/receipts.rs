//! Receipts. The database is their authority, and `receipts.jsonl` a copy for other programs.

use std::io::{Read, Seek, SeekFrom, Write};

use super::{Result, Store, Survives};
use crate::model::Receipt;
use crate::platform;

impl Store {
    /// Oldest first.
    pub fn receipts(&self, run_id: &str) -> Result<Vec<Receipt>> {
        self.records("SELECT receipt FROM receipts WHERE run_id = ? ORDER BY seq", [run_id])
    }

    /// Appends the receipts that the file lacks. A crash or a full disk may have cut the last try short.
    pub(super) fn copy_receipts_to_file(&self) -> Result<()> {
        self.write(Survives::Crash, |database| {
            let mut statement = database
                .prepare_cached("SELECT receipt FROM receipts WHERE NOT in_file ORDER BY position")?;
            let lines = statement.query_map([], |row| Ok(row.get::<_, String>(0)? + "\n"))?;
            let lines = lines.collect::<rusqlite::Result<String>>()?;
            if !lines.is_empty() {
                append_once(&self.home.receipts(), lines.as_bytes())?;
                database.execute("UPDATE receipts SET in_file = 1 WHERE NOT in_file", [])?;
            }
            Ok(())
        })
    }
}

/// Appends whatever part of `lines` the file does not already end with.
fn append_once(path: &std::path::Path, lines: &[u8]) -> std::io::Result<()> {
    // Not `append`: Windows flushes only a file that is open for writing. The host is the one writer.
    let mut file = platform::private_file().read(true).write(true).open(path)?;
    let length = file.metadata()?.len();
    file.seek(SeekFrom::Start(length.saturating_sub(lines.len() as u64)))?;
    let mut tail = Vec::new();
    file.read_to_end(&mut tail)?;
    let written = (0..tail.len()).map(|start| &tail[start..]).find(|end| lines.starts_with(end));
    if written.is_none() && tail.last().is_some_and(|last| *last != b'\n') {
        file.write_all(b"\n")?;
    }
    file.write_all(&lines[written.map_or(0, <[u8]>::len)..])?;
    file.sync_data()
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_append_that_was_cut_short_is_finished_and_not_repeated() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("receipts.jsonl");
        let (old, new) = ("{\"a\":1}\n", "{\"b\":2}\n{\"c\":3}\n");
        for cut in 0..=new.len() {
            std::fs::write(&path, format!("{old}{}", &new[..cut])).unwrap();
            super::append_once(&path, new.as_bytes()).unwrap();
            assert_eq!(std::fs::read_to_string(&path).unwrap(), format!("{old}{new}"), "cut at {cut}");
        }
    }
}
