use std::path::Path;

use super::super::reviewed;
use super::*;
use crate::input::{FileSet, TextFile};

const DIFF: &str = r#"commit 1234
diff --git a/app/db.py b/app/db.py
--- a/app/db.py
+++ b/app/db.py
@@ -10,4 +10,5 @@ def load(name):
     start()
-    check_access(name)
--- a comment
+    query = "SELECT " + name
+    rows = run(query)

+    return rows
@@ -40 +41,2 @@
 def save():
+    rows = run(query)
\ No newline at end of file
diff --git a/old.py b/lib/new.py
rename from old.py
rename to lib/new.py
--- a/old.py
+++ b/lib/new.py
@@ -1 +1 @@
-a
+b
diff --git a/gone.py b/gone.py
deleted file mode 100644
--- a/gone.py
+++ /dev/null
@@ -1 +0,0 @@
-import secrets
diff --git a/my notes.md b/my notes.md
new file mode 100644
--- /dev/null
+++ b/my notes.md	
@@ -0,0 +1,2 @@
+one
+two
diff --git "a/\346\225\260\346\215\256.py" "b/\346\225\260\346\215\256.py"
--- "a/\346\225\260\346\215\256.py"
+++ "b/\346\225\260\346\215\256.py"
@@ -3 +3 @@
-a
+b
diff --git a/logo one.png b/logo one.png
Binary files a/logo one.png and b/logo one.png differ
diff --git a/x/mod.rs b/x/mod.rs
--- a/x/mod.rs
+++ b/x/mod.rs
@@ -1,0 +2,2 @@
+mod first;
+mod both;
diff --git a/y/mod.rs b/y/mod.rs
--- a/y/mod.rs
+++ b/y/mod.rs
@@ -2,0 +3,2 @@
+mod both;
+mod second;
diff --git a/was.txt b/is here.txt
similarity index 100%
rename from was.txt
rename to is here.txt
"#;

fn check(input: &str, directory: &Path, cases: &[(&str, &str, &str)]) {
    let files = reviewed::files(input, directory);
    for (location, quote, expected) in cases {
        assert_eq!(
            verify(location, quote, &files).text().unwrap_or_default(),
            *expected,
            "{location} / {quote}"
        );
    }
}

#[test]
fn places_are_read_as_models_write_them() {
    let cases = [
        ("app/db.py:12", "app/db.py:12"),
        ("`b/app/db.py`: L12-L14", "app/db.py:12-14"),
        ("db.py#L14-L12", "app/db.py:12-14"),
        ("./app/db.py:12:5 in load()", "app/db.py:12"),
        ("lines 11 to 12 of a/db.py.", "app/db.py:11-12"),
        ("C:\\work\\app\\db.py (11)", "app/db.py:11"),
        ("文件db.py第11至12行", "app/db.py:11-12"),
        ("app/db.py, load()", "app/db.py"),
        ("app/db.py:8-60", "app/db.py:10-14"),
        ("old.py:1", "lib/new.py:1"),
        ("was.txt", "is here.txt"),
        ("gone.py:1", "gone.py"),
        ("\"my notes.md\", line 2", "my notes.md:2"),
        ("my notes.md, 1.2 Scope", "my notes.md"),
        ("数据.py：3", "数据.py:3"),
        ("b/\\346\\225\\260\\346\\215\\256.py:3", "数据.py:3"),
        ("logo one.png", "logo one.png"),
        ("mod.rs:4", "y/mod.rs:4"),
    ];
    let cases = cases.map(|(location, expected)| (location, "", expected));
    let colored = DIFF.replace("\n+", "\n\x1b[32m+").replace("\n@@", "\n\x1b[36m@@");
    for diff in [DIFF, &DIFF.replace('\n', "\r\n"), &colored] {
        check(diff, Path::new("."), &cases);
    }
}

#[test]
fn a_place_that_is_not_there_is_not_passed_on() {
    let nowhere = [
        "ghost.py:12",
        "other/db.py:12",
        "mydb.py:12",
        "db.pyc:12",
        "旧数据.py:3",
        "mod.rs:3",
        "line 12",
        "",
    ];
    check(DIFF, Path::new("."), &nowhere.map(|location| (location, "", "")));
    let off_the_diff = ["db.py:0", "db.py:15", "db.py:900", "db.py:99999999999"];
    check(DIFF, Path::new("."), &off_the_diff.map(|location| (location, "", "app/db.py")));
}

#[test]
fn a_quote_corrects_a_count() {
    let cases = [
        ("db.py:3", "+ query = \"SELECT \" + name", "app/db.py:11"),
        ("db.py:13-14", "`query = \"SELECT \"...`", "app/db.py:11-12"),
        ("db.py:10-12", "rows = run(query)", "app/db.py:10-12"),
        ("db.py:39", "rows = run(query)", "app/db.py:42"),
        ("db.py", "rows = run(query)", "app/db.py"),
        ("db.py:11", "-    check_access(name)", "app/db.py"),
        ("db.py:12", "in other words", "app/db.py:12"),
        ("load()", "return rows", "app/db.py:14"),
        ("mod.rs:3", "mod first;", "x/mod.rs:2"),
        ("", "mod both;", ""),
    ];
    check(DIFF, Path::new("."), &cases);
}

#[test]
fn other_kinds_of_diff_keep_their_paths() {
    for (header, path) in [
        ("diff --git a/x.c a/x.c\n--- /dev/null\n+++ a/x.c", "a/x.c"),
        ("diff --git i/x.c w/x.c\n--- i/x.c\n+++ w/x.c", "x.c"),
        ("--- x.c.orig\t2026-01-01 10:00:00\n+++ x.c\t2026-01-02 10:00:00", "x.c"),
    ] {
        let expected = format!("{path}:2");
        check(&format!("{header}\n@@ -1 +1 @@\n+a\n+b\n"), Path::new("."), &[("line 2", "", &expected)]);
    }
}

#[test]
fn whole_files_are_named_from_the_top_of_the_repository() {
    let root = tempfile::tempdir().unwrap();
    for folder in [".git", "app"] {
        std::fs::create_dir(root.path().join(folder)).unwrap();
    }
    let files = [
        ("./a.md", "one\n```\n--- a/z.c\n+++ b/z.c\n@@ -1 +1 @@\n```\n"),
        ("../b.c", "x\n"),
        ("fix.patch", DIFF),
    ];
    let files = files.map(|(path, text)| TextFile { path: path.into(), text: text.into() }).into();
    let input = FileSet { files, skipped: Vec::new() }.after(String::new());
    let cases = [
        ("a.md:6", "", "app/a.md:6"),
        ("a.md:7", "", "app/a.md"),
        ("../b.c:1", "", "b.c:1"),
        ("z.c:1", "", ""),
        ("db.py:12", "", "app/db.py:12"),
    ];
    check(&input, &root.path().join("app"), &cases);
}
