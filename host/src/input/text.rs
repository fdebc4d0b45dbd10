//! Small facts about text, and the pieces that messages about input are made of.

use crate::model::UserError;
use crate::model::limits::{MIB, PROMPT_BYTES};

/// A rough count: four ASCII characters a token, and one for each other character.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(4) + (text.chars().count() - ascii)
}

/// Whether the prose is Chinese, even with English terms or code in it.
pub fn is_chinese(text: &str) -> bool {
    let (mut han, mut kana_or_hangul, mut words) = (0, 0, 0);
    let mut in_word = false;
    for character in text.split("```").step_by(2).flat_map(str::chars) {
        let mut is_letter = false;
        match character {
            '\u{3400}'..='\u{9fff}' => han += 1,
            '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}' => kana_or_hangul += 1,
            _ => is_letter = character.is_alphabetic(),
        }
        words += usize::from(is_letter && !in_word);
        in_word = is_letter;
    }
    han > 0 && han >= words && han > kana_or_hangul * 4
}

/// The known word that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.chars().take(64).collect::<String>().to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let by_edits = strsim::normalized_damerau_levenshtein(&word, &candidate);
        let overlap =
            word.len().min(candidate.len()) >= 3 && (candidate.contains(&word) || word.contains(&candidate));
        if overlap { 0.5 + by_edits / 2.0 } else { by_edits }
    };
    known
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .filter(|(likeness, _)| *likeness >= 0.55)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// Stricter than [`nearest`]: one slip of the hand, or two in a long word.
pub fn is_slip_for(word: &str, known: &str) -> bool {
    let length = known.chars().count();
    let allowed = match length {
        0..3 => 0,
        3..8 => 1,
        _ => 2,
    };
    word.chars().count().abs_diff(length) <= allowed
        && strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase()) <= allowed
}

/// The remedy for an unknown word: the nearest known one, or else the choices.
pub fn choices_hint<'a>(word: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    const SHOWN: usize = 20;
    if let Some(nearest) = nearest(word, known.clone()) {
        return format!("did you mean `{nearest}`?");
    }
    let mut names: Vec<&str> = known.into_iter().take(SHOWN + 1).collect();
    if names.len() > SHOWN {
        names[SHOWN] = "…";
    }
    format!("use one of: {}", names.join(", "))
}

/// A caller's word as it may stand in a message: short, and with no control character.
pub fn quoted(word: &str) -> String {
    const SHOWN: usize = 120;
    let visible = |character: char| if character.is_control() { '\u{fffd}' } else { character };
    let shown: String = word.chars().take(SHOWN).map(visible).collect();
    let more = if word.chars().nth(SHOWN).is_some() { "…" } else { "" };
    format!("`{shown}{more}`")
}

/// A name as one word of a command that we suggest. A step's id can be any file's path.
pub fn shell_word(name: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./:".contains(character);
    if name.chars().all(is_plain) { name.into() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}

/// `name, line 3, column 7` for a byte offset in `text`.
pub fn place(name: &str, text: &str, offset: usize) -> String {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    format!("{name}, line {line}, column {column}")
}

/// A code block that nothing in `text` can close.
pub fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}

/// Refuses a prompt, named by `what`, that is over the limit.
pub fn check_prompt_size(bytes: usize, what: &str) -> Result<(), UserError> {
    if bytes > PROMPT_BYTES { Err(prompt_too_large(what)) } else { Ok(()) }
}

pub(super) fn prompt_too_large(what: &str) -> UserError {
    UserError::limit(
        format!("{what} is over the limit of {} MiB for a prompt with its files", PROMPT_BYTES / MIB),
        "send less text, narrow `--file` (`--file '!PATTERN'` leaves files out), or upload with `--attach`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_chinese_from_its_neighbours() {
        assert!(is_chinese("比较 Rust 和 Go 的 async runtime"));
        assert!(is_chinese("审查代码\n```\nfn main() { let a = b; let c = d; }\n```"));
        assert!(!is_chinese("What does 你好 mean in this sentence?"));
        assert!(!is_chinese("東京の天気を教えてください"));
        assert!(!is_chinese("123"));
    }

    #[test]
    fn suggests_only_what_is_near() {
        let known = ["gemini", "chatgpt", "kimi", "depends_on"];
        assert_eq!(nearest("Gemni", known), Some("gemini"));
        assert_eq!(nearest("gpt", known), Some("chatgpt"));
        assert_eq!(nearest("depends", known), Some("depends_on"));
        assert_eq!(choices_hint("llama", known), "use one of: gemini, chatgpt, kimi, depends_on");
    }

    #[test]
    fn counts_tokens_and_columns_in_characters() {
        assert_eq!(estimate_tokens("abcdefgh你好"), 4);
        assert_eq!(place("p", "a\n你好x", 8), "p, line 2, column 3");
    }

    #[test]
    fn a_fence_outruns_any_inside_it() {
        assert_eq!(fenced("a\n````\nb\n"), "`````\na\n````\nb\n`````");
    }
}
