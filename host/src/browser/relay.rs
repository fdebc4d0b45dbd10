//! Shares Chrome's one debugging pipe among the hosts that connect to a private socket.
//!
//! Each client gets a browser session of its own. Detaching that when the client leaves undoes all that it set up, as
//! closing a WebSocket would, so a killed host leaves its tabs as ordinary ones.

use std::collections::HashMap;

use interprocess::local_socket::tokio::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::cdp::SESSION_NOT_FOUND;
use super::transport::{Incoming, Outgoing, read_messages, write_messages};
use crate::platform::{Listener, Stream};

/// All that routing needs. The rest of a message is passed on unparsed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    id: Option<u32>,
    method: Option<String>,
    session_id: Option<String>,
}

/// A client's message, or `None` when it has left, with the id of its browser session.
type FromClient = (String, Option<Vec<u8>>);

struct Relay {
    chrome: Outgoing,
    calls: u32,
    /// Clients whose browser session has been asked for, by the id of that call.
    joining: HashMap<u32, Stream>,
    /// By browser session.
    clients: HashMap<String, Outgoing>,
    /// For every open session, the browser session that it belongs to.
    owners: HashMap<String, String>,
    from_clients: mpsc::UnboundedSender<FromClient>,
}

/// Returns when Chrome has closed its pipe.
pub async fn serve(listener: Listener, mut from_chrome: Incoming, chrome: Outgoing) {
    let (from_clients, mut client_messages) = mpsc::unbounded_channel();
    let (joining, clients, owners) = Default::default();
    let mut relay = Relay { chrome, calls: 0, joining, clients, owners, from_clients };
    loop {
        tokio::select! {
            message = from_chrome.next_segment() => match message {
                Ok(Some(message)) => relay.pass_to_client(message),
                _ => return,
            },
            Some((client, message)) = client_messages.recv() => match message {
                Some(message) => relay.pass_to_chrome(&client, &message),
                None => relay.remove(&client),
            },
            Ok(stream) = listener.accept() => {
                let id = relay.call("Target.attachToBrowserTarget", &json!({}));
                relay.joining.insert(id, stream);
            }
        }
    }
}

fn send(to: &Outgoing, message: &Value) {
    let _ = to.send(message.to_string().into_bytes());
}

/// The session that a small message tells of, in its `result` or its `params`.
fn session_in(message: &[u8], field: &str) -> Option<String> {
    Some(serde_json::from_slice::<Value>(message).ok()?[field]["sessionId"].as_str()?.into())
}

impl Relay {
    fn call(&mut self, method: &str, params: &Value) -> u32 {
        self.calls += 1;
        send(&self.chrome, &json!({ "id": self.calls, "method": method, "params": params }));
        self.calls
    }

    fn add(&mut self, stream: Stream, session: String) {
        let (reader, writer) = tokio::io::split(stream);
        self.clients.insert(session.clone(), write_messages(writer));
        self.owners.insert(session.clone(), session.clone());
        let (mut incoming, from_clients) = (read_messages(reader), self.from_clients.clone());
        tokio::spawn(async move {
            while let Ok(Some(message)) = incoming.next_segment().await {
                let _ = from_clients.send((session.clone(), Some(message)));
            }
            let _ = from_clients.send((session, None));
        });
    }

    fn remove(&mut self, client: &str) {
        self.clients.remove(client);
        self.owners.retain(|_, owner| owner != client);
        self.call("Target.detachFromTarget", &json!({ "sessionId": client }));
    }

    fn pass_to_chrome(&self, client: &str, message: &[u8]) {
        let Ok(mut call) = serde_json::from_slice::<serde_json::Map<_, _>>(message) else { return };
        let session = call.entry("sessionId").or_insert_with(|| client.into());
        if session.as_str().and_then(|session| self.owners.get(session)).is_some_and(|owner| owner == client)
        {
            send(&self.chrome, &call.into());
        } else if let Some(client) = self.clients.get(client) {
            // Chrome's own reply would name no session, and so could not be routed.
            let error = json!({ "code": SESSION_NOT_FOUND, "message": "the session has ended" });
            send(client, &json!({ "id": call.get("id"), "error": error }));
        }
    }

    fn pass_to_client(&mut self, message: Vec<u8>) {
        let Ok(Envelope { id, method, session_id }) = serde_json::from_slice(&message) else { return };
        let Some(session) = session_id else {
            if let Some(id) = id.filter(|id| self.joining.contains_key(id))
                && let Some(session) = session_in(&message, "result")
                && let Some(stream) = self.joining.remove(&id)
            {
                self.add(stream, session);
            }
            return;
        };
        let Some(owner) = self.owners.get(&session).cloned() else { return };
        match method.as_deref() {
            Some("Target.attachedToTarget") => {
                self.owners.extend(session_in(&message, "params").map(|child| (child, owner.clone())));
            }
            Some("Target.detachedFromTarget") => {
                self.owners.remove(&session_in(&message, "params").unwrap_or_default());
            }
            _ => {}
        }
        if let Some(client) = self.clients.get(&owner) {
            let _ = client.send(message);
        }
    }
}
