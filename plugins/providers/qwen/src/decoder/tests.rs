use tabcouncil_sdk::decode::{EndKind, Recording, sse_body};
use tabcouncil_sdk::{Value, json};

use super::*;

fn decode(events: &[Value]) -> (Decoded, Option<End>) {
    Recording::of(sse_body(events)).decode::<QwenDecoder>()
}

fn delta(id: &str, delta: Value) -> Value {
    json!({ "choices": [{ "delta": delta }], "response_id": id })
}

fn answer(id: &str, text: &str, status: &str) -> Value {
    delta(id, json!({ "phase": "answer", "content": text, "status": status }))
}

#[test]
fn the_studio_gives_the_first_reply_without_its_citations() {
    let summary = |content: Value, status: &str| {
        let extra = json!({ "summary_thought": { "content": content } });
        delta("a", json!({ "phase": "thinking_summary", "extra": extra, "status": status }))
    };
    let pages = json!({ "web_search_info": [{ "title": "A", "url": "https://a.example/" }] });
    let events = [
        json!({ "response.created": { "response_id": "b", "response_index": "1" } }),
        json!({ "response.created": { "response_id": "a", "response_index": "0" } }),
        summary(json!(["One."]), "typing"),
        summary(json!(["One.", "Two."]), "finished"),
        delta("a", json!({ "phase": "web_search", "extra": pages, "status": "finished" })),
        answer("a", "\tWet[[1]][[1,1]], ", "typing"),
        answer("b", "Dry.", "finished"),
        answer("a", "`m[[1]]` [[2]] [[1,2]]", "typing"),
        answer("a", "", "finished"),
    ];
    assert_eq!(decode(&events[..8]).1, None);
    let (decoded, end) = decode(&events);
    assert_eq!(
        (decoded.text.as_deref(), end),
        (Some("\tWet, `m[[1]]` [[2]] [[1,2]]"), Some(End::finished()))
    );
    assert_eq!((decoded.reasoning.as_str(), decoded.sources[0].title.as_str()), ("One.\n\nTwo.", "A"));
}

#[test]
fn the_studio_names_a_limit_in_a_stream_or_in_place_of_one() {
    let limit = json!({ "code": "RateLimited", "details": "Later.", "num": 2 });
    let expected = End::new(EndKind::RateLimited, "Later.").retry_after_ms(Some(7_200_000));
    assert_eq!(decode(&[json!({ "error": limit })]).1, Some(expected.clone()));
    let body = json!({ "success": false, "data": limit }).to_string();
    assert_eq!(Recording::of(body).decode::<QwenDecoder>().1, Some(expected));
}

#[test]
fn qianwen_gives_its_last_snapshot_without_placeholders() {
    let snapshot = |text: &str, status: &str| {
        let parts = json!([
            { "type": "deep_think", "content": { "think_content": "Hmm." } },
            { "type": "source_group_web", "source_seq": "source_group_web_1" },
        ]);
        let message = json!({
            "mime_type": "multi_load/iframe", "content": text, "status": status, "meta_data": { "multi_load": parts },
        });
        let bar = json!({ "mime_type": "bar/progress", "content": "Searching", "status": "complete" });
        json!({ "error_code": 0, "data": { "messages": [bar, message] } })
    };
    let events = [
        snapshot("[(deep_think)]", "complete"),
        snapshot("[(deep_think)]\n\nWet", "processing"),
        snapshot("[(deep_think)]\n\nWet[(source_group_web_1)] [(x)] `[(deep_think)]`", "complete"),
    ];
    assert_eq!((decode(&events[..1]).1, decode(&events[..2]).1), (None, None));
    let (decoded, end) = decode(&events);
    assert_eq!((decoded.text.as_deref(), end), (Some("Wet [(x)] `[(deep_think)]`"), Some(End::finished())));
    assert_eq!(decoded.reasoning, "Hmm.");

    let error = json!({ "error_code": 5, "error_msg": "Busy." });
    assert_eq!(decode(&[events[1].clone(), error]).1, Some(End::new(EndKind::SiteError, "Busy.")));
}

#[test]
fn another_format_gives_nothing() {
    let event = json!({ "choices": [{ "delta": { "content": "Hi" }, "finish_reason": "stop" }] });
    assert_eq!(decode(&[event, json!("Hi")]), (Decoded::default(), None));
}
