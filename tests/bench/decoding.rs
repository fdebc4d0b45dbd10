//! What each built-in decoder costs in the sandbox, at the start and at the end of the longest answer.
//!
//! Run it with `cargo bench --bench decoding`. It needs no browser.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tabcouncil::home::Home;
use tabcouncil::model::limits::{ANSWER_BYTES, MIB};
use tabcouncil::plugin::{Plugins, Provider};

const PIECE: &str = "A piece of an answer, with 潮汐 and a `span` in it, 64 bytes.\n";
const PIECES_PER_CHUNK: usize = 64;
/// How many times a site that repeats the whole text sends it.
const SNAPSHOTS: usize = 20;

struct Format {
    provider: &'static str,
    url: &'static str,
    opening: fn() -> Vec<u8>,
    /// The bytes that carry a piece, or with `repeats_text` the whole text so far.
    event: fn(&str) -> Vec<u8>,
    repeats_text: bool,
}

const fn format(provider: &'static str, url: &'static str, event: fn(&str) -> Vec<u8>) -> Format {
    Format { provider, url, opening: Vec::new, event, repeats_text: false }
}

const FORMATS: [Format; 10] = [
    format("chatgpt", "", |v| sse(json!({ "p": "/message/content/parts/0", "o": "append", "v": v }))),
    format("claude", "", |text| {
        sse(
            json!({ "type": "content_block_delta", "index": 0, "delta": { "type": "text_delta", "text": text } }),
        )
    }),
    Format {
        // An assistant's message, and an empty block of text.
        opening: || frame(b"\x0a\x0c\x0a\x0a\x1a\x02\x18\x02\x2a\x04\x52\x02\x08\x02"),
        ..format("claude", "/StreamTimeline", |text| frame(&field(1, &field(2, &field(2, text.as_bytes())))))
    },
    Format {
        opening: || sse(json!({ "v": { "response": { "fragments": [{ "type": "RESPONSE" }] } } })),
        ..format("deepseek", "", |v| {
            sse(json!({ "p": "response/fragments/-1/content", "o": "APPEND", "v": v }))
        })
    },
    Format {
        repeats_text: true,
        ..format("gemini", "", |text| {
            let reply = json!([null, null, null, null, [["rc", [text]]]]).to_string();
            let chunk = json!([["wrb.fr", null, reply]]).to_string();
            format!("{}\n{chunk}\n", chunk.encode_utf16().count() + 2).into()
        })
    },
    format("kimi", "", |text| {
        frame(
            json!({ "op": "append", "block": { "id": "1", "text": { "content": text } } })
                .to_string()
                .as_bytes(),
        )
    }),
    format("mimo", "", |text| [b"event: message\n".to_vec(), sse(json!({ "content": text }))].concat()),
    format("minimax", "", |text| sse(json!({ "type": 6, "agent_message_chunk": { "msg_content": text } }))),
    format("qwen", "/completions", |text| {
        sse(json!({ "choices": [{ "delta": { "phase": "answer", "content": text } }] }))
    }),
    Format {
        repeats_text: true,
        ..format("qwen", "", |text| {
            sse(json!({ "data": { "messages": [{ "mime_type": "text/plain", "content": text }] } }))
        })
    },
];

fn sse(data: Value) -> Vec<u8> {
    format!("data: {data}\n\n").into()
}

fn frame(message: &[u8]) -> Vec<u8> {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

/// A protobuf field of fewer than 128 bytes.
fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    [&[number * 8 + 2, bytes.len() as u8], bytes].concat()
}

/// The median of the milliseconds for each MiB fed, in the first and the last tenth, and the time of one `read`.
async fn measure(provider: &Provider, format: &Format) -> ([f64; 2], Duration) {
    let mut decoder = provider.decoder("").await.expect("it has a decoder");
    decoder.feed(0, format.url, &(format.opening)()).await.unwrap();
    let pieces = if format.repeats_text { ANSWER_BYTES / PIECE.len() / SNAPSHOTS } else { PIECES_PER_CHUNK };
    let (mut text, mut costs) = (String::new(), Vec::new());
    while text.len() + pieces * PIECE.len() <= ANSWER_BYTES {
        text.push_str(&PIECE.repeat(pieces));
        let chunk =
            if format.repeats_text { (format.event)(&text) } else { (format.event)(PIECE).repeat(pieces) };
        let started = Instant::now();
        decoder.feed(0, format.url, &chunk).await.unwrap();
        costs.push(started.elapsed().as_secs_f64() * 1000.0 * MIB as f64 / chunk.len() as f64);
    }
    let started = Instant::now();
    let decoded = decoder.read().await.unwrap();
    let read = started.elapsed();
    assert!(decoded.text == Some(text), "{} changed the text", format.provider);
    let tenth = costs.len() / 10;
    let medians = [0, costs.len() - tenth].map(|start| {
        let costs = &mut costs[start..start + tenth];
        costs.sort_by(f64::total_cmp);
        costs[tenth / 2]
    });
    (medians, read)
}

#[tokio::main]
async fn main() {
    let folder = tempfile::tempdir().unwrap();
    let plugins = Plugins::new(&Home::at(folder.path().join("home")));
    let registry = plugins.registry(&[]).await.unwrap();
    println!("An answer of {} MiB. Feeding is in ms for each MiB of response.", ANSWER_BYTES / MIB);
    println!("{:24} {:>11} {:>11} {:>7} {:>9}", "", "first tenth", "last tenth", "growth", "read, ms");
    for format in &FORMATS {
        let ([first, last], read) = measure(&registry.provider(format.provider).await.unwrap(), format).await;
        let name = format!("{} {}", format.provider, format.url);
        println!("{name:24} {first:11.1} {last:11.1} {:6.2}× {:9}", last / first, read.as_millis());
    }
}
