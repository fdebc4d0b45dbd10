//! Durations as people type them.

use std::time::Duration;

/// A smaller bare number was almost surely meant as seconds or minutes.
const LEAST_BARE_MILLISECONDS: u64 = 10_000;
/// Keeps every deadline within what a clock can hold.
const LONGEST: Duration = Duration::from_secs(3650 * 24 * 60 * 60);

/// Reads `500ms`, `90s`, `1h 30m`, or a bare number of milliseconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    // Lower case, because humantime would read `15M` as months.
    let text = text.trim().to_lowercase();
    let duration = match text.parse::<u64>() {
        Ok(number) if number < LEAST_BARE_MILLISECONDS => {
            return Err(format!(
                "a bare number is milliseconds, and {number} is very short; write {number}s, {number}m or {number}ms"
            ));
        }
        Ok(number) => Duration::from_millis(number),
        Err(_) => humantime::parse_duration(&text)
            .map_err(|_| "not a duration; write a number and its unit, such as 500ms, 90s, 15m or 1d")?,
    };
    if duration > LONGEST {
        return Err("longer than ten years; write a duration such as 90s, 15m or 1d".into());
    }
    Ok(duration)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_units_and_bare_milliseconds() {
        let cases = [
            ("500ms", 500),
            ("90s", 90_000),
            (" 15M ", 900_000),
            ("1h 30m", 5_400_000),
            ("1.5s", 1500),
            ("10000", 10_000),
        ];
        for (text, milliseconds) in cases {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(milliseconds)), "{text}");
        }
    }

    #[test]
    fn refuses_with_a_hint() {
        assert!(parse_duration("900").unwrap_err().contains("900s"));
        for text in ["", "-5s", "soon", "1.5", "18446744073709551615", "99999999999y"] {
            assert!(parse_duration(text).unwrap_err().contains("90s"), "{text}");
        }
    }
}
