use tabcouncil_sdk::decode::{Recording, sse_body};
use tabcouncil_sdk::json;

use super::*;

/// Adds a message. `fields` replace those of an answer that has just begun.
fn add(id: u64, text: &str, fields: Value) -> Value {
    let mut message = json!({
        "id": id.to_string(), "author": { "role": "assistant" }, "recipient": "all", "status": "in_progress",
        "content": { "content_type": "text", "parts": [text] }, "metadata": { "model_slug": "gpt-5-6" },
    });
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({ "p": "", "o": "add", "v": { "message": message, "error": null }, "c": id })
}

fn answer(id: u64, text: &str) -> Value {
    add(id, text, json!({}))
}

fn append(text: &str) -> Value {
    json!({ "p": "/message/content/parts/0", "o": "append", "v": text })
}

fn finish(reason: &str) -> Value {
    json!({ "p": "", "o": "patch", "v": [
        { "p": "/message/status", "o": "replace", "v": "finished_successfully" },
        { "p": "/message/end_turn", "o": "replace", "v": true },
        { "p": "/message/metadata", "o": "append", "v": { "finish_details": { "type": reason } } },
    ] })
}

fn decode(responses: &[&[Value]]) -> (Decoded, Option<End>) {
    let add = |turn: Recording, events: &&[Value]| turn.response("", sse_body(*events) + "data: [DONE]\n\n");
    responses.iter().fold(Recording::new(), add).decode::<ChatGptDecoder>()
}

#[test]
fn only_what_is_said_to_the_person_after_the_prompt_is_the_answer() {
    let thoughts =
        json!({ "content_type": "thoughts", "thoughts": [{ "summary": "Plan", "content": "Search" }] });
    let done = json!({ "finish_details": { "type": "stop" } });
    let before_the_answer = [
        add(0, "An earlier answer.", json!({ "status": "finished_successfully", "end_turn": true })),
        add(1, "Why?", json!({ "author": { "role": "user" } })),
        add(2, "", json!({ "content": thoughts })),
        json!({ "p": "/message/content/thoughts/0/content", "o": "append", "v": " first." }),
        add(3, "Looking.", json!({ "channel": "commentary" })),
        add(
            4,
            "query",
            json!({ "recipient": "web.run", "status": "finished_successfully", "metadata": done }),
        ),
        add(5, "results", json!({ "author": { "role": "tool" } })),
        add(6, "", json!({ "content": { "content_type": "reasoning_recap", "content": "Thought for 2s" } })),
    ];
    let (decoded, end) = decode(&[&before_the_answer]);
    assert_eq!((decoded.text, end), (None, None));

    let mut bare = answer(7, "");
    bare.as_object_mut().unwrap().retain(|name, _| name == "v" || name == "c");
    let (decoded, end) =
        decode(&[&before_the_answer, &[bare, append("__a__"), json!({ "v": "\t😀\n" }), finish("stop")]]);
    assert_eq!((decoded.text.as_deref(), end), (Some("__a__\t😀\n"), Some(End::finished())));
    assert_eq!(
        (decoded.reasoning.as_str(), decoded.model.as_str()),
        ("Search first.\n\nLooking.", "gpt-5-6")
    );
}

#[test]
fn patches_go_to_the_message_that_they_number() {
    let late = json!({ "p": "/message/content/parts/0", "o": "append", "v": " one.", "c": 0 });
    let (decoded, _) = decode(&[&[answer(0, "Part"), answer(1, "And two."), late]]);
    assert_eq!(decoded.text.unwrap(), "Part one.\n\nAnd two.");
}

#[test]
fn a_handoff_gives_no_text_until_the_answer_has_ended() {
    let first = [answer(0, "One, "), json!({ "type": "stream_handoff" })];
    let (decoded, end) = decode(&[&first]);
    assert_eq!((decoded.text, end), (None, None));
    for resumed in [vec![], vec![answer(0, ""), append("One, ")], vec![answer(1, "One, ")]] {
        let (decoded, end) = decode(&[&first, &[resumed, vec![append("two."), finish("stop")]].concat()]);
        assert_eq!((decoded.text.as_deref(), end), (Some("One, two."), Some(End::finished())));
    }
}

#[test]
fn a_stop_or_the_length_limit_is_named_and_an_answer_can_go_on() {
    assert_eq!(decode(&[&[answer(0, "Ha"), finish("interrupted")]]).1, Some(End::stopped()));
    assert_eq!(decode(&[&[answer(0, "Ha"), finish("new")]]).1, None);
    let cut = [answer(0, "Ha"), finish("max_tokens")];
    assert_eq!(decode(&[&cut]).1, Some(End::length_limit()));
    let (decoded, end) = decode(&[&cut, &[answer(1, "lf."), finish("stop")]]);
    assert_eq!((decoded.text.as_deref(), end), (Some("Half."), Some(End::finished())));
}

#[test]
fn markers_become_sources_and_names_but_stay_in_code() {
    let cite = "\u{e200}cite\u{e202}turn0search0\u{e201}";
    let entity = "\u{e200}entity\u{e202}[\"city\",\"Oslo\",\"Norway\"]\u{e201}";
    let references = json!({ "p": "/message/metadata/content_references", "o": "append", "v": [
        { "matched_text": cite, "alt": "([A](https://a.example/))", "items": [{ "title": "A", "url": "https://a.example/" }] },
        { "matched_text": "【3†source】", "title": "B", "url": "https://b.example/" },
    ] });
    let text = format!(
        "{entity} is wet.{cite}【3†source】【注】\u{e200}\n\n```\n{cite}\n```\n\u{e200}cite\u{e202}tu"
    );
    let (decoded, _) = decode(&[&[answer(0, &text), references]]);
    assert_eq!(decoded.text.unwrap(), format!("Oslo is wet.【注】\u{e200}\n\n```\n{cite}\n```\n"));
    assert_eq!(decoded.sources.iter().map(|source| &source.title).collect::<Vec<_>>(), ["A", "B"]);

    let (decoded, _) = decode(&[&[answer(0, "So: \u{e200}genui\u{e202}{}\u{e201}")]]);
    assert_eq!(decoded.text, None);
}

#[test]
fn the_model_and_the_limits_are_reported() {
    let (decoded, _) = decode(&[&[
        answer(0, "Hi."),
        json!({ "type": "server_ste_metadata", "metadata": { "model_slug": "gpt-5-mini" } }),
        json!({
            "type": "conversation_detail_metadata",
            "model_limits": [{ "model_slug": "gpt-5-6", "resets_after": "2027-01-01T00:00:00.5+00:00" }],
            "limits_progress": [{ "feature_name": "deep_research", "remaining": 4 }],
        }),
    ]]);
    assert_eq!(decoded.model, "gpt-5-mini");
    let quotas: Vec<_> =
        decoded.quotas.iter().map(|it| (it.name.as_str(), it.remaining, it.resets_at)).collect();
    assert_eq!(quotas, [("gpt-5-6", Some(0), Some(1_798_761_600_000)), ("deep_research", Some(4), None)]);
}

#[test]
fn errors_are_named_until_the_answer_goes_on() {
    for (error, kind) in [
        (json!({ "error": "You've hit your usage limit.", "message": null }), EndKind::RateLimited),
        (json!({ "error": "No.", "error_code": "message_length_exceeds_limit" }), EndKind::TooLong),
        (json!({ "error": { "message": "Something went wrong" } }), EndKind::SiteError),
        (json!({ "type": "moderation", "moderation_response": { "blocked": true } }), EndKind::Refused),
    ] {
        let (decoded, end) = decode(&[&[answer(0, "Ha"), error]]);
        assert_eq!((decoded.text.as_deref(), end.unwrap().kind), (Some("Ha"), kind));
    }
    let recovered = [answer(0, "Ha"), json!({ "error": "Oh" }), append("lf."), finish("stop")];
    assert_eq!(decode(&[&recovered]).1, Some(End::finished()));

    let refusal = json!({ "detail": { "message": "Later.", "code": "model_cap_exceeded", "clears_in": 90 } });
    let (_, end) = Recording::of(refusal.to_string()).decode::<ChatGptDecoder>();
    assert_eq!(end, Some(End::new(EndKind::RateLimited, "Later.").retry_after_ms(Some(90_000))));
}

#[test]
fn another_format_gives_nothing() {
    let events =
        [json!({ "delta": "Hi" }), json!({ "v": "Hi" }), json!({ "type": "message_stream_complete" })];
    assert_eq!(decode(&[&events]), (Decoded::default(), None));
}
