//! Keeps the imports pointing one way, as `docs/architecture.md` describes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

/// A module may use only those in later rows.
const HOST: &[&[&str]] = &[
    &["cli", "mcp"],
    &["render"],
    &["request"],
    &["service"],
    &["workflow"],
    &["engine"],
    &["chat"],
    &["plugin", "browser", "store", "config"],
    &["input"],
    &["home", "clock"],
    &["model", "platform"],
];

/// The same inside `engine`, whose files import from each other by name, and never through `mod.rs`.
const ENGINE: &[&[&str]] = &[
    &["conformance"],
    &["run", "preview", "probe", "usage"],
    &["step"],
    &["attempt", "route"],
    &["incomplete"],
    &["journal", "outbound", "outputs"],
    &["pass"],
    &["shared", "replay"],
    &["scope", "record"],
    &["recipients"],
    &["controls"],
    &["spec", "leases", "live", "error", "restriction"],
    &["live_answers"],
];

/// The text of the Rust files of one module, without comments.
fn source(module: &Path) -> String {
    let files = ignore::WalkBuilder::new(module).add(module.with_extension("rs")).build().flatten();
    let files = files.filter(|file| file.path().extension().is_some_and(|extension| extension == "rs"));
    let text: String = files.map(|file| std::fs::read_to_string(file.path()).unwrap()).collect();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first word of each path that starts with `root::`. A group, as in `root::{a, b}`, gives `{` and so is refused.
fn imports(text: &str, root: &str) -> BTreeSet<String> {
    let path = Regex::new(&format!(r"\b{root}::(\w+|\{{)")).unwrap();
    path.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Each import, by a module in `folder`, of anything but a module in a later row.
fn upward_imports(folder: &str, root: &str, rows: &[&[&str]]) -> Vec<String> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(folder);
    let row_of = |name: &str| rows.iter().position(|row| row.contains(&name));
    let mut faults = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let module = entry.unwrap().path().with_extension("");
        let name = module.file_name().unwrap().to_str().unwrap();
        if ["lib", "main", "mod", "layering"].contains(&name) {
            continue;
        }
        let row = row_of(name).unwrap_or_else(|| panic!("give `{name}` a row in layering.rs"));
        // In a folder of the engine, `super` is that folder.
        let root = if root == "super" && module.is_dir() { "crate::engine" } else { root };
        for used in imports(&source(&module), root) {
            if used != name && row_of(&used).is_none_or(|other| other <= row) {
                faults.push(format!("{name} uses {root}::{used}"));
            }
        }
    }
    faults
}

#[test]
fn a_module_of_the_host_uses_only_those_below_it() {
    assert_eq!(upward_imports("src", "crate", HOST), [""; 0]);
}

#[test]
fn a_module_of_the_engine_uses_only_those_below_it() {
    assert_eq!(upward_imports("src/engine", "super", ENGINE), [""; 0]);
}
