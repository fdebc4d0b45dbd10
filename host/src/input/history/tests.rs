use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::model::ErrorKind;

struct Machine {
    search_paths: SearchPaths,
    home: Home,
    _folder: TempDir,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        for name in ["my app/.git", "my app/src"] {
            fs::create_dir_all(at(name)).unwrap();
        }
        let search_paths = SearchPaths {
            cwd: at("my app/src"),
            codex_home: at("codex"),
            claude_home: at("claude"),
            ..SearchPaths::default()
        };
        Self { search_paths, home: Home::at(at("home")), _folder: folder }
    }

    fn rollout(&self, name: &str, bytes: impl AsRef<[u8]>, age: u64) {
        let name = format!("sessions/2026/01/02/rollout-2026-01-02T03-04-05-{name}");
        write(&self.search_paths.codex_home.join(name), bytes.as_ref(), age);
    }

    fn project(&self) -> &Path {
        self.search_paths.cwd.parent().unwrap()
    }

    fn text(&self, source: &str) -> String {
        self.load(source).unwrap().text.replace("User:\n", "").replace("\n\n", ", ")
    }

    fn load(&self, source: &str) -> Result<History, UserError> {
        TranscriptCopy::take(source, &self.search_paths, &self.home)?.read()
    }
}

fn write(path: &Path, bytes: &[u8], age: u64) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
    let file = File::options().append(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn said(text: &str) -> Value {
    json!({"type": "event_msg", "payload": {"type": "user_message", "message": text}})
}

fn started(folder: &Path) -> Value {
    json!({"type": "session_meta", "payload": {"cwd": folder}})
}

fn continues(id: &str, start: &str) -> Value {
    json!({"type": "session_meta", "payload": {"history_base": {"thread_id": id, "end_byte_offset": start.len()}}})
}

fn completed(item: Value) -> Value {
    json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})
}

/// Reads Claude Code records, each the child of the one before unless it names a parent.
fn claude_texts(records: impl IntoIterator<Item = Value>) -> Vec<String> {
    let linked = records.into_iter().enumerate().map(|(index, mut record)| {
        record["uuid"] = json!(index.to_string());
        let before = json!(index.checked_sub(1).map(|before| before.to_string()));
        record.as_object_mut().unwrap().entry("parentUuid").or_insert(before);
        record
    });
    texts(records::claude(&mut lines(&linked.collect::<Vec<_>>()).as_bytes()))
}

fn user(content: impl Into<Value>) -> Value {
    json!({"type": "user", "message": {"content": content.into()}})
}

fn texts(messages: io::Result<Vec<records::Message>>) -> Vec<String> {
    messages.unwrap().iter().map(|message| format!("{}: {}", message.speaker, message.text)).collect()
}

#[test]
fn a_snapshot_is_exact_and_private_and_a_load_leaves_no_copy() {
    let machine = Machine::new();
    let rollout = lines(&[started(machine.project()), said("Keep it short")]) + "{\"type\": \"event_m";
    machine.rollout("a.jsonl", &rollout, 0);
    let history = machine.load("Codex").unwrap();
    assert_eq!((history.text.as_str(), history.messages), ("User:\nKeep it short", 1));
    assert_eq!(fs::read_dir(folder(&machine.home)).unwrap().count(), 0);

    let path = TranscriptCopy::take("codex", &machine.search_paths, &machine.home)
        .unwrap()
        .keep(&machine.home)
        .unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), rollout);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn what_is_appended_after_opening_is_left_out() {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, "one\n").unwrap();
    let opened = open_as_it_stands(file.path()).unwrap();
    fs::write(&file, "one\ntwo\n").unwrap();
    assert_eq!(io::read_to_string(opened).unwrap(), "one\n");
}

#[test]
fn chooses_the_named_then_the_current_then_this_projects_rollout() {
    let mut machine = Machine::new();
    let packed = |text| zstd::encode_all(lines(&[said(text)]).as_bytes(), 0).unwrap();
    machine.rollout("a.jsonl", lines(&[said("plain")]), 50);
    machine.rollout("a.jsonl.zst", packed("outdated"), 0);
    machine.rollout("b_2.jsonl.zst", packed("packed"), 40);
    machine.rollout("above.jsonl", lines(&[started(machine.project().parent().unwrap()), said("above")]), 0);
    let mut helper = started(machine.project());
    helper["payload"]["source"] = json!({"subagent": "review"});
    machine.rollout("helper.jsonl", lines(&[helper, said("helper")]), 0);
    assert!(machine.load("codex").unwrap_err().message.starts_with("there is no codex conversation for"));

    machine.rollout("c.jsonl", lines(&[started(machine.project()), said("ours")]), 90);
    assert_eq!([machine.text("codex"), machine.text("codex:a")], ["ours", "plain"]);
    machine.search_paths.codex_current = Some("b".into());
    assert_eq!([machine.text("codex"), machine.text("codex:a")], ["packed", "plain"]);
}

#[test]
fn a_codex_thread_is_followed_through_its_edits_and_forks() {
    let machine = Machine::new();
    let first = lines(&[started(machine.project()), said("öne")]);
    let edited = lines(&[continues("a", &first), said("two")]);
    let fork = lines(&[continues("edit", &edited), said("three")]);
    let abandoned = lines(&[said("abandoned")]);
    machine.rollout("a_edit.jsonl", edited.clone() + &abandoned, 10);
    machine.rollout("b.jsonl", &fork, 0);
    assert!(machine.load("codex:b").unwrap_err().message.ends_with("the rollout `a`, which is missing"));

    let archived =
        machine.search_paths.codex_home.join("archived_sessions/rollout-2026-01-01T00-00-00-a.jsonl.zst");
    let pack = |text: &str| write(&archived, &zstd::encode_all(text.as_bytes(), 0).unwrap(), 0);
    pack(&first[..first.len() - 1]);
    assert!(machine.load("codex:b").unwrap_err().message.ends_with("is cut short"));

    pack(&(first.clone() + &abandoned));
    assert_eq!(machine.text("codex:b"), "öne, two, three");
    let copy = TranscriptCopy::take("codex:b", &machine.search_paths, &machine.home)
        .unwrap()
        .keep(&machine.home)
        .unwrap();
    assert_eq!(fs::read_to_string(copy).unwrap(), first + &edited + &fork);

    machine.rollout("circle.jsonl", lines(&[continues("circle", ""), said("again")]), 0);
    assert!(machine.load("codex:circle").is_err());
}

#[test]
fn codex_keeps_plans_and_repeats_and_drops_what_was_rolled_back() {
    let rolled_back = json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}});
    let plan = |text| completed(json!({"type": "Plan", "text": text}));
    let as_item = completed(json!({"type": "UserMessage", "content": [{"type": "text", "text": "go on"}]}));
    let only_an_image = said("");
    let file = lines(&[
        said("go on"),
        as_item,
        said("go on"),
        plan("the plan"),
        said("a mistake"),
        plan("a wrong plan"),
        only_an_image,
        rolled_back,
        said("do it"),
    ]);
    assert_eq!(
        texts(records::codex(&mut file.as_bytes())),
        ["User: go on", "User: go on", "Assistant: the plan", "User: do it"]
    );
}

#[test]
fn finds_claudes_session_from_a_subfolder_and_never_another_projects() {
    let machine = Machine::new();
    let session = |folder: &Path, id: &str, age| {
        let record = json!({"type": "user", "cwd": folder, "parentUuid": null, "message": {"content": id}});
        let name = format!("projects/{}/{id}.jsonl", locate::claude_folder_name(folder));
        let file = lines(&[json!({"type": "queue-operation"}), record]);
        write(&machine.search_paths.claude_home.join(name), file.as_bytes(), age);
    };
    session(&machine.project().with_file_name("my-app"), "namesake", 0);
    session(machine.project().parent().unwrap(), "above", 0);
    assert!(machine.load("claude").unwrap_err().hint.contains("claude:ID"));
    session(machine.project(), "old", 20);
    session(machine.project(), "new", 10);
    assert_eq!([machine.text("claude"), machine.text("claude:above")], ["new", "above"]);
}

#[test]
fn an_inherited_id_counts_only_in_its_own_project() {
    let mut machine = Machine::new();
    let project = machine.project().to_owned();
    let starts = [
        ("root", project.clone()),
        ("beside", project.join("docs")),
        ("other", project.with_file_name("other")),
    ];
    for (id, start) in starts {
        machine.rollout(&format!("{id}.jsonl"), lines(&[started(&start), said(id)]), 0);
        let record = json!({"type": "user", "cwd": start, "parentUuid": null, "message": {"content": id}});
        let session = machine.search_paths.claude_home.join(format!("projects/any/{id}.jsonl"));
        write(&session, lines(&[record]).as_bytes(), 0);
        machine.search_paths.codex_current = Some(id.into());
        machine.search_paths.claude_current = Some(id.into());
        for agent in ["codex", "claude"] {
            assert_eq!(machine.text(&format!("{agent}:{id}")), id);
            match id {
                "other" => {
                    assert!(machine.load(agent).unwrap_err().hint.contains(&format!("`{agent}:other`")))
                }
                _ => assert_eq!(machine.text(agent), id),
            }
        }
    }
}

#[test]
fn claude_keeps_what_the_person_said_and_no_output_stored_as_theirs() {
    let queued = |prompt: &str, mode| json!({"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, "commandMode": mode}});
    let text = |text| json!({"type": "text", "text": text});
    let plan = json!([{"type": "tool_use", "name": "ExitPlanMode", "input": {"plan": "the plan"}}]);
    let said = claude_texts([
        user(json!([text("<ide_selection>output</ide_selection>"), text("<b>bold</b> is broken")])),
        user("<task-notification>output</task-notification>\nRead the output file"),
        user("<local-command-stdout>output</local-command-stdout>"),
        user("<bash-input>ls</bash-input>"),
        user("<bash-stdout></bash-stdout><bash-stderr>output</bash-stderr>"),
        user(
            "<command-message>fix</command-message><command-name>/fix</command-name><command-args>it</command-args>",
        ),
        user("<system-reminder>output</system-reminder>\nWhat is <bash-stdout>?"),
        json!({"type": "user", "origin": {"kind": "channel"}, "message": {"content": "output"}}),
        json!({"type": "user", "toolUseResult": {"questions": [], "answers": {"Which?": "Both"}}}),
        json!({"type": "assistant", "message": {"content": plan}}),
        queued("output", "task-notification"),
        queued("use tabs", "prompt"),
    ]);
    let expected = [
        "User: <b>bold</b> is broken",
        "User: !ls",
        "User: /fix it",
        "User: What is <bash-stdout>?",
        "User: Which? Both",
        "Assistant: the plan",
        "User: use tabs",
    ];
    assert_eq!(said, expected);
}

#[test]
fn claude_is_read_past_a_compaction() {
    let compacted = |before| {
        let boundary = json!({"type": "system", "parentUuid": null, "logicalParentUuid": before});
        let summary = json!({"type": "user", "isCompactSummary": true, "message": {"content": "summary"}});
        claude_texts([user("before"), boundary, summary, user("after")])
    };
    assert_eq!(compacted("0"), ["User: before", "User: after"]);
    assert_eq!(compacted("elsewhere"), ["User: summary", "User: after"]);
}

#[test]
fn codex_turns_are_told_once() {
    let response = |text: &str| json!({"type": "response_item", "payload": {"role": "user", "content": [{"type": "input_text", "text": text}]}});
    let item = json!({"type": "AgentMessage", "content": [{"type": "Text", "text": "hello"}]});
    let all = [response("<user_shell_command>…"), response("hi"), said("hi"), json!(7), completed(item)];
    assert_eq!(texts(records::codex(&mut lines(&all).as_bytes())), ["User: hi", "Assistant: hello"]);
    assert_eq!(texts(records::codex(&mut lines(&all[..2]).as_bytes())), ["User: hi"]);
}

#[test]
fn claude_gives_the_newest_branch_without_tools_or_asides() {
    let record = |uuid: &str, parent: Option<&str>, kind: &str, content: Value, flag: &str| json!({"uuid": uuid, "parentUuid": parent, "type": kind, "message": {"content": content}, flag: true});
    let reply = json!([{"type": "thinking", "text": "hm"}, {"type": "text", "text": "answer"}]);
    let file = lines(&[
        record("1", None, "user", json!("summary"), "isCompactSummary"),
        record("2", Some("1"), "assistant", json!("abandoned"), ""),
        record("3", Some("1"), "user", json!("caveat"), "isMeta"),
        record("4", Some("3"), "user", json!([{"type": "tool_result", "content": "output"}]), ""),
        record("5", Some("4"), "assistant", reply, ""),
        record("6", Some("6"), "user", json!("aside"), "isSidechain"),
    ]);
    assert_eq!(texts(records::claude(&mut file.as_bytes())), ["User: summary", "Assistant: answer"]);
}

#[test]
fn reads_both_of_opencodes_exports() {
    let parts =
        json!([{"type": "text", "text": "one"}, {"type": "text", "text": "made up", "synthetic": true}]);
    let export = json!({"info": {"revert": {"messageID": "undone"}}, "messages": [
        {"info": {"role": "user"}, "parts": parts},
        {"type": "user", "text": "two"},
        {"type": "assistant", "content": [{"type": "reasoning", "text": "hm"}, {"type": "text", "text": "three"}]},
        {"info": {"role": "user", "id": "undone"}, "parts": parts},
    ]});
    assert_eq!(
        texts(records::opencode(&mut export.to_string().as_bytes())),
        ["User: one", "User: two", "Assistant: three"]
    );
}

#[test]
fn refuses_what_it_cannot_use() {
    let machine = Machine::new();
    machine.rollout("empty.jsonl", "{}\n", 0);
    machine.rollout("long.jsonl", lines(&[said(&"a".repeat(PROMPT_BYTES))]), 0);
    assert_eq!(machine.load("codx").unwrap_err().hint, "did you mean `codex`?");
    assert!(machine.load("codex:empty").unwrap_err().message.contains("no messages"));
    assert!(machine.load("codex:absent").unwrap_err().message.contains("no codex conversation with the id"));
    assert_eq!(machine.load("codex:long").unwrap_err().kind, ErrorKind::Limit);
    for source in ["claude:../x", "opencode:--help", "codex:"] {
        assert_eq!(machine.load(source).unwrap_err().kind, ErrorKind::Usage);
    }
}
