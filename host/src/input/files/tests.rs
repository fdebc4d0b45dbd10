use std::fs;

use tempfile::TempDir;

use super::*;
use crate::model::ErrorKind;

fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let key = format!("-----BEGIN RSA {} KEY-----\n{}\n", "PRIVATE", "A".repeat(64));
    let files = [
        (".gitignore", "build/\n*.log\n"),
        (".env", "TOKEN=1"),
        (".env.example", "TOKEN="),
        ("build/out.rs", "built"),
        ("debug.log", "log"),
        ("deploy.txt", &key),
        ("logo.png", "\0\0\0\x01"),
        ("src/[id]/my pagé.rs", "page\r\n"),
        ("src/a.rs", "a\n"),
        ("src/a.test.rs", "test"),
    ];
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn select(folder: &TempDir, patterns: &[&str]) -> Result<FileSet, UserError> {
    let patterns: Vec<String> = patterns.iter().map(ToString::to_string).collect();
    Reader::new(folder.path().into()).files(&patterns)
}

fn paths(folder: &TempDir, patterns: &[&str]) -> Vec<String> {
    select(folder, patterns).unwrap().files.into_iter().map(|file| file.path).collect()
}

#[test]
fn patterns_select_and_exclude() {
    let folder = project();
    assert_eq!(paths(&folder, &["**/*.rs"]), ["src/[id]/my pagé.rs", "src/a.rs", "src/a.test.rs"]);
    assert_eq!(paths(&folder, &["!*.test.rs", "./src/*.rs", "src/a.rs"]), ["src/a.rs"]);
    assert_eq!(paths(&folder, &["src", "!src/[id]"]), ["src/a.rs", "src/a.test.rs"]);
    assert_eq!(paths(&folder, &["src/[id]/*"]), ["src/[id]/my pagé.rs"]);
    assert_eq!(paths(&folder, &["src/a.rs", "!node_modules", "!build/out.rs"]), ["src/a.rs"]);
}

#[test]
fn an_exclusion_holds_for_every_selection() {
    let folder = project();
    let reader = Reader::new(folder.path().into())
        .excluding(&["deploy.txt", "!src/[id]", "!*.test.rs"].map(String::from));
    for set in [reader.files(&["src".into()]).unwrap(), reader.named_files("src").unwrap().unwrap()] {
        assert_eq!(Vec::from_iter(set.files.iter().map(|file| file.path.as_str())), ["src/a.rs"]);
    }
    assert_eq!(reader.files(&[]).unwrap(), FileSet::default());
}

#[test]
fn secrets_and_binaries_are_skipped_aloud() {
    let set = select(&project(), &["*"]).unwrap();
    let skipped: Vec<_> = set.skipped.iter().map(|file| (file.path.as_str(), file.reason.as_str())).collect();
    assert_eq!(skipped, [(".env", SECRET), ("deploy.txt", SECRET), ("logo.png", "binary")]);
    assert_eq!(set.files.iter().map(|file| &file.path).collect::<Vec<_>>(), [".env.example", ".gitignore"]);
}

#[test]
fn an_exact_name_beats_the_filters() {
    let folder = project();
    assert_eq!(paths(&folder, &[".e*", ".env", "build/out.rs"]), [".env", ".env.example", "build/out.rs"]);
    assert!(select(&folder, &["logo.png"]).unwrap_err().hint.contains("--attach"));
}

#[test]
fn selecting_nothing_is_an_error() {
    let folder = project();
    for pattern in ["*.rs", "build/*", "*.log", "absent/*"] {
        assert!(select(&folder, &[pattern]).unwrap_err().message.contains("matches no file"), "{pattern}");
    }
    assert!(select(&folder, &["*.png"]).unwrap_err().hint.contains("skipped logo.png: binary"));
    assert!(select(&folder, &["src", "!src/"]).unwrap_err().hint.contains("left out"));
    assert_eq!(select(&folder, &["src/b.rs"]).unwrap_err().message, "there is no file `src/b.rs`");
    assert!(select(&folder, &["src/[a"]).unwrap_err().message.contains("not a file pattern"));
    assert!(select(&folder, &["!src"]).unwrap_err().message.contains("exclusion"));
}

#[test]
fn a_misspelt_exclusion_is_an_error() {
    let folder = project();
    assert_eq!(select(&folder, &["src", "!a.tset.rs"]).unwrap_err().hint, "did you mean `!a.test.rs`?");
    assert_eq!(
        select(&folder, &["src", "!src/a.tset.rs"]).unwrap_err().hint,
        "did you mean `src/a.test.rs`?"
    );
}

#[cfg(unix)]
#[test]
fn a_link_smuggles_nothing_in() {
    let (folder, outside) = (project(), project());
    std::os::unix::fs::symlink(outside.path().join("src/a.rs"), folder.path().join("out.md")).unwrap();
    std::os::unix::fs::symlink(".env", folder.path().join("notes.md")).unwrap();
    let set = select(&folder, &["*.md", "src/a.rs"]).unwrap();
    assert_eq!((set.files.len(), set.skipped.len()), (1, 2));
    let pattern = format!("{}/src/*.rs", outside.path().display());
    assert!(
        Reader::confined(folder.path().into()).files(&[pattern]).unwrap_err().message.contains("outside")
    );
}

#[test]
fn files_follow_the_prompt_under_their_paths() {
    let set = select(&project(), &["src/a.rs", "src/[id]"]).unwrap();
    assert_eq!(
        set.append_to("Review.\n").unwrap(),
        "Review.\n\nFile: src/a.rs\n```\na\n```\n\nFile: src/[id]/my pagé.rs\n```\npage\n```"
    );
}

#[test]
fn the_limit_counts_the_prompt_and_every_file() {
    let folder = project();
    let half = "a".repeat(PROMPT_BYTES / 2);
    fs::write(folder.path().join("1.big"), &half).unwrap();
    assert_eq!(select(&folder, &["*.big"]).unwrap().append_to(&half).unwrap_err().kind, ErrorKind::Limit);
    fs::write(folder.path().join("2.big"), &half).unwrap();
    assert!(select(&folder, &["*.big"]).unwrap_err().message.contains("2.big is over the limit of 4 MiB"));
}
