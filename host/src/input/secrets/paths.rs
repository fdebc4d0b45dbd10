//! Files that hold nothing but credentials.

use std::ops::Range;
use std::path::Path;

use super::Secret;
use super::words::{is_random, run_length};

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

/// In such a file, whatever looks random is a secret, whatever its name.
pub(super) fn find(text: &str, file: Range<usize>, found: &mut Vec<Secret>) {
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
