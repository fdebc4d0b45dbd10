//! An upload that is text, and so can hold a secret.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::encoding::{SAMPLE_BYTES, detect, has_utf16_bom, is_binary};

pub struct TextAttachment {
    pub text: String,
    encoding: &'static Encoding,
}

impl TextAttachment {
    /// None for a binary file.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut bytes)?;
        if is_binary(&bytes) {
            return Ok(None);
        }
        file.read_to_end(&mut bytes)?;
        let encoding = detect(&bytes);
        let (text, encoding) = match encoding.decode_without_bom_handling(&bytes) {
            _ if has_utf16_bom(&bytes) => (encoding.decode(&bytes).0, encoding),
            (text, false) => (text, encoding),
            // Windows-1252 has a character for every byte, so the copy of a damaged file loses nothing.
            (_, true) => (WINDOWS_1252.decode_without_bom_handling(&bytes).0, WINDOWS_1252),
        };
        Ok(Some(Self { text: text.into_owned(), encoding }))
    }

    /// The bytes of a copy that holds `edited`, in the file's own encoding. UTF-16 becomes UTF-8.
    pub fn bytes_of(&self, edited: String) -> Vec<u8> {
        self.encoding.encode(&edited).0.into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_loses_nothing_and_a_binary_file_has_none() {
        let copy = |bytes: &[u8]| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            TextAttachment::read(file.path()).unwrap().map(|read| read.bytes_of(read.text.replace('a', "b")))
        };
        assert_eq!(copy("\u{feff}é a\r\n".as_bytes()).unwrap(), "\u{feff}é b\r\n".as_bytes());
        assert_eq!(copy(b"\xff\xfea\0=\0").unwrap(), b"b=");
        assert_eq!(copy(b"\xef\xbb\xbf\xc3\xa9 a \xff").unwrap(), b"\xef\xbb\xbf\xc3\xa9 b \xff");
        assert_eq!(copy(b"%PDF-1.4 a"), None);
    }
}
