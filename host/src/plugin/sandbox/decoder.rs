//! The optional `decoder` world: an instance that lasts for one turn, and the `report` resource.

use std::sync::Arc;
use std::time::Duration;

use wasmtime::component::{HasSelf, InstancePre, Linker, Resource, ResourceAny};
use wasmtime::{Result, Store};

use self::tabcouncil::plugin::responses::{self, Report};
use super::call::StoreData;
use super::provider::ProviderCall;
use super::{Runtime, exports_interface};
use crate::clock::Clock;
use crate::model::limits::{MIB, PLUGIN_CPU_PER_CALL};
use crate::model::{Outcome, Quota, Source};
use crate::plugin::{DecodedResponse, ResponseEnd, one_line, origin_of};

wasmtime::component::bindgen!({
    path: "../wit",
    world: "decoder",
    imports: { default: trappable },
    exports: { default: async },
});

/// Many times what the built-in decoders need for a MiB of the smallest events.
const CPU_PER_MIB: Duration = Duration::from_secs(1);
/// Covers the fixed cost of a call, which is some microseconds.
const CPU_PER_CHUNK: Duration = Duration::from_millis(2);
/// Enough to copy out the largest answer.
const CPU_PER_READ: Duration = Duration::from_millis(250);
/// No allowance takes longer than a month to return, so a later time is a mistake.
const LONGEST_RETRY: Duration = Duration::from_hours(31 * 24);
const MOST_SOURCES: usize = 1000;
const MOST_QUOTAS: usize = 32;
const URL_BYTES: usize = 8 << 10;

type State = StoreData<ProviderCall>;
pub(super) type LinkedDecoder = DecoderPre<State>;

pub(super) fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    Decoder::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

/// `None` for a provider that has no decoder.
pub(super) fn link(linked: &InstancePre<State>) -> Result<Option<LinkedDecoder>> {
    exports_interface(linked.component(), "decoder-plugin")
        .then(|| DecoderPre::new(linked.clone()))
        .transpose()
}

#[derive(Clone, Copy)]
pub enum DecoderCall<'a> {
    Feed { response: u32, url: &'a str, bytes: &'a [u8] },
    Close { response: u32 },
    Read,
}

impl DecoderCall<'_> {
    fn cpu_allowance(self) -> Duration {
        match self {
            Self::Feed { bytes, .. } => CPU_PER_CHUNK + CPU_PER_MIB.mul_f64(bytes.len() as f64 / MIB as f64),
            Self::Close { .. } | Self::Read => CPU_PER_READ,
        }
    }
}

pub struct DecoderInstance {
    runtime: Arc<Runtime>,
    store: Store<State>,
    bindings: Decoder,
    handle: ResourceAny,
    /// Each call adds its allowance, and takes what it used. A limit for each call alone would let a decoder that is
    /// slow on every chunk hold up the turn.
    spare_cpu: Duration,
}

impl DecoderInstance {
    pub(super) async fn start(
        runtime: Arc<Runtime>,
        linked: &LinkedDecoder,
        prompt: &str,
    ) -> Result<Self, String> {
        let (mut store, monitor) = runtime.store(ProviderCall::default());
        let call = async {
            let bindings = linked.instantiate_async(&mut store).await?;
            let guest = bindings.tabcouncil_plugin_decoder_plugin().turn_decoder();
            let handle = guest.call_constructor(&mut store, prompt).await?;
            Result::Ok((bindings, handle))
        };
        let (bindings, handle) = monitor.watch("decoder", call).await?;
        Ok(Self { runtime, store, bindings, handle, spare_cpu: PLUGIN_CPU_PER_CALL })
    }

    /// Returns what the guest reported during this call. The error says how it misbehaved.
    pub async fn call(&mut self, call: DecoderCall<'_>) -> Result<DecodedResponse, String> {
        let Self { runtime, store, bindings, handle, spare_cpu } = self;
        let monitor = runtime.monitor(store);
        let guest = bindings.tabcouncil_plugin_decoder_plugin().turn_decoder();
        let running = async {
            let (store, report) = (&mut *store, Resource::new_borrow(0));
            match call {
                DecoderCall::Feed { response, url, bytes } => {
                    guest.call_feed(store, *handle, response, url, bytes, report).await
                }
                DecoderCall::Close { response } => guest.call_close(store, *handle, response, report).await,
                DecoderCall::Read => guest.call_read(store, *handle, report).await,
            }
        };
        let limit = *spare_cpu + call.cpu_allowance();
        let ((), used) = monitor.watch_within("decoder", limit, running).await?;
        *spare_cpu = limit.saturating_sub(used).min(PLUGIN_CPU_PER_CALL);
        Ok(std::mem::take(&mut store.data_mut().scope.report).finish())
    }
}

/// Collects what a decoder says during one call.
#[derive(Default)]
pub struct ReportBuilder {
    decoded: DecodedResponse,
    retry_after: Option<Duration>,
}

impl ReportBuilder {
    fn finish(mut self) -> DecodedResponse {
        if let Some(end) = self.decoded.end.as_mut().filter(|end| end.outcome == Outcome::RateLimited) {
            end.retry_after = self.retry_after.filter(|wait| !wait.is_zero() && *wait <= LONGEST_RETRY);
        }
        self.decoded
    }
}

impl responses::Host for State {}

impl responses::HostReport for State {
    fn set_text(&mut self, _: Resource<Report>, text: String) -> Result<()> {
        self.scope.report.decoded.text = Some(text);
        Ok(())
    }

    fn set_reasoning(&mut self, _: Resource<Report>, reasoning: String) -> Result<()> {
        self.scope.report.decoded.reasoning = Some(reasoning).filter(|text| !text.trim().is_empty());
        Ok(())
    }

    fn add_source(&mut self, _: Resource<Report>, title: String, url: String) -> Result<()> {
        let sources = &mut self.scope.report.decoded.sources;
        let is_web_page = url.len() <= URL_BYTES
            && !url.contains(|c: char| c.is_whitespace() || c.is_control())
            && origin_of(&url).is_ok();
        if is_web_page && sources.len() < MOST_SOURCES && !sources.iter().any(|known| known.url == url) {
            sources.push(Source { title: one_line(&title, 300), url });
        }
        Ok(())
    }

    fn set_model(&mut self, _: Resource<Report>, name: String) -> Result<()> {
        self.scope.report.decoded.model = Some(one_line(&name, 200)).filter(|name| !name.is_empty());
        Ok(())
    }

    fn add_quota(
        &mut self,
        _: Resource<Report>,
        name: String,
        used_percent: Option<f64>,
        remaining: Option<u64>,
        resets_at: Option<u64>,
    ) -> Result<()> {
        let quotas = &mut self.scope.report.decoded.quotas;
        let used_percent = used_percent.filter(|used| used.is_finite()).map(|used| used.clamp(0.0, 100.0));
        if quotas.len() < MOST_QUOTAS {
            quotas.push(Quota { name: one_line(&name, 64), used_percent, remaining, resets_at });
        }
        Ok(())
    }

    fn set_end(&mut self, _: Resource<Report>, kind: String, detail: String) -> Result<()> {
        let (outcome, usual_detail) = match kind.as_str() {
            "finished" => (Outcome::Answered, ""),
            "cut_short" => (Outcome::SiteError, "the site cut the answer short"),
            "refused" => (Outcome::Refused, "the site refused to answer"),
            "rate_limited" => (Outcome::RateLimited, "the account has reached a limit"),
            "too_long" => (Outcome::TooLong, "the prompt or the chat is too long"),
            "model_unavailable" => (Outcome::ModelUnavailable, "the model is not available"),
            "signed_out" => (Outcome::SignedOut, "the site asks for a sign-in"),
            "challenge" => (Outcome::Challenge, "the site asks for a human check"),
            _ => (Outcome::SiteError, "the site reported an error"),
        };
        let detail = one_line(if detail.trim().is_empty() { usual_detail } else { &detail }, 500);
        self.scope.report.decoded.end = Some(ResponseEnd { outcome, detail, retry_after: None });
        Ok(())
    }

    fn set_retry_after(&mut self, _: Resource<Report>, ms: u64) -> Result<()> {
        self.scope.report.retry_after = Some(Duration::from_millis(ms));
        Ok(())
    }

    fn set_retry_at(&mut self, report: Resource<Report>, ms: u64) -> Result<()> {
        self.set_retry_after(report, ms.saturating_sub(Clock::default().now()))
    }

    fn drop(&mut self, _: Resource<Report>) -> Result<()> {
        Ok(())
    }
}
