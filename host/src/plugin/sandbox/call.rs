//! One call into a guest, and the limits on it.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use wasmtime::component::ResourceTable;
use wasmtime::{ResourceLimiter, Store, UpdateDeadline, bail};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::Runtime;
use crate::model::limits::{MIB, PLUGIN_CPU_PER_CALL, PLUGIN_MEMORY_BYTES};
use crate::platform::thread_time;
use crate::plugin::one_line;

/// The most that a guest can hand to the host at once. Twice an answer, so that one fits as JSON.
const RETURNED_BYTES: usize = 16 * MIB;
/// Time that a call may spend neither working nor waiting for the page. A healthy guest spends none.
const IDLE_LIMIT: Duration = Duration::from_secs(4);
/// Leaves room for a hook that waits for several slow menus.
const CALL_TIMEOUT: Duration = Duration::from_secs(60);
const HANDLES: usize = 1000;
const STDERR_TAIL_BYTES: usize = 600;

/// What a store holds. `S` is what the world's imports work on.
pub struct StoreData<S> {
    pub scope: S,
    /// Set while the guest waits for the page.
    pub on_page: Arc<AtomicBool>,
    stderr_tail: StderrTail,
    wasi: WasiCtx,
    table: ResourceTable,
    memory: MemoryLimiter,
}

impl<S: Send> WasiView for StoreData<S> {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// Enforces the limits of time on one call.
pub struct CallMonitor {
    on_page: Arc<AtomicBool>,
    stderr_tail: StderrTail,
    _clock: Option<Arc<()>>,
}

impl Runtime {
    /// A store with no files, environment or network.
    pub(super) fn store<S: Send + 'static>(&self, scope: S) -> (Store<StoreData<S>>, CallMonitor) {
        let stderr_tail = StderrTail::default();
        let mut wasi = WasiCtx::builder();
        wasi.allow_tcp(false).allow_udp(false).max_random_size(MIB as u64).stderr(stderr_tail.clone());
        let mut table = ResourceTable::new();
        table.set_max_capacity(HANDLES);
        let state = StoreData {
            scope,
            on_page: Arc::default(),
            stderr_tail,
            wasi: wasi.build(),
            table,
            memory: MemoryLimiter(0),
        };
        let mut store = Store::new(&self.engine, state);
        store.limiter(|state| &mut state.memory);
        store.set_hostcall_fuel(RETURNED_BYTES);
        store.set_max_component_handles(HANDLES);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|_| {
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let monitor = self.monitor(&store);
        (store, monitor)
    }

    /// For a further call in the same store.
    pub(super) fn monitor<S>(&self, store: &Store<StoreData<S>>) -> CallMonitor {
        let StoreData { on_page, stderr_tail, .. } = store.data();
        CallMonitor { on_page: on_page.clone(), stderr_tail: stderr_tail.clone(), _clock: self.clock.run() }
    }
}

impl CallMonitor {
    /// The error says how the guest misbehaved in `function`.
    pub async fn watch<T>(
        self,
        function: &str,
        call: impl Future<Output = wasmtime::Result<T>>,
    ) -> Result<T, String> {
        self.watch_within(function, PLUGIN_CPU_PER_CALL, call).await.map(|(value, _)| value)
    }

    /// The same with another limit on CPU time. Also returns the CPU time that the call took.
    pub async fn watch_within<T>(
        self,
        function: &str,
        cpu_limit: Duration,
        call: impl Future<Output = wasmtime::Result<T>>,
    ) -> Result<(T, Duration), String> {
        let used = Mutex::new(Duration::ZERO);
        let reason = tokio::select! {
            biased;
            ended = metered(call, &used, cpu_limit) => match ended {
                Some(Ok(value)) => return Ok((value, *used.lock())),
                Some(Err(error)) => self.explain(&error),
                None => format!("used more than {} s of CPU", cpu_limit.max(PLUGIN_CPU_PER_CALL).as_secs()),
            },
            () = self.idle_limit_reached(&used) => format!("slept for more than {} s", IDLE_LIMIT.as_secs()),
            () = tokio::time::sleep(CALL_TIMEOUT) => format!("took more than {} s", CALL_TIMEOUT.as_secs()),
        };
        Err(format!("{function} {reason}"))
    }

    async fn idle_limit_reached(&self, used: &Mutex<Duration>) {
        const SAMPLES: u32 = 40;
        /// More CPU than waking up takes.
        const WAKE_UP_CPU: Duration = Duration::from_millis(1);
        let mut seen = 0;
        while seen < SAMPLES {
            let before = *used.lock();
            tokio::time::sleep(IDLE_LIMIT / SAMPLES).await;
            let has_worked = *used.lock() - before > WAKE_UP_CPU;
            seen += u32::from(!has_worked && !self.on_page.load(Ordering::Relaxed));
        }
    }

    fn explain(&self, error: &wasmtime::Error) -> String {
        let cause = one_line(&error.root_cause().to_string(), 200);
        if error.is::<OverLimit>() {
            return cause;
        }
        // Wasmtime keeps this error's type to itself.
        if cause.starts_with("too much data is being copied") {
            return format!("returned more than {} MiB", RETURNED_BYTES / MIB);
        }
        let said = String::from_utf8_lossy(&self.stderr_tail.0.lock()).into_owned();
        let said = said.split("note: run with `RUST_BACKTRACE").next().unwrap_or_default();
        match one_line(said, STDERR_TAIL_BYTES) {
            said if said.is_empty() => format!("crashed: {cause}"),
            said => format!("crashed: {said}"),
        }
    }
}

/// `None` once `call` has run for too long. A guest yields at each tick of the clock. Only CPU time counts,
/// so neither waiting nor a busy machine can fault a healthy guest.
async fn metered<T>(call: impl Future<Output = T>, used: &Mutex<Duration>, limit: Duration) -> Option<T> {
    let mut call = pin!(call);
    poll_fn(|context| {
        let started = thread_time();
        let state = call.as_mut().poll(context);
        let mut used = used.lock();
        *used += thread_time().saturating_sub(started);
        match state {
            Poll::Pending if *used > limit => Poll::Ready(None),
            state => state.map(Some),
        }
    })
    .await
}

/// Ends a call. The text continues the name of the function.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OverLimit(pub String);

/// Bytes taken by all of a guest's memories and tables together.
struct MemoryLimiter(usize);

impl MemoryLimiter {
    fn take(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.0 = self.0.saturating_add(bytes);
        if self.0 > PLUGIN_MEMORY_BYTES {
            bail!(OverLimit(format!("asked for more than {} MiB of memory", PLUGIN_MEMORY_BYTES / MIB)));
        }
        Ok(true)
    }
}

impl ResourceLimiter for MemoryLimiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.take(desired.saturating_sub(current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        64
    }

    fn memories(&self) -> usize {
        8
    }
}

/// The end of a guest's standard error, which is where a panic's message is.
#[derive(Clone, Default)]
struct StderrTail(Arc<Mutex<Vec<u8>>>);

impl IsTerminal for StderrTail {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for StderrTail {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }
}

impl AsyncWrite for StderrTail {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let mut kept = self.0.lock();
        kept.extend_from_slice(bytes);
        let excess = kept.len().saturating_sub(STDERR_TAIL_BYTES);
        kept.drain(..excess);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
