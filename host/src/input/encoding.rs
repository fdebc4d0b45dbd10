//! Turns bytes into text and back. A BOM names the encoding, and without one `chardetng` does.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::{Deserialize, Serialize};

use crate::model::UserError;

/// How much of a file is looked at to tell whether it is binary.
pub(super) const SAMPLE_BYTES: usize = 8192;

/// How a file was saved, so that it can be written back the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEncoding {
    /// As the Encoding Standard spells it, such as `UTF-16LE` or `GBK`.
    pub name: String,
    pub has_bom: bool,
}

impl FileEncoding {
    pub fn is_utf8(&self) -> bool {
        self.name == UTF_8.name()
    }

    /// None if the encoding lacks one of the characters.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let encoding = Encoding::for_label(self.name.as_bytes())?;
        let text = format!("{}{text}", if self.has_bom { "\u{feff}" } else { "" });
        // `encoding_rs` reads UTF-16 but does not write it.
        if encoding == UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if encoding == UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, has_unmappable) = encoding.encode(&text);
        (!has_unmappable).then(|| bytes.into_owned())
    }
}

/// Text with `\n` line ends and no BOM. `name` says in messages where the bytes came from.
pub fn decode(bytes: &[u8], name: &str) -> Result<String, UserError> {
    decode_as_saved(bytes, name).map(|(text, _)| normalize_line_ends(&text))
}

/// Text with its own line ends and no BOM, and the encoding that it was in.
pub fn decode_as_saved(bytes: &[u8], name: &str) -> Result<(String, FileEncoding), UserError> {
    if is_binary(bytes) {
        return Err(not_text(name));
    }
    let (text, encoding, is_damaged) = detect(bytes).decode(bytes);
    if text.contains('\0') {
        return Err(not_text(name));
    }
    if is_damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        let message =
            format!("{name}, line {line}: not valid {}; it is cut short or mixes encodings", encoding.name());
        return Err(UserError::input(message, "mend that line and save it as UTF-8"));
    }
    let has_bom = Encoding::for_bom(bytes).is_some();
    Ok((text.into_owned(), FileEncoding { name: encoding.name().into(), has_bom }))
}

pub(super) fn detect(bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The bytes may be cut short, as by `head -c`, and half a character must not rule out their encoding.
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}

/// Drops a BOM and makes line ends `\n`. A lone `\r` ends a line only where nothing else does.
pub fn normalize_line_ends(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") }
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    const SIGNATURES: [&[u8]; 5] = [b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04", b"\x1f\x8b"];
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
        || (bytes[..bytes.len().min(SAMPLE_BYTES)].contains(&0) && !has_utf16_bom(bytes))
}

pub(super) fn has_utf16_bom(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

fn not_text(name: &str) -> UserError {
    UserError::input(
        format!("{name} is binary, not text"),
        "upload it with `--attach`; if it is text, save it as UTF-8",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "请比较这两种数据库的优点和缺点。\n  second line\n";

    fn saved_as(name: &str, has_bom: bool) -> FileEncoding {
        FileEncoding { name: name.into(), has_bom }
    }

    #[test]
    fn every_way_of_saving_reads_the_same_and_is_named() {
        let ways =
            [("UTF-8", false), ("UTF-8", true), ("UTF-16LE", true), ("UTF-16BE", true), ("GBK", false)];
        for ends in ["\n", "\r\n", "\r"] {
            for (name, has_bom) in ways {
                let (text, encoding) = (TEXT.replace('\n', ends), saved_as(name, has_bom));
                let bytes = encoding.encode(&text).unwrap();
                assert_eq!(decode(&bytes, "x").unwrap(), TEXT);
                assert_eq!(decode_as_saved(&bytes, "x").unwrap(), (text, encoding));
            }
        }
    }

    #[test]
    fn writes_the_bytes_of_the_encoding_or_nothing() {
        assert_eq!(saved_as("UTF-16BE", true).encode("a").unwrap(), b"\xfe\xff\0a");
        assert_eq!(saved_as("windows-1252", false).encode("café").unwrap(), b"caf\xe9");
        assert_eq!(saved_as("windows-1252", false).encode("中"), None);
    }

    #[test]
    fn names_what_it_cannot_read() {
        let fault = |bytes: &[u8]| decode(bytes, "x").unwrap_err().message;
        assert!(fault(&[TEXT.as_bytes(), b"\xe4\xb8"].concat()).starts_with("x, line 3: not valid UTF-8"));
        assert!(fault(b"\xff\xfea\0b").contains("not valid UTF-16LE"));
        let utf32 = b"\xff\xfe\0\0a\0\0\0";
        for binary in [&b"\x7fELF\x02\x01\0\0\0\0"[..], b"%PDF-1.7\n", b"some text\0more of it", utf32] {
            assert_eq!(fault(binary), "x is binary, not text");
        }
    }
}
