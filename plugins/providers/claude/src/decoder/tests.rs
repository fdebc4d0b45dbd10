use tabcouncil_sdk::decode::{EndKind, Quota, Recording, connect_body, sse_body};
use tabcouncil_sdk::{Value, json};

use super::*;

const TIMELINE: &str = "https://claude.ai/claudeai-rpc/a.ConversationService/StreamTimeline";

fn start(index: u32, kind: &str) -> Value {
    json!({ "type": "content_block_start", "index": index, "content_block": { "type": kind } })
}

fn delta(index: u32, kind: &str, text: &str) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": { "type": format!("{kind}_delta"), kind: text } })
}

fn completion(events: &[Value], stop_reason: &str) -> (Decoded, Option<End>) {
    let stop = [
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason } }),
        json!({ "type": "message_stop" }),
    ];
    Recording::of(sse_body(events.iter().chain(&stop))).decode::<ClaudeDecoder>()
}

#[test]
fn text_on_both_sides_of_a_tool_is_the_answer() {
    let citation =
        json!({ "type": "citation_start_delta", "citation": { "title": "A", "url": "https://a.example/" } });
    let window = json!({ "utilization": 0.07, "resets_at": 1_800_000_000 });
    let events = [
        json!({ "type": "message_start", "message": { "model": "claude-opus-5-5" } }),
        start(0, "thinking"),
        delta(0, "thinking", "Search."),
        start(1, "text"),
        delta(1, "text", "I will look."),
        start(2, "tool_use"),
        delta(2, "input_json", "{}"),
        start(3, "text"),
        delta(3, "text", "It is "),
        start(4, "text"),
        json!({ "type": "content_block_delta", "index": 4, "delta": citation }),
        delta(4, "text", "__wet__.\n"),
        json!({ "type": "message_limit", "message_limit": { "remaining": null, "windows": { "5h": window } } }),
    ];
    let (decoded, end) = completion(&events, "end_turn");
    assert_eq!(
        (decoded.text.as_deref(), end),
        (Some("I will look.\n\nIt is __wet__.\n"), Some(End::finished()))
    );
    assert_eq!((decoded.reasoning.as_str(), decoded.model.as_str()), ("Search.", "claude-opus-5-5"));
    assert_eq!(decoded.sources[0].url, "https://a.example/");
    let resets_at = Some(1_800_000_000_000);
    assert_eq!(
        decoded.quotas,
        [Quota { name: "5h".into(), used_percent: Some(7.0), remaining: None, resets_at }]
    );
}

#[test]
fn the_reason_for_stopping_or_an_error_decides_the_end() {
    let text = [delta(0, "text", "Ha")];
    assert_eq!(completion(&text, "max_tokens").1, Some(End::length_limit()));
    assert_eq!(completion(&text, "user_canceled").1, Some(End::stopped()));
    assert_eq!(completion(&text, "refusal").1.unwrap().kind, EndKind::Refused);
    assert_eq!(completion(&text, "tool_use").1, None);

    let error =
        |kind: &str, message: &str| json!({ "type": "error", "error": { "type": kind, "message": message } });
    let (decoded, end) = completion(&[text[0].clone(), error("overloaded_error", "Overloaded")], "end_turn");
    assert_eq!(
        (decoded.text.as_deref(), end),
        (Some("Ha"), Some(End::new(EndKind::SiteError, "Overloaded")))
    );
    let limit = error("rate_limit_error", r#"{"type":"exceeded_limit","resetsAt":1800000000}"#);
    let (_, end) = Recording::of(limit.to_string()).decode::<ClaudeDecoder>();
    assert_eq!(end, Some(End::new(EndKind::RateLimited, "").retry_at_ms(Some(1_800_000_000_000))));
}

/// Encodes `{ "number": value }`. All that these tests write is shorter than 128 bytes.
fn protobuf(message: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (field, value) in message.as_object().unwrap() {
        let key = field.parse::<u8>().unwrap() * 8;
        if let Some(number) = value.as_u64() {
            bytes.extend([key, number as u8]);
        } else {
            let inner = value.as_str().map_or_else(|| protobuf(value), Vec::from);
            bytes.extend([key + 2, inner.len() as u8].into_iter().chain(inner));
        }
    }
    bytes
}

fn message(id: &str, sender: u8, parent: &str, is_complete: bool, text: &str) -> Value {
    let group = format!("{id}-group");
    json!({ "1": {
        "2": { "6": { "2": "opus" } },
        "3": { "1": id, "3": sender, "7": u8::from(is_complete), "11": parent },
        "4": { "1": group, "2": id },
        "5": { "1": format!("{id}-block"), "2": group, "9": text, "10": { "1": 2 } },
    } })
}

fn timeline(responses: &[&[Value]]) -> (Option<String>, Option<End>) {
    let body = |events: &[Value]| connect_body(events.iter().map(|event| protobuf(&json!({ "1": event }))));
    let turn = responses.iter().fold(Recording::new(), |turn, events| turn.response(TIMELINE, body(events)));
    let (decoded, end) = turn.prompt("Go  on.\n").decode::<ClaudeDecoder>();
    (decoded.text, end)
}

#[test]
fn a_replayed_turn_is_not_ours_even_with_the_same_prompt() {
    let history = [message("q1", 1, "", false, "Go on."), message("a1", 2, "q1", true, "Old.")];
    assert_eq!(timeline(&[&history]), (None, None));

    let question = message("q2", 1, "a1", false, "Go on.");
    let begun = [
        question.clone(),
        message("a2", 2, "q2", false, "Ne"),
        json!({ "2": { "1": "a2-block", "2": "w" } }),
    ];
    let first = [&history[..], &begun].concat();
    assert_eq!(timeline(&[&first]), (Some("New".into()), None));

    let reopened = [&history[..], &[question, message("a2", 2, "q2", true, "New.")]].concat();
    assert_eq!(timeline(&[&first, &reopened]), (Some("New.".into()), Some(End::finished())));

    let theirs = [message("q3", 1, "a2", false, "In French."), message("a3", 2, "q3", false, "Neuf")];
    assert_eq!(timeline(&[&first, &reopened, &theirs]), (Some("New.".into()), Some(End::finished())));
}

#[test]
fn a_delta_that_fits_no_block_leaves_the_text_to_the_page() {
    let events = [message("a", 2, "", false, "Ne"), json!({ "2": { "1": "elsewhere", "2": "w" } })];
    assert_eq!(timeline(&[&events]), (None, None));
}

#[test]
fn another_format_gives_nothing() {
    let event = json!({ "delta": "Hi", "done": true });
    for (url, body) in [("", sse_body([&event]).into_bytes()), (TIMELINE, connect_body([event.to_string()]))]
    {
        assert_eq!(
            Recording::new().response(url, body).decode::<ClaudeDecoder>(),
            (Decoded::default(), None)
        );
    }
}
