//! What a file's name says about its content.

/// Each row has the extensions and the fence languages of one kind of file.
const KINDS: [&str; 18] = [
    SHELL,
    "py pyi pyw python python3",
    "js mjs cjs jsx ts mts tsx javascript typescript",
    "rs rust",
    "go golang",
    "java",
    "kt kts kotlin",
    "c h cc cpp cxx hpp c++",
    "cs csharp",
    "rb ruby",
    "html htm xml svg vue php",
    "css scss less",
    "json jsonc json5",
    "yml yaml",
    "toml ini cfg",
    "sql",
    "csv tsv",
    DOCUMENT,
];
const SHELL: &str = "sh bash zsh fish shell console terminal ps1 powershell bat cmd";
const DOCUMENT: &str = "md markdown mdx rst adoc";
const PLAIN: &str = "txt text plaintext plain output";
/// These end in `.txt`, but a program reads them.
const DATA_FILES: [&str; 4] = ["requirements", "constraints", "cmakelists", "robots"];
const WITHOUT_EXTENSION: &str = "makefile dockerfile license gemfile justfile procfile";

fn has(row: &str, word: &str) -> bool {
    row.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn extension(path: &str) -> &str {
    base_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Prose for people, which may hold code blocks of its own.
pub fn is_document(path: &str) -> bool {
    let is_data = DATA_FILES.iter().any(|name| path.to_lowercase().contains(name));
    has(DOCUMENT, extension(path)) || (extension(path) == "txt" && !is_data)
}

pub fn is_patch(path: &str) -> bool {
    has("diff patch", extension(path))
}

pub fn is_markdown(language: &str) -> bool {
    has("markdown md mdx", language)
}

/// Whether the file needs tabs, and has spaces where they should be.
pub fn lacks_tabs(path: &str, text: &str) -> bool {
    if has("makefile gnumakefile", base_name(path)) || extension(path) == "mk" {
        let is_rule = |line: &str| {
            !line.starts_with([' ', '\t', '#'])
                && line.contains(':')
                && !line.contains('=')
                && !line.ends_with('\\')
        };
        let is_command =
            |line: &str| line.starts_with("  ") && !line.trim().is_empty() && !line.trim().starts_with('#');
        let mut pairs = text.lines().zip(text.lines().skip(1));
        return !text.contains('\t') && pairs.any(|(rule, next)| is_rule(rule) && is_command(next));
    }
    extension(path) == "tsv" && !text.contains('\t') && text.lines().all(|line| line.contains(' '))
}

pub fn is_shell(language: &str) -> bool {
    has(SHELL, language)
}

pub fn is_plain(language: &str) -> bool {
    language.is_empty() || has(PLAIN, language)
}

/// Tells `app.py` from a name in code such as `os.path`.
pub fn is_path(word: &str) -> bool {
    let is_known = KINDS.iter().chain([&PLAIN]).any(|row| has(row, extension(word)));
    !word.contains([' ', '(']) && (is_known || has(WITHOUT_EXTENSION, base_name(word)))
}

/// Whether a block in this language could be the whole of that file.
pub fn suits(language: &str, path: &str) -> bool {
    let kind_of = |word: &str| KINDS.iter().find(|row| has(row, word));
    match (kind_of(language), kind_of(extension(path))) {
        (Some(block), Some(file)) => block == file,
        // A script often has no extension, and settings such as `.env` are often marked as shell.
        (Some(&SHELL), None) => extension(path) != "txt",
        _ => true,
    }
}
