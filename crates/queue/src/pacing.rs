use std::time::Duration;

use tokio::time::Instant;

/// How soon a key that failed is tried again. The defaults are those of client-go.
#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    /// The wait after a key's first failure. It doubles with each further one.
    pub first_retry: Duration,
    /// The most that doubling can make of it.
    pub longest_retry: Duration,
    /// The limit on the retries of all keys together.
    pub retries: Option<RateLimit>,
}

impl Default for Pacing {
    fn default() -> Self {
        Self {
            first_retry: Duration::from_millis(5),
            longest_retry: Duration::from_secs(1000),
            retries: Some(RateLimit::new(10.0, 100)),
        }
    }
}

impl Pacing {
    /// The wait before the next try of a key that has failed `earlier` times before this one.
    pub(crate) fn delay(&mut self, earlier: u32) -> Duration {
        let own = self.first_retry.saturating_mul(2u32.saturating_pow(earlier)).min(self.longest_retry);
        own.max(self.retries.as_mut().map(RateLimit::reserve).unwrap_or_default())
    }
}

/// A steady rate, with room for a burst.
#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    interval: Duration,
    burst: u32,
    /// When all reservations so far would have passed at the steady rate.
    booked_until: Option<Instant>,
}

impl RateLimit {
    /// A rate below one a day counts as that, and a burst of 0 as 1.
    pub fn new(per_second: f64, burst: u32) -> Self {
        Self {
            interval: Duration::from_secs_f64(per_second.max(1.0 / 86_400.0).recip()),
            burst: burst.max(1),
            booked_until: None,
        }
    }

    /// Takes the next turn, and says how long it is until then.
    pub fn reserve(&mut self) -> Duration {
        let now = Instant::now();
        let booked_until = self.booked_until.map_or(now, |until| until.max(now)) + self.interval;
        self.booked_until = Some(booked_until);
        (booked_until - now).saturating_sub(self.interval * self.burst)
    }
}
