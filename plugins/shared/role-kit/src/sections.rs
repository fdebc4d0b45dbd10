//! Splits a reply into labelled sections, and reads a verdict from one.

use crate::text::{Fences, is_decoration, sole_code_block, strip_prefix_ignoring_case, without_leader};

/// The sections of a reply. Headings in code or in a quotation belong to what is under review, and do not count.
pub struct Sections(Vec<(&'static str, String)>);

/// A longer reply is no review, and reading it could pass a plugin's CPU limit.
const REPLY_BYTES: usize = 256 << 10;

impl Sections {
    /// Each of `labels` is a section's name, then any other names for it, parted by `|`.
    pub fn read(reply: &str, labels: &[&'static str]) -> Self {
        let mut sections: Vec<(&'static str, String)> = Vec::new();
        let mut fences = Fences::default();
        let reply = if reply.len() > REPLY_BYTES { "" } else { reply };
        for line in sole_code_block(reply).unwrap_or(reply).lines() {
            let is_own = !fences.is_code(line) && !line.trim_start().starts_with('>');
            let heading =
                labels.iter().filter(|_| is_own).find_map(|label| Some((*label, after_label(line, label)?)));
            if let Some((label, rest)) = heading {
                sections.push((label, format!("{rest}\n")));
            } else if let Some((_, body)) = sections.last_mut() {
                body.extend([line, "\n"]);
            }
        }
        Self(sections)
    }

    fn bodies(&self, label: &str) -> impl Iterator<Item = &str> {
        let named = self.0.iter().filter(move |(name, _)| *name == label);
        named.map(|(_, body)| body.trim().trim_end_matches("---").trim_end_matches("* * *").trim_end())
    }

    /// What stands under `label`; nothing if that is only "None".
    pub fn text(&self, label: &str) -> String {
        self.bodies(label).filter(|body| !says_none(body)).collect::<Vec<_>>().join("\n\n")
    }

    /// The one verdict under `label`. Each choice is its words, parted by `|`, and its value.
    pub fn verdict<T: Copy + PartialEq>(&self, label: &str, choices: &[(&str, T)]) -> Option<T> {
        let mut verdicts = self.bodies(label).map(|body| opening_verdict(body, choices));
        let first = verdicts.next()??;
        verdicts.all(|other| other == Some(first)).then_some(first)
    }
}

/// The rest of `line`, if it starts with one of the names in `label`, as a heading or before a colon.
pub fn after_label<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let start = without_leader(without_leader(line).trim_start_matches(is_decoration));
    let start = start.trim_start_matches(is_decoration);
    label.split('|').find_map(|name| {
        let after_name = strip_prefix_ignoring_case(start, name)?;
        let rest = without_gloss(after_name).trim_start_matches(is_decoration);
        match rest.strip_prefix([':', '：', '—', '–']).or_else(|| rest.strip_prefix("- ")) {
            Some(rest) => Some(rest.strip_prefix("**").unwrap_or(rest).trim()),
            None if rest.is_empty() => Some(rest),
            None => after_name.strip_prefix("**").map(str::trim),
        }
    })
}

/// Drops the translation in `Conclusion（结论）`.
fn without_gloss(text: &str) -> &str {
    let gloss = text.trim_start().strip_prefix(['(', '（']).and_then(|rest| rest.split_once([')', '）']));
    gloss.map_or(text, |(_, rest)| rest)
}

pub fn says_none(body: &str) -> bool {
    let word = without_leader(body).trim_matches(|letter: char| !letter.is_alphanumeric());
    let nones = [
        "",
        "none",
        "n/a",
        "no",
        "nothing",
        "not needed",
        "none needed",
        "not required",
        "无",
        "暂无",
        "不需要",
    ];
    nones.iter().any(|none| word.eq_ignore_ascii_case(none))
}

/// The verdict that `body` opens with. "PASS or RETRY", "PASS if…" and "Passwords leak" have none.
fn opening_verdict<T: Copy + PartialEq>(body: &str, choices: &[(&str, T)]) -> Option<T> {
    let body = sole_code_block(body).unwrap_or(body);
    let line = body.lines().find(|line| !line.trim().is_empty())?;
    let opening = |line| leading_choice(line, choices);
    let (verdict, rest) = opening(line)?;
    let mut words = rest.split(|letter: char| !letter.is_ascii_alphabetic());
    let names_another = words.any(|word| {
        word.bytes().all(|byte| byte.is_ascii_uppercase())
            && opening(word).is_some_and(|(other, _)| other != verdict)
    });
    let lists_another = body.lines().filter_map(opening).any(|(other, _)| other != verdict);
    let reason = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
    let conditions = ["if ", "only if", "once ", "unless", "provided", "after ", "如果", "前提"];
    let is_conditional = conditions.iter().any(|word| strip_prefix_ignoring_case(reason, word).is_some());
    (!names_another && !lists_another && !is_conditional).then_some(verdict)
}

fn leading_choice<'a, T: Copy>(line: &'a str, choices: &[(&str, T)]) -> Option<(T, &'a str)> {
    let line =
        without_leader(line).trim_start_matches(|letter: char| !letter.is_alphanumeric() && letter != '~');
    let mut words =
        choices.iter().flat_map(|(words, value)| words.split('|').map(move |word| (word, *value)));
    words.find_map(|(word, value)| {
        let rest = strip_prefix_ignoring_case(line, word)?;
        let next = rest.trim_start_matches(is_decoration);
        let stands_alone =
            !next.starts_with(|letter: char| letter.is_alphanumeric() || "?？/".contains(letter));
        (stands_alone || rest.starts_with("**")).then_some((value, rest))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONCLUSION: &str = "Conclusion|结论";

    fn verdict(reply: &str) -> Option<bool> {
        Sections::read(reply, &[CONCLUSION, "Notes"])
            .verdict(CONCLUSION, &[("PASS|通过", true), ("RETRY", false)])
    }

    #[test]
    fn a_verdict_is_read_however_it_is_dressed() {
        let replies = [
            "**Conclusion**\nPASS",
            "**Conclusion:** `PASS`",
            "## 1. Conclusion\n\n✅ **Pass** - ready to go",
            "- **Conclusion**: PASS.\n- **Notes**: a RETRY is not needed",
            "**Conclusion** PASS",
            "**结论**：通过",
            "**Conclusion（结论）**\n\n【PASS】",
            "```markdown\n**Conclusion**\nPASS\n```",
        ];
        for reply in replies {
            assert_eq!(verdict(reply), Some(true), "{reply}");
        }
    }

    #[test]
    fn only_the_section_decides() {
        assert_eq!(verdict("It would PASS.\n**Conclusion**\nRETRY\n**Notes**\nPASS"), Some(false));
        assert_eq!(verdict("> Conclusion: PASS\n```\nConclusion: PASS\n```\nConclusion: RETRY"), Some(false));
    }

    #[test]
    fn a_doubtful_verdict_is_unreadable() {
        let replies = [
            "PASS",
            "**Conclusion**\n\n**Notes**\nPASS",
            "**Conclusion**\nThis does not PASS",
            "**Conclusion**\nPASS | RETRY",
            "**Conclusion**\n- PASS\n- RETRY",
            "**Conclusion**\nPASS, if the date is fixed",
            "**Conclusion**\nPasswords leak",
            "**Conclusion**\nPass rate is low",
            "**Conclusion**\n~~PASS~~",
            "**结论**：不通过",
            "**结论**：通过率太低",
            "Conclusion: PASS\nConclusion: RETRY",
        ];
        for reply in replies {
            assert_eq!(verdict(reply), None, "{reply}");
        }
    }

    #[test]
    fn none_is_no_text() {
        let sections = Sections::read("Notes: None.\nConclusion: None of it works", &[CONCLUSION, "Notes"]);
        assert_eq!(sections.text("Notes"), "");
        assert_eq!(sections.text(CONCLUSION), "None of it works");
    }
}
