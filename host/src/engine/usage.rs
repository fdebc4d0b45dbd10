//! Keeps count of what each site gets, and remembers its limits beyond this host.
//!
//! A write that fails here is let go: it must not cost an answer, and the step's own next write reports the fault.

use std::time::Duration;

use super::leases::ProviderLeases;
use super::shared::Engine;
use crate::clock::millis;
use crate::model::Quota;
use crate::store::{StoreError, StoredRest};

impl Engine {
    pub(super) fn count_send(&self, provider: &str) {
        let _ = self.store.count_send(provider, self.clock.now());
    }

    pub(super) fn note_quotas(&self, provider: &str, quotas: &[Quota]) {
        if !quotas.is_empty() {
            let _ = self.store.save_quotas(provider, quotas, self.clock.now());
        }
    }

    pub(super) fn rest(&self, leases: ProviderLeases, provider: &str, length: Duration) {
        leases.rest(provider, length);
        let until = self.clock.now().saturating_add(millis(length));
        let _ = self.store.save_rest(&StoredRest {
            provider: provider.into(),
            chrome: leases.chrome.into(),
            until,
        });
    }

    pub(super) fn end_rest(&self, leases: ProviderLeases, provider: &str) {
        leases.end_rest(provider);
        let _ = self.store.end_rest(provider);
    }

    pub(super) fn restore_rests(&self) -> Result<(), StoreError> {
        let now = self.clock.now();
        for StoredRest { provider, chrome, until } in self.store.rests(now)? {
            self.leases.for_chrome(&chrome, 1).rest(&provider, Duration::from_millis(until - now));
        }
        Ok(())
    }
}
