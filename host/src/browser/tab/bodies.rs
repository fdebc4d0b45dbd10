//! The bodies of the responses, and the frames of the sockets, whose addresses are wanted. No header is passed on.
//!
//! Chrome streams a body only once it is asked to, and then first gives all that it has buffered. So each piece carries
//! its offset, by which [`Bodies`] passes on every byte once and in order.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::cdp::browser_protocol::network::{GetResponseBodyParams, StreamResourceContentParams};
use futures::future::BoxFuture;
use regex_lite::Regex;
use serde_json::Value;
use tokio::sync::mpsc;

use super::{Tab, text};
use crate::browser::cdp::{BrowserError, Cdp};
use crate::model::limits;

/// A reader that falls this far behind gets no more, so that it cannot fill the memory.
const MOST_QUEUED_BYTES: usize = 32 * limits::MIB;
const BINARY_FRAME: u64 = 2;

pub enum BodyEvent {
    /// `response` numbers the responses and sockets. `is_old` if the bytes came before the reading began.
    Data { response: u32, url: Arc<str>, bytes: Vec<u8>, is_old: bool },
    /// The response or the socket has ended normally.
    End { response: u32 },
}

/// What Chrome has reported of one response. [`Bodies::resolve`] makes events of it.
pub struct BodyReport {
    response: u32,
    url: Arc<str>,
    content: ReportContent,
}

enum ReportContent {
    Buffered { reply: BoxFuture<'static, Result<Value, BrowserError>>, old_length: usize },
    Chunk { offset: usize, base64: String },
    Frame { payload: String, is_base64: bool },
    Closed { id: String, length: usize, is_normal: bool },
}

impl ReportContent {
    fn size(&self) -> usize {
        match self {
            Self::Chunk { base64: data, .. } | Self::Frame { payload: data, .. } => data.len(),
            Self::Buffered { .. } | Self::Closed { .. } => 0,
        }
    }
}

struct OpenResponse {
    number: u32,
    url: Arc<str>,
    is_socket: bool,
    is_error: bool,
    /// How many bytes of the body have come.
    length: usize,
}

struct ReportQueue {
    sender: mpsc::UnboundedSender<BodyReport>,
    bytes: Arc<AtomicUsize>,
}

/// Knows which wanted responses are open. It keeps none of their bytes, and asks for none until there is a reader.
#[derive(Default)]
pub(super) struct BodyTracker {
    pub wanted: Vec<Regex>,
    open: HashMap<String, OpenResponse>,
    count: u32,
    queue: Option<ReportQueue>,
}

impl BodyTracker {
    pub fn has_open_response(&self) -> bool {
        !self.open.is_empty()
    }

    /// For a new document, since Chrome reports no end for the requests of the old one.
    pub fn forget_responses(&mut self) {
        self.open.clear();
    }

    pub fn stop_reading(&mut self) {
        self.queue = None;
    }

    pub fn begin_reading(&mut self, tab: &Tab) -> Bodies {
        let ((sender, reports), queued_bytes) = (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
        self.queue = Some(ReportQueue { sender, bytes: queued_bytes.clone() });
        let mut ids: Vec<_> = self.open.keys().cloned().collect();
        ids.sort_by_key(|id| self.open[id].number);
        for id in ids {
            self.ask_for_body(&id, &tab.0.cdp, &tab.0.session);
        }
        Bodies { tab: tab.clone(), reports, queued_bytes, passed_on: HashMap::new() }
    }

    /// `name` is that of an event of the Network domain.
    pub fn record(&mut self, name: &str, params: &Value, cdp: &Cdp, session: &str) {
        let id = params["requestId"].as_str().unwrap_or_default();
        let is_from_script = matches!(params["type"].as_str(), Some("Fetch" | "XHR" | "EventSource"));
        if name == "webSocketCreated" {
            self.add(id, &params["url"], true);
        } else if name == "requestWillBeSent"
            && is_from_script
            && self.add(id, &params["request"]["url"], false)
        {
            self.ask_for_body(id, cdp, session);
        }
        let Some(response) = self.open.get_mut(id) else { return };
        match name {
            "responseReceived" => response.is_error = params["response"]["status"].as_u64() >= Some(400),
            "dataReceived" => {
                let offset = response.length;
                response.length += params["dataLength"].as_u64().map_or(0, |length| length as usize);
                if let Some(base64) = params["data"].as_str() {
                    self.report(id, ReportContent::Chunk { offset, base64: base64.into() });
                }
            }
            "webSocketFrameReceived" => {
                let frame = &params["response"];
                let (payload, is_base64) = (text(&frame["payloadData"]), frame["opcode"] == BINARY_FRAME);
                self.report(id, ReportContent::Frame { payload, is_base64 });
            }
            "webSocketFrameError" => response.is_error = true,
            "loadingFinished" | "loadingFailed" | "webSocketClosed" => {
                let (length, is_normal) = (response.length, name != "loadingFailed" && !response.is_error);
                self.report(id, ReportContent::Closed { id: id.into(), length, is_normal });
                self.open.remove(id);
            }
            _ => {}
        }
    }

    /// Whether the response is wanted, and new. A redirect reports the same request again.
    fn add(&mut self, id: &str, url: &Value, is_socket: bool) -> bool {
        let url = url.as_str().unwrap_or_default();
        let is_new = !self.open.contains_key(id) && self.wanted.iter().any(|pattern| pattern.is_match(url));
        if is_new {
            let number = self.count;
            self.count += 1;
            let response = OpenResponse { number, url: url.into(), is_socket, is_error: false, length: 0 };
            self.open.insert(id.into(), response);
        }
        is_new
    }

    fn ask_for_body(&mut self, id: &str, cdp: &Cdp, session: &str) {
        let response = &self.open[id];
        if self.queue.is_some() && !response.is_socket {
            let reply = Box::pin(cdp.call(Some(session), StreamResourceContentParams::new(id.to_owned())));
            self.report(id, ReportContent::Buffered { reply, old_length: response.length });
        }
    }

    fn report(&mut self, id: &str, content: ReportContent) {
        let Some(queue) = &self.queue else { return };
        let OpenResponse { number, url, .. } = &self.open[id];
        let has_room = queue.bytes.fetch_add(content.size(), Ordering::Relaxed) <= MOST_QUEUED_BYTES;
        if !has_room
            || queue.sender.send(BodyReport { response: *number, url: url.clone(), content }).is_err()
        {
            self.stop_reading();
        }
    }
}

/// The reader's side.
pub struct Bodies {
    tab: Tab,
    reports: mpsc::UnboundedReceiver<BodyReport>,
    queued_bytes: Arc<AtomicUsize>,
    /// How many bytes of each response have been passed on.
    passed_on: HashMap<u32, usize>,
}

impl Bodies {
    /// `None` once the tab is at rest or lost, or the reader has fallen too far behind. It is safe to cancel.
    pub async fn recv(&mut self) -> Option<BodyReport> {
        let report = self.reports.recv().await?;
        self.queued_bytes.fetch_sub(report.content.size(), Ordering::Relaxed);
        Some(report)
    }

    pub fn is_empty(&self) -> bool {
        self.reports.is_empty()
    }

    pub async fn resolve(&mut self, BodyReport { response, url, content }: BodyReport) -> Vec<BodyEvent> {
        let data = |bytes: Vec<u8>, is_old| {
            (!bytes.is_empty()).then(|| BodyEvent::Data { response, url: url.clone(), bytes, is_old })
        };
        let events = match content {
            ReportContent::Buffered { reply, old_length } => {
                // Chrome refuses for a response that has finished. That one is read when its end is reported.
                let reply = reply.await.unwrap_or_default();
                let mut old = self.unseen(response, 0, decode(reply["bufferedData"].as_str().unwrap_or("")));
                let new = old.split_off(old_length.min(old.len()));
                [data(old, true), data(new, false)]
            }
            ReportContent::Chunk { offset, base64 } => {
                [data(self.unseen(response, offset, decode(&base64)), false), None]
            }
            ReportContent::Frame { payload, is_base64 } => {
                [data(if is_base64 { decode(&payload) } else { payload.into_bytes() }, false), None]
            }
            ReportContent::Closed { id, length, is_normal } => {
                let passed_on = self.passed_on.remove(&response).unwrap_or(0);
                let rest = match passed_on < length {
                    true => self.whole_body(id, length).await.map(|mut body| body.split_off(passed_on)),
                    false => Some(Vec::new()),
                };
                let end = (is_normal && rest.is_some()).then_some(BodyEvent::End { response });
                [data(rest.unwrap_or_default(), false), end]
            }
        };
        events.into_iter().flatten().collect()
    }

    /// Of `bytes`, which stand at `offset` in the body, those that have not been passed on.
    fn unseen(&mut self, response: u32, offset: usize, mut bytes: Vec<u8>) -> Vec<u8> {
        let passed_on = self.passed_on.entry(response).or_default();
        let end = offset + bytes.len();
        bytes.drain(..passed_on.saturating_sub(offset).min(bytes.len()));
        *passed_on = end.max(*passed_on);
        bytes
    }

    async fn whole_body(&self, id: String, length: usize) -> Option<Vec<u8>> {
        let reply = self.tab.send(GetResponseBodyParams::new(id)).await.ok()?;
        original_bytes(reply["body"].as_str()?, reply["base64Encoded"] == true, length)
    }
}

fn decode(base64: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(base64).unwrap_or_default()
}

/// Chrome gives a finished body as text, and reads one that names no charset as Windows-1252. The length tells which.
fn original_bytes(body: &str, is_base64: bool, length: usize) -> Option<Vec<u8>> {
    let bytes = match is_base64 {
        true => decode(body),
        false if body.len() == length => body.into(),
        false => encoding_rs::WINDOWS_1252.encode(body).0.into(),
    };
    (bytes.len() == length).then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finished_body_gets_its_own_bytes_back() {
        let sent = "data: é 中文 “ā” 🌊".as_bytes();
        let (misread, _) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(sent);
        let forms = [
            (String::from_utf8_lossy(sent), false),
            (misread, false),
            (BASE64_STANDARD.encode(sent).into(), true),
        ];
        for (body, is_base64) in forms {
            assert_eq!(original_bytes(&body, is_base64, sent.len()).as_deref(), Some(sent), "{body}");
        }
        assert_eq!(original_bytes("data: cut", false, sent.len()), None);
    }
}
