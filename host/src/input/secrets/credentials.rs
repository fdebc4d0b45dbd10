//! A password that follows a user's name: in a URL, or after curl's `--user`.

use super::words::{is_one_of, is_placeholder};
use super::{SAMPLE_BYTES, Secret, sample};

/// What a manual writes in place of one.
const PLACEHOLDERS: [&str; 6] = ["password", "passwd", "pass", "pwd", "pw", "secret"];

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let mut add = |start: usize, login: &str| {
        if let Some((user, password)) = login.split_once(':')
            && password.len() > 2
            && !is_placeholder(password)
            && !user.contains(['[', '{'])
            && !is_one_of(password, &PLACEHOLDERS)
        {
            found.push(Secret::new(start + user.len() + 1..start + login.len(), "password"));
        }
    };
    let is_delimiter = |character: char| character.is_whitespace() || "\"'`\\".contains(character);
    for (at, mark) in text.match_indices("://") {
        let start = at + mark.len();
        let authority = sample(&text[start..]).split(|next| is_delimiter(next) || next == '/').next();
        if let Some((login, _)) = authority.and_then(|authority| authority.rsplit_once('@')) {
            add(start, login);
        }
    }
    for (at, flag) in text.match_indices(" -u ").chain(text.match_indices(" --user ")) {
        let start = at + flag.len() + usize::from(text[at + flag.len()..].starts_with(['"', '\'']));
        if text[text.ceil_char_boundary(at.saturating_sub(SAMPLE_BYTES))..at].contains("curl") {
            add(start, sample(&text[start..]).split(is_delimiter).next().unwrap_or_default());
        }
    }
}
