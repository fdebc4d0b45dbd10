//! Lines of JSON over the local socket.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::platform::Stream;

/// What a line can be read as.
pub trait FromLine: Sized {
    fn from_line(line: Vec<u8>) -> io::Result<Self>;
}

impl<T: DeserializeOwned> FromLine for T {
    fn from_line(line: Vec<u8>) -> io::Result<Self> {
        serde_json::from_slice(&line).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }
}

/// A response left as the JSON that it came in, for one that is large and is only passed on.
pub struct Unparsed(pub String);

impl FromLine for Unparsed {
    fn from_line(line: Vec<u8>) -> io::Result<Self> {
        String::from_utf8(line).map(Self).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
    }
}

pub struct Wire {
    stream: BufReader<Stream>,
    /// Kept between calls, so that a read can be cancelled halfway through a line.
    line: Vec<u8>,
}

impl Wire {
    pub fn new(stream: Stream) -> Self {
        Self { stream: BufReader::with_capacity(1 << 16, stream), line: Vec::new() }
    }

    /// Fails with `InvalidData` if the line is not a `T`, and otherwise only when the peer has gone.
    pub async fn read<T: FromLine>(&mut self) -> io::Result<T> {
        self.stream.read_until(b'\n', &mut self.line).await?;
        let line = std::mem::take(&mut self.line);
        if line.last() != Some(&b'\n') {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        T::from_line(line)
    }

    pub async fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.write_json(serde_json::to_string(value)?).await
    }

    pub async fn write_json(&mut self, mut json: String) -> io::Result<()> {
        json.push('\n');
        self.stream.get_mut().write_all(json.as_bytes()).await
    }
}
