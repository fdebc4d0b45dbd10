use std::io::Write;

use serde_json::{Value, json};

use super::*;

/// What `feed` gives for a body, which must be the same wherever the body is cut.
fn read<R: Default, T: PartialEq + std::fmt::Debug>(
    body: &[u8],
    feed: fn(&mut R, Chunk) -> Vec<T>,
) -> Vec<T> {
    let in_chunks = |size| {
        let mut reader = R::default();
        let chunks = body.chunks(size).map(|bytes| Chunk::new(0, "", bytes)).chain([Chunk::last(0, "")]);
        chunks.flat_map(|chunk| feed(&mut reader, chunk)).collect::<Vec<_>>()
    };
    let whole = in_chunks(usize::MAX);
    (1..body.len()).for_each(|size| assert_eq!(in_chunks(size), whole, "chunks of {size}"));
    whole
}

fn events(body: &str) -> Vec<(String, String)> {
    read(body.as_bytes(), Sse::feed).into_iter().map(|event| (event.name, event.data)).collect()
}

#[test]
fn events_are_the_same_with_any_line_ending() {
    let body =
        "\u{feff}: comment\n\nevent: a\ndata:  潮😀\nid: 1\ndata\ndata:b\n\n\nevent: empty\n\ndata: last";
    for ending in ["\n", "\r\n", "\r"] {
        let expected = [("a".into(), " 潮😀\n\nb".into()), (String::new(), "last".into())];
        assert_eq!(events(&body.replace('\n', ending)), expected);
    }
}

#[test]
fn a_json_object_in_place_of_a_stream_is_one_event() {
    let found = read(b"\n{\n\n  \"error\": 1\n}", Sse::feed);
    assert_eq!((found.len(), found[0].name.as_str(), &found[0].json), (1, "body", &json!({ "error": 1 })));
}

#[test]
fn interleaved_responses_do_not_mix() {
    let mut sse = Sse::default();
    assert_eq!(sse.feed(Chunk::new(0, "", b"data: on")), []);
    assert_eq!(sse.feed(Chunk::new(1, "", b"data: two\n\n"))[0].data, "two");
    assert_eq!(sse.feed(Chunk::new(0, "", b"e\n\n"))[0].data, "one");
}

#[test]
fn an_emoji_that_is_split_between_messages_arrives_whole() {
    let mut reader = JsonReader::default();
    assert_eq!(reader.parse(r#"{"v":"\\ud83d \ud83d\ude00\ud83d"}"#), json!({ "v": "\\ud83d 😀" }));
    assert_eq!(reader.parse(r#"{"v":"\ude01!"}"#), json!({ "v": "😁!" }));
    assert_eq!((reader.parse("[DONE]"), reader.has_gap()), (Value::Null, false));
    assert_eq!((reader.parse("{\"v\":\"\\"), reader.has_gap()), (Value::Null, true));
}

#[test]
fn times_are_read_in_each_form() {
    for time in [json!(1_709_251_199), json!(1_709_251_199_000_u64), json!("2024-02-29T23:59:59Z")] {
        assert_eq!(time.time_ms(), Some(1_709_251_199_000));
    }
    assert_eq!(json!("2024-03-01T05:29:59.25+05:30").time_ms(), Some(1_709_251_199_000));
    assert_eq!([json!(0), json!("soon"), json!(null)].map(|time| time.time_ms()), [None; 3]);
}

#[test]
fn patches_repeat_their_path_and_operation_and_a_batch_keeps_its_own() {
    let (mut reader, mut document) = (PatchReader::default(), Value::Null);
    for event in [
        json!({ "v": { "list": [{ "text": "a" }], "gone": 1 } }),
        json!({ "p": "list/-1/text", "o": "APPEND", "v": "b" }),
        json!({ "v": "c" }),
        json!({ "p": "list", "v": [{ "text": "潮汐x" }] }),
        json!({ "p": "list/-2", "o": "BATCH", "v": [{ "p": "n", "v": 1 }, { "p": "tags", "o": "APPEND", "v": [1] }] }),
        json!({ "v": [{ "p": "text", "o": "APPEND", "v": "d" }, { "p": "tags", "v": [2] }] }),
        json!({ "p": "", "o": "patch", "v": [
            { "p": "/list/1/text", "o": "truncate", "v": 2 },
            { "p": "/gone", "o": "remove" },
            { "p": "/new/parts/0", "o": "append", "v": "e" },
            { "p": "/list/0/tags/0", "o": "add", "v": 0 },
        ] }),
        json!({ "title": "no patch" }),
    ] {
        assert!(reader.read(event).into_iter().all(|patch| patch.apply(&mut document)));
    }
    let list = json!([{ "text": "abcd", "n": 1, "tags": [0, 1, 2] }, { "text": "潮汐" }]);
    assert_eq!(document, json!({ "list": list, "new": { "parts": ["e"] } }));

    for (path, operation) in
        [("list/-3/text", "append"), ("list/5", "set"), ("list", "shuffle"), ("list/0/n", "append")]
    {
        let patch = reader.read(json!({ "p": path, "o": operation, "v": "x" })).remove(0);
        assert!(!patch.apply(&mut document), "{operation} {path}");
    }
}

fn packed_frame(flags: u8, message: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(message).unwrap();
    let mut frame = connect_body([packer.finish().unwrap()]);
    frame[0] = flags;
    frame
}

#[test]
fn frames_are_unpacked_and_the_trailer_is_told_apart() {
    let body = [connect_body(["one", ""]), packed_frame(1, b"two"), packed_frame(3, b"{}")].concat();
    let message = |text: &str| Frame::Message(text.into());
    assert_eq!(
        read(&body, Connect::feed),
        [message("one"), message(""), message("two"), Frame::Trailer("{}".into())]
    );
}

#[test]
fn what_is_no_frame_is_a_gap() {
    for body in [&b"data: {}\n\n"[..], b"\x00\xff\xff\xff\xff", b"\x01\x00\x00\x00\x01x"] {
        let mut connect = Connect::default();
        assert_eq!((connect.feed(Chunk::new(0, "", body)), connect.has_gap()), (vec![], true));
    }
}

#[test]
fn protobuf_fields_are_found_by_number() {
    let message =
        Message(b"\x08\xac\x02\x15\x01\0\0\0\x1a\x04\x0a\x02hi\x1a\x00\x21\x02\0\0\0\0\0\0\0\x2a\x7fcut");
    assert_eq!([1, 2, 3, 4, 5].map(|field| message.number(field)), [Some(300), Some(1), None, Some(2), None]);
    assert_eq!(message.messages(3).map(|inner| inner.text(1)).collect::<Vec<_>>(), [Some("hi"), None]);
    assert_eq!((message.text(5), message.message(9).message(9).text(1)), (None, None));
}

#[test]
fn a_marker_goes_from_prose_and_stays_in_code() {
    for template in [
        "a@ `#` b@ ``x ` #`` @",
        "it`s@\n\nit`s@",
        "\\`@ and `#`",
        "- a `@\n- b `@",
        "@\n```\n#\n```\n@",
        "````md\n```\n#\n```\n#\n````\n@",
        "1. a@\n   ~~~\n   #\n   ~~~\n> ```\n> #\n> ```\n@",
        "```x``` @\n\n```\n#",
    ] {
        let marked = template.replace(['@', '#'], "[1]");
        let text = replace_markers(&marked, "[", |rest| rest.starts_with("[1]").then(|| (3, String::new())));
        assert_eq!(text, template.replace('@', "").replace('#', "[1]"));
    }
}

#[test]
fn blocks_are_joined_with_one_blank_line() {
    assert_eq!(join_blocks(["", "\na\n", "b", "", "\n\nc", "d\n"]), "\na\n\nb\n\nc\n\nd\n");
}

/// Wrongly takes each chunk for whole text.
#[derive(Default)]
struct Naive(String);

impl Decoder for Naive {
    fn feed(&mut self, chunk: Chunk) {
        self.0 += &String::from_utf8_lossy(chunk.bytes);
    }

    fn end(&self) -> Option<End> {
        None
    }

    fn read(&self) -> Decoded {
        Decoded::new(Some(self.0.clone()))
    }
}

#[test]
#[should_panic = "chunks of 1 bytes change the result"]
fn a_recording_finds_a_decoder_that_depends_on_its_chunks() {
    Recording::of("潮").decode::<Naive>();
}

#[test]
fn a_socket_is_not_cut_and_only_the_latest_response_with_a_body_counts() {
    let turn = Recording::of("first").socket("", ["潮", "汐"]).response("", "");
    assert_eq!(turn.decode::<LatestResponse<Naive>>().0.text.unwrap(), "潮汐");
}
