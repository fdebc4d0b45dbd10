//! Recognises likely secrets, so that they do not reach a chat site by accident.

use std::path::Path;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

const MASK: &str = "[masked]";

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

/// In each pattern, the first group that matched is the secret.
static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z ]*-----|[A-Za-z0-9+/=\s]*))",
        concat!(
            r"\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|hf_|npm_|pypi-|AIza|ya29\.)[\w-]{16,}",
            r"|(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
        ),
        r"://[^\s/:@]*:([^\s/]+)@",
        r"(?i)\bbearer\s+([\w.~+/=-]{16,})|authorization\W+(?:basic|bearer|token)\s+([\w.~+/=-]+)",
        concat!(
            r#"(?i)(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private|account)[_ -]?key|密码|密钥)"#,
            r#"["'`*]*[ \t]*(?::=|[:=：]|is |是)[ \t]*"#,
            r#"(?:"([^"\n]{4,})"|'([^'\n]{4,})'|`?([!#-&*-+\--:=-_a-~]{6,}\(?))"#,
        ),
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

/// The text with likely secrets replaced, and how many there were.
pub fn mask(text: &str) -> (String, usize) {
    let mut count = 0;
    let mut text = text.to_owned();
    for pattern in PATTERNS.iter() {
        let replace = |found: &Captures| {
            let whole = &found[0];
            let start = found.get(0).map_or(0, |whole| whole.start());
            match found.iter().skip(1).flatten().next() {
                Some(secret) if !is_prose_or_code(&whole[..secret.start() - start], secret.as_str()) => {
                    count += 1;
                    format!("{}{MASK}{}", &whole[..secret.start() - start], &whole[secret.end() - start..])
                }
                _ => whole.to_owned(),
            }
        };
        text = pattern.replace_all(&text, replace).into_owned();
    }
    (text, count)
}

/// Spares `token = read_token()`, `password: $PASSWORD` and `the token is expired.`
fn is_prose_or_code(lead: &str, value: &str) -> bool {
    let is_word = value.trim_end_matches(['.', '!', '?']).chars().all(char::is_alphabetic);
    let is_variable = value.starts_with("${") || (value.starts_with('$') && value == value.to_uppercase());
    value.starts_with(MASK)
        || is_variable
        || value.ends_with('(')
        || (is_word && lead.trim_end().ends_with("is"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_secrets_and_keeps_what_is_around_them() {
        let filler = "a1B2".repeat(6);
        let key = "PRIVATE KEY-----";
        let cases = [
            (format!("use sk-proj-{filler}, please"), "use [masked], please"),
            (format!("令牌ghp_{filler}。"), "令牌[masked]。"),
            (format!("GITHUB_TOKEN=ghp_{filler}"), "GITHUB_TOKEN=[masked]"),
            (format!("a\n-----BEGIN EC {key}\n{filler}\n-----END EC {key}\nb"), "a\n[masked]\nb"),
            (format!("Authorization: Bearer {filler}"), "Authorization: Bearer [masked]"),
            (format!("AWS_SECRET_ACCESS_KEY={filler}/x+y"), "AWS_SECRET_ACCESS_KEY=[masked]"),
            ("postgres://app:p@ss@db/main".into(), "postgres://app:[masked]@db/main"),
            (r#"{"password": "two words"}"#.into(), r#"{"password": "[masked]"}"#),
            ("my password is hunter22 now".into(), "my password is [masked] now"),
            ("密码：hunter22，请保密".into(), "密码：[masked]，请保密"),
        ];
        for (text, masked) in cases {
            assert_eq!(mask(&text), (masked.to_owned(), 1));
        }
    }

    #[test]
    fn spares_talk_about_secrets() {
        let text = "The token is expired. token = read_token(); password: $DB_PASSWORD; max_tokens: 100000, \
            task-management-and-planning at http://localhost:8080/a@b";
        assert_eq!(mask(text), (text.to_owned(), 0));
    }
}
