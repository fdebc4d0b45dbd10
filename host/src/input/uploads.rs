//! The names under which attachments are uploaded. A site may keep one body for two files that it shows alike, and a
//! model cannot tell them apart either.

use std::path::{Component, Path, PathBuf};

/// No site shortens a name whose stem has at most this many characters.
const NEVER_SHORTENED: usize = 8;
/// A site that shortens a name keeps at least this many characters of its start, and its extension.
const START_KEPT: usize = 6;

/// Each file's own name, with its number in front where a site could show two alike.
pub fn upload_names(paths: &[PathBuf]) -> Vec<String> {
    let own: Vec<_> = paths.iter().map(|path| file_name(path)).collect();
    let numbered = |index: usize| format!("{}-{}", index + 1, own[index]);
    let names: Vec<_> = (0..own.len())
        .map(|index| if has_twin(&own, index) { numbered(index) } else { own[index].clone() })
        .collect();
    // A new name may be one that another file already has.
    if (0..names.len()).any(|index| has_twin(&names, index)) {
        return (0..own.len()).map(numbered).collect();
    }
    names
}

/// `prompt`, and then which file is which, if any is uploaded under another name.
pub fn with_upload_names(prompt: &str, paths: &[PathBuf]) -> String {
    let renamed = paths.iter().zip(upload_names(paths)).filter(|(path, name)| file_name(path) != *name);
    let lines: Vec<_> = renamed
        .map(|(path, name)| {
            let label = distinct_end(path, paths).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            format!("{name:?} is {label:?}")
        })
        .collect();
    if lines.is_empty() {
        return prompt.into();
    }
    format!(
        "{}\n\nThe attached files were renamed to keep them apart:\n{}",
        prompt.trim_end(),
        lines.join("\n")
    )
}

/// The shortest end of `path` that no other of `paths` has. The folders above it are no business of a site's.
pub fn distinct_end(path: &Path, paths: &[PathBuf]) -> PathBuf {
    let names: Vec<_> = path.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let ends = (0..names.len()).rev().map(|start| names[start..].iter().collect::<PathBuf>());
    let mut distinct = ends.filter(|end| !paths.iter().any(|other| other != path && other.ends_with(end)));
    distinct.next().unwrap_or_else(|| names.iter().collect())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn has_twin(names: &[String], index: usize) -> bool {
    let shown = shortened(&names[index]);
    names.iter().enumerate().any(|(other, name)| other != index && shortened(name) == shown)
}

/// The least that a site may show of a name.
fn shortened(name: &str) -> String {
    let name = name.to_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    if stem.chars().count() <= NEVER_SHORTENED {
        return name;
    }
    format!("{}….{extension}", stem.chars().take(START_KEPT).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(list: &str) -> Vec<PathBuf> {
        list.split(' ').map(PathBuf::from).collect()
    }

    #[test]
    fn only_names_that_a_site_could_confuse_are_numbered() {
        for (given, uploaded) in [
            (
                "a/part1.md a/part2.md quarterly-1.txt quarterly-1.pdf",
                "part1.md part2.md quarterly-1.txt quarterly-1.pdf",
            ),
            ("a/SKILL.md notes.txt b/SKILL.md", "1-SKILL.md notes.txt 3-SKILL.md"),
            ("README.md readme.MD", "1-README.md 2-readme.MD"),
            ("report-of-2025.txt report-of-2026.txt", "1-report-of-2025.txt 2-report-of-2026.txt"),
            ("a/x.md b/x.md 1-x.md", "1-x.md 2-x.md 3-1-x.md"),
        ] {
            assert_eq!(upload_names(&paths(given)).join(" "), uploaded);
        }
    }

    #[test]
    fn the_model_is_told_no_more_of_a_path_than_tells_it_apart() {
        let told = with_upload_names(
            "Compare.\n",
            &paths("/home/ann/a/src/x.rs /home/ann/b/src/x.rs /home/ann/y.rs"),
        );
        assert!(
            told.ends_with("apart:\n\"1-x.rs\" is \"a/src/x.rs\"\n\"2-x.rs\" is \"b/src/x.rs\""),
            "{told}"
        );
        assert_eq!(with_upload_names("Compare.\n", &paths("x.rs y.rs")), "Compare.\n");
    }
}
