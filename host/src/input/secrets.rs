//! Recognises likely secrets, so that they do not reach a chat site by accident.

use std::path::Path;

/// Whether a file of this name, or in this place, usually holds credentials.
pub(super) fn is_secret_path(path: &Path) -> bool {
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

/// Whether the text has a private key's first line.
pub(super) fn holds_private_key(text: &str) -> bool {
    text.split("-----BEGIN ").skip(1).any(|rest| {
        rest.split_once("-----").is_some_and(|(label, body)| {
            label.len() < 40 && label.contains("PRIVATE KEY") && body.starts_with(['\n', '\\'])
        })
    })
}
