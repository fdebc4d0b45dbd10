//! Reads an answer from the response that carried it: implement [`Decoder`] and call [`decoder!`](crate::decoder).
//!
//! ```
//! use tabcouncil_sdk::decode::{Chunk, Decoded, Decoder, End, Sse};
//!
//! #[derive(Default)]
//! struct AcmeDecoder {
//!     events: Sse,
//!     text: Option<String>,
//!     end: Option<End>,
//! }
//!
//! impl Decoder for AcmeDecoder {
//!     fn feed(&mut self, chunk: Chunk) {
//!         for event in self.events.feed(chunk) {
//!             if let Some(delta) = event.json["delta"].as_str() {
//!                 self.text.get_or_insert_default().push_str(delta);
//!             } else if event.name == "done" {
//!                 self.end = Some(End::finished());
//!             }
//!         }
//!     }
//!
//!     fn end(&self) -> Option<End> {
//!         self.end.clone()
//!     }
//!
//!     fn read(&self) -> Decoded {
//!         Decoded::new(self.text.clone())
//!     }
//! }
//!
//! tabcouncil_sdk::decoder!(AcmeDecoder);
//!
//! let body = "data: {\"delta\":\"Hi\"}\n\nevent: done\ndata: {}\n\n";
//! let (decoded, end) = tabcouncil_sdk::decode::Recording::of(body).decode::<AcmeDecoder>();
//! assert_eq!((decoded.text.as_deref(), end), (Some("Hi"), Some(End::finished())));
//! ```

mod buffers;
mod connect;
mod json;
mod latest;
mod markers;
mod patch;
mod protobuf;
mod recording;
mod report;
mod sse;
#[cfg(test)]
mod tests;

pub use buffers::Lines;
pub use connect::{Connect, Frame};
pub use json::{JsonReader, ValueExt};
pub use latest::LatestResponse;
pub use markers::{join_blocks, replace_markers};
pub use patch::{Patch, PatchReader};
pub use protobuf::Message;
pub use recording::{Recording, connect_body, sse_body};
pub use report::{Decoded, End, EndKind, Quota, Source};
pub use sse::{Event, Sse};

/// Decodes the responses of one turn, which are those that match [`Site::decoded_requests`](crate::Site).
///
/// Report only what a response says. For a format that you do not recognise, give no text and no end, and the host
/// reads the page.
pub trait Decoder: Default {
    /// Starts a turn. `prompt` helps to find our turn in a stream that carries a whole chat.
    fn new(_prompt: &str) -> Self {
        Self::default()
    }

    /// Takes the next bytes. It must cost no more at the end of a long answer than at its start.
    fn feed(&mut self, chunk: Chunk);

    /// How the answer has ended, if a response has said so. Called after every chunk.
    fn end(&self) -> Option<End>;

    /// All that is known so far. Called seldom, so this is the place to put the text together.
    fn read(&self) -> Decoded;
}

/// The next bytes of a body, cut anywhere, or one whole frame of a WebSocket.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Chunk<'a> {
    /// Numbers the responses and sockets of the turn. Their chunks can be interleaved.
    pub response: u32,
    /// The address that was requested.
    pub url: &'a str,
    /// Empty in the last chunk.
    pub bytes: &'a [u8],
    /// The body has ended normally. One that is cut off has no last chunk.
    pub is_last: bool,
}

impl<'a> Chunk<'a> {
    /// Some bytes of a response.
    pub fn new(response: u32, url: &'a str, bytes: &'a [u8]) -> Self {
        Self { response, url, bytes, is_last: false }
    }

    /// The end of a response.
    pub fn last(response: u32, url: &'a str) -> Self {
        Self { response, url, bytes: &[], is_last: true }
    }
}

/// Exports a type that implements [`Decoder`]. It goes beside [`provider!`](crate::provider), in the same crate.
#[macro_export]
macro_rules! decoder {
    ($decoder:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            struct Exported;
            impl $crate::guest::decoder::Export for Exported {
                type Decoder = $decoder;
            }
    $crate::guest::decoder::export_decoder!(Exported with_types_in $crate::guest::decoder);
        };
        const _: fn(&str) -> $decoder = <$decoder as $crate::decode::Decoder>::new;
    };
}
