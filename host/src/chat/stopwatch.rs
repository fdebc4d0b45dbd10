//! Measures the phases of an exchange, for the `timings` of its attempt.

use std::collections::BTreeMap;

use tokio::time::Instant;

use crate::clock::millis;

pub struct Stopwatch {
    last: Instant,
    phases: BTreeMap<String, u64>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Instant::now(), phases: BTreeMap::new() }
    }

    /// Counts the time since the last lap towards `phase`.
    pub fn lap(&mut self, phase: &str) {
        self.lap_at(phase, Instant::now());
    }

    pub fn lap_at(&mut self, phase: &str, end: Instant) {
        let end = end.max(self.last);
        *self.phases.entry(phase.into()).or_default() += millis(end - self.last);
        self.last = end;
    }

    /// Milliseconds by phase.
    pub fn finish(self) -> BTreeMap<String, u64> {
        self.phases
    }
}
