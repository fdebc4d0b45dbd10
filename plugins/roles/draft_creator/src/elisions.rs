//! Finds lines such as `# ... rest unchanged ...`, which stand for text that the model left out.

use role_kit::text::Fences;

use crate::file_types::{extension, is_document};
use crate::reply::Content;

const COMMENT_OPENINGS: [&str; 11] = ["#", "//", "/*", "{/*", "<!--", "--", ";", "%", "(", "[", "（"];
const ELLIPSES: [&str; 2] = ["...", "…"];
/// How a comment names the part that is left out.
const SUBJECTS: &str = "rest of|the rest|remainder|remaining|existing|other |previous|original|everything else|\
    unchanged|same as|no changes|omitted|snip|truncated|and so on|其余|其他|其它|原有|现有|剩余|以下|以上|此处|省略";
/// What it says of that part.
const STATES: &str =
    "unchanged|the same|as before|as is|as above|omitted|goes here|go here|code here|不变|省略|同上|同前";
/// These need no other sign.
const WHOLE_COMMENTS: &str = "existing code|unchanged";
/// "Rest of the implementation" is a placeholder, and "rest of the line is ignored" is not.
const MOST_WORDS_WITHOUT_VERB: usize = 4;
const LONGEST_ELISION_BYTES: usize = 160;
const MOST_REPORTED: usize = 50;

/// The host drops those that the file already has.
pub fn find<'a>(path: &str, content: &'a Content) -> Vec<&'a str> {
    let allows_bare_ellipsis = is_document(path) || ["yml", "yaml"].contains(&extension(path));
    lines_where(path, content, |line| is_elision(line) || (!allows_bare_ellipsis && ELLIPSES.contains(&line)))
}

/// Lines that good code has too. The host counts one only where it takes the place of text that the file has.
pub fn find_possible<'a>(path: &str, content: &'a Content) -> Vec<&'a str> {
    lines_where(path, content, |line| {
        let line = line.trim();
        let code = line.trim_end_matches([' ', '}', ';']);
        let words = line.trim_end_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase();
        ELLIPSES.iter().any(|dots| code == *dots || code.ends_with(&format!(" {dots}")))
            || (COMMENT_OPENINGS.iter().any(|opening| line.starts_with(opening))
                && STATES.split('|').any(|state| words.ends_with(state)))
    })
}

fn lines_where<'a>(path: &str, content: &'a Content, is_wanted: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let texts = match content {
        Content::Whole(text) => vec![text],
        Content::Edits(edits) => edits.iter().map(|edit| &edit.replace).collect(),
    };
    let is_document = is_document(path);
    let in_text = |text: &'a String| {
        let mut fences = Fences::default();
        // An example in a document may well be shortened.
        text.lines().filter(move |line| !(is_document && fences.is_code(line)))
    };
    texts
        .into_iter()
        .flat_map(in_text)
        .filter(|line| is_wanted(line))
        .map(str::trim)
        .take(MOST_REPORTED)
        .collect()
}

fn is_elision(line: &str) -> bool {
    let line = line.trim().trim_start_matches(['*', '_', '\\']).trim_start();
    // A comment can follow a placeholder, as in `pass  # rest unchanged` or `{ /* ... unchanged ... */ }`.
    let trailing = [" # ", " // ", " /* "].iter().find_map(|opening| line.split_once(opening));
    if let Some((code, comment)) = trailing
        && line.len() <= LONGEST_ELISION_BYTES
        && (code.trim() == "pass"
            || ELLIPSES.iter().any(|dots| code.trim_end().ends_with(dots) || comment.starts_with(dots)))
    {
        return comment.contains(char::is_alphabetic) && is_elision(&format!("# {comment}"));
    }
    let is_comment = COMMENT_OPENINGS.iter().any(|opening| line.starts_with(opening));
    if line.len() > LONGEST_ELISION_BYTES
        || !(is_comment || ELLIPSES.iter().any(|dots| line.starts_with(dots)))
    {
        return false;
    }
    let has_ellipsis = ELLIPSES.iter().any(|dots| line.contains(dots));
    let lowered = line.to_lowercase();
    let words = lowered.trim_matches(|letter: char| !letter.is_alphanumeric());
    if words.is_empty() {
        return has_ellipsis && is_comment && !line.starts_with(['(', '[']) && line.matches('.').count() <= 3;
    }
    // Code such as `...existing,` or `[...rest]` has no space after its dots.
    if !words.contains(' ') && words.is_ascii() && line.contains(&format!("...{words}")) {
        return false;
    }
    let is_between_ellipses = ELLIPSES.iter().any(|dots| {
        lowered.split_once(words).is_some_and(|(before, after)| before.contains(dots) && after.contains(dots))
    });
    let tells_user = ["keep ", "your "].iter().any(|start| words.starts_with(start));
    let words = ["keep ", "all ", "your ", "the "].iter().fold(words, |words, filler| {
        words.strip_prefix(filler).filter(|rest| *rest != "rest").unwrap_or(words)
    });
    let names_part = SUBJECTS.split('|').any(|subject| words.starts_with(subject));
    let says_state = STATES.split('|').any(|state| words.ends_with(state));
    (is_between_ellipses && !line.starts_with(['(', '[', '.']))
        || (has_ellipsis && (names_part || says_state))
        || (names_part && (says_state || (tells_user && words.ends_with(" here"))))
        || (words.starts_with("rest of ") && words.split(' ').count() <= MOST_WORDS_WITHOUT_VERB)
        || words.ends_with("for brevity")
        || WHOLE_COMMENTS.split('|').any(|comment| words == comment)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_found(path: &str, text: &str) -> bool {
        !find(path, &Content::Whole(text.into())).is_empty()
    }

    #[test]
    fn placeholders_are_found_in_any_comment_style() {
        let placeholders = [
            "# ... existing functions unchanged ...",
            "    // ...",
            "// ... more routes ...",
            "# ... (imports) ...",
            "// rest of the implementation",
            "# (keep your existing functions here)",
            "...",
            "/* rest of the file */",
            "<!-- The remaining sections stay the same -->",
            "{/* ...existing code... */}",
            "# (other methods omitted for brevity)",
            "[Rest of the document unchanged]",
            "# 其余代码保持不变",
            "// …… 省略 ……",
            "def load(): ...  # unchanged",
            "fn load() { /* ... same as before ... */ }",
        ];
        for line in placeholders {
            assert!(is_found("a.py", line), "{line}");
        }
    }

    #[test]
    fn lines_that_depend_on_the_old_text_are_left_to_the_host() {
        let text =
            "# load() and save() remain unchanged\ndef f():\n    ...\nfn g() { ... }\nprint('Wait...')\n";
        let content = Content::Whole(text.into());
        assert!(find("a.py", &content).is_empty());
        let expected = ["# load() and save() remain unchanged", "...", "fn g() { ... }"];
        assert_eq!(find_possible("a.py", &content), expected);
    }

    #[test]
    fn ordinary_code_and_examples_are_not() {
        let lines = [
            "    ...",
            "  ...existing,",
            "[...remaining]",
            "# Return the list unchanged",
            "# Other callers hold the lock.",
            "print('Loading...')",
            "# Wait for it...",
            "# The rest of the line is ignored.",
            "[...first, ...second]",
            "[...a, ...b, ...[]]",
            "x = a[..., 0]  # first column",
        ];
        for line in lines {
            assert!(!is_found("a.py", line), "{line}");
        }
        assert!(!is_found("guide.md", "```js\n// ... rest of your code\n```\n"));
    }
}
