use super::*;

const EDIT: &str = "<<<<<<< SEARCH\na = 1\n=======\na = 2\n>>>>>>> REPLACE\n";

/// Each file as `path: text`, with an edit as `search=>replace`.
fn read(reply: &str, target: Option<&str>) -> Vec<String> {
    let parsed = parse(reply, target, false);
    let Ok(Reply::Files { files, .. }) = parsed else { panic!("{parsed:?} from {reply}") };
    let describe = |file: &File| match &file.content {
        Content::Whole(text) => format!("{}: {text}", file.path),
        Content::Edits(edits) => {
            let edits: Vec<_> =
                edits.iter().map(|edit| format!("{}=>{}", edit.search, edit.replace)).collect();
            format!("{}: {}", file.path, edits.join("|"))
        }
    };
    files.iter().map(describe).collect()
}

#[test]
fn one_file_loses_what_is_around_it() {
    let small_model = include_str!("../../../../../tests/fixtures/small-model/creator.txt");
    assert_eq!(read(small_model, Some("add.py")), ["add.py: def add(a, b):\n    return a + b\n"]);
    let replies = [
        "Here you go:\n```python\nx = 1\n```\nEnjoy! Anything else?",
        "## a.py\n\n```\nx = 1\n```\n\nRun it:\n\n```bash\npython a.py\n```",
        "First:\n```sh\npip install x\n```\nThen:\n```py\nx = 1\n```\nOutput:\n```\n1\n```",
        "1. Save this:\n\n   ```python\n   x = 1\n   ```",
        "````\n```python\nx = 1\n```\n````",
        "```\nFILE: a.py\nx = 1\n```",
        "Rewrite: the loop is now gone.\n```\nx = 1\n```",
        "````\nFILE: a.py\n```python\nx = 1\n```\n````",
    ];
    for reply in replies {
        assert_eq!(read(reply, Some("a.py")), ["a.py: x = 1\n"], "{reply}");
    }
    let short = "Install these packages before you run the project:\n\n```\nflask\n```";
    assert_eq!(read(short, Some("requirements.txt")), ["requirements.txt: flask\n"]);
}

#[test]
fn a_document_keeps_its_examples() {
    let document = "# Install\n\n```sh\nmake install\n```\n";
    for reply in [document, &format!("Sure.\n````markdown\n{document}````")] {
        assert_eq!(read(reply, Some("a.md")), [format!("a.md: {document}")]);
    }
}

#[test]
fn an_unclear_reply_is_no_draft() {
    let cases = [
        ("```\nx = ", Some("a.py")),
        ("```\na\n```\nor\n```\nb\n```", Some("a.py")),
        ("I've created the file for you. Anything else?", Some("a.py")),
        ("I've created the file for you.", Some("a.md")),
        ("I saved it. Run it with:\n```\npython a.py\n```", Some("a.py")),
        ("Done.\n```bash\npython a.py\n```", Some("a.py")),
        ("Sure! Here is the guide.\n\n# Guide\n\n```\nmake\n```\n\nMore.", Some("a.md")),
        ("# Guide\n\nText.\n\nLet me know if you want more!", Some("a.md")),
        ("```markdown\n# Guide\n```sh\nmake\n```\nMore.\n```\n```", Some("a.md")),
        ("FILE: a.md\n```\n# Guide\nRun it:\n```\nrun x\n```\nMore.\n```", None),
        ("Just prose.", None),
        ("FILE: a.txt\n```\na\n```\nFILE: b.txt\nb", None),
        ("FILE: a.py\n```\na\n```\nAlso add:\n```python\nb\n```", None),
        ("```\n<<<<<<< SEARCH\na\n=======\nb\n```", Some("a.py")),
        ("```diff\n--- a/a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n```", None),
        (EDIT, Some("a.py")),
    ];
    for (reply, target) in cases {
        assert!(parse(reply, target, false).is_err(), "{reply}: {:?}", parse(reply, target, false));
    }
}

#[test]
fn files_are_named_in_several_ways() {
    let reply = "FILE: src/my\\_lib.rs\n```\na\n```\n### 2. `b.toml` (new)\n\n```\nb\n```\nRun it so:\n```\nc\n```\n\
        **文件：** ../c\n```\nd\n```\nFILE: pkg/**init**.py\n```\n```\nFILE: app/[id].tsx\nThe page:\n```\ne\n```";
    let expected =
        ["src/my_lib.rs: a\n", "b.toml: b\n", "../c: d\n", "pkg/__init__.py: ", "app/[id].tsx: e\n"];
    assert_eq!(read(reply, None), expected);
}

#[test]
fn an_edit_is_read_in_each_form_that_models_use() {
    let replies = [
        format!("FILE: src/a.py\n````python\n{EDIT}````"),
        format!("src/a.py\n```\n{EDIT}```"),
        format!("```\nsrc/a.py\n{EDIT}```"),
        format!("Change `limit` in `src/a.py`:\n\n```diff\n{EDIT}```"),
        "```diff\ndiff --git a/src/a.py b/src/a.py\nindex 1..2\n--- a/src/a.py\n+++ b/src/a.py\n@@ -9 +9 @@\n-a = 1\n+a = 2\n```".into(),
        "FILE: src/a.py\n```diff\n-a = 1\n+a = 2\n```".into(),
        "```\n*** Begin Patch\n*** Update File: src/a.py\n@@\n-a = 1\n+a = 2\n*** End Patch\n```".into(),
    ];
    for reply in replies {
        assert_eq!(read(&reply, None), ["src/a.py: a = 1\n=>a = 2\n"], "{reply}");
    }
}

#[test]
fn edits_are_grouped_by_file_and_a_patch_file_stays_whole() {
    let reply = format!("FILE: a.py\n```\n{EDIT}```\nAnd:\n```\n{EDIT}```\nFILE: b.py\n```\n{EDIT}```");
    assert_eq!(read(&reply, None), ["a.py: a = 1\n=>a = 2\n|a = 1\n=>a = 2\n", "b.py: a = 1\n=>a = 2\n"]);
    let hunks =
        "```diff\n@@ -1,3 +1,3 @@\n x\n\n-a\n+b\n@@ ... @@\n y\n+c\n\\ No newline at end of file\n```";
    assert_eq!(read(hunks, Some("a.py")), [": x\n\na\n=>x\n\nb\n|y\n=>y\nc\n"]);
    assert_eq!(read("```diff\n-a\n+b\n```", Some("fix.patch")), ["fix.patch: -a\n+b\n"]);
}

#[test]
fn a_question_is_for_the_user() {
    let questions = [
        "Before I write it, two things:\n\n1. Which delimiter?\n2. Is there a header?",
        "Which delimiter does the file use? Tell me, and I will write it.",
        "Could you clarify the format? For example:\n```\na,b\n```",
        "请问文件用什么分隔符？",
    ];
    for target in [Some("split.py"), Some("notes.md"), None] {
        for reply in questions {
            assert_eq!(parse(reply, target, true), Ok(Reply::Question(reply.into())));
        }
        assert_eq!(
            parse("**QUESTION:** Say which.", target, false),
            Ok(Reply::Question("Say which.".into()))
        );
        assert_eq!(parse("`MISSING_FILE: a.csv`", target, false), Ok(Reply::Missing("a.csv".into())));
    }
}

fn assert_unclear(replies: &[&str], target: Option<&str>) {
    for reply in replies {
        let parsed = parse(reply, target, true);
        assert!(parsed.is_err(), "{reply}: {parsed:?}");
    }
}

#[test]
fn a_file_that_an_inner_fence_cut_short_is_refused() {
    assert_unclear(&["FILE: a.md\n```text\n# Guide\n```\nRun it:\n```plaintext\nMore.\n```"], None);
    let docstrings = [
        "````python\n\"\"\"Usage:\n```sh\nsplit x\n````\n\"\"\"\nx = 1",
        "```python\n\"\"\"Splits a file into one file for each key.\n```\nsplit --output x\n```text\n\"\"\"\n```",
    ];
    assert_unclear(&docstrings, Some("a.py"));
    let whole = "\"\"\"Title\n~~~~~\n\"\"\"\nPROMPT = \"\"\"\n```json\n{}\n```\"\"\"\n";
    assert_eq!(read(&format!("````python\n{whole}````"), Some("a.py")), [format!("a.py: {whole}")]);
}

#[test]
fn a_file_is_not_taken_for_an_example_nor_an_example_for_a_file() {
    let script = "Given a CSV such as:\n```\na,b\n```\nthis script writes one output file per key:\n```python\nx = 1\n```";
    assert_eq!(read(script, Some("a.py")), ["a.py: x = 1\n"]);
    let replies = [
        "The current code:\n```python\nx = 0\n```\nHere is the version with the output fixed:\n```python\nx = 1\n```",
        "The current code:\n```\nx = 0\n```\nHere is the version with the output fixed:\n```\nx = 1\n```",
        "I've created the file for you. Sample output:\n```\nWrote 3 files\n```",
        "It is saved. Here's the output:\n```text\nWrote 3 files\n```",
        "Which delimiter is it? I mean the comma in this line:\n```\na,b\n```",
    ];
    assert_unclear(&replies, Some("a.py"));
    let lost_files = [
        "FILE: a.py\n```\na\n```\nAnd `test_a.py`, which you can run with pytest:\n```python\nb\n```",
        "FILE: a.py\n```\na\n```\nAnd `setup.sh`, which installs it:\n```sh\nb\n```",
    ];
    assert_unclear(&lost_files, None);
    let question = "Which delimiter does your file use? For example:\n```\na,b\n```";
    assert_eq!(parse(question, Some("a.py"), false), Ok(Reply::Question(question.into())));
}

#[test]
fn a_remark_is_not_written_into_a_document() {
    let text = "A line of the guide.\n".repeat(40);
    let replies = [
        format!("# Guide\n\n{text}\n---\n\nIf you'd like, I can also add a FAQ."),
        format!("# Guide\n\n{text}\n---\n\nA FAQ could be added on request."),
        format!("Apologies. Below is the guide:\n\n{text}"),
        format!("My mistake.\n\n# Guide\n\n{text}"),
    ];
    assert_unclear(&replies.each_ref().map(String::as_str), Some("a.md"));
    let document = format!("# Guide\n\n---\n\n## Use\n\n{text}");
    assert_eq!(read(&document, Some("a.md")), [format!("a.md: {document}")]);
}

#[test]
fn underscores_that_the_page_showed_as_bold_are_put_back() {
    for path in ["__tests__/app.test.js", "src/__mocks__/a.js", "__init__.py", "bin/__run__"] {
        for label in ["FILE: @", "**FILE:** @", "**FILE: @**"] {
            let line = label.replace('@', &path.replace("__", "**"));
            assert_eq!(read(&format!("{line}\n```\na\n```"), None), [format!("{path}: a\n")]);
        }
    }
}

#[test]
fn a_document_may_hold_fences_as_long_as_its_own() {
    let document = "# Guide\n\n```sh\nmake\n```\n\nThen:\n\n```py\nrun()\n```\n\nThe end.\n";
    assert_eq!(
        read(&format!("Here:\n```markdown\n{document}```\nEnjoy."), Some("a.md")),
        [format!("a.md: {document}")]
    );
    let two = format!("FILE: a.md\n```md\n{document}```\n**FILE: wc/__init__.py**\n```py\nb\n```");
    assert_eq!(read(&two, None), [format!("a.md: {document}"), "wc/__init__.py: b\n".into()]);
    let edit = "FILE: a.md\n```md\n<<<<<<< SEARCH\n```sh\n=======\n```bash\n>>>>>>> REPLACE\n```";
    assert_eq!(read(edit, None), ["a.md: ```sh\n=>```bash\n"]);
    assert_unclear(&["FILE: a.md\n```markdown\n# Guide\nRun:\n```\n./run.sh\n```\nThe end.\n```"], None);
}

#[test]
fn a_file_that_has_lost_its_tabs_is_refused() {
    assert_unclear(
        &["FILE: Makefile\n```\nall: a.c\n    cc a.c\n```", "FILE: a.tsv\n```\na   b\nabc d\n```"],
        None,
    );
    let makefile = "A := b \\\n    c\nall:\n\tcc a.c\n";
    assert_eq!(read(&format!("```make\n{makefile}```"), Some("Makefile")), [format!("Makefile: {makefile}")]);
}
