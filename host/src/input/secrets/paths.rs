//! Files that hold nothing but credentials.

use std::ops::Range;
use std::path::Path;

use super::credentials::add_password;
use super::sections::{Origin, Section};
use super::words::{is_random, run_length};
use super::{Secret, sample};

/// Shorter values in such a file are mostly settings.
const SHORTEST_VALUE: usize = 16;

/// Whether a file of this name, or in this place, usually holds credentials.
pub fn is_secret_path(path: &Path) -> bool {
    const NAMES: [&str; 14] = [
        ".envrc",
        ".netrc",
        "_netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".htpasswd",
        ".git-credentials",
        "credentials",
        "kubeconfig",
        "id_rsa",
        "id_dsa",
        "id_ecdsa",
        "id_ed25519",
    ];
    const EXTENSIONS: [&str; 11] =
        ["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "tfstate", "tfvars"];
    const FOLDERS: [&str; 5] = [".ssh", ".aws", ".gnupg", ".kube", ".docker"];

    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let is_template = matches!(extension, "example" | "sample" | "template" | "dist");
    let is_data = matches!(extension, "json" | "yaml" | "yml" | "toml" | "ini" | "txt");
    NAMES.contains(&name.as_str())
        || EXTENSIONS.contains(&extension)
        || (name.starts_with(".env.") && !is_template)
        || (is_data && matches!(stem.trim_start_matches('.'), "secret" | "secrets" | "credentials"))
        || path.iter().any(|part| FOLDERS.iter().any(|folder| part == *folder))
}

pub(super) fn find(text: &str, file: &Section, found: &mut Vec<Secret>) {
    match file.path().unwrap_or_default() {
        path if path.ends_with(".pgpass") => find_in_pgpass(text, file, found),
        path if path.ends_with("netrc") => find_in_netrc(text, file, found),
        _ => {}
    }
    find_random(text, &file.range, found);
}

/// The password is the fifth field of a line. A backslash escapes a colon.
fn find_in_pgpass(text: &str, file: &Section, found: &mut Vec<Secret>) {
    let mut start = file.range.start;
    for line in text[file.range.clone()].split_inclusive('\n') {
        let is_comment = line
            .get(usize::from(matches!(file.origin, Origin::Diff(_)))..)
            .is_some_and(|line| line.starts_with("# "));
        let mut colons = line.match_indices(':').filter(|(at, _)| !line[..*at].ends_with('\\'));
        if let Some((at, _)) = colons.nth(3).filter(|_| !is_comment) {
            add_password(start + at + 1, line[at + 1..].trim_end(), found);
        }
        start += line.len();
    }
}

/// The password is the word after `password`.
fn find_in_netrc(text: &str, file: &Section, found: &mut Vec<Secret>) {
    let (mut start, mut previous) = (file.range.start, "");
    for piece in text[file.range.clone()].split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        if previous.trim_start_matches(['+', '-']) == "password" {
            let quoted = sample(&text[start..])
                .lines()
                .next()
                .and_then(|line| line.strip_prefix('"')?.split_once('"'));
            add_password(
                start + usize::from(quoted.is_some()),
                quoted.map_or(word, |(inside, _)| inside),
                found,
            );
        }
        previous = if word.is_empty() { previous } else { word };
        start += piece.len();
    }
}

/// In such a file, whatever looks random is a secret, whatever its name.
fn find_random(text: &str, file: &Range<usize>, found: &mut Vec<Secret>) {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"+/_-".contains(&byte);
    let mut at = file.start;
    while let Some(skipped) = text.as_bytes()[at..file.end].iter().position(u8::is_ascii_alphanumeric) {
        let start = at + skipped;
        let end = start + run_length(&text[start..file.end], is_part);
        at = end + run_length(&text[end..file.end], |byte| byte == b'=');
        let is_name = at > end && text[at..file.end].starts_with(|next: char| !next.is_whitespace());
        if end - start >= SHORTEST_VALUE && !is_name && is_random(&text[start..end]) {
            found.push(Secret::new(start..at, "secret"));
        }
    }
}
