//! Secrets that are known by their place: in an address, a command line or a cookie header.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::words::{is_one_of, is_placeholder, is_random, run_length};
use super::{SAMPLE_BYTES, Secret, sample};

/// What a manual writes in place of a password.
const PLACEHOLDERS: [&str; 6] = ["password", "passwd", "pass", "pwd", "pw", "secret"];
/// GitHub takes this for a password when the user is a token.
const GITHUB_FILLER: &str = "x-oauth-basic";
/// A shorter random value is more often an id or a setting.
const SHORTEST_TOKEN: usize = 16;

/// Reads the text around a mark, and adds what it finds.
type Reader = fn(&str, Range<usize>, &mut Vec<Secret>);

const READERS: [(&str, Reader); 12] = [
    ("://", url),
    ("@tcp(", go_address),
    ("@unix(", go_address),
    (":5432:", postgres_line),
    ("sig=", signature),
    ("signature=", signature),
    ("cookie", cookies),
    (" -u ", curl_user),
    (" --user ", curl_user),
    ("mysql", password_flag),
    ("mariadb", password_flag),
    ("sshpass", password_flag),
];

static MARKS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let marks = READERS.map(|(mark, _)| mark);
    AhoCorasick::builder().ascii_case_insensitive(true).build(marks).expect("the marks are few")
});

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    for hit in MARKS.find_iter(text) {
        // What is masked already is not read again, which keeps the time linear.
        if found.last().is_none_or(|last| !last.range.contains(&hit.start())) {
            READERS[hit.pattern()].1(text, hit.range(), found);
        }
    }
}

fn is_delimiter(character: char) -> bool {
    character.is_whitespace() || "\"'`\\".contains(character)
}

fn first_word(text: &str) -> &str {
    sample(text).split(is_delimiter).next().unwrap_or_default()
}

fn sample_before(text: &str, at: usize) -> &str {
    &text[text.ceil_char_boundary(at.saturating_sub(SAMPLE_BYTES))..at]
}

pub(super) fn add_password(start: usize, password: &str, found: &mut Vec<Secret>) {
    if password.len() > 2 && !is_placeholder(password) && !is_one_of(password, &PLACEHOLDERS) {
        found.push(Secret::new(start..start + password.len(), "password"));
    }
}

fn add_token(start: usize, token: &str, kind: &'static str, found: &mut Vec<Secret>) {
    if token.len() >= SHORTEST_TOKEN && is_random(sample(token)) && !is_placeholder(sample(token)) {
        found.push(Secret::new(start..start + token.len(), kind));
    }
}

/// A user and a password, or a token in the place of the user.
fn add_login(start: usize, login: &str, found: &mut Vec<Secret>) {
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    if password.is_empty() || password == GITHUB_FILLER {
        add_token(start, user, "token", found);
    } else if !user.contains(['[', '{']) {
        add_password(start + user.len() + 1, password, found);
    }
}

fn url(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    let address = first_word(&text[mark.end..]);
    let authority = address.split('/').next().unwrap_or_default();
    // What follows the colon is a port, or else the start of a password that holds a slash.
    let is_cut = authority.split_once(':').is_some_and(|(_, port)| {
        !port.bytes().all(|byte| byte.is_ascii_digit())
            && !is_placeholder(port)
            && !is_one_of(port, &["port"])
    });
    if let Some((login, _)) =
        authority.rsplit_once('@').or_else(|| address.split_once('@').filter(|_| is_cut))
    {
        add_login(mark.end, login, found);
    }
}

/// Go's driver for MySQL takes an address with no scheme.
fn go_address(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    let login = sample_before(text, mark.start).rsplit(is_delimiter).next().unwrap_or_default();
    if login.contains(':') && !login.contains("://") && !login.contains(&text[mark.clone()]) {
        add_login(mark.start - login.len(), login, found);
    }
}

/// A line of a `.pgpass` file that comes without the file's name.
fn postgres_line(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    let host = sample_before(text, mark.start).rsplit(|next| is_delimiter(next) || next == ':').next();
    let host = host.unwrap_or_default();
    if host.is_empty() || text[..mark.start - host.len()].ends_with(':') {
        return;
    }
    let fields = first_word(&text[mark.end..]);
    if let Some(password) = fields.splitn(3, ':').nth(2) {
        add_password(mark.end + fields.len() - password.len(), password, found);
    }
}

/// Whoever has a signed address has the access that it grants.
fn signature(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    if text[..mark.start].ends_with(['?', '&', ';', '-']) {
        let rest = &text[mark.end..];
        let length =
            run_length(sample(rest), |byte| byte.is_ascii_alphanumeric() || b"%+/_-".contains(&byte));
        let length = length + run_length(&sample(rest)[length..], |byte| byte == b'=');
        add_encoded(text, mark.end, length, "signature", found);
    }
}

fn cookies(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    let is_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    let mut at = mark.end + run_length(sample(&text[mark.end..]), |byte| b"\"':= ".contains(&byte));
    // No cookie holds a space or a quote, so no list begins inside another, and each is read once.
    if !text[mark.end..at].contains([' ', '"', '\'']) {
        return;
    }
    while let Some((name, _)) = sample(&text[at..]).split_once('=')
        && !name.is_empty()
        && name.bytes().all(is_name)
    {
        let start = at + name.len() + 1;
        let length = run_length(sample(&text[start..]), is_encoded);
        at = add_encoded(text, start, length, "cookie", found);
        if !text[at..].starts_with("; ") {
            return;
        }
        at += 2;
    }
}

fn is_encoded(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"%+/=_-.:|~".contains(&byte)
}

/// Adds a value of which `length` bytes are in the sample, and gives its end. One that fills the sample goes on.
fn add_encoded(
    text: &str,
    start: usize,
    length: usize,
    kind: &'static str,
    found: &mut Vec<Secret>,
) -> usize {
    let (mut end, seen) = (start + length, &text[start..start + length]);
    if length == SAMPLE_BYTES && is_random(seen) && !is_placeholder(seen) {
        end += run_length(&text[end..], is_encoded);
    }
    if !text[end..].starts_with(['(', '[']) || end > start + length {
        add_token(start, &text[start..end], kind, found);
    }
    end
}

fn curl_user(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    let start = mark.end + usize::from(text[mark.end..].starts_with(['"', '\'']));
    let login = first_word(&text[start..]);
    if login.contains(':') && sample_before(text, mark.start).contains("curl") {
        add_login(start, login, found);
    }
}

/// The `-p` of `sshpass`, and that of MySQL's commands, which take a password only with no space before it.
fn password_flag(text: &str, mark: Range<usize>, found: &mut Vec<Secret>) {
    let before = &text[..mark.start];
    if before.ends_with(|last: char| last.is_alphanumeric() || "/-_".contains(last))
        && !before.ends_with("bin/")
    {
        return;
    }
    let Some((options, _)) = sample(&text[mark.end..]).split_once(" -p") else { return };
    let is_sshpass = &text[mark.clone()] == "sshpass";
    if options.replace("\\\n", "").contains(['\n', '|', ';', '&']) || (is_sshpass && options.contains(" ssh"))
    {
        return;
    }
    let mut start = mark.end + options.len() + " -p".len();
    start += usize::from(is_sshpass && text[start..].starts_with(' '));
    let rest = sample(&text[start..]).split(['\n', '\r']).next().unwrap_or_default();
    let quoted = ['"', '\''].into_iter().find_map(|quote| rest.strip_prefix(quote)?.split_once(quote));
    let password = quoted.map_or_else(|| first_word(rest).trim_end_matches(';'), |(password, _)| password);
    // Docker publishes a container's ports with the same flag.
    let is_ports = password.contains(':') && !password.contains(char::is_alphabetic);
    if !is_ports {
        add_password(start + usize::from(quoted.is_some()), password, found);
    }
}
