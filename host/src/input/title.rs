//! The first words of a text, cut where a word ends.

use unicode_segmentation::UnicodeSegmentation;

const TITLE_CHARS: usize = 60;

/// One line that names a run. The files that follow a prompt are no part of it, and a file or a diff alone
/// gives the files' names.
pub fn title(subject: &str) -> String {
    if subject.starts_with("diff --git ") {
        let headers = subject.lines().filter(|line| line.starts_with("diff --git "));
        let paths =
            Vec::from_iter(headers.filter_map(|line| Some(line.rsplit_once(" b/")?.1)).take(TITLE_CHARS));
        if !paths.is_empty() {
            return shortened(&format!("Changes to {}", paths.join(", ")), TITLE_CHARS);
        }
    }
    let mut parts = subject.split("\n\nFile: ");
    let prompt = parts.next().filter(|prompt| !prompt.trim().is_empty());
    let named = prompt.or_else(|| parts.next()?.lines().next()).unwrap_or_default();
    let words = named.split_whitespace().flat_map(|word| word.chars().chain([' ']));
    shortened(String::from_iter(words.take(3 * TITLE_CHARS)).trim_end(), TITLE_CHARS)
}

/// About `most` characters, and then `…`. Chinese has no spaces, so there only a punctuation mark is sure to end a
/// word, and the cut may come later to reach one.
pub fn shortened(text: &str, most: usize) -> String {
    let offset = |characters| text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
    let (earliest, aim, latest) = (offset(most / 3), offset(most), offset(2 * most));
    let is_break =
        |character: char| character.is_whitespace() || "，。、；：！？（）《》“”".contains(character);
    let breaks = text.match_indices(is_break).map(|(at, _)| at).chain([text.len()]);
    let breaks = Vec::from_iter(breaks.skip_while(|at| *at < earliest).take_while(|at| *at <= latest));
    let boundaries = || text.split_word_bound_indices().map(|(at, _)| at).take_while(|at| *at <= aim);
    let end = (breaks.iter().rfind(|at| **at <= aim).or(breaks.first()).copied())
        .or_else(|| boundaries().last().filter(|at| *at > 0))
        .unwrap_or(aim);
    match text[end..].trim().is_empty() {
        true => text.into(),
        false => {
            format!("{}…", text[..end].trim_end().trim_end_matches([',', ';', ':', '，', '、', '：', '；']))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_one_line_without_the_files() {
        assert_eq!(title("  Why\n\tis it so? "), "Why is it so?");
        assert_eq!(title("Explain\n\nFile: a.rs\n```\nx\n```"), "Explain");
        assert_eq!(title("\n\nFile: a.rs\n```\nx\n```"), "a.rs");
        assert_eq!(title("diff --git a/a.rs b/a.rs\n+x\ndiff --git a/b c b/b c\n"), "Changes to a.rs, b c");
    }

    #[test]
    fn no_word_is_cut() {
        for (text, expected) in [
            ("Twelve chars", "Twelve chars"),
            ("Compare, thoroughly, the queues", "Compare…"),
            ("A responsibility shared", "A responsibility…"),
            ("比较三种消息队列，并说明各自的适用场景和运维成本", "比较三种消息队列…"),
            ("比较三种消息队列的适用场景和成本，并给出建议和理由", "比较三种消息队列的适用场景和成本…"),
            ("比较三种消息队列的适用场景和成本", "比较三种消息队列的适用场景和成本"),
            ("https://example.com/a/long/path/to/it", "https://…"),
        ] {
            assert_eq!(shortened(text, 12), expected);
        }
        assert_eq!(shortened(&"字".repeat(99), 12), "字".repeat(12) + "…");
        assert_eq!(shortened(&"a".repeat(99), 12), "a".repeat(12) + "…");
    }
}
