//! The order in which runs get their turn.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

#[derive(Default)]
pub struct Queue(Arc<Mutex<Line>>);

#[derive(Default)]
struct Line {
    running: usize,
    /// Each with its caller's `max_parallel`.
    waiting: VecDeque<(u64, usize, CancellationToken)>,
}

/// A place in the line, and then a slot. Dropping it gives up either.
pub struct Ticket {
    line: Arc<Mutex<Line>>,
    run: u64,
    called: CancellationToken,
}

impl Queue {
    pub fn join(&self, run: u64, max_parallel: usize) -> Ticket {
        let called = CancellationToken::new();
        let mut line = self.0.lock();
        line.waiting.push_back((run, max_parallel, called.clone()));
        line.advance();
        Ticket { line: self.0.clone(), run, called }
    }
}

impl Line {
    fn advance(&mut self) {
        while let Some((_, _, called)) = self.waiting.pop_front_if(|(_, limit, _)| self.running < *limit) {
            self.running += 1;
            called.cancel();
        }
    }
}

impl Ticket {
    pub fn is_called(&self) -> bool {
        self.called.is_cancelled()
    }

    pub async fn called(&self) {
        self.called.cancelled().await;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut line = self.line.lock();
        if self.is_called() {
            line.running -= 1;
        } else {
            line.waiting.retain(|(run, ..)| *run != self.run);
        }
        line.advance();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_called_in_order_as_slots_free() {
        let queue = Queue::default();
        let [a, b, c, d, e] = [1, 2, 3, 4, 5].map(|run| queue.join(run, 2));
        assert_eq!([&a, &b, &c].map(Ticket::is_called), [true, true, false]);
        drop(c);
        assert!(!d.is_called());
        drop(a);
        assert_eq!([&d, &e].map(Ticket::is_called), [true, false]);
    }
}
