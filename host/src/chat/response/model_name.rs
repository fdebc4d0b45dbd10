//! Compares the label of the model that was chosen with the id of the one that answered.
//!
//! A label often names only an effort or a mode, and an id often leaves that out. So they differ only where both say
//! something about the same thing, in the words that the whole industry uses.

const SMALL: &[&str] = &["mini", "nano", "lite", "small", "tiny"];
const QUICK: &[&str] = &["instant", "fast", "flash", "turbo", "ultraspeed"];
const LARGE: &[&str] = &["pro", "max", "ultra", "expert"];
const MIDDLE: &[&str] = &["plus"];
const THINKING: &[&str] = &["thinking", "think", "reasoning", "reasoner"];
/// Words before a version that name no family of models.
const GENERAL: &[&str] = &["auto", "v", "version", "model", "low", "medium", "high", "latest", "preview"];

struct ModelName {
    /// Runs of ASCII letters, in lower case.
    words: Vec<String>,
    /// The digits of the version: 4.5 is "45", and 2.0 is "2".
    version: String,
    /// The word before the version.
    family: Option<String>,
}

impl ModelName {
    fn parse(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let words_of = |text: &str| -> Vec<String> {
            let runs = text.split(|letter: char| !letter.is_ascii_alphabetic());
            runs.filter(|word| !word.is_empty()).map(String::from).collect()
        };
        let (before, rest) = name.split_at(name.find(|it: char| it.is_ascii_digit()).unwrap_or(name.len()));
        let numbers =
            rest.split(|it: char| !(it.is_ascii_digit() || ".-_".contains(it))).next().unwrap_or("");
        // A longer number is a date.
        let version: String = numbers.split(['.', '-', '_']).take_while(|it| it.len() <= 2).take(2).collect();
        let is_family = |word: &String| {
            !version.is_empty()
                && ![SMALL, QUICK, LARGE, MIDDLE, THINKING, GENERAL].concat().contains(&word.as_str())
        };
        let family = words_of(before).pop().filter(is_family);
        Self { words: words_of(&name), version: version.trim_end_matches('0').into(), family }
    }

    fn has(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    fn sizes(&self) -> [bool; 3] {
        [self.has(SMALL) || self.has(QUICK), self.has(MIDDLE), self.has(LARGE)]
    }

    fn mentions(&self, family: &str) -> bool {
        self.words
            .iter()
            .any(|word| word.contains(family) || (word.len() > 2 && family.contains(word.as_str())))
    }
}

/// Whether `id` is certainly not the model that `label` stands for.
pub fn is_another_model(label: &str, id: &str) -> bool {
    let (chosen, answered) = (ModelName::parse(label), ModelName::parse(id));
    if chosen.words.is_empty() && chosen.version.is_empty() || chosen.has(&["auto"]) {
        return false;
    }
    let other_version =
        !chosen.version.starts_with(&answered.version) && !answered.version.starts_with(&chosen.version);
    let other_family = match (&chosen.family, &answered.family) {
        (Some(asked), Some(given)) => !answered.mentions(asked) && !chosen.mentions(given),
        _ => false,
    };
    let (asked, given) = (chosen.sizes(), answered.sizes());
    let other_size =
        asked.contains(&true) && given.contains(&true) && !asked.iter().zip(given).any(|(a, b)| *a && b);
    // These two are never left out of a name that they belong to.
    let is_smaller = answered.has(SMALL) && !chosen.has(SMALL) && !chosen.has(&["instant", "fast"]);
    let lacks_pro = chosen.has(&["pro"]) && !answered.has(&["pro"]) && !answered.version.is_empty();
    let thinks = |name: &ModelName| match (name.has(THINKING), name.has(&["instant"])) {
        (thinking, instant) if thinking != instant => Some(thinking),
        _ => None,
    };
    let other_mode = thinks(&chosen).zip(thinks(&answered)).is_some_and(|(asked, given)| asked != given);
    other_version || other_family || other_size || is_smaller || lacks_pro || other_mode
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_and_an_id_of_one_model_raise_no_alarm() {
        for (label, id) in [
            ("GPT-5 Thinking", "gpt-5-thinking"),
            ("ChatGPT 5", "gpt-5-6"),
            ("GPT-4o", "gpt-4o-2024-08-06"),
            ("Instant 5.3", "gpt-5-3"),
            ("Extra High", "gpt-5-6-thinking"),
            ("Auto", "gpt-5-mini"),
            ("Opus 5.5 Extended", "claude-opus-5-5"),
            ("Sonnet 5 Max", "claude-sonnet-5-20260301"),
            ("Claude 3.5 Haiku", "claude-3-5-haiku-latest"),
            ("Thinking", "gemini-3-flash"),
            ("2.0 Flash", "gemini-2-flash"),
            ("Kimi K2.5", "k2d5-thinking"),
            ("MiMo-V2.6-Pro-UltraSpeed", "mimo-v2.6-pro-ultraspeed-studio"),
            ("Qwen3-235B-A22B", "qwen3-235b-a22b"),
            ("Instant", "default"),
            ("快速", "gpt-5-mini"),
            ("", "gpt-5"),
        ] {
            assert!(!is_another_model(label, id), "{label} and {id}");
        }
    }

    #[test]
    fn another_version_family_size_or_mode_is_noticed() {
        for (label, id) in [
            ("GPT-5 Thinking", "gpt-5-mini"),
            ("GPT-5", "gpt-4o"),
            ("Medium", "gpt-5-6-mini"),
            ("Pro", "gpt-5-6-thinking"),
            ("Instant", "gpt-5-6-thinking"),
            ("5.2 Thinking", "gpt-5-2-instant"),
            ("Opus 5.5", "claude-sonnet-5-5"),
            ("Opus 5.5", "claude-opus-5-1"),
            ("Qwen3-Max", "qwen3-plus"),
            ("3 Pro", "gemini-3-flash"),
            ("Flash", "gemini-3-flash-lite"),
        ] {
            assert!(is_another_model(label, id), "{label} and {id}");
        }
    }
}
