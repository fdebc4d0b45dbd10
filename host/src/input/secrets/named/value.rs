//! Reads the value that follows a name, in the syntax of common languages, config files and prose.

use std::ops::Range;

use super::is_prose;
use crate::input::secrets::words::{is_one_of, run_length};
use crate::input::secrets::{SAMPLE_BYTES, sample};

const SHORTEST: usize = 4;
const SHORTEST_ADJACENT: usize = 10;
const BLANK: [char; 2] = [' ', '\t'];
const QUOTES: [&str; 5] = ["\"", "'", "`", "\\\"", "\\'"];
const OPERATORS: [&str; 10] = ["===", "==", "!==", "!=", ":=", "=>", "?=", "=", "：", ":"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    Assignment,
    /// "The password is …", or a command's flag.
    Stated,
    /// Only a space or a comma stands between the two.
    Adjacent,
}

pub struct Value<'a> {
    pub start: usize,
    /// The value, or the start of a long one.
    pub sample: &'a str,
    /// The rest of the line from the value's start.
    pub line: &'a str,
    pub separator: Separator,
    pub is_quoted: bool,
    /// Written as in a `.env` or YAML file.
    pub is_config: bool,
    /// The same, with no quotes and under the name of an environment variable.
    pub is_setting: bool,
    /// Given to an environment variable as a shell does it, with quotes or without.
    pub is_environment: bool,
    /// Followed by the punctuation of a program.
    pub is_in_code: bool,
    ending: Terminator,
}

#[derive(Clone, Copy)]
enum Terminator {
    Quote(&'static str),
    /// White space, or one of these.
    Any(&'static str),
    /// The end is known already.
    After(usize),
}

impl<'a> Value<'a> {
    pub fn after(text: &'a str, name: Range<usize>, is_in_secret_file: bool) -> Option<Self> {
        let (before, own, after) = (&text[..name.start], &text[name.clone()], &text[name.end..]);
        // One arm of a conditional expression does not name the other.
        let is_arm = before.strip_suffix(['"', '\'']).is_some_and(|before| before.ends_with("? "));
        let (separator, rest) = before_literal(before, own, after).or_else(|| {
            separator(own, after).filter(|_| !is_arm && !own.eq_ignore_ascii_case("identified"))
        })?;
        let is_dockerfile = before.ends_with("ENV ") && after.starts_with(' ');
        let separator = if is_dockerfile { Separator::Assignment } else { separator };
        let between = &text[name.end..text.len() - rest.len()];
        let between = if is_dockerfile { "=" } else { between };
        let rest = rest
            .strip_prefix(['b', 'r', 'u', '@'])
            .filter(|rest| rest.starts_with(['"', '\'']))
            .unwrap_or(rest);
        let quote = QUOTES.into_iter().find(|quote| rest.starts_with(quote));
        if quote.is_none() && (between.contains("==") || between.contains("!=")) {
            return None;
        }
        let rest = without_scheme(&rest[quote.map_or(0, str::len)..]);
        let is_upper_case =
            text[name.clone()].bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_lowercase());
        let ending = match quote {
            Some(quote) => Terminator::Quote(quote),
            None if text[..name.start].ends_with(['?', '&']) => Terminator::Any("\"'`\\&#)<>"),
            None if between == ">" => Terminator::Any("<"),
            None if between == "=" && is_upper_case => Terminator::Any("\"'`\\"),
            None => Terminator::Any("\"'`\\;,"),
        };
        let line = sample(rest).lines().next().unwrap_or_default();
        let is_bare = quote.is_none() && separator == Separator::Assignment && between != ">";
        let ending = is_bare
            .then(|| whole_setting(before, own, between, line, is_in_secret_file || is_dockerfile))
            .flatten()
            .filter(|length| *length > ending.length(line))
            .map_or(ending, Terminator::After);
        let length = ending.length(line);
        if length < if separator == Separator::Adjacent { SHORTEST_ADJACENT } else { SHORTEST } {
            return None;
        }
        // A quote that does not close on its line closed some other text.
        if quote.is_some() && length == line.len() && line.len() + 4 < SAMPLE_BYTES {
            return None;
        }
        let next = line[length..].trim_start_matches(BLANK);
        let is_last = next.is_empty() || next.starts_with('#');
        let is_connection_string = between == "=" && next.starts_with(';');
        let is_in_code = separator == Separator::Assignment
            && !is_connection_string
            && next.starts_with([',', ';', ')', '}', '{', '=', '|', '?', '+', '&']);
        let is_config = (between == "=" && !is_in_code) || (between.starts_with(':') && is_last);
        Some(Self {
            start: text.len() - rest.len(),
            sample: &line[..length],
            line,
            separator,
            is_quoted: quote.is_some() || between == ">",
            is_config,
            is_setting: quote.is_none() && is_upper_case && is_config,
            is_environment: is_upper_case && between == "=",
            is_in_code,
            ending,
        })
    }

    pub fn end(&self, text: &str) -> usize {
        self.start + self.ending.length(&text[self.start..])
    }
}

impl Terminator {
    fn length(self, text: &str) -> usize {
        match self {
            Self::After(length) => length,
            Self::Quote(quote) => {
                let mut characters = text.char_indices();
                while let Some((at, character)) = characters.next() {
                    if text[at..].starts_with(quote) || matches!(character, '\n' | '\r') {
                        return at;
                    }
                    if character == '\\' && !text[at + 1..].starts_with(['\n', '\r']) {
                        characters.next();
                    }
                }
                text.len()
            }
            Self::Any(marks) => {
                let is_end = |next: char| next.is_whitespace() || marks.contains(next) || next >= '\u{2000}';
                let run = &text[..text.find(is_end).unwrap_or(text.len())];
                // What closes the sentence or the call around it is no part of it.
                let closers: &[char] =
                    if run.contains(['(', '{']) { &['.', ',', ';'] } else { &['.', ',', ';', ')', '}'] };
                run.strip_suffix("):").unwrap_or(run).trim_end_matches(closers).len()
            }
        }
    }
}

/// The length of a value that has no quotes, and yet goes on past a comma, a semicolon or a space.
fn whole_setting(
    before: &str,
    name: &str,
    between: &str,
    line: &str,
    is_settings_file: bool,
) -> Option<usize> {
    let value = line.split(" #").next()?.trim_end();
    if line.len() + 4 >= SAMPLE_BYTES || !value.contains([' ', ',', ';']) || value.ends_with([',', ';', '\\'])
    {
        return None;
    }
    let lead = before.bytes().rev().take(SAMPLE_BYTES).take_while(|byte| *byte != b'\n');
    let is_first = ["export ", "ENV "].iter().any(|word| before.ends_with(word))
        || lead
            .skip_while(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte))
            .all(|byte| byte.is_ascii_digit() || b" \t+-|#".contains(&byte));
    // Code and lists of settings have these.
    if value.contains(['=', ':', '(', ')', '{', '}', '"', '\'', '`']) && !(is_settings_file && is_first) {
        return None;
    }
    let is_whole = match value.split_once(' ') {
        None => is_first || between == ": ",
        // In a shell, a command can follow. An app password is told from one by its groups of equal length.
        Some((first, others)) => {
            let is_grouped =
                others.split(' ').count() > 2 && others.split(' ').all(|group| group.len() == first.len());
            let is_yaml = between == ": " && name.ends_with("PASSWORD") && !value.contains(['|', '[', '<']);
            is_first && (is_settings_file || ((is_grouped || is_yaml) && !is_prose(value)))
        }
    };
    is_whole.then_some(value.len())
}

/// The ways in which SQL and calls give a name a quoted value with no operator between them.
fn before_literal<'a>(before: &str, name: &str, after: &'a str) -> Option<(Separator, &'a str)> {
    let is_upper_case = !name.contains(char::is_lowercase);
    let closed = after.trim_start_matches(['"', '\'', ']', ')']);
    let rest = closed.trim_start_matches(BLANK);
    let (is_plain, rest) = if let Some(rest) = ["||", "??", "or "].iter().find_map(|or| rest.strip_prefix(or))
    {
        (is_upper_case, rest)
    } else if let Some(rest) = after.strip_prefix('(') {
        let is_setter = name.starts_with("set") || name.starts_with("Set") || name.starts_with("with");
        (is_setter, Some(rest).filter(|_| is_setter || name == "password")?)
    } else if let Some(rest) = rest.strip_prefix(',') {
        let callee = before.strip_suffix(['"', '\''])?.trim_end_matches(' ').strip_suffix('(')?;
        (callee.ends_with("define"), Some(rest).filter(|_| is_upper_case)?)
    } else if name.eq_ignore_ascii_case("identified") {
        let by = if is_upper_case { " BY '" } else { " by '" };
        (is_upper_case, &after[sample(after).lines().next()?.find(by)? + by.len() - 1..])
    } else if name.eq_ignore_ascii_case("password") && after.starts_with(' ') {
        (is_upper_case || before.ends_with("with "), after)
    } else {
        return None;
    };
    let rest = rest.trim_start_matches(BLANK);
    rest.starts_with(['"', '\''])
        .then_some((if is_plain { Separator::Assignment } else { Separator::Stated }, rest))
}

/// How the name leads to a value, and the text from there on.
fn separator<'a>(name: &str, after: &'a str) -> Option<(Separator, &'a str)> {
    let closed = after.trim_start_matches(['"', '\'', '`', '*', ']', '\\']);
    let rest = closed.trim_start_matches(BLANK);
    let assigned = |rest: &'a str| {
        Some((Separator::Assignment, rest.trim_start_matches("** ").trim_start_matches(BLANK)))
    };
    if rest.starts_with("::") {
        return None;
    }
    if let Some(rest) = after_type(rest).or_else(|| after_value_key(rest)) {
        return assigned(rest);
    }
    if let Some(rest) = OPERATORS.iter().find_map(|operator| rest.strip_prefix(operator)) {
        // In a shell, `NAME= command` gives the name no value.
        return assigned(rest).filter(|_| !after.starts_with("= ") || name.contains(char::is_lowercase));
    }
    if let Some(rest) = after.strip_prefix('>') {
        let (_, closing) = sample(rest).split_once('<')?;
        return closing.strip_prefix('/')?.starts_with(name).then_some((Separator::Assignment, rest));
    }
    if let Some(rest) = ["is ", "is: ", "是", "为"].iter().find_map(|verb| rest.strip_prefix(verb)) {
        return Some((Separator::Stated, rest.trim_start_matches([' ', '：'])));
    }
    if closed.len() < after.len() {
        let rest = rest.strip_prefix(',')?.trim_start_matches(BLANK);
        return rest.starts_with(['"', '\'']).then_some((Separator::Adjacent, rest));
    }
    let is_stated = name.starts_with("--") || name.eq_ignore_ascii_case("bearer");
    (rest.len() < after.len())
        .then_some((if is_stated { Separator::Stated } else { Separator::Adjacent }, rest))
}

/// Passes over the type in `: &str = "…"` and `string = "…"`.
fn after_type(text: &str) -> Option<&str> {
    let rest = sample(text).trim_start_matches([':', ' ']);
    let length = run_length(rest, |byte| byte.is_ascii_alphanumeric() || b"&'[]<>?| ".contains(&byte));
    let is_type =
        ["str", "Str"].iter().any(|word| rest[..length].contains(word)) && rest[..length].ends_with(' ');
    let at = sample(text).len() - rest.len() + length;
    text[at..].strip_prefix("= ").filter(|_| is_type)
}

/// Passes over the key in `name: TOKEN` followed by `value: …`, as Kubernetes and .NET write it.
fn after_value_key(text: &str) -> Option<&str> {
    let gap = run_length(sample(text), |byte| byte.is_ascii_whitespace() || b"+-,\"".contains(&byte));
    text[gap..].strip_prefix("value")?.trim_start_matches('"').strip_prefix([':', '='])
}

/// An HTTP header's value begins with a word for its scheme.
fn without_scheme(text: &str) -> &str {
    let (word, rest) = text.split_at(run_length(sample(text), |byte| byte.is_ascii_alphabetic()));
    rest.strip_prefix(' ').filter(|_| is_one_of(word, &["bearer", "basic", "token"])).unwrap_or(text)
}
