//! The SDK's readers of responses take any bytes, and give the same wherever those are cut.

#![no_main]

use tabcouncil_sdk::Value;
use tabcouncil_sdk::decode::{Chunk, Connect, Message, PatchReader, Sse, ValueExt, replace_markers};

fn read<R: Default, T>(parts: [&[u8]; 2], feed: fn(&mut R, Chunk) -> Vec<T>) -> Vec<T> {
    let mut reader = R::default();
    let chunks = parts.map(|bytes| Chunk::new(0, "", bytes)).into_iter().chain([Chunk::last(0, "")]);
    chunks.flat_map(|chunk| feed(&mut reader, chunk)).collect()
}

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let (whole, halves) = ([body, &[]], body.split_at(body.len() / 2).into());
    assert_eq!(read(whole, Connect::feed), read(halves, Connect::feed));
    let events = read(whole, Sse::feed);
    assert_eq!(events, read(halves, Sse::feed));

    let (mut patches, mut document) = (PatchReader::default(), Value::Null);
    for event in events {
        event.json["v"].time_ms();
        for patch in patches.read(event.json) {
            let _ = patch.apply(&mut document);
        }
    }
    let _ = Message(body).message(1).text(2);
    let text = String::from_utf8_lossy(body);
    assert_eq!(replace_markers(&text, "[", |_| Some((1, "[".into()))), text);
});
