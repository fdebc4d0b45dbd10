//! Keeps what is left over between chunks, for each response apart.

use super::Chunk;

/// One `T` for each response that is open.
#[derive(Default)]
pub(super) struct PerResponse<T>(Vec<(u32, T)>);

impl<T: Default> PerResponse<T> {
    /// Calls `work` with the value for the chunk's response, and drops that value after the last chunk.
    pub fn with<R>(&mut self, chunk: Chunk, work: impl FnOnce(&mut T) -> R) -> R {
        let index =
            self.0.iter().position(|(response, _)| *response == chunk.response).unwrap_or_else(|| {
                self.0.push((chunk.response, T::default()));
                self.0.len() - 1
            });
        let result = work(&mut self.0[index].1);
        if chunk.is_last {
            self.0.swap_remove(index);
        }
        result
    }
}

/// Splits bodies into lines, which end with LF, CR LF or CR. A character that is split between chunks arrives whole.
#[derive(Default)]
pub struct Lines(PerResponse<OpenLine>);

#[derive(Default)]
struct OpenLine {
    bytes: Vec<u8>,
    follows_cr: bool,
}

impl Lines {
    /// The lines that this chunk completes, without their endings or a byte order mark.
    pub fn feed(&mut self, chunk: Chunk) -> Vec<String> {
        self.0.with(chunk, |open| {
            let mut lines = Vec::new();
            for piece in chunk.bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
                let follows_cr = std::mem::replace(&mut open.follows_cr, piece.ends_with(b"\r"));
                match piece {
                    b"\n" if follows_cr => {}
                    [text @ .., b'\n' | b'\r'] => {
                        open.bytes.extend_from_slice(text);
                        lines.push(open.take());
                    }
                    text => open.bytes.extend_from_slice(text),
                }
            }
            if chunk.is_last && !open.bytes.is_empty() {
                lines.push(open.take());
            }
            lines
        })
    }
}

impl OpenLine {
    fn take(&mut self) -> String {
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        let line = String::from_utf8_lossy(bytes).into_owned();
        self.bytes.clear();
        line
    }
}
