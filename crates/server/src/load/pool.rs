use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::sync::{Mutex, Notify};

/// A flow may hold this many times what is free. One alone gets 4/5 of a pool, and two get 4/9 each.
const GREED: usize = 4;

pub(super) struct Pool {
    size: usize,
    is_fair: bool,
    patience: Duration,
    in_use: AtomicUsize,
    waiting: AtomicUsize,
    freed: Notify,
}

/// One flow's part of one pool.
#[derive(Default)]
pub(super) struct Account {
    held: AtomicUsize,
    /// A flow's requests line up here, so that only its first competes with those of other flows.
    line: Mutex<()>,
}

impl Pool {
    pub(super) fn new(size: usize, is_fair: bool, patience: Duration) -> Self {
        Self { size, is_fair, patience, in_use: 0.into(), waiting: 0.into(), freed: Notify::new() }
    }

    pub(super) fn in_use(&self) -> usize {
        self.in_use.load(SeqCst)
    }

    pub(super) fn waiting(&self) -> usize {
        self.waiting.load(SeqCst)
    }

    /// A flow that holds nothing may overdraw, or small requests would keep a large one out for ever.
    pub(super) fn try_take(&self, account: &Account, amount: usize) -> bool {
        let held = account.held.load(SeqCst);
        let fits = |in_use: usize| match held {
            1.. if self.is_fair => held + amount <= self.size.saturating_sub(in_use + amount).saturating_mul(GREED),
            _ => in_use < self.size,
        };
        let is_taken = self.in_use.try_update(SeqCst, SeqCst, |in_use| fits(in_use).then_some(in_use + amount)).is_ok();
        if is_taken {
            account.held.fetch_add(amount, SeqCst);
        }
        is_taken
    }

    /// Waits for room, and gives up in time.
    pub(super) async fn take(&self, account: &Account, amount: usize) -> bool {
        let in_turn = async {
            let _waiting = Waiting::count(&self.waiting);
            let _first = account.line.lock().await;
            loop {
                let freed = self.freed.notified();
                if self.try_take(account, amount) {
                    break;
                }
                freed.await;
            }
        };
        tokio::time::timeout(self.patience, in_turn).await.is_ok()
    }

    pub(super) fn give_back(&self, account: &Account, amount: usize) {
        account.held.fetch_sub(amount, SeqCst);
        self.in_use.fetch_sub(amount, SeqCst);
        if self.waiting() > 0 {
            self.freed.notify_waiters();
        }
    }
}

struct Waiting<'a>(&'a AtomicUsize);

impl<'a> Waiting<'a> {
    fn count(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, SeqCst);
        Self(counter)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn greedy_flows_come_to_equal_parts_and_leave_room() {
        for (flows, each) in [(1, 320), (2, 177), (10, 39)] {
            let mut random = fastrand::Rng::with_seed(flows as u64);
            let pool = Pool::new(400, true, Duration::ZERO);
            let accounts = Vec::from_iter((0..flows).map(|_| Account::default()));
            while pool.try_take(&accounts[0], 1) {}
            for _ in 0..5000 {
                let finishing = &accounts[random.usize(..flows)];
                pool.give_back(finishing, finishing.held.load(SeqCst).min(1));
                while accounts.iter().filter(|account| pool.try_take(account, 1)).count() > 0 {}
            }
            let held = Vec::from_iter(accounts.iter().map(|account| account.held.load(SeqCst)));
            assert!(held.iter().all(|held| held.abs_diff(each) <= GREED), "{held:?}");
            assert!(pool.try_take(&Account::default(), 1));
        }
    }
}
