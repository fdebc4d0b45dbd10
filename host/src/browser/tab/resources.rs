//! What a tab holds beside its own document: its frames, and files that its scripts may not read.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide::cdp::browser_protocol::{dom, fetch, io, network};
use chromiumoxide::cdp::js_protocol::runtime;
use serde_json::Value;

use super::{Tab, TabId, by_value, function_call, text};
use crate::browser::BrowserError;

/// Small enough that other tabs' commands do not queue behind one for long.
const PIECE_BYTES: i64 = 512 * 1024;

/// One frame of a tab, in which our script can be called as in the tab itself.
pub struct Frame(pub Tab);

impl Drop for Frame {
    fn drop(&mut self) {
        self.0.detach();
    }
}

/// While this lives, the tab's requests for documents wait unsent.
pub struct HeldNavigations(Tab);

impl Drop for HeldNavigations {
    fn drop(&mut self) {
        self.0.send_and_forget(fetch::DisableParams::default());
    }
}

/// A response that Chrome has fetched with the tab's session.
pub struct Resource {
    pub status: u16,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    tab: Tab,
    stream: Option<String>,
}

impl Tab {
    /// The frame whose element a function of our script returns, if it returns one.
    pub async fn frame(&self, function: &str, argument: Value) -> Result<Option<Frame>, BrowserError> {
        let call = runtime::CallFunctionOnParams {
            return_by_value: Some(false),
            ..function_call(self.world().await?, function, by_value(argument))
        };
        let object = text(&self.evaluate(call).await?["objectId"]);
        if object.is_empty() {
            return Ok(None);
        }
        let describe = dom::DescribeNodeParams { object_id: Some(object.into()), ..Default::default() };
        let frame = TabId(text(&self.send(describe).await?["node"]["frameId"]));
        let (cdp, script) = (&self.0.cdp, self.0.script);
        // A frame in a process of its own is a target, which Chrome makes only once it has been listed.
        cdp.tabs().await?;
        match Self::attach(cdp, &frame, script).await {
            Err(BrowserError::Refused(_)) => Self::attach_to_frame(cdp, self.id(), &frame, script).await,
            attached => attached,
        }
        .map(|frame| Some(Frame(frame)))
    }

    pub async fn hold_navigations(&self) -> Result<HeldNavigations, BrowserError> {
        let held = HeldNavigations(self.clone());
        let documents = fetch::RequestPattern {
            resource_type: Some(network::ResourceType::Document),
            ..Default::default()
        };
        self.send(fetch::EnableParams { patterns: Some(vec![documents]), ..Default::default() }).await?;
        Ok(held)
    }

    /// Runs a script of ours among the page's own.
    pub async fn run_in_page(&self, script: &'static str) -> Result<(), BrowserError> {
        self.evaluate(runtime::EvaluateParams::new(script)).await.map(drop)
    }

    /// Fetches an address as the page would for a picture, whether or not its origin lets scripts read it.
    pub async fn load_resource(&self, url: &str) -> Result<Resource, BrowserError> {
        let load = network::LoadNetworkResourceParams {
            frame_id: Some(self.id().0.clone().into()),
            url: url.into(),
            options: network::LoadNetworkResourceOptions { disable_cache: false, include_credentials: true },
        };
        let resource = &self.send(load).await?["resource"];
        let status = resource["httpStatusCode"].as_f64().unwrap_or_default() as u16;
        let stream = resource["stream"].as_str().map(String::from);
        if stream.is_none() && status < 400 {
            return Err(BrowserError::Unreachable(text(&resource["netErrorName"])));
        }
        let headers = resource["headers"].as_object().into_iter().flatten();
        let headers = headers.map(|(name, value)| (name.to_lowercase(), text(value))).collect();
        Ok(Resource { status, headers, tab: self.clone(), stream })
    }
}

impl Resource {
    /// Empty at the end.
    pub async fn next_piece(&self) -> Result<Vec<u8>, BrowserError> {
        let Some(stream) = &self.stream else { return Ok(Vec::new()) };
        let read = io::ReadParams { handle: stream.clone().into(), offset: None, size: Some(PIECE_BYTES) };
        let piece = self.tab.send(read).await?;
        let data = text(&piece["data"]);
        match piece["base64Encoded"] == true {
            true => BASE64_STANDARD.decode(data).map_err(|error| BrowserError::Refused(error.to_string())),
            false => Ok(data.into_bytes()),
        }
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        if let Some(stream) = self.stream.take() {
            self.tab.send_and_forget(io::CloseParams { handle: stream.into() });
        }
    }
}

/// The frame with this id, anywhere in a tree of frames.
pub(super) fn find_frame<'a>(tree: &'a Value, id: &TabId) -> Option<&'a Value> {
    let children = || tree["childFrames"].as_array()?.iter().find_map(|child| find_frame(child, id));
    Some(&tree["frame"]).filter(|frame| frame["id"] == *id.0).or_else(children)
}
