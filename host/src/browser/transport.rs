//! The two ways in which DevTools messages travel: a WebSocket, and a byte stream with a NUL after each message.

use chromiumoxide::Connection;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, Message, MethodCall, MethodId};
use futures::StreamExt;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader, Split};
use tokio::sync::mpsc;

use super::cdp::Event;

/// A pipe's buffer on Linux, so that one read empties it.
const READ_BYTES: usize = 64 * 1024;

pub type Incoming = Split<BufReader<Box<dyn AsyncRead + Send + Unpin>>>;
pub type Outgoing = mpsc::UnboundedSender<Vec<u8>>;

pub fn read_messages(stream: impl AsyncRead + Send + Unpin + 'static) -> Incoming {
    BufReader::with_capacity(READ_BYTES, Box::new(stream) as Box<dyn AsyncRead + Send + Unpin>).split(0)
}

/// Writes on a task of its own, since the other end may not read until it has been read from.
pub fn write_messages(mut stream: impl AsyncWrite + Send + Unpin + 'static) -> Outgoing {
    let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
    tokio::spawn(async move {
        while let Some(mut message) = queue.recv().await {
            message.push(0);
            if stream.write_all(&message).await.is_err() {
                break;
            }
        }
    });
    outgoing
}

pub enum Transport {
    WebSocket(Box<Connection<Event>>),
    Stream { incoming: Incoming, outgoing: Outgoing, calls: usize },
}

impl Transport {
    pub fn submit(
        &mut self,
        method: MethodId,
        session: Option<String>,
        params: Value,
    ) -> serde_json::Result<CallId> {
        match self {
            Self::WebSocket(connection) => {
                connection.submit_command(method, session.map(SessionId::from), params)
            }
            Self::Stream { outgoing, calls, .. } => {
                *calls += 1;
                let id = CallId::new(*calls);
                // A stream that has broken shows that when it is next read.
                let _ = outgoing.send(serde_json::to_vec(&MethodCall {
                    id,
                    method,
                    session_id: session,
                    params,
                })?);
                Ok(id)
            }
        }
    }

    /// `None` once the connection has ended. A message that cannot be parsed is passed over.
    pub async fn next(&mut self) -> Option<Message<Event>> {
        loop {
            let parsed = match self {
                Self::WebSocket(connection) => match connection.next().await? {
                    Err(CdpError::InvalidMessage(..) | CdpError::UnexpectedWsMessage(_)) => None,
                    other => Some(other.ok()?),
                },
                Self::Stream { incoming, .. } => {
                    serde_json::from_slice(&incoming.next_segment().await.ok()??).ok()
                }
            };
            if parsed.is_some() {
                return parsed;
            }
        }
    }
}
