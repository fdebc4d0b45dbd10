//! The time of day by which runs are stamped, and get stuck and expire.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    ahead: Duration,
}

impl Clock {
    /// The system's clock, moved on by `TABCOUNCIL_CLOCK_AHEAD`, which lets a test skip a day.
    pub fn from_env() -> Self {
        let ahead = std::env::var("TABCOUNCIL_CLOCK_AHEAD").ok();
        Self { ahead: ahead.and_then(|text| humantime::parse_duration(&text).ok()).unwrap_or_default() }
    }

    /// Milliseconds since 1970.
    pub fn now(self) -> u64 {
        millis(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default() + self.ahead)
    }
}

pub fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

/// A length of time as a person would say it: `850ms`, `2.4s`, `3m 20s`, `5h 2m`, `3d`.
pub fn format_millis(ms: u64) -> String {
    let pair = |large: u64, unit: &str, small: u64, small_unit: &str| match small {
        0 => format!("{large}{unit}"),
        _ => format!("{large}{unit} {small}{small_unit}"),
    };
    match ms / 1000 {
        0 => format!("{ms}ms"),
        seconds @ 1..60 if ms % 1000 < 100 => format!("{seconds}s"),
        seconds @ 1..60 => format!("{seconds}.{}s", ms % 1000 / 100),
        seconds @ 60..3600 => pair(seconds / 60, "m", seconds % 60, "s"),
        seconds @ 3600..86400 => pair(seconds / 3600, "h", seconds % 3600 / 60, "m"),
        seconds => pair(seconds / 86400, "d", seconds % 86400 / 3600, "h"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn lengths_of_time_keep_two_units_at_most() {
        let format_millis =
            [850, 2000, 2460, 200_000, 1_800_000, 18_125_000, 259_200_000].map(super::format_millis);
        assert_eq!(format_millis, ["850ms", "2s", "2.4s", "3m 20s", "30m", "5h 2m", "3d"]);
    }
}
