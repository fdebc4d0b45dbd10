//! Turns bytes into text, however an editor saved them, and says so when it cannot tell how.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::model::UserError;

const SAVE_AS_UTF_8: &str = "save it as UTF-8";
/// How much of a file is looked at to tell what it is.
pub(super) const SAMPLE_BYTES: usize = 8192;
/// With fewer bytes above ASCII than this, the detector's guess alone is not evidence.
const ENOUGH_EVIDENCE: usize = 64;

/// Text with `\n` line ends and no BOM. `name` says in messages where the bytes came from.
pub fn decode(bytes: &[u8], name: &str) -> Result<String, UserError> {
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(UserError::input(format!("{name} is in UTF-32"), SAVE_AS_UTF_8));
    }
    if is_binary(bytes) {
        return Err(not_text(name));
    }
    let (encoding, bom) = match Encoding::for_bom(bytes) {
        Some(marked) => marked,
        None => (detect(bytes, name)?, 0),
    };
    let (text, damaged) = encoding.decode_without_bom_handling(&bytes[bom..]);
    if damaged {
        let line = text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count() + 1;
        let message = format!(
            "{name}, line {line}: not valid {}, though the rest is; it is cut short or mixes encodings",
            encoding.name()
        );
        return Err(UserError::input(message, format!("mend that line and {SAVE_AS_UTF_8}")));
    }
    if text.contains('\0') {
        return Err(not_text(name));
    }
    Ok(tidy(&text))
}

/// Drops a BOM and makes line ends `\n`. A lone `\r` ends a line only where nothing else does.
pub(super) fn tidy(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}');
    if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") }
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    const SIGNATURES: [&[u8]; 5] = [b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"PK\x03\x04", b"\x1f\x8b"];
    SIGNATURES.iter().any(|signature| bytes.starts_with(signature))
        || (sample(bytes).contains(&0) && utf16(bytes).is_none())
}

/// UTF-16 by its BOM, or by the zero half of its ASCII characters always falling on one side.
pub(super) fn utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return (encoding != UTF_8).then_some(encoding);
    }
    let units = sample(bytes).as_chunks::<2>().0;
    let reads_as_text = |unit: fn([u8; 2]) -> u16| {
        let values = || units.iter().map(|pair| unit(*pair));
        let is_control = |value: u16| value < 0x20 && !matches!(value, 9..=13 | 0x1b);
        let ascii = values().filter(|value| *value < 0x80).count();
        let reversed = values().filter(|value| value & 0xff == 0).count();
        ascii > reversed * 2 && ascii * 50 >= units.len() && !values().any(is_control)
    };
    // UTF-8 with one stray zero byte is not UTF-16.
    let zeros = sample(bytes).iter().filter(|byte| **byte == 0).count();
    if zeros * 4 < units.len() && std::str::from_utf8(bytes).is_ok() {
        None
    } else if reads_as_text(u16::from_le_bytes) {
        Some(UTF_16LE)
    } else {
        reads_as_text(u16::from_be_bytes).then_some(UTF_16BE)
    }
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE_BYTES)]
}

fn not_text(name: &str) -> UserError {
    UserError::input(
        format!("{name} is binary, not text"),
        format!("upload it with `--attach`; if it is text, {SAVE_AS_UTF_8}"),
    )
}

fn detect(bytes: &[u8], name: &str) -> Result<&'static Encoding, UserError> {
    if let Some(encoding) = utf16(bytes) {
        return Ok(encoding);
    }
    let Err(error) = std::str::from_utf8(bytes) else { return Ok(UTF_8) };
    if is_mostly_utf8(bytes) {
        return Ok(UTF_8);
    }
    let start = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(64);
    let evidence = &bytes[start..bytes.len().min(start + 8 * SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(evidence, start + evidence.len() == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Deny);
    let pairs = Pairs::count(evidence);
    let is_backed = if guess == GBK {
        pairs.common_chinese * 2 > pairs.all
    } else {
        guess == WINDOWS_1252 && pairs.common_chinese * 2 < pairs.all
    };
    if is_backed || pairs.high_bytes >= ENOUGH_EVIDENCE {
        return Ok(guess);
    }
    if pairs.common_chinese == pairs.all && pairs.past_hangul > 0 && pairs.all > 1 {
        return Ok(GBK);
    }
    let line = bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count() + 1;
    let other = if guess != GBK && pairs.common_chinese > 0 { "GBK" } else { "another encoding" };
    let message = format!(
        "{name}, line {line}: not UTF-8, and too little text to tell whether it is {} or {other}",
        guess.name()
    );
    Err(UserError::input(message, SAVE_AS_UTF_8))
}

/// Other encodings form a valid UTF-8 sequence by chance, far less often than a broken one.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut whole, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        whole += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        broken += chunk.invalid().len();
    }
    whole > broken
}

/// What the bytes above ASCII look like when they are read two at a time, as GBK has them.
#[derive(Default)]
struct Pairs {
    all: usize,
    high_bytes: usize,
    /// GB 2312's punctuation and its first level of characters, which is nearly all of ordinary Chinese.
    common_chinese: usize,
    /// Those of them in rows where EUC-KR has no Hangul.
    past_hangul: usize,
}

impl Pairs {
    fn count(bytes: &[u8]) -> Self {
        let high_bytes = bytes.iter().filter(|byte| !byte.is_ascii()).count();
        let mut pairs = Self { high_bytes, ..Self::default() };
        let mut rest = bytes.iter();
        while let Some(lead) = rest.find(|byte| !byte.is_ascii()) {
            pairs.all += 1;
            if matches!((lead, rest.next()), (0xa1..=0xa3 | 0xb0..=0xd7, Some(0xa1..=0xfe))) {
                pairs.common_chinese += 1;
                pairs.past_hangul += usize::from(*lead > 0xc8);
            }
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "请比较这两种数据库的优点和缺点。\n  second line\n";

    fn read(bytes: &[u8]) -> String {
        decode(bytes, "x").unwrap()
    }

    #[test]
    fn every_way_of_saving_reads_the_same() {
        for ends in ["\n", "\r\n", "\r"] {
            for bom in ["", "\u{feff}"] {
                let text = format!("{bom}{}", TEXT.replace('\n', ends));
                assert_eq!(read(text.as_bytes()), TEXT);
                for order in [u16::to_le_bytes, u16::to_be_bytes] {
                    assert_eq!(read(&text.encode_utf16().flat_map(order).collect::<Vec<_>>()), TEXT);
                }
            }
            assert_eq!(read(&GBK.encode(&TEXT.replace('\n', ends)).0), TEXT);
        }
    }

    #[test]
    fn reads_short_legacy_text() {
        for text in ["中文", "{\"prompt\": \"总结一下\"}", "# 配置\nchain = []"] {
            assert_eq!(read(&GBK.encode(text).0), text);
        }
        for text in ["Résumé the café’s menu", "Größe prüfen"] {
            assert_eq!(read(&WINDOWS_1252.encode(text).0), text);
        }
    }

    #[test]
    fn names_what_it_cannot_tell() {
        let fault = |bytes: &[u8]| decode(bytes, "x").unwrap_err().message;
        assert!(fault(&encoding_rs::EUC_KR.encode("a\n안녕하세요").0).starts_with("x, line 2: not UTF-8"));
        assert!(fault(&[TEXT.as_bytes(), b"caf\xe9 "].concat()).starts_with("x, line 3: not valid UTF-8"));
        assert!(fault(b"\xff\xfea\0b").contains("not valid UTF-16LE"));
        assert!(fault(b"\xff\xfe\0\0a\0\0\0").contains("UTF-32"));
        for binary in [&b"\x7fELF\x02\x01\0\0\0\0"[..], b"%PDF-1.7\n", b"some text\0more of it"] {
            assert_eq!(fault(binary), "x is binary, not text");
        }
    }
}
