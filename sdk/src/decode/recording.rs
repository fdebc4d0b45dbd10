//! Runs a decoder in an ordinary unit test.

use serde_json::Value;

use super::{Chunk, Decoded, Decoder, End};

/// One byte at a time cuts everywhere. The others put several events, and parts of events, in one chunk.
const CHUNK_SIZES: [usize; 5] = [1, 2, 7, 64, 1021];

/// The responses of one turn, such as bodies that were saved from the Network panel of Chrome's DevTools.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Recording {
    prompt: String,
    responses: Vec<Response>,
}

#[derive(Clone, Debug)]
struct Response {
    url: String,
    parts: Vec<Vec<u8>>,
    is_socket: bool,
    is_closed: bool,
}

impl Recording {
    /// A turn with no response yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A turn with one body, for a decoder that does not look at addresses.
    pub fn of(body: impl AsRef<[u8]>) -> Self {
        Self::new().response("", body)
    }

    /// Sets the prompt that the decoder is started with.
    pub fn prompt(self, prompt: &str) -> Self {
        Self { prompt: prompt.into(), ..self }
    }

    /// Adds a body that ended normally.
    pub fn response(mut self, url: &str, body: impl AsRef<[u8]>) -> Self {
        let parts = vec![body.as_ref().to_vec()];
        self.responses.push(Response { url: url.into(), parts, is_socket: false, is_closed: true });
        self
    }

    /// Adds the frames of a WebSocket, which are never cut.
    pub fn socket<T: AsRef<[u8]>>(mut self, url: &str, frames: impl IntoIterator<Item = T>) -> Self {
        let parts = frames.into_iter().map(|frame| frame.as_ref().to_vec()).collect();
        self.responses.push(Response { url: url.into(), parts, is_socket: true, is_closed: false });
        self
    }

    /// Leaves the last body open, as one that is still arriving or was cut off.
    pub fn left_open(mut self) -> Self {
        if let Some(response) = self.responses.last_mut() {
            response.is_closed = false;
        }
        self
    }

    /// Decodes the recording whole, and again in chunks of several sizes.
    ///
    /// # Panics
    /// If the results differ.
    #[track_caller]
    pub fn decode<D: Decoder>(&self) -> (Decoded, Option<End>) {
        let whole = self.decode_in_chunks::<D>(usize::MAX);
        for size in CHUNK_SIZES {
            assert_eq!(self.decode_in_chunks::<D>(size), whole, "chunks of {size} bytes change the result");
        }
        whole
    }

    fn decode_in_chunks<D: Decoder>(&self, size: usize) -> (Decoded, Option<End>) {
        let mut decoder = D::new(&self.prompt);
        for (number, Response { url, parts, is_socket, is_closed }) in (0..).zip(&self.responses) {
            let size = if *is_socket { usize::MAX } else { size };
            for bytes in parts.iter().flat_map(|part| part.chunks(size)) {
                decoder.feed(Chunk::new(number, url, bytes));
            }
            if *is_closed {
                decoder.feed(Chunk::last(number, url));
            }
        }
        (decoder.read(), decoder.end())
    }
}

/// Writes a body of server-sent events for a test, with these as their data.
pub fn sse_body<'a>(events: impl IntoIterator<Item = &'a Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

/// Writes a body of Connect frames for a test, with these as their messages.
pub fn connect_body<T: AsRef<[u8]>>(messages: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut body = Vec::new();
    for message in messages {
        body.push(0);
        body.extend((message.as_ref().len() as u32).to_be_bytes());
        body.extend(message.as_ref());
    }
    body
}
