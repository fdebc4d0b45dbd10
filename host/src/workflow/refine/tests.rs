//! Seeded projects and untidy replies, from the real creator role's parser through to the disk and back.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde::Deserialize;

use super::existing::Existing;
use super::revision::CreatorReply;
use super::working_copy::{Original, Proposal, WorkingCopy};
use super::{RefineJob, Target, patch_file, publication, run_folder, undo};
use crate::home::Home;
use crate::input::{FileEncoding, Reader};
use crate::plugin::{Brief, Judgement, Plugins, Role};

const NAMES: [&str; 4] = ["src/app.py", "src/my lib/工具.py", "src/pkg/__init__.py", "src/notes.md"];
const ENCODINGS: [(&str, bool); 5] =
    [("UTF-8", false), ("UTF-8", true), ("GBK", false), ("UTF-16LE", true), ("UTF-16BE", true)];
const TITLE: &str = "# 请比较这两种数据库的优点和缺点，并且给出结论。";
const NEW_LINE: &str = "changed = \"新的\"";

/// Each file's bytes, and none for each folder.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    SearchAndReplace,
    NameInsideFence,
    UnifiedDiff,
    WholeFile,
    // None of the rest may change anything.
    Elided,
    Fragment,
    MatchesNowhere,
    MatchesTwice,
    CutOff,
    OnlyAClaim,
}

#[derive(Clone, Debug)]
struct Case {
    exists: bool,
    line_count: usize,
    changed_line: usize,
    encoding: (&'static str, bool),
    line_end: &'static str,
    ends_last_line: bool,
    style: Style,
    chatter: &'static str,
    label: &'static str,
}

fn cases() -> impl Strategy<Value = Case> {
    use Style::*;
    use prop::sample::select;
    let sound = select(vec![SearchAndReplace, NameInsideFence, UnifiedDiff, WholeFile]);
    let faulty = select(vec![Elided, Fragment, MatchesNowhere, MatchesTwice, CutOff, OnlyAClaim]);
    let format = (select(ENCODINGS.to_vec()), select(vec!["\n", "\r\n", "\r"]), any::<bool>());
    let chatter = select(vec!["", "Sure! Here is the change.\n\n", "## Step\n\n好的，修改如下：\n\n"]);
    let reply = (
        prop_oneof![4 => sound, 1 => faulty],
        chatter,
        select(vec!["FILE: `@`", "**File:** `@`", "### FILE: `./@`"]),
    );
    (prop::bool::weighted(0.8), 16..60usize, any::<usize>(), format, reply).prop_map(
        |(exists, line_count, position, (encoding, line_end, ends_last_line), (style, chatter, label))| {
            Case {
                exists,
                line_count,
                changed_line: 1 + position % (line_count - 1),
                encoding,
                line_end,
                ends_last_line,
                style: if exists { style } else { WholeFile },
                chatter,
                label,
            }
        },
    )
}

impl Case {
    /// Every fifth line is the same, and the changed one is like no other.
    fn lines(&self, is_changed: bool) -> Vec<String> {
        let line = |number: usize| match number {
            0 => TITLE.into(),
            _ if number == self.changed_line && is_changed => NEW_LINE.into(),
            _ if number != self.changed_line && number.is_multiple_of(5) => "\tpass".into(),
            _ => format!("    value_{number} = {number}"),
        };
        (0..self.line_count).map(line).collect()
    }

    fn bytes(&self, is_changed: bool) -> Vec<u8> {
        if !self.exists {
            return format!("{}\n", self.lines(true).join("\n")).into_bytes();
        }
        let text =
            self.lines(is_changed).join(self.line_end) + if self.ends_last_line { self.line_end } else { "" };
        FileEncoding { name: self.encoding.0.into(), has_bom: self.encoding.1 }.encode(&text).unwrap()
    }

    fn is_sound(&self) -> bool {
        [Style::SearchAndReplace, Style::NameInsideFence, Style::UnifiedDiff, Style::WholeFile]
            .contains(&self.style)
    }

    fn reply(&self, name: &str) -> String {
        let (old, lines) = (&self.lines(false)[self.changed_line], self.lines(true));
        let edit = |search: &str| format!("<<<<<<< SEARCH\n{search}\n=======\n{NEW_LINE}\n>>>>>>> REPLACE");
        let label = self.label.replace('@', name);
        let labelled = |body: String| format!("{label}\n\n````\n{body}\n````");
        let body = match self.style {
            Style::SearchAndReplace => labelled(edit(old)),
            Style::NameInsideFence => format!("```\nFILE: `{name}`\n{}\n```", edit(old)),
            Style::UnifiedDiff => {
                let context = &lines[self.changed_line - 1];
                format!(
                    "```diff\n--- a/{name}\n+++ b/{name}\n@@ -900,2 +900,2 @@\n {context}\n-{old}\n+{NEW_LINE}\n```"
                )
            }
            Style::WholeFile => labelled(lines.join("\n")),
            Style::Elided => {
                labelled(format!("{}\n# ... rest unchanged ...", lines[..lines.len() - 2].join("\n")))
            }
            Style::Fragment => labelled(NEW_LINE.into()),
            Style::MatchesNowhere => labelled(edit("absent = 0")),
            Style::MatchesTwice => labelled(edit("\tpass")),
            Style::CutOff => format!("{label}\n\n````\n{TITLE}"),
            Style::OnlyAClaim => format!("{label}\n\nI've updated it for you."),
        };
        format!("{}{body}\n\n", self.chatter)
    }
}

/// What a round does with a reply, without the journal. None if any file is rejected.
fn working_copy(job: &RefineJob, files: Vec<Proposal>) -> Option<WorkingCopy> {
    let (paths, mut copy) = (job.paths.as_ref()?, WorkingCopy::default());
    for file in files {
        let path = paths.in_draft(&file.path).ok()?;
        if let Existing::File(existing) = Existing::read(job.out.as_ref()?, paths, &path, |_| false) {
            let original =
                Original { bytes: existing.bytes(), masked: existing.text.clone(), text: existing.text };
            copy.originals.insert(path.clone(), original);
        }
        copy.apply(&Proposal { path, ..file }, "", None, &str::to_owned).ok()?;
    }
    Some(copy)
}

async fn publish_and_undo(creator: &Role, cases: &[Case]) {
    let root = tempfile::tempdir().unwrap();
    let [run, project] = ["run", "project"].map(|name| dunce::canonicalize(root.path()).unwrap().join(name));
    let write = |name: &str, bytes: Vec<u8>| {
        fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        fs::write(project.join(name), bytes).unwrap();
    };
    write("src/untouched.py", "untouched\n".into());
    let files = || NAMES.into_iter().zip(cases);
    files().filter(|(_, case)| case.exists).for_each(|(name, case)| write(name, case.bytes(false)));
    let before = snapshot(&project);

    let reader = Reader::new(project.clone());
    let out = Some(Target::new(&project.join("src"), true).unwrap());
    let job = RefineJob { files: reader.files(&["src".into()]).unwrap(), out, ..RefineJob::default() };
    let job = job.with_paths(&reader, &[]).unwrap();
    let reply: String = files().map(|(name, case)| case.reply(name)).collect();
    let brief = Brief { fields: [("target".into(), "/".into())].into(), ..Brief::default() };
    let copy = match creator.judge(&brief, &format!("{reply}Let me know if you need more!")).await.unwrap() {
        Judgement::Accept(parsed) => working_copy(&job, CreatorReply::deserialize(&parsed).unwrap().files),
        _ => None,
    };
    assert_eq!(copy.is_some(), cases.iter().all(Case::is_sound), "{reply}");
    let Some(copy) = copy else { return };

    let changes = copy.changes(&str::to_owned);
    run_folder::save_changes(&run, &changes, job.paths.as_ref().unwrap()).unwrap();
    publication::publish(&run, "1", &project.join("src"), changes, false).unwrap();
    files().for_each(|(name, case)| {
        assert_eq!(fs::read(project.join(name)).unwrap(), case.bytes(true), "{name}")
    });
    let after = snapshot(&project);
    undo(&run).unwrap();
    assert_eq!(snapshot(&project), before);

    let mut git = Command::new("git");
    let applied = git
        .args(["-c", "core.autocrlf=false", "apply"])
        .arg(patch_file(&run))
        .current_dir(&project)
        .output()
        .unwrap();
    assert!(applied.status.success(), "{}", String::from_utf8_lossy(&applied.stderr));
    assert_eq!(snapshot(&project), after);
}

#[test]
fn a_reply_makes_the_intended_change_or_none_and_undo_restores_every_byte() {
    let (runtime, home) = (tokio::runtime::Runtime::new().unwrap(), tempfile::tempdir().unwrap());
    let creator: Arc<Role> = runtime.block_on(async {
        let registry = Plugins::new(&Home::at(home.path())).registry(&[]).await.unwrap();
        registry.role("draft_creator").await.unwrap().unwrap()
    });
    let config = ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(19),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Default::default()
    };
    let property = |cases: Vec<Case>| {
        runtime.block_on(publish_and_undo(&creator, &cases));
        Ok(())
    };
    TestRunner::new(config).run(&prop::collection::vec(cases(), 1..=NAMES.len()), property).unwrap();
}
