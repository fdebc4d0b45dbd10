//! A tab that we opened: its address, its events, and our script in a world that the page cannot see.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::{dom, emulation, log, network, page, target};
use chromiumoxide::cdp::js_protocol::runtime;
use parking_lot::Mutex;
use regex_lite::Regex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::mpsc;

use super::cdp::{BrowserError, Cdp};

mod bodies;
mod events;
mod resources;

pub use bodies::{Bodies, BodyEvent};
use events::TabState;
pub use events::{NetworkEvent, TabEvent};
use resources::find_frame;
pub use resources::{Frame, Resource};

const WORLD: &str = "tabcouncil";
const BINDING: &str = "tabcouncilPush";
/// A request's body is reported up to this size.
const BODY_BYTES: i64 = 4096;
/// Chrome keeps this much of a wanted response, which may have ended before it could be asked to stream it.
const RESPONSE_BUFFER_BYTES: i64 = 16 << 20;
/// A page that has just loaded opens its channels within this time.
const CHANNELS_OPEN: Duration = Duration::from_secs(5);

/// Chrome has already had the response by then, so only a hung tab takes this long to show the document.
const LOAD_TIMEOUT: Duration = Duration::from_secs(30);
/// A navigation ends within a few seconds, and most closes work at the first try.
const CLOSE_RETRY_MS: [u64; 5] = [20, 100, 400, 1000, 2000];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TabId(String);

/// Ends when the tab or the connection does; [`Tab::loss`] then says which.
pub type TabEvents = mpsc::UnboundedReceiver<TabEvent>;

#[derive(Clone)]
pub struct Tab(Arc<Attached>);

struct Attached {
    cdp: Cdp,
    id: TabId,
    session: String,
    /// An expression whose value is an object of functions.
    script: &'static str,
    state: Arc<Mutex<TabState>>,
}

impl Cdp {
    /// Opens a tab without attaching to it. Only one that the person asked for may be in front.
    pub async fn open_tab(&self, url: &str, in_front: bool) -> Result<TabId, BrowserError> {
        let create = target::CreateTargetParams {
            background: Some(!in_front),
            ..target::CreateTargetParams::new(url)
        };
        Ok(TabId(text(&self.call(None, create).await?["targetId"])))
    }

    /// Every tab and its address. Listing disturbs none of them.
    pub async fn tabs(&self) -> Result<Vec<(TabId, String)>, BrowserError> {
        let listing = self.call(None, target::GetTargetsParams::default()).await?;
        let pages =
            listing["targetInfos"].as_array().into_iter().flatten().filter(|info| info["type"] == "page");
        Ok(pages.map(|info| (TabId(text(&info["targetId"])), text(&info["url"]))).collect())
    }

    /// `None` once the tab has gone.
    pub async fn tab_url(&self, id: &TabId) -> Option<String> {
        self.tab_info(id, "url").await.ok()
    }

    /// Names the tab's profile, for as long as that profile stays open.
    pub(super) async fn tab_context(&self, id: &TabId) -> Result<String, BrowserError> {
        self.tab_info(id, "browserContextId").await
    }

    async fn tab_info(&self, id: &TabId, field: &str) -> Result<String, BrowserError> {
        let ask = target::GetTargetInfoParams { target_id: Some(id.0.clone().into()) };
        Ok(text(&self.call(None, ask).await?["targetInfo"][field]))
    }

    /// Gives the session in which the tab takes commands.
    pub(super) async fn attach_to(&self, id: &TabId) -> Result<String, BrowserError> {
        let attach = target::AttachToTargetParams { target_id: id.0.clone().into(), flatten: Some(true) };
        Ok(text(&self.call(None, attach).await?["sessionId"]))
    }

    pub async fn raise_tab(&self, id: &TabId) -> Result<(), BrowserError> {
        self.call(None, target::ActivateTargetParams::new(id.0.clone())).await.map(drop)
    }

    /// A tab that is navigating reports that it closed and stays, so this asks until it has gone.
    pub async fn close_tab(&self, id: &TabId) {
        for pause in CLOSE_RETRY_MS {
            if self.call(None, target::CloseTargetParams::new(id.0.clone())).await.is_err() {
                return;
            }
            tokio::time::sleep(Duration::from_millis(pause)).await;
        }
    }
}

impl Tab {
    pub async fn attach(cdp: &Cdp, id: &TabId, script: &'static str) -> Result<Self, BrowserError> {
        Self::attach_to_frame(cdp, id, id, script).await
    }

    /// A tab's main frame has the tab's own id.
    async fn attach_to_frame(
        cdp: &Cdp,
        target: &TabId,
        id: &TabId,
        script: &'static str,
    ) -> Result<Self, BrowserError> {
        let session = cdp.attach_to(target).await?;
        let state = TabState::track(cdp, &session, &id.0);
        let tab = Self(Arc::new(Attached { cdp: cdp.clone(), id: id.clone(), session, script, state }));
        tab.send_and_forget(page::EnableParams::default());
        tab.send_and_forget(runtime::EnableParams::default());
        tab.send_and_forget(runtime::AddBindingParams {
            name: BINDING.into(),
            execution_context_name: Some(WORLD.into()),
        });
        let tree = &tab.send(page::GetFrameTreeParams::default()).await?["frameTree"];
        tab.0.state.lock().set_address(find_frame(tree, id).unwrap_or(&Value::Null));
        Ok(tab)
    }

    pub fn id(&self) -> &TabId {
        &self.0.id
    }

    pub fn url(&self) -> String {
        self.0.state.lock().url.clone()
    }

    pub fn loads(&self) -> usize {
        self.0.state.lock().loads
    }

    /// Why the tab can no longer be used, if so.
    pub fn loss(&self) -> Option<BrowserError> {
        if self.0.cdp.is_open() { self.0.state.lock().loss.clone() } else { Some(BrowserError::Disconnected) }
    }

    /// Makes a background tab behave as if it were in front: without this it drops keys and stops painting.
    /// `wanted` matches the addresses of the responses and sockets that [`Tab::read_bodies`] is to give.
    pub fn wake(&self, wanted: Vec<Regex>) -> TabEvents {
        let buffer = if wanted.is_empty() { 0 } else { RESPONSE_BUFFER_BYTES };
        let events = {
            let mut state = self.0.state.lock();
            state.bodies.wanted = wanted;
            state.subscribe()
        };
        self.send_and_forget(network::EnableParams {
            max_total_buffer_size: Some(2 * buffer),
            max_resource_buffer_size: Some(buffer),
            max_post_data_size: Some(BODY_BYTES),
            ..Default::default()
        });
        self.send_and_forget(emulation::SetFocusEmulationEnabledParams::new(true));
        self.send_and_forget(page::StartScreencastParams {
            format: Some(page::StartScreencastFormat::Jpeg),
            quality: Some(1),
            max_width: Some(16),
            max_height: Some(16),
            every_nth_frame: None,
        });
        self.send_and_forget(page::SetInterceptFileChooserDialogParams::new(true));
        events
    }

    /// Leaves an ordinary background tab, which costs nothing and which the person can use.
    pub fn rest(&self) {
        self.0.state.lock().unsubscribe();
        self.send_and_forget(page::SetInterceptFileChooserDialogParams::new(false));
        self.send_and_forget(page::StopScreencastParams::default());
        self.send_and_forget(emulation::SetFocusEmulationEnabledParams::new(false));
        let wants_bodies = !self.0.state.lock().bodies.wanted.is_empty();
        let Some(runtime) = tokio::runtime::Handle::try_current().ok().filter(|_| wants_bodies) else {
            return self.send_and_forget(network::DisableParams::default());
        };
        let tab = Arc::downgrade(&self.0);
        runtime.spawn(async move {
            tokio::time::sleep(CHANNELS_OPEN).await;
            let Some(tab) = tab.upgrade().map(Self) else { return };
            // The lock is held, so that this cannot overtake a later `wake`.
            let state = tab.0.state.lock();
            if !state.needs_network_events() {
                tab.send_and_forget(network::DisableParams::default());
            }
        });
    }

    /// The wanted responses, both those that are open and those to come, until the tab rests. `None` if none is wanted.
    pub fn read_bodies(&self) -> Option<Bodies> {
        let bodies = &mut self.0.state.lock().bodies;
        (!bodies.wanted.is_empty()).then(|| bodies.begin_reading(self))
    }

    /// The addresses of this document's requests that have failed, even before we attached. They come from Chrome's
    /// log for the tab, so this is `None` if that cannot be read or the page has cleared it.
    pub async fn failed_requests(&self) -> Option<Vec<String>> {
        // Chrome sends the entries that it has kept before it replies.
        self.send(log::EnableParams::default()).await.ok()?;
        self.send_and_forget(log::DisableParams::default());
        let mut state = self.0.state.lock();
        let failed = std::mem::take(&mut state.failed_requests);
        (!state.log_cleared).then_some(failed)
    }

    pub fn detach(&self) {
        let session_id = Some(self.0.session.clone().into());
        self.0.cdp.send_and_forget(None, target::DetachFromTargetParams { session_id });
    }

    /// Returns once a new document has taken the place of the old, so that nothing stale can be read.
    pub async fn load(&self, url: &str) -> Result<(), BrowserError> {
        let page_of = |url: &str| url.split('#').next().map(String::from);
        // To the same address but for its fragment, a browser would only scroll.
        if url.contains('#') && page_of(url) == page_of(&self.url()) {
            self.navigate("about:blank").await?;
        }
        self.navigate(url).await
    }

    async fn navigate(&self, url: &str) -> Result<(), BrowserError> {
        let mut documents = self.0.state.lock().documents.subscribe();
        let result = self.send(page::NavigateParams::new(url)).await.map_err(|error| match error {
            BrowserError::Unanswered(_) => BrowserError::Unreachable(format!("{url} does not answer")),
            other => other,
        })?;
        if let Some(error) = result["errorText"].as_str().filter(|error| !error.is_empty()) {
            return Err(BrowserError::Unreachable(format!("{error} at {url}")));
        }
        let arrival = tokio::time::timeout(LOAD_TIMEOUT, documents.changed()).await;
        arrival.map(drop).map_err(|_| BrowserError::Unreachable(format!("{url} does not load")))?;
        self.loss().map_or(Ok(()), Err)
    }

    /// Calls a function of our script. The argument travels as data, never as source.
    pub async fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        argument: Value,
    ) -> Result<T, BrowserError> {
        self.invoke(function, by_value(argument)).await
    }

    /// Calls a function if our script is in the page, and never puts it there. None if the call fails.
    pub async fn call_if_present<T: DeserializeOwned>(&self, function: &str, argument: Value) -> Option<T> {
        let world = self.0.state.lock().world?;
        let mut result = self.evaluate(function_call(world, function, by_value(argument))).await.ok()?;
        serde_json::from_value(result["value"].take()).ok()
    }

    /// Calls a function that takes no argument, if our script is in the page, and does not wait for it.
    pub fn tell(&self, function: &str) {
        let world = self.0.state.lock().world;
        if let Some(world) = world {
            self.send_and_forget(function_call(world, function, by_value(Value::Null)));
        }
    }

    /// Calls a function with the input that last tried to open a file chooser. `None` if none has.
    pub async fn call_with_file_chooser<T: DeserializeOwned>(
        &self,
        function: &str,
    ) -> Result<Option<T>, BrowserError> {
        let Some(node) = self.0.state.lock().file_chooser.take() else { return Ok(None) };
        let resolve = dom::ResolveNodeParams {
            backend_node_id: Some(dom::BackendNodeId::new(node)),
            execution_context_id: Some(runtime::ExecutionContextId::new(self.world().await?)),
            ..Default::default()
        };
        let object_id = Some(text(&self.evaluate_raw(resolve).await?["object"]["objectId"]).into());
        self.invoke(function, runtime::CallArgument { object_id, ..Default::default() }).await
    }

    async fn invoke<T: DeserializeOwned>(
        &self,
        function: &str,
        argument: runtime::CallArgument,
    ) -> Result<T, BrowserError> {
        let result = async { self.evaluate(function_call(self.world().await?, function, argument)).await };
        let result = result.await;
        if result == Err(BrowserError::Navigated) {
            self.0.state.lock().world = None;
        }
        serde_json::from_value(result?["value"].take())
            .map_err(|error| BrowserError::Script(error.to_string()))
    }

    /// Puts our script into the page on first use, so a page that we only pass through never gets it.
    async fn world(&self) -> Result<i64, BrowserError> {
        let documents = {
            let state = self.0.state.lock();
            if let Some(world) = state.world {
                return Ok(world);
            }
            state.documents.subscribe()
        };
        let mut create = page::CreateIsolatedWorldParams::new(self.0.id.0.clone());
        create.world_name = Some(WORLD.into());
        let world = self.evaluate_raw(create).await?["executionContextId"].as_i64().unwrap_or_default();
        let mut install =
            runtime::EvaluateParams::new(format!("void (globalThis.{WORLD} ??= {})", self.0.script));
        install.context_id = Some(runtime::ExecutionContextId::new(world));
        self.evaluate(install).await?;
        let mut state = self.0.state.lock();
        if documents.has_changed().unwrap_or(true) {
            return Err(BrowserError::Navigated);
        }
        state.world = Some(world);
        Ok(world)
    }

    async fn evaluate(&self, command: impl Command) -> Result<Value, BrowserError> {
        let mut reply = self.evaluate_raw(command).await?;
        let Some(thrown) = reply.get("exceptionDetails") else { return Ok(reply["result"].take()) };
        let description = thrown["exception"]["description"].as_str().unwrap_or("an exception");
        // Contexts are numbered by process, so after a navigation our number can be another world's.
        if description.contains(&format!("{WORLD} is not defined")) {
            return Err(BrowserError::Navigated);
        }
        Err(BrowserError::Script(description.lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ")))
    }

    async fn evaluate_raw(&self, command: impl Command) -> Result<Value, BrowserError> {
        const GONE: [&str; 5] = ["context", "navigated", "No frame", "collected", "active page"];
        self.send(command).await.map_err(|error| match error {
            BrowserError::Refused(why) if GONE.iter().any(|word| why.contains(word)) => {
                BrowserError::Navigated
            }
            other => other,
        })
    }

    pub(super) fn send<C: Command>(
        &self,
        command: C,
    ) -> impl Future<Output = Result<Value, BrowserError>> + use<C> {
        self.0.cdp.call(Some(&self.0.session), command)
    }

    pub(super) fn send_and_forget(&self, command: impl Command) {
        self.0.cdp.send_and_forget(Some(&self.0.session), command);
    }
}

fn by_value(value: Value) -> runtime::CallArgument {
    runtime::CallArgument { value: Some(value), ..Default::default() }
}

fn function_call(
    world: i64,
    function: &str,
    argument: runtime::CallArgument,
) -> runtime::CallFunctionOnParams {
    runtime::CallFunctionOnParams {
        arguments: Some(vec![argument]),
        execution_context_id: Some(runtime::ExecutionContextId::new(world)),
        return_by_value: Some(true),
        await_promise: Some(true),
        ..runtime::CallFunctionOnParams::new(format!("(argument) => {WORLD}.{function}(argument)"))
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}
