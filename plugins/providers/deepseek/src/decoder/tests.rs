use std::path::Path;

use tabcouncil_sdk::decode::{Recording, sse_body};
use tabcouncil_sdk::{json, serde_json};

use super::*;

const COMPLETION: &str = "https://chat.deepseek.com/api/v0/chat/completion";
const CONTINUE: &str = "https://chat.deepseek.com/api/v0/chat/continue";

fn response(fragments: Value, patches: &[Value]) -> String {
    let snapshot = json!({ "v": { "response": { "status": "WIP", "fragments": fragments } } });
    format!(
        "event: ready\ndata: {{\"model_type\":\"expert\"}}\n\n{}{}",
        sse_body([&snapshot]),
        sse_body(patches)
    )
}

fn answer(text: &str) -> Value {
    json!([{ "id": 2, "type": "RESPONSE", "content": text }])
}

fn append(text: &str) -> Value {
    json!({ "p": "response/fragments/-1/content", "o": "APPEND", "v": text })
}

fn status(status: &str) -> Value {
    json!({ "p": "response/status", "o": "SET", "v": status })
}

#[test]
fn the_recordings_decode_to_their_expected_texts() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/streams");
    let Ok(index) = std::fs::read_to_string(folder.join("index.json")) else {
        // Written past the test runner, which hides what a passing test prints.
        let note = b"skipped: DeepSeek's recordings are not in ../shared/streams\n";
        return std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
    };
    let index: Value = serde_json::from_str(&index).unwrap();
    let entries: Vec<_> = index.items().iter().filter(|entry| entry["site"] == "deepseek").collect();
    assert!(entries.len() >= 6);
    for entry in entries {
        let read = |name: &str| std::fs::read_to_string(folder.join(entry[name].text())).unwrap();
        let (decoded, end) = Recording::new().response(COMPLETION, read("file")).decode::<DeepSeekDecoder>();
        let marked = read("expected");
        let expected = (0..100).fold(marked.clone(), |text, n| text.replace(&format!("[reference:{n}]"), ""));
        let file = &entry["file"];
        assert_eq!(decoded.sources.is_empty(), expected == marked, "{file}");
        assert_eq!(decoded.text, Some(expected), "{file}");
        let kind = if entry["final_status"] == "FINISHED" { EndKind::Finished } else { EndKind::Refused };
        assert_eq!(end.map(|end| end.kind), Some(kind), "{file}");
        let reasoning = decoded.reasoning.chars().count() as u64;
        // Separate thoughts are joined with a blank line.
        assert!(reasoning.abs_diff(entry["reasoning_chars"].as_u64().unwrap()) <= 4, "{file}");
        assert!(["default", "expert"].contains(&decoded.model.as_str()), "{file}");
    }
}

#[test]
fn citations_go_to_sources_and_their_likenesses_in_code_stay() {
    let fragments = json!([
        { "id": 2, "type": "THINK", "content": "Look it up." },
        { "id": 3, "type": "TOOL_OPEN", "result": { "url": "https://a.example/", "title": "A" } },
        { "id": 4, "type": "TOOL_OPEN", "result": { "url": "https://uncited.example/", "title": "B" } },
        { "id": 5, "type": "RESPONSE", "content": "High", "references": [{ "id": 3 }] },
    ]);
    let tip = json!({ "p": "response/fragments", "v": [{ "type": "TIP", "content": "Written by AI." }] });
    let patches = [append(" tide[reference:0]"), json!({ "v": ", as `[reference:0]` shows.\t\n" }), tip];
    let (decoded, end) = Recording::of(response(fragments, &patches)).decode::<DeepSeekDecoder>();
    assert_eq!(decoded.text.unwrap(), "High tide, as `[reference:0]` shows.\t\n");
    assert_eq!(decoded.sources.iter().map(|source| &source.url).collect::<Vec<_>>(), ["https://a.example/"]);
    assert_eq!((decoded.reasoning.as_str(), decoded.model.as_str(), end), ("Look it up.", "expert", None));

    let (decoded, _) = Recording::of(response(answer("See [reference:0]."), &[])).decode::<DeepSeekDecoder>();
    assert_eq!(decoded.text.unwrap(), "See [reference:0].");
}

#[test]
fn continue_withdraws_the_stop_and_neither_loses_nor_repeats_text() {
    let stopped = Recording::new().response(COMPLETION, response(answer("One, "), &[status("INCOMPLETE")]));
    assert_eq!(stopped.decode::<DeepSeekDecoder>().1, Some(End::stopped()));
    let rest = [append("two."), status("FINISHED")];
    let bare = format!("event: ready\ndata: {{}}\n\n{}", sse_body(&rest));
    for body in [response(answer("One, "), &rest), response(answer(""), &rest), bare] {
        let (decoded, end) = stopped.clone().response(CONTINUE, body).decode::<DeepSeekDecoder>();
        assert_eq!((decoded.text.as_deref(), end), (Some("One, two."), Some(End::finished())));
    }
    let going_on = stopped.response(CONTINUE, response(answer("One, "), &[])).left_open();
    assert_eq!(going_on.decode::<DeepSeekDecoder>().1, None);
}

#[test]
fn only_the_status_or_a_hint_ends_an_answer() {
    let quasi = json!({ "p": "response", "o": "BATCH", "v": [{ "p": "quasi_status", "v": "FINISHED" }] });
    assert_eq!(Recording::of(response(answer("Yes."), &[quasi])).decode::<DeepSeekDecoder>().1, None);
    for (reason, kind) in [
        ("rate_limit_reached", EndKind::RateLimited),
        ("input_exceeds_limit", EndKind::TooLong),
        ("new", EndKind::SiteError),
    ] {
        let hint = json!({ "type": "error", "content": "No.", "finish_reason": reason });
        let (_, end) = Recording::of(format!("event: hint\ndata: {hint}\n\n")).decode::<DeepSeekDecoder>();
        assert_eq!(end, Some(End::new(kind, "No.")));
    }
}

#[test]
fn a_text_with_a_gap_or_in_another_format_is_left_to_the_page() {
    let strange = json!({ "p": "response/fragments/-1/content", "o": "SPLICE", "v": "x" });
    for body in [
        response(answer("One"), &[strange]),
        response(answer("One"), &[]) + "data: {\"v\":\"tw\n\n",
        sse_body([&json!({ "delta": "One", "done": true })]),
    ] {
        let (decoded, end) = Recording::of(body).decode::<DeepSeekDecoder>();
        assert_eq!((decoded.text, end), (None, None));
    }
}
