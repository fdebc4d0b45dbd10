//! A run's journal: its steps, in the order in which they first appeared, and its other effects.

use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, Store, Survives, json, signed};

impl Store {
    pub fn step<T: DeserializeOwned>(&self, run: u64, id: &str) -> Result<Option<T>> {
        Ok(self.records("SELECT record FROM steps WHERE run = ? AND id = ?", params![signed(run), id])?.pop())
    }

    pub fn steps<T: DeserializeOwned>(&self, run: u64) -> Result<Vec<T>> {
        self.records("SELECT record FROM steps WHERE run = ? ORDER BY position", [signed(run)])
    }

    pub fn save_steps<'a, T: Serialize + 'a>(
        &self,
        run: u64,
        steps: impl IntoIterator<Item = (&'a str, &'a T)>,
        survives: Survives,
    ) -> Result<()> {
        self.write(survives, |database| {
            let mut statement = database.prepare_cached(
                "INSERT INTO steps (run, id, record) VALUES (?, ?, ?)
                 ON CONFLICT (run, id) DO UPDATE SET record = excluded.record",
            )?;
            for (id, record) in steps {
                statement.execute(params![signed(run), id, json(record)?])?;
            }
            Ok(())
        })
    }

    pub fn effect<T: DeserializeOwned>(&self, run: u64, key: &str) -> Result<Option<T>> {
        Ok(self
            .records("SELECT value FROM effects WHERE run = ? AND key = ?", params![signed(run), key])?
            .pop())
    }

    pub fn save_effect(&self, run: u64, key: &str, value: &impl Serialize) -> Result<()> {
        self.write(Survives::PowerCut, |database| {
            database.execute(
                "INSERT OR REPLACE INTO effects VALUES (?, ?, ?)",
                params![signed(run), key, json(value)?],
            )?;
            Ok(())
        })
    }
}
