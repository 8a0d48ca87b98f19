//! The client's own limit on requests.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

use crate::{Error, Result};

/// Slower than this is surely a mistake, and the arithmetic on instants could overflow.
const MAX_INTERVAL: Duration = Duration::from_secs(3600);

/// A token bucket, kept as the moment at which it will be full again.
pub(crate) struct RateLimit {
    interval: Duration,
    /// How long an empty bucket takes to fill.
    capacity: Duration,
    full_at: Mutex<Instant>,
}

impl RateLimit {
    pub(crate) fn new(per_second: f64, burst: u32) -> Result<Self> {
        let interval =
            Duration::try_from_secs_f64(per_second.recip()).ok().filter(|it| *it <= MAX_INTERVAL && burst > 0);
        let problem = || format!("a rate limit of {per_second} a second, {burst} at once, would let nothing through");
        let interval = interval.ok_or_else(|| Error::Request(problem()))?;
        Ok(Self { interval, capacity: interval * burst, full_at: Mutex::new(Instant::now()) })
    }

    pub(super) async fn take(&self) {
        let now = Instant::now();
        let debt = {
            let mut full_at = self.full_at.lock();
            *full_at = now.max(*full_at) + self.interval;
            *full_at - now
        };
        if debt > self.capacity {
            sleep_until(now + (debt - self.capacity)).await;
        }
    }
}
