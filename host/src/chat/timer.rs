//! Lets a check that runs again and again ask how long a condition has held, and works out when to run it next.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

use crate::model::Failure;

/// The result of one check of something that is awaited. `Ok(None)` means "not yet".
pub type Polled<T> = Result<Option<T>, Failure>;

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub struct ConditionTimer {
    now: Instant,
    /// When each condition began to hold, for those that the last check named, and for those that this one has.
    earlier: HashMap<&'static str, Instant>,
    current: HashMap<&'static str, Instant>,
    wake: Option<Instant>,
}

impl ConditionTimer {
    pub fn new() -> Self {
        Self { now: Instant::now(), earlier: HashMap::new(), current: HashMap::new(), wake: None }
    }

    /// Begins a check. A condition that the last one did not name no longer holds.
    pub fn begin(&mut self, now: Instant) {
        self.earlier = std::mem::take(&mut self.current);
        (self.now, self.wake) = (now, None);
    }

    /// States that `condition` holds now, and asks whether it has held for `span` without a break.
    pub fn lasted(&mut self, condition: &'static str, span: Duration) -> bool {
        let since = self.earlier.get(condition).copied().unwrap_or(self.now);
        self.current.insert(condition, since);
        self.passed(since, span)
    }

    /// States that `condition` holds now, and fails once it has held for `span`.
    pub fn fail_after<T>(
        &mut self,
        condition: &'static str,
        span: Duration,
        failure: impl FnOnce() -> Failure,
    ) -> Polled<T> {
        if self.lasted(condition, span) { Err(failure()) } else { Ok(None) }
    }

    /// Whether `span` has gone by since `since`. If not, the check will run again when it has.
    pub fn passed(&mut self, since: Instant, span: Duration) -> bool {
        let due = since + span;
        if due > self.now {
            self.wake = Some(self.wake.map_or(due, |wake| wake.min(due)));
        }
        due <= self.now
    }

    /// When time alone could change the result of the last check.
    pub fn wake(&self) -> Option<Instant> {
        self.wake
    }
}
