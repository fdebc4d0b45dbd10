//! The frames of a Connect stream: a flag byte, a four-byte big-endian length, and the message.

use std::io::Read;

use super::Chunk;
use super::buffers::PerResponse;

const HEADER_BYTES: usize = 5;
const COMPRESSED: u8 = 1;
const TRAILER: u8 = 2;
/// Four times the longest answer. A larger frame, packed or not, is taken for another format.
const FRAME_BYTES: usize = 32 << 20;

/// Splits bodies into Connect frames.
#[derive(Default)]
pub struct Connect {
    open: PerResponse<OpenFrame>,
    has_gap: bool,
}

/// One frame, with any gzip undone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    /// JSON or protobuf, as the service uses.
    Message(Vec<u8>),
    /// The last frame. It is always JSON, with an `error` member if the call failed.
    Trailer(Vec<u8>),
}

#[derive(Default)]
struct OpenFrame {
    bytes: Vec<u8>,
    /// The body is not made of frames, from some point on.
    is_unreadable: bool,
}

impl Connect {
    /// The frames that this chunk completes.
    pub fn feed(&mut self, chunk: Chunk) -> Vec<Frame> {
        self.open.with(chunk, |open| {
            let mut frames = Vec::new();
            if !open.is_unreadable {
                open.bytes.extend_from_slice(chunk.bytes);
                match split(&open.bytes, &mut frames) {
                    Some(used) => drop(open.bytes.drain(..used)),
                    None => *open = OpenFrame { bytes: Vec::new(), is_unreadable: true },
                }
            }
            self.has_gap |= open.is_unreadable;
            frames
        })
    }

    /// Whether a body held something that is no frame. The rest of that body was not read.
    pub fn has_gap(&self) -> bool {
        self.has_gap
    }
}

/// Returns how many bytes the whole frames took, or `None` at one that cannot be read.
fn split(bytes: &[u8], frames: &mut Vec<Frame>) -> Option<usize> {
    let mut rest = bytes;
    while let Some(([flags, length @ ..], body)) = rest.split_first_chunk::<HEADER_BYTES>() {
        let length = u32::from_be_bytes(*length) as usize;
        if *flags > COMPRESSED | TRAILER || length > FRAME_BYTES {
            return None;
        }
        let Some((payload, after)) = body.split_at_checked(length) else { break };
        let payload = if flags & COMPRESSED == 0 { payload.to_vec() } else { gunzip(payload)? };
        frames.push(if flags & TRAILER == 0 { Frame::Message(payload) } else { Frame::Trailer(payload) });
        rest = after;
    }
    Some(bytes.len() - rest.len())
}

fn gunzip(packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::bufread::GzDecoder::new(packed).take(FRAME_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= FRAME_BYTES).then_some(bytes)
}
