//! Private keys in PEM and PuTTY files. Each line is masked by itself, so indentation, a diff's signs and line
//! numbers all stay.

use super::words::run_length;
use super::{Secret, sample};

const DASHES: &str = "-----";
/// A line of a key is longer, but for the last.
const SHORTEST_LINE: usize = 16;
const HEADERS: [&str; 5] = ["Proc-Type", "DEK-Info", "Version", "Comment", "Charset"];

pub fn holds_private_key(text: &str) -> bool {
    let mut found = Vec::new();
    find(text, &mut found);
    !found.is_empty()
}

pub(super) fn find(text: &str, found: &mut Vec<Secret>) {
    let pem = text.match_indices("-----BEGIN ").filter_map(|(at, opening)| {
        let (label, _) = sample(&text[at + opening.len()..]).split_once(DASHES)?;
        let is_key = label.contains("PRIVATE KEY") && !label.contains('\n');
        is_key.then_some((at, at + opening.len() + label.len() + DASHES.len()))
    });
    let putty = text.match_indices("Private-Lines:").map(|(at, opening)| (at, at + opening.len()));
    for (opening, body) in pem.chain(putty) {
        let before = &text.as_bytes()[opening.saturating_sub(super::SAMPLE_BYTES)..opening];
        let sign = before.rsplit(|byte| *byte == b'\n').next().and_then(<[u8]>::first);
        read_body(text, body, sign.copied().filter(|sign| b"+-".contains(sign)), found);
    }
}

/// Reads up to the closing dashes, or to the first word that cannot be part of a key.
fn read_body(text: &str, mut at: usize, diff_sign: Option<u8>, found: &mut Vec<Secret>) {
    let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte);
    let (bytes, first) = (text.as_bytes(), found.len());
    let mut last_line = None;
    while at < bytes.len() {
        let is_sign = Some(bytes[at]) == diff_sign && bytes[at - 1] == b'\n';
        if is_sign || !is_part(bytes[at]) {
            at += if bytes[at] == b'\\' && bytes.get(at + 1) != Some(&b'\\') { 2 } else { 1 };
            continue;
        }
        let run = &text[at..at + run_length(&text[at..], is_part)];
        let line = run.split(DASHES).next().unwrap_or_default();
        let secret =
            Secret { continues: found.len() > first, ..Secret::new(at..at + line.len(), "private-key") };
        at += line.len();
        if line.len() >= SHORTEST_LINE {
            found.extend(last_line.take());
            found.push(secret);
        } else if HEADERS.contains(&line) && found.len() == first {
            at += sample(&text[at..]).find(['\n', '\\']).unwrap_or(0);
        } else if line.len() > 3 && !line.bytes().all(|byte| byte.is_ascii_digit()) {
            // PGP has a checksum after the short last line. Anything more is other text.
            if found.len() == first || (last_line.is_some() && !line.starts_with('=')) {
                return;
            }
            last_line.get_or_insert(secret);
        }
        if line.len() < run.len() {
            return found.extend(last_line);
        }
    }
}
