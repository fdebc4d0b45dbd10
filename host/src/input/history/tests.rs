use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::model::ErrorKind;

struct Machine {
    places: Places,
    home: Home,
    _folder: TempDir,
}

impl Machine {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        let places = Places {
            cwd: at("my app/src"),
            codex_home: at("codex"),
            claude_home: at("claude"),
            ..Places::default()
        };
        Self { places, home: Home::at(at("home")), _folder: folder }
    }

    fn rollout(&self, name: &str, bytes: impl AsRef<[u8]>, age: u64) {
        let name = format!("sessions/2026/01/02/rollout-2026-01-02T03-04-05-{name}");
        write(&self.places.codex_home.join(name), bytes.as_ref(), age);
    }

    fn load(&self, source: &str) -> Result<History, UserError> {
        Copy::take(source, &self.places, &self.home)?.read()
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

fn texts(messages: io::Result<Vec<records::Message>>) -> Vec<String> {
    messages.unwrap().iter().map(|message| format!("{}: {}", message.speaker, message.text)).collect()
}

#[test]
fn a_snapshot_is_exact_and_private_and_a_load_leaves_no_copy() {
    let machine = Machine::new();
    let rollout = lines(&[said("password=hunter22")]) + "{\"type\": \"event_m";
    machine.rollout("a.jsonl", &rollout, 0);
    let history = machine.load("Codex").unwrap();
    assert_eq!((history.text.as_str(), history.messages, history.masked), ("User:\npassword=[masked]", 1, 1));
    assert_eq!(fs::read_dir(folder(&machine.home)).unwrap().count(), 0);

    let path = Copy::take("codex", &machine.places, &machine.home).unwrap().keep(&machine.home).unwrap();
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
    let text = |machine: &Machine, source| machine.load(source).unwrap().text.replace("User:\n", "");
    machine.rollout("a.jsonl", lines(&[said("plain")]), 50);
    machine.rollout("a.jsonl.zst", packed("outdated"), 0);
    machine.rollout("b_2.jsonl.zst", packed("packed"), 40);
    assert_eq!([text(&machine, "codex"), text(&machine, "codex:a")], ["packed", "plain"]);
    let meta = json!({"type": "session_meta", "payload": {"cwd": machine.places.cwd.parent()}});
    machine.rollout("c.jsonl", lines(&[meta, said("ours")]), 90);
    assert_eq!(text(&machine, "codex"), "ours");
    machine.places.codex_current = Some("b".into());
    assert_eq!([text(&machine, "codex"), text(&machine, "codex:a")], ["packed", "plain"]);
}

#[test]
fn finds_claudes_session_from_a_subfolder_and_never_another_projects() {
    let machine = Machine::new();
    let session = |project: &str, id: &str, age| {
        let record = json!({"type": "user", "uuid": "1", "parentUuid": null, "message": {"content": id}});
        let path = machine.places.claude_home.join(format!("projects/{project}/{id}.jsonl"));
        write(&path, lines(&[record]).as_bytes(), age);
    };
    session("-other", "foreign", 0);
    assert!(machine.load("claude").unwrap_err().hint.contains("claude:ID"));
    let project = locate::claude_folder_name(machine.places.cwd.parent().unwrap());
    assert!(project.ends_with("-my-app"));
    session(&project, "old", 20);
    session(&project, "new", 10);
    assert_eq!(machine.load("claude").unwrap().text, "User:\nnew");
    assert_eq!(machine.load("claude:foreign").unwrap().text, "User:\nforeign");
}

#[test]
fn codex_turns_are_told_once() {
    let response = |text: &str| json!({"type": "response_item", "payload": {"role": "user", "content": [{"type": "input_text", "text": text}]}});
    let item = json!({"type": "AgentMessage", "content": [{"type": "Text", "text": "hello"}]});
    let completed = json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}});
    let all = [response("<environment_context>…"), response("hi"), said("hi"), json!(7), completed];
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
    let export = json!({"messages": [
        {"info": {"role": "user"}, "parts": parts},
        {"type": "user", "text": "two"},
        {"type": "assistant", "content": [{"type": "reasoning", "text": "hm"}, {"type": "text", "text": "three"}]},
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
