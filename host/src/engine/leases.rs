//! Limits how many steps use a provider at once, with a fair queue for each. A provider that hit a rate limit
//! "rests": runs pass it over for a while.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

#[derive(Default)]
pub struct LeaseTable(Mutex<HashMap<(String, String), ProviderSlots>>);

struct ProviderSlots {
    queue: Arc<Semaphore>,
    count: usize,
    resting_until: Option<Instant>,
}

pub struct ProviderLease {
    pub provider: String,
    _permit: OwnedSemaphorePermit,
}

/// The leases in one Chrome, for a caller that allows `tabs` tabs for each provider.
#[derive(Clone, Copy)]
pub struct ProviderLeases<'a> {
    leases: &'a LeaseTable,
    pub chrome: &'a str,
    tabs: usize,
}

impl LeaseTable {
    pub fn for_chrome<'a>(&'a self, chrome: &'a str, tabs: usize) -> ProviderLeases<'a> {
        ProviderLeases { leases: self, chrome, tabs: tabs.clamp(1, Semaphore::MAX_PERMITS) }
    }
}

impl ProviderLeases<'_> {
    fn slots<T>(self, provider: &str, look: impl FnOnce(&mut ProviderSlots) -> T) -> T {
        let mut all = self.leases.0.lock();
        let slots = all.entry((self.chrome.into(), provider.into())).or_insert_with(|| ProviderSlots {
            queue: Arc::new(Semaphore::new(0)),
            count: 0,
            resting_until: None,
        });
        // Callers may set different limits. The latest applies, except that a slot in use is not taken away.
        if self.tabs > slots.count {
            slots.queue.add_permits(self.tabs - slots.count);
            slots.count = self.tabs;
        } else {
            slots.count -= slots.queue.forget_permits(slots.count - self.tabs);
        }
        look(slots)
    }

    pub fn is_free(self, provider: &str) -> bool {
        self.slots(provider, |slots| slots.queue.available_permits() > 0)
    }

    /// The first of `providers` that is free, or else whichever frees first. It must not be empty.
    pub async fn take(self, providers: &[String]) -> ProviderLease {
        let waits = providers.iter().map(|provider| {
            let queue = self.slots(provider, |slots| slots.queue.clone());
            Box::pin(async move {
                let permit = queue.acquire_owned().await.expect("a provider's queue is never closed");
                ProviderLease { provider: provider.clone(), _permit: permit }
            })
        });
        futures::future::select_all(waits).await.0
    }

    pub fn rest(self, provider: &str, length: Duration) {
        self.slots(provider, |slots| slots.resting_until = Instant::now().checked_add(length));
    }

    pub fn end_rest(self, provider: &str) {
        self.slots(provider, |slots| slots.resting_until = None);
    }

    pub fn rest_left(self, provider: &str) -> Option<Duration> {
        self.slots(provider, |slots| slots.resting_until)?.checked_duration_since(Instant::now())
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn names(names: &[&str]) -> Vec<String> {
        names.iter().map(|name| name.to_string()).collect()
    }

    #[tokio::test]
    async fn a_busy_provider_is_passed_over_and_the_first_to_free_is_taken() {
        let leases = LeaseTable::default();
        let (leases, both) = (leases.for_chrome("chrome", 1), names(&["a", "b"]));
        let (a, b) = (leases.take(&both).await, leases.take(&both).await);
        assert_eq!([&a.provider, &b.provider], ["a", "b"]);
        let mut third = Box::pin(leases.take(&both));
        assert!((&mut third).now_or_never().is_none());
        drop(b);
        assert_eq!(third.await.provider, "b");
    }

    #[tokio::test]
    async fn slots_belong_to_one_chrome_and_follow_the_callers_setting() {
        let leases = LeaseTable::default();
        let _held = leases.for_chrome("one", 1).take(&names(&["a"])).await;
        assert!(!leases.for_chrome("one", 1).is_free("a"));
        assert!(leases.for_chrome("two", 1).is_free("a"));
        assert!(leases.for_chrome("one", 2).is_free("a"));
        assert!(!leases.for_chrome("one", 1).is_free("a"));
    }
}
