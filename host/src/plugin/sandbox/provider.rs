//! The `provider` world: its calls, and the `page` resource.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, Linker, Resource};

use self::tabcouncil::plugin::pages;
use super::call::StoreData;
use super::controls::{self, LinkedControls};
use super::decoder::{self, DecoderInstance, LinkedDecoder, ReportBuilder};
use super::describe::SiteBuilder;
use super::{Identity, Runtime};
use crate::model::{ControlOption, Failure, Outcome, Site, Tier};
use crate::plugin::{ElementInfo, PageAccess, PageError, PageOp, fault, one_line, site};

wasmtime::component::bindgen!({
    path: "../wit",
    world: "provider",
    imports: { default: async | trappable },
    exports: { default: async },
});

/// Enough to work a menu. With characters or modifiers, a hook could write a prompt or paste the clipboard.
const KEYS: [&str; 12] = [
    "Escape",
    "Enter",
    "Tab",
    "Space",
    "ArrowUp",
    "ArrowDown",
    "ArrowLeft",
    "ArrowRight",
    "Home",
    "End",
    "PageUp",
    "PageDown",
];
const SELECTOR_BYTES: usize = 16 << 10;

#[derive(Clone, Copy)]
pub enum Hook<'a> {
    Prepare,
    SelectTier(Tier),
    RevealUpload,
    ReadPicker(&'a str),
    Choose { picker: &'a str, option: &'a str },
}

pub struct HookOutput {
    /// From `SelectTier`: the model's label.
    pub label: String,
    /// From `ReadPicker`.
    pub options: Vec<ControlOption>,
}

#[derive(Default)]
pub struct ProviderCall {
    pub(super) draft: SiteBuilder,
    pub(super) options: Vec<ControlOption>,
    pub(super) report: ReportBuilder,
    page: Option<(Arc<dyn PageAccess>, Vec<String>)>,
    /// Set once the tab has gone or left its origins. It decides the outcome, whatever the guest makes of it.
    cut_off: Option<PageError>,
}

pub struct ProviderGuest {
    pub identity: Identity,
    pub site: Site,
    runtime: Arc<Runtime>,
    linked: LinkedProvider,
}

/// A component's `provider` world, and each optional export that it has.
pub(super) struct LinkedProvider {
    hooks: ProviderPre<StoreData<ProviderCall>>,
    decoder: Option<LinkedDecoder>,
    controls: Option<LinkedControls>,
}

pub(super) fn linker(engine: &Engine) -> wasmtime::Result<Linker<StoreData<ProviderCall>>> {
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    Provider::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    decoder::add_to_linker(&mut linker)?;
    controls::add_to_linker(&mut linker)?;
    Ok(linker)
}

impl ProviderGuest {
    pub(super) fn link(runtime: &Runtime, component: &Component) -> wasmtime::Result<LinkedProvider> {
        let linked = runtime.providers.instantiate_pre(component)?;
        Ok(LinkedProvider {
            decoder: decoder::link(&linked)?,
            controls: controls::link(&linked)?,
            hooks: ProviderPre::new(linked)?,
        })
    }

    pub(super) async fn describe(
        runtime: Arc<Runtime>,
        linked: LinkedProvider,
        digest: &str,
    ) -> Result<Self, String> {
        let (mut store, monitor) = runtime.store(ProviderCall::default());
        let call = async {
            let instance = linked.hooks.instantiate_async(&mut store).await?;
            instance
                .tabcouncil_plugin_provider_plugin()
                .call_describe(&mut store, Resource::new_borrow(0))
                .await
        };
        let said = monitor.watch("describe", call).await?;
        let (mut site, unknown) = store.into_data().scope.draft.finish()?;
        let identity = Identity::new(said.name, &said.version, digest, unknown)?;
        (site.name, site.version) = (identity.name.clone(), identity.version.clone());
        if site.layouts.is_empty() {
            return Err("it describes no layout".into());
        }
        if site.start_url.is_empty() && site.name != site::GENERIC {
            return Err("it sets no start_url".into());
        }
        if linked.controls.is_none() && !site.pickers.is_empty() {
            return Err("it declares a picker, but does not export controls-plugin".into());
        }
        site::settle(&mut site)?;
        Ok(Self { identity, site, runtime, linked })
    }

    /// `None` if it has no decoder. The error says how that misbehaved.
    pub async fn start_decoder(&self, prompt: &str) -> Option<Result<DecoderInstance, String>> {
        Some(DecoderInstance::start(self.runtime.clone(), self.linked.decoder.as_ref()?, prompt).await)
    }

    pub async fn run(
        &self,
        hook: Hook<'_>,
        page: Arc<dyn PageAccess>,
        site: &Site,
    ) -> Result<HookOutput, Failure> {
        let scope = ProviderCall { page: Some((page, site.origins.clone())), ..ProviderCall::default() };
        let (mut store, monitor) = self.runtime.store(scope);
        let ended = monitor.watch(hook.name(), self.linked.call(hook, &mut store)).await;
        let ProviderCall { cut_off, options, .. } = store.into_data().scope;
        match (cut_off, ended) {
            (Some(PageError::Lost(detail)), _) => Err(Failure::new(Outcome::BrowserLost, detail)),
            (Some(origin), _) => Err(fault(
                &site.name,
                &format!("{} was refused the page, which had gone to {origin}", hook.name()),
            )),
            (None, Err(reason)) => Err(fault(&site.name, &reason)),
            (None, Ok(Err(error))) => Err(hook.failure(&site.name, &error)),
            (None, Ok(Ok(label))) => Ok(HookOutput { label: one_line(&label, 200), options }),
        }
    }
}

impl LinkedProvider {
    async fn call(
        &self,
        hook: Hook<'_>,
        store: &mut wasmtime::Store<StoreData<ProviderCall>>,
    ) -> PageResult<String> {
        let page = Resource::new_borrow(0);
        let controls = || self.controls.as_ref().ok_or_else(|| wasmtime::format_err!("it has no pickers"));
        let done = match hook {
            Hook::Prepare => {
                let instance = self.hooks.instantiate_async(&mut *store).await?;
                instance.tabcouncil_plugin_provider_plugin().call_prepare(store, page).await?
            }
            Hook::SelectTier(tier) => {
                let instance = self.hooks.instantiate_async(&mut *store).await?;
                let guest = instance.tabcouncil_plugin_provider_plugin();
                return guest.call_select_tier(store, page, &tier.to_string()).await;
            }
            Hook::RevealUpload => {
                let instance = self.hooks.instantiate_async(&mut *store).await?;
                instance.tabcouncil_plugin_provider_plugin().call_reveal_upload(store, page).await?
            }
            Hook::ReadPicker(picker) => {
                let instance = controls()?.instantiate_async(&mut *store).await?;
                let guest = instance.tabcouncil_plugin_controls_plugin();
                guest.call_read_picker(store, page, picker, Resource::new_borrow(0)).await?
            }
            Hook::Choose { picker, option } => {
                let instance = controls()?.instantiate_async(&mut *store).await?;
                instance.tabcouncil_plugin_controls_plugin().call_choose(store, page, picker, option).await?
            }
        };
        Ok(done.map(|()| String::new()))
    }
}

impl Hook<'_> {
    fn name(self) -> &'static str {
        match self {
            Self::Prepare => "prepare",
            Self::SelectTier(_) => "select_tier",
            Self::RevealUpload => "reveal_upload",
            Self::ReadPicker(_) => "read_picker",
            Self::Choose { .. } => "choose",
        }
    }

    fn failure(self, plugin: &str, error: &pages::Error) -> Failure {
        let message = one_line(&error.message, 500);
        let outcome = match (error.kind.as_str(), self) {
            ("signed_out", _) => Outcome::SignedOut,
            ("challenge", _) => Outcome::Challenge,
            ("rate_limited", _) => Outcome::RateLimited,
            ("site_error", _) => Outcome::SiteError,
            ("model_unavailable", _)
            | (_, Self::SelectTier(_) | Self::ReadPicker(_) | Self::Choose { .. }) => {
                Outcome::ModelUnavailable
            }
            ("page_changed" | "not_found" | "timeout", _) => Outcome::PageChanged,
            _ => return fault(plugin, &format!("{} failed: {message}", self.name())),
        };
        Failure::new(outcome, message)
    }
}

type PageResult<T = ()> = wasmtime::Result<Result<T, pages::Error>>;

impl StoreData<ProviderCall> {
    async fn perform(&mut self, op: PageOp) -> Result<Vec<ElementInfo>, PageError> {
        if let Some(error) = &self.scope.cut_off {
            return Err(error.clone());
        }
        let (page, origins) = self.scope.page.as_ref().ok_or_else(|| PageError::Other("no page".into()))?;
        check(&op)?;
        self.on_page.store(true, Ordering::Relaxed);
        let result = page.perform(origins, op).await;
        self.on_page.store(false, Ordering::Relaxed);
        if let Err(error @ (PageError::Lost(_) | PageError::OriginDenied(_))) = &result {
            self.scope.cut_off = Some(error.clone());
        }
        result
    }

    async fn act(&mut self, op: PageOp) -> PageResult {
        Ok(self.perform(op).await.map(drop).map_err(pages::Error::from))
    }
}

fn check(op: &PageOp) -> Result<(), PageError> {
    match op {
        PageOp::Press { key } if KEYS.contains(&key.as_str()) => Ok(()),
        PageOp::Press { .. } => Err(PageError::Other(format!("a plugin may press only {}", KEYS.join(", ")))),
        PageOp::Query { selector }
        | PageOp::Click { selector, .. }
        | PageOp::Hover { selector, .. }
        | PageOp::Focus { selector, .. }
        | PageOp::Wait { selector, .. } => match selector.len() {
            ..=SELECTOR_BYTES => Ok(()),
            _ => Err(PageError::Other("the selector is longer than 16 KiB".into())),
        },
    }
}

impl From<PageError> for pages::Error {
    fn from(error: PageError) -> Self {
        let kind = match error {
            PageError::OriginDenied(_) => "origin_denied",
            PageError::NotFound(_) => "not_found",
            PageError::Timeout(_) => "timeout",
            PageError::Lost(_) => "lost",
            PageError::Other(_) => "other",
        };
        Self { kind: kind.into(), message: error.to_string() }
    }
}

impl self::tabcouncil::plugin::types::Host for StoreData<ProviderCall> {}

impl pages::Host for StoreData<ProviderCall> {}

impl pages::HostPage for StoreData<ProviderCall> {
    async fn query(&mut self, _: Resource<pages::Page>, selector: String) -> PageResult<Vec<pages::Element>> {
        let convert =
            |ElementInfo { text, attributes, visible }| pages::Element { text, attributes, visible };
        let found = self.perform(PageOp::Query { selector }).await;
        Ok(found.map(|found| found.into_iter().map(convert).collect()).map_err(pages::Error::from))
    }

    async fn click(&mut self, _: Resource<pages::Page>, selector: String, index: u32) -> PageResult {
        self.act(PageOp::Click { selector, index }).await
    }

    async fn hover(&mut self, _: Resource<pages::Page>, selector: String, index: u32) -> PageResult {
        self.act(PageOp::Hover { selector, index }).await
    }

    async fn focus(&mut self, _: Resource<pages::Page>, selector: String, index: u32) -> PageResult {
        self.act(PageOp::Focus { selector, index }).await
    }

    async fn press(&mut self, _: Resource<pages::Page>, key: String) -> PageResult {
        self.act(PageOp::Press { key }).await
    }

    async fn wait(
        &mut self,
        _: Resource<pages::Page>,
        selector: String,
        present: bool,
        ms: u32,
    ) -> PageResult {
        self.act(PageOp::Wait { selector, present, timeout: Duration::from_millis(ms.into()) }).await
    }

    async fn pause(&mut self, _: Resource<pages::Page>, ms: u32) -> wasmtime::Result<()> {
        self.on_page.store(true, Ordering::Relaxed);
        tokio::time::sleep(Duration::from_millis(ms.into())).await;
        self.on_page.store(false, Ordering::Relaxed);
        Ok(())
    }

    async fn drop(&mut self, _: Resource<pages::Page>) -> wasmtime::Result<()> {
        Ok(())
    }
}
