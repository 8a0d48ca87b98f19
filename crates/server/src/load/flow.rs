use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use skeg_core::{Reason, Status};
use tokio::time::Instant;

use super::pool::{Account, Pool};
use super::{POOLS, Scarce};
use crate::Result;

/// A flow that keeps a thread for this long at a stretch is paced,
const LONG_STRETCH: Duration = Duration::from_millis(5);
/// until this many of its requests in a row have been quick.
const PROBATION: u8 = 8;

/// The requests that compete as one.
pub(crate) struct Flow {
    pools: Arc<[Pool; POOLS]>,
    accounts: [Account; POOLS],
    probation: AtomicU8,
}

/// A part of a pool, which goes back when this is dropped.
pub(crate) struct Share {
    flow: Arc<Flow>,
    scarce: Scarce,
    amount: usize,
}

impl Flow {
    pub(super) fn new(pools: Arc<[Pool; POOLS]>) -> Self {
        Self { pools, accounts: Default::default(), probation: 0.into() }
    }

    /// Refuses with 429 if there is no room now.
    pub(crate) fn take_now(self: &Arc<Self>, scarce: Scarce, amount: usize) -> Result<Share> {
        let (pool, account) = self.part(scarce);
        self.share(scarce, amount, pool.try_take(account, amount))
    }

    /// Refuses with 429 if no room comes free in time.
    pub(crate) async fn take(self: &Arc<Self>, scarce: Scarce, amount: usize) -> Result<Share> {
        let (pool, account) = self.part(scarce);
        let at_once = pool.waiting() == 0 && pool.try_take(account, amount);
        self.share(scarce, amount, at_once || Box::pin(pool.take(account, amount)).await)
    }

    /// Runs `work`, taking turns if this flow's requests have been slow.
    ///
    /// Most requests never wait for anything, so counting them would not stop a thousand slow ones from getting ahead
    /// of everybody else in the runtime's queue. A turn lasts until `work` first waits, perhaps for a webhook that
    /// calls back.
    pub(crate) async fn pace<T>(self: &Arc<Self>, mut work: Pin<&mut impl Future<Output = Result<T>>>) -> Result<T> {
        let mut turn = None;
        if self.probation.load(Relaxed) > 0 {
            turn = Some(self.take(Scarce::Threads, 1).await?);
            // Connections are read, and other flows' requests run, first.
            tokio::task::yield_now().await;
        }
        std::future::poll_fn(|context| {
            let began = Instant::now();
            let outcome = work.as_mut().poll(context);
            let is_slow = began.elapsed() >= LONG_STRETCH;
            if is_slow {
                self.probation.store(PROBATION, Relaxed);
            }
            if turn.take().is_some() && !is_slow {
                self.probation.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).ok();
            }
            outcome
        })
        .await
    }

    fn part(&self, scarce: Scarce) -> (&Pool, &Account) {
        (&self.pools[scarce as usize], &self.accounts[scarce as usize])
    }

    fn share(self: &Arc<Self>, scarce: Scarce, amount: usize, is_taken: bool) -> Result<Share> {
        if is_taken { Ok(Share { flow: self.clone(), scarce, amount }) } else { Err(too_many(scarce)) }
    }
}

impl Share {
    /// Refuses with 429 if there is no room now.
    pub(crate) fn grow(&mut self, amount: usize) -> Result<()> {
        self.amount += std::mem::take(&mut self.flow.take_now(self.scarce, amount)?.amount);
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let (pool, account) = self.flow.part(self.scarce);
        pool.give_back(account, self.amount);
    }
}

fn too_many(scarce: Scarce) -> Status {
    let what = match scarce {
        Scarce::Reads => "reads in flight (--max-requests-inflight)",
        Scarce::Writes => "writes in flight (--max-mutating-requests-inflight)",
        Scarce::Watches => "open watches (--max-watches)",
        Scarce::Leases => "Lease requests in flight",
        Scarce::Lists => "lists in flight",
        Scarce::Received => "memory for incoming requests",
        Scarce::Decoded => "memory for large objects",
        Scarce::Threads => "time for slow requests",
    };
    let message = format!("Too many requests, please try again later. Your share of the server's {what} is used up.");
    Status::new(Reason::TooManyRequests, message).retry_after(1)
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;
    use futures_util::future::join_all;
    use parking_lot::Mutex;

    use super::*;
    use crate::load::{Capacity, Load};

    #[tokio::test(start_paused = true)]
    async fn slow_requests_go_behind_those_of_other_users() {
        let (load, order) = (Load::new(Capacity::default()), Mutex::new(Vec::new()));
        let request = async |user: &'static str, cost| {
            let work = pin!(async {
                tokio::time::advance(cost).now_or_never();
                order.lock().push(user);
                Ok(())
            });
            load.flow(user, false).pace(work).await.unwrap();
        };
        let slow = || request("slow", LONG_STRETCH);
        join_all([slow(), slow(), slow(), request("quick", Duration::ZERO)]).await;
        assert_eq!(*order.lock(), ["slow", "quick", "slow", "slow"]);

        join_all((0..PROBATION).map(|_| request("slow", Duration::ZERO))).await;
        assert!(request("slow", Duration::ZERO).now_or_never().is_some());
    }
}
