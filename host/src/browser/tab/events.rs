//! Turns a tab's protocol events into the few that matter, and keeps what they say about the tab.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::network;
use chromiumoxide::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use super::bodies::BodyTracker;
use super::{BINDING, TabEvents, text};
use crate::browser::cdp::{BrowserError, Cdp, Event, WeakCdp};

#[derive(Debug)]
pub enum TabEvent {
    /// What our script pushed.
    Pushed(String),
    /// A new document, without our script.
    Loaded,
    /// A new address for the same document.
    Moved,
    Network(NetworkEvent),
}

/// Traffic that the page's scripts cause. Pictures, styles and beacons are left out.
#[derive(Debug)]
pub enum NetworkEvent {
    /// `body` is `None` when there is one that is too large, or not text.
    Started {
        id: String,
        url: String,
        writes: bool,
        body: Option<String>,
    },
    Responded {
        id: String,
        status: u16,
        retry_after: Option<Duration>,
    },
    Received {
        id: String,
    },
    /// `error` is `None` too when the page itself let go, as many do with a complete stream.
    Ended {
        id: String,
        error: Option<String>,
    },
    SocketSent {
        text: String,
    },
    SocketReceived,
}

#[derive(Default)]
pub(super) struct TabState {
    pub url: String,
    /// The execution context that holds our script.
    pub world: Option<i64>,
    /// Ticks with each new document, and when the tab is lost.
    pub documents: watch::Sender<()>,
    /// How many documents it has loaded since we attached.
    pub loads: usize,
    /// The input that last tried to open a file chooser.
    pub file_chooser: Option<i64>,
    pub loss: Option<BrowserError>,
    pub bodies: BodyTracker,
    /// The addresses in the network errors of Chrome's log, while that is being read.
    pub failed_requests: Vec<String>,
    /// This document has called `console.clear()`, which empties that log.
    pub log_cleared: bool,
    /// Requests under way for pictures, styles and the like.
    unreported: HashSet<String>,
    subscriber: Option<mpsc::UnboundedSender<TabEvent>>,
}

impl TabState {
    pub fn track(cdp: &Cdp, session: &str, main_frame: &str) -> Arc<Mutex<Self>> {
        let state = Arc::<Mutex<Self>>::default();
        let translator = EventTranslator {
            state: state.clone(),
            cdp: cdp.downgrade(),
            session: session.into(),
            main_frame: main_frame.into(),
        };
        cdp.listen(session, Box::new(move |event| translator.handle(&event)));
        state
    }

    pub fn subscribe(&mut self) -> TabEvents {
        let (subscriber, events) = mpsc::unbounded_channel();
        self.subscriber = self.loss.is_none().then_some(subscriber);
        events
    }

    pub fn unsubscribe(&mut self) {
        self.subscriber = None;
        self.unreported.clear();
        self.bodies.stop_reading();
    }

    /// Chrome forgets a response when its network events are turned off, so they stay on while a wanted one is open.
    pub fn needs_network_events(&self) -> bool {
        self.subscriber.is_some() || self.bodies.has_open_response()
    }

    fn network(&mut self, name: &str, params: &Value) -> Option<NetworkEvent> {
        let id = text(&params["requestId"]);
        let kind = params["type"].as_str().unwrap_or("");
        if name == "requestWillBeSent" && !matches!(kind, "Fetch" | "XHR" | "EventSource" | "Script") {
            let is_form = kind == "Document" && params["request"]["method"] == "POST";
            if !is_form {
                self.unreported.insert(id.clone());
            }
        }
        let is_last = matches!(name, "loadingFinished" | "loadingFailed");
        let skipped = if is_last { self.unreported.remove(&id) } else { self.unreported.contains(&id) };
        if skipped { None } else { network_event(name, id, params) }
    }

    pub fn set_address(&mut self, frame: &Value) {
        self.url = text(&frame["url"]) + frame["urlFragment"].as_str().unwrap_or("");
    }
}

struct EventTranslator {
    state: Arc<Mutex<TabState>>,
    cdp: WeakCdp,
    session: String,
    main_frame: String,
}

impl EventTranslator {
    fn handle(&self, Event { method, params, .. }: &Event) {
        let mut state = self.state.lock();
        let event = match method.as_str() {
            "Runtime.bindingCalled" if params["name"] == BINDING => {
                Some(TabEvent::Pushed(text(&params["payload"])))
            }
            "Page.frameNavigated" if params["frame"]["id"] == *self.main_frame => {
                state.set_address(&params["frame"]);
                (state.world, state.file_chooser, state.log_cleared) = (None, None, false);
                state.loads += 1;
                state.documents.send_replace(());
                state.bodies.forget_responses();
                if let Some(cdp) = self.cdp.upgrade().filter(|_| !state.needs_network_events()) {
                    cdp.send_and_forget(Some(&self.session), network::DisableParams::default());
                }
                Some(TabEvent::Loaded)
            }
            "Page.navigatedWithinDocument" if params["frameId"] == *self.main_frame => {
                state.url = text(&params["url"]);
                Some(TabEvent::Moved)
            }
            "Page.fileChooserOpened" => return state.file_chooser = params["backendNodeId"].as_i64(),
            "Log.entryAdded" if params["entry"]["source"] == "network" => {
                return state.failed_requests.push(text(&params["entry"]["url"]));
            }
            "Runtime.consoleAPICalled" if params["type"] == "clear" => return state.log_cleared = true,
            "Inspector.targetCrashed" => return state.loss = Some(BrowserError::TabCrashed),
            // At rest the tab may be in the person's hands, and the dialog theirs to answer.
            "Page.javascriptDialogOpening" if state.subscriber.is_some() => {
                return self.close_dialog(params);
            }
            other => other.strip_prefix("Network.").zip(self.cdp.upgrade()).and_then(|(name, cdp)| {
                state.bodies.record(name, params, &cdp, &self.session);
                state.network(name, params).map(TabEvent::Network)
            }),
        };
        if let (Some(event), Some(subscriber)) = (event, &state.subscriber) {
            let _ = subscriber.send(event);
        }
    }

    /// An open dialog blocks the page. We leave a page that asks us to stay, and agree to nothing else.
    fn close_dialog(&self, dialog: &Value) {
        if let Some(cdp) = self.cdp.upgrade() {
            cdp.send_and_forget(
                Some(&self.session),
                HandleJavaScriptDialogParams::new(dialog["type"] == "beforeunload"),
            );
        }
    }
}

impl Drop for EventTranslator {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        state.loss.get_or_insert(BrowserError::TabClosed);
        state.unsubscribe();
        state.documents.send_replace(());
    }
}

fn network_event(name: &str, id: String, params: &Value) -> Option<NetworkEvent> {
    Some(match name {
        "requestWillBeSent" => {
            let request = &params["request"];
            let has_body = request["hasPostData"] == true;
            NetworkEvent::Started {
                id,
                url: text(&request["url"]),
                writes: !matches!(request["method"].as_str()?, "GET" | "HEAD" | "OPTIONS"),
                body: if has_body {
                    request["postData"].as_str().map(String::from)
                } else {
                    Some(String::new())
                },
            }
        }
        "responseReceived" => {
            let mut headers = params["response"]["headers"].as_object().into_iter().flatten();
            let retry_after = headers.find(|(name, _)| name.eq_ignore_ascii_case("retry-after"));
            NetworkEvent::Responded {
                id,
                status: params["response"]["status"].as_u64()?.try_into().ok()?,
                retry_after: retry_after
                    .and_then(|(_, value)| value.as_str()?.parse().ok())
                    .map(Duration::from_secs),
            }
        }
        "dataReceived" | "eventSourceMessageReceived" => NetworkEvent::Received { id },
        "loadingFinished" => NetworkEvent::Ended { id, error: None },
        "loadingFailed" => NetworkEvent::Ended {
            id,
            error: (params["canceled"] != true).then(|| text(&params["errorText"])),
        },
        "webSocketFrameSent" => NetworkEvent::SocketSent { text: text(&params["response"]["payloadData"]) },
        "webSocketFrameReceived" => NetworkEvent::SocketReceived,
        _ => return None,
    })
}
