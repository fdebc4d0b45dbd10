//! Makes running guests yield. It ticks only while a call is under way, so an idle host uses no CPU.

use std::sync::{Arc, Weak};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

/// How long a busy guest can keep other tasks from its thread. Shorter would only add switching.
const TICK: Duration = Duration::from_millis(5);

pub struct EpochTicker {
    /// Each call holds a clone.
    calls: Option<Arc<()>>,
    thread: Thread,
}

impl EpochTicker {
    /// The clock has its own thread, since spinning guests could occupy all of the async ones.
    pub fn start(engine: &Engine) -> std::io::Result<Self> {
        let calls = Arc::new(());
        let (engine, holders) = (engine.clone(), Arc::downgrade(&calls));
        let ticker =
            thread::Builder::new().name("plugin-clock".into()).spawn(move || tick(&engine, &holders))?;
        Ok(Self { calls: Some(calls), thread: ticker.thread().clone() })
    }

    /// The clock runs until the result is dropped.
    pub fn run(&self) -> Option<Arc<()>> {
        let call = self.calls.clone();
        self.thread.unpark();
        call
    }
}

impl Drop for EpochTicker {
    fn drop(&mut self) {
        self.calls = None;
        self.thread.unpark();
    }
}

fn tick(engine: &Engine, holders: &Weak<()>) {
    loop {
        match holders.strong_count() {
            0 => return,
            1 => thread::park(),
            _ => {
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        }
    }
}
