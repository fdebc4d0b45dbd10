//! Gives new text the encoding, BOM and line ends of the file that it replaces.

use similar::DiffTag;

use super::diff::compare;
use crate::input::{FileEncoding, decode_as_saved};

/// A line that has not changed keeps its very bytes, so a file with mixed line ends stays as it was. The error
/// continues a sentence that starts with the file's name.
pub fn encode_like(original: &[u8], text: &str) -> Result<Vec<u8>, String> {
    let (saved, encoding) = decode_as_saved(original, "it").map_err(|_| "is not text.")?;
    let without_bom = FileEncoding { has_bom: false, ..encoding.clone() };
    let encode = |text: &str| without_bom.encode(text).ok_or_else(|| lacks_character(&without_bom, text));

    let terminator = if saved.contains('\r') && !saved.contains('\n') { b'\r' } else { b'\n' };
    let old: Vec<_> = saved.split_inclusive(char::from(terminator)).map(split_line_end).collect();
    // Some legacy characters can be read but not written, or can be written in two ways. Unicode has no such cases.
    let old_bytes: Vec<&[u8]> = original.split_inclusive(|byte| *byte == terminator).collect();
    let count_of = |end: &&str| old.iter().filter(|(_, line_end)| line_end == end).count();
    let usual_end = ["\r", "\r\n", "\n"].into_iter().max_by_key(count_of).unwrap_or("\n");

    let new: Vec<&str> = text.lines().collect();
    let mut lines: Vec<(Vec<u8>, &str)> = Vec::new();
    for operation in compare(&old.iter().map(|(content, _)| *content).collect::<Vec<_>>(), &new) {
        for (offset, content) in new[operation.new_range()].iter().enumerate() {
            let index = operation.old_range().start + offset;
            let old_end =
                old.get(index).filter(|_| operation.old_range().contains(&index)).map_or("", |line| line.1);
            let bytes = match operation.tag() == DiffTag::Equal && !encoding.has_bom {
                true => old_bytes[index][..old_bytes[index].len() - old_end.len()].to_vec(),
                false => encode(content)?,
            };
            lines.push((bytes, if old_end.is_empty() { usual_end } else { old_end }));
        }
    }
    // A file of one line says nothing about how its author ends files.
    if let (Some((old_last, "")), Some((_, end))) = (old.last(), lines.last_mut())
        && (old.len() > 1 || new.last() == Some(old_last))
    {
        *end = "";
    }
    let mut bytes = encoding.encode("").unwrap_or_default();
    for (content, end) in lines {
        bytes.extend(content);
        bytes.extend(encode(end)?);
    }
    Ok(bytes)
}

fn split_line_end(line: &str) -> (&str, &str) {
    let content = ["\r\n", "\n", "\r"].iter().find_map(|end| line.strip_suffix(end));
    line.split_at(content.unwrap_or(line).len())
}

fn lacks_character(encoding: &FileEncoding, text: &str) -> String {
    let lacking =
        text.chars().find(|letter| encoding.encode(&letter.to_string()).is_none()).unwrap_or_default();
    format!(
        "is saved as {}, which cannot hold `{lacking}` (U+{:04X}). Use an escape or another character.",
        encoding.name,
        u32::from(lacking)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_and_a_bom_are_kept() {
        let cases = [
            ("\u{feff}a\r\nb\r\n", "a\nB\nc\n", "\u{feff}a\r\nB\r\nc\r\n"),
            ("a\r\nb\nc\nd\r\n", "a\nb\nc\nD\n", "a\r\nb\nc\nD\r\n"),
            ("a\rb\r", "a\nB\n", "a\rB\r"),
            ("a\nb", "a\nb\nc\n", "a\nb\nc"),
            ("a", "a\n", "a"),
            ("a", "b\n", "b\n"),
            ("", "a\n", "a\n"),
        ];
        for (original, text, expected) in cases {
            assert_eq!(encode_like(original.as_bytes(), text).unwrap(), expected.as_bytes());
        }
        assert_eq!(encode_like(b"\xff\xfea\0\r\0\n\0", "a\nb\n").unwrap(), b"\xff\xfea\0\r\0\n\0b\0\r\0\n\0");
    }

    #[test]
    fn a_legacy_encoding_is_kept_or_the_change_is_refused() {
        let in_gbk = |text: &str| encoding_rs::GB18030.encode(text).0.into_owned();
        let text = "# 请比较这两种数据库的优点和缺点。😀\nx = 1\n";
        let changed = text.replace('1', "\"你好\"");
        assert_eq!(encode_like(&in_gbk(text), &changed).unwrap(), in_gbk(&changed));
        let error = encode_like(&in_gbk(text), &text.replace('1', "✅")).unwrap_err();
        assert!(error.contains("GBK") && error.contains("U+2705"), "{error}");
    }
}
