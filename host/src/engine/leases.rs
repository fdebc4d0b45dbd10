//! Who may use a provider now: a fair queue for each, and a rest after a limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

#[derive(Default)]
pub struct Leases(Mutex<HashMap<(String, String), Seats>>);

struct Seats {
    queue: Arc<Semaphore>,
    count: usize,
    resting_until: Option<Instant>,
}

pub struct Lease {
    pub provider: String,
    _seat: OwnedSemaphorePermit,
}

/// The leases of one Chrome, for a caller that allows so many tabs on a provider.
#[derive(Clone, Copy)]
pub struct Desk<'a> {
    leases: &'a Leases,
    chrome: &'a str,
    tabs: usize,
}

impl Leases {
    pub fn desk<'a>(&'a self, chrome: &'a str, tabs: usize) -> Desk<'a> {
        Desk { leases: self, chrome, tabs: tabs.clamp(1, Semaphore::MAX_PERMITS) }
    }
}

impl Desk<'_> {
    fn seats<T>(self, provider: &str, look: impl FnOnce(&mut Seats) -> T) -> T {
        let mut all = self.leases.0.lock();
        let seats = all.entry((self.chrome.into(), provider.into())).or_insert_with(|| Seats {
            queue: Arc::new(Semaphore::new(0)),
            count: 0,
            resting_until: None,
        });
        // Callers may differ; the latest has its way, as far as seats are free.
        if self.tabs > seats.count {
            seats.queue.add_permits(self.tabs - seats.count);
            seats.count = self.tabs;
        } else {
            seats.count -= seats.queue.forget_permits(seats.count - self.tabs);
        }
        look(seats)
    }

    pub fn is_free(self, provider: &str) -> bool {
        self.seats(provider, |seats| seats.queue.available_permits() > 0)
    }

    /// The first of `providers` that is free, or else whichever frees first. It must not be empty.
    pub async fn take(self, providers: &[String]) -> Lease {
        let waits = providers.iter().map(|provider| {
            let queue = self.seats(provider, |seats| seats.queue.clone());
            Box::pin(async move {
                let seat = queue.acquire_owned().await.expect("a provider's queue is never closed");
                Lease { provider: provider.clone(), _seat: seat }
            })
        });
        futures::future::select_all(waits).await.0
    }

    pub fn rest(self, provider: &str, length: Duration) {
        self.seats(provider, |seats| seats.resting_until = Instant::now().checked_add(length));
    }

    pub fn wake(self, provider: &str) {
        self.seats(provider, |seats| seats.resting_until = None);
    }

    pub fn rest_left(self, provider: &str) -> Option<Duration> {
        self.seats(provider, |seats| seats.resting_until)?.checked_duration_since(Instant::now())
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
        let leases = Leases::default();
        let (desk, both) = (leases.desk("chrome", 1), names(&["a", "b"]));
        let (a, b) = (desk.take(&both).await, desk.take(&both).await);
        assert_eq!([&a.provider, &b.provider], ["a", "b"]);
        let mut third = Box::pin(desk.take(&both));
        assert!((&mut third).now_or_never().is_none());
        drop(b);
        assert_eq!(third.await.provider, "b");
    }

    #[tokio::test]
    async fn seats_belong_to_one_chrome_and_follow_the_callers_setting() {
        let leases = Leases::default();
        let _held = leases.desk("one", 1).take(&names(&["a"])).await;
        assert!(!leases.desk("one", 1).is_free("a"));
        assert!(leases.desk("two", 1).is_free("a"));
        assert!(leases.desk("one", 2).is_free("a"));
        assert!(!leases.desk("one", 1).is_free("a"));
    }
}
