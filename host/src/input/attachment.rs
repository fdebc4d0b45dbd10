//! An upload that is text, and so can hold a secret.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::encoding::{SAMPLE_BYTES, decode, is_binary, utf16};

pub struct TextAttachment {
    pub text: String,
    /// Its encoding could not be told, so each byte was read as one character.
    is_bytewise: bool,
}

impl TextAttachment {
    /// None for a binary file. UTF-8 keeps its BOM and line ends.
    pub fn read(path: &Path) -> io::Result<Option<Self>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut bytes)?;
        if is_binary(&bytes) {
            return Ok(None);
        }
        file.read_to_end(&mut bytes)?;
        let utf8 = if utf16(&bytes).is_some() {
            Err(bytes)
        } else {
            String::from_utf8(bytes).map_err(|error| error.into_bytes())
        };
        let text = utf8.or_else(|bytes| match (decode(&bytes, ""), utf16(&bytes)) {
            (Ok(text), _) => Ok(text),
            (Err(_), Some(encoding)) => Ok(encoding.decode(&bytes).0.into_owned()),
            (Err(_), None) => Err(bytes),
        });
        Ok(Some(match text {
            Ok(text) => Self { text, is_bytewise: false },
            Err(bytes) => Self { text: bytes.into_iter().map(char::from).collect(), is_bytewise: true },
        }))
    }

    /// The bytes of a copy that holds `edited`, which differs from the text only in ASCII.
    pub fn bytes_of(&self, edited: String) -> Vec<u8> {
        if self.is_bytewise {
            edited.chars().map(|character| character as u8).collect()
        } else {
            edited.into_bytes()
        }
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
