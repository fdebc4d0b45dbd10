//! The order in which runs get their turn.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Queue(Arc<Mutex<QueueState>>);

#[derive(Default)]
struct QueueState {
    running: usize,
    /// Each with its caller's `max_parallel`.
    waiting: VecDeque<(u64, usize, CancellationToken)>,
}

/// A run's position in the queue and, once it is admitted, its share of `max_parallel`. Dropping it gives up either.
pub struct QueueSlot {
    state: Arc<Mutex<QueueState>>,
    run: u64,
    admitted: CancellationToken,
}

impl Queue {
    pub fn join(&self, run: u64, max_parallel: usize) -> QueueSlot {
        let admitted = CancellationToken::new();
        let mut state = self.0.lock();
        state.waiting.push_back((run, max_parallel, admitted.clone()));
        state.advance();
        QueueSlot { state: self.0.clone(), run, admitted }
    }
}

impl QueueState {
    fn advance(&mut self) {
        while let Some((_, _, admitted)) = self.waiting.pop_front_if(|(_, limit, _)| self.running < *limit) {
            self.running += 1;
            admitted.cancel();
        }
    }
}

impl QueueSlot {
    pub fn is_admitted(&self) -> bool {
        self.admitted.is_cancelled()
    }

    pub async fn admitted(&self) {
        self.admitted.cancelled().await;
    }
}

impl Drop for QueueSlot {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        if self.is_admitted() {
            state.running -= 1;
        } else {
            state.waiting.retain(|(run, ..)| *run != self.run);
        }
        state.advance();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_admitted_in_order_as_slots_free() {
        let queue = Queue::default();
        let [a, b, c, d, e] = [1, 2, 3, 4, 5].map(|run| queue.join(run, 2));
        assert_eq!([&a, &b, &c].map(QueueSlot::is_admitted), [true, true, false]);
        drop(c);
        assert!(!d.is_admitted());
        drop(a);
        assert_eq!([&d, &e].map(QueueSlot::is_admitted), [true, false]);
    }
}
