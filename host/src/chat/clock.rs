//! Lets a judgement ask how long something has been so, and works out when to judge again.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::Instant;

pub const fn ms(milliseconds: u64) -> Duration {
    Duration::from_millis(milliseconds)
}

pub struct Clock {
    now: Instant,
    earlier: HashMap<&'static str, Instant>,
    current: HashMap<&'static str, Instant>,
    wake: Option<Instant>,
}

impl Clock {
    pub fn new() -> Self {
        Self { now: Instant::now(), earlier: HashMap::new(), current: HashMap::new(), wake: None }
    }

    /// Begins a judgement. A condition that the last one did not name has stopped being so.
    pub fn begin(&mut self, now: Instant) {
        self.earlier = std::mem::take(&mut self.current);
        (self.now, self.wake) = (now, None);
    }

    /// States that `condition` is so now, and asks whether it has been for `span` without a break.
    pub fn lasted(&mut self, condition: &'static str, span: Duration) -> bool {
        let since = self.earlier.get(condition).copied().unwrap_or(self.now);
        self.current.insert(condition, since);
        self.passed(since, span)
    }

    pub fn passed(&mut self, since: Instant, span: Duration) -> bool {
        let due = since + span;
        if due > self.now {
            self.wake = Some(self.wake.map_or(due, |wake| wake.min(due)));
        }
        due <= self.now
    }

    /// When time alone could change the last judgement.
    pub fn wake(&self) -> Option<Instant> {
        self.wake
    }
}
