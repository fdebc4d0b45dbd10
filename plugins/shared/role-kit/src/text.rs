//! Small helpers for text that is, or once was, Markdown.

pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

/// Whether the start of `text` is mostly Chinese. One character says about as much as four letters.
pub fn is_chinese(text: &str) -> bool {
    let sample = head(text, 16 << 10);
    let han = sample.chars().filter(|&letter| is_han(letter)).count();
    han * 4 > sample.chars().filter(char::is_ascii_alphabetic).count()
}

/// Whether `text` holds one of `phrases`, which are parted by `|`.
pub fn has_any(text: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| text.contains(phrase))
}

/// At most the first `bytes` of `text`.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// At most `limit` characters, with an ellipsis where some were cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// A full stop ends a sentence unless a small letter or a digit comes next, as after "e.g.".
pub fn sentences(text: &str) -> Vec<&str> {
    let goes_on = |rest: &str| rest.starts_with(|next: char| next.is_lowercase() || next.is_ascii_digit());
    let ends = text.char_indices().filter_map(|(at, letter)| {
        let end = at + letter.len_utf8();
        let is_stop =
            ".!?".contains(letter) && text[end..].strip_prefix(' ').is_some_and(|rest| !goes_on(rest));
        (is_stop || "。！？".contains(letter)).then_some(end)
    });
    let mut start = 0;
    let all = ends.chain([text.len()]).map(|end| text[std::mem::replace(&mut start, end)..end].trim());
    all.filter(|sentence| sentence.contains(char::is_alphanumeric)).collect()
}

/// Undoes the backslashes that Markdown puts before punctuation.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|next| letter == '\\' && next.is_ascii_punctuation() && *next != '"');
        plain.push(escaped.unwrap_or(letter));
    }
    plain
}

/// A line without its quote marks, heading marks, bullet or list number.
pub fn without_leader(line: &str) -> &str {
    let line = line.trim_start_matches(['>', '#', ' ', '\t', '\u{a0}']);
    let bulleted = ["- ", "* ", "+ ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet));
    bulleted.or_else(|| numbered(line).map(|(_, rest)| rest)).unwrap_or(line).trim()
}

/// The number and the text of a line such as `2. Second point`.
pub fn numbered(line: &str) -> Option<(u32, &str)> {
    let line = line.trim_start();
    if let Some(circled @ '①'..='⑳') = line.chars().next() {
        return Some((u32::from(circled) - u32::from('①') + 1, &line[circled.len_utf8()..]));
    }
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok().filter(|number| *number < 1000)?;
    [". ", "\\. ", ") ", "、"].iter().find_map(|mark| rest.strip_prefix(mark)).map(|rest| (number, rest))
}

/// Emphasis, code marks and brackets, which models put around a label or a verdict at will.
pub fn is_decoration(letter: char) -> bool {
    letter.is_whitespace() || "*_`\\[]【】\"“”'「」".contains(letter)
}

pub fn strip_prefix_ignoring_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.get(..prefix.len()).filter(|start| start.eq_ignore_ascii_case(prefix)).map(|_| &text[prefix.len()..])
}

/// `text` in a code fence that nothing inside it can close.
pub fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let end = if text.ends_with('\n') { "" } else { "\n" };
    format!("{fence}\n{text}{end}{fence}")
}

/// Follows code fences from line to line.
#[derive(Default)]
pub struct Fences {
    open: Option<(char, usize)>,
}

impl Fences {
    /// Takes the next line, and says whether it is code or a fence.
    pub fn is_code(&mut self, line: &str) -> bool {
        let line = line.trim();
        let Some(mark @ ('`' | '~')) = line.chars().next() else { return self.is_open() };
        let rest = line.trim_start_matches(mark);
        let length = line.len() - rest.len();
        match self.open {
            Some((open, least)) if open == mark && length >= least && rest.is_empty() => self.open = None,
            Some(_) => {}
            None if length >= 3 && !rest.contains('`') => self.open = Some((mark, length)),
            None => return false,
        }
        true
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

/// What is inside, if the whole of `text` is one code block.
pub fn sole_code_block(text: &str) -> Option<&str> {
    let text = text.trim();
    let mut fences = Fences::default();
    let (first, rest) = text.split_once('\n')?;
    let (body, last) = rest.rsplit_once('\n')?;
    let stays_open =
        fences.is_code(first) && body.lines().all(|line| fences.is_code(line) && fences.is_open());
    (stays_open && fences.is_code(last) && !fences.is_open()).then_some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_outlasts_the_fences_inside() {
        let text = "a\n```\nb\n```";
        assert_eq!(fenced(text), format!("````\n{text}\n````"));
        assert_eq!(sole_code_block(&fenced(text)), Some(text));
    }

    #[test]
    fn two_blocks_are_not_a_sole_block() {
        assert_eq!(sole_code_block("```\na\n```\ntext\n```\nb\n```"), None);
    }

    #[test]
    fn sentences_end_at_a_full_stop_in_either_language() {
        assert_eq!(
            sentences("See db.py, e.g. line 4. Fix it! 好。行"),
            ["See db.py, e.g. line 4.", "Fix it!", "好。", "行"]
        );
    }

    #[test]
    fn escapes_are_undone_once() {
        assert_eq!(unescape(r#"\[a\_b\] \\n \"q\""#), r#"[a_b] \n \"q\""#);
    }

    #[test]
    fn chinese_with_code_names_is_chinese() {
        assert!(is_chinese("请检查 parse_config 函数的错误处理"));
        assert!(!is_chinese("What does the word 你好 mean in this sentence?"));
    }
}
