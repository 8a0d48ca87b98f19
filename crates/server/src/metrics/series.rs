use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// kube-apiserver's buckets for requests, in milliseconds.
const BOUNDS: [u32; 23] = [
    5, 25, 50, 100, 200, 400, 600, 800, 1000, 1250, 1500, 2000, 3000, 4000, 5000, 6000, 8000, 10_000, 15_000, 20_000,
    30_000, 45_000, 60_000,
];
/// The server's own codes. Any other is a webhook's, and counts as 400 or 500.
const CODES: [u16; 20] =
    [200, 201, 202, 304, 400, 401, 403, 404, 405, 406, 409, 410, 413, 415, 422, 429, 499, 500, 503, 504];

/// What is counted under one set of labels.
#[derive(Default)]
pub(crate) struct Series {
    /// As they are written between braces.
    pub(super) labels: String,
    /// How many watches are open.
    pub(super) open: AtomicU64,
    by_code: [AtomicU64; CODES.len()],
    by_duration: [AtomicU64; BOUNDS.len() + 1],
    microseconds: AtomicU64,
}

impl Series {
    pub(super) fn new(labels: String) -> Self {
        Self { labels, ..Self::default() }
    }

    pub(crate) fn observe(&self, duration: Duration) {
        let bucket = BOUNDS.iter().take_while(|bound| duration > Duration::from_millis((**bound).into())).count();
        self.by_duration[bucket].fetch_add(1, Relaxed);
        self.microseconds.fetch_add(duration.as_micros() as u64, Relaxed);
    }

    pub(super) fn count(&self, code: u16) {
        match CODES.iter().position(|known| *known == code) {
            Some(index) => _ = self.by_code[index].fetch_add(1, Relaxed),
            None => self.count(if code < 500 { 400 } else { 500 }),
        }
    }

    /// Each code that has been answered with, and how often.
    pub(super) fn codes(&self) -> impl Iterator<Item = (u16, u64)> {
        CODES.into_iter().zip(self.by_code.iter().map(|count| count.load(Relaxed))).filter(|(_, count)| *count > 0)
    }

    /// Each bound in seconds, the last being infinite, and how many took no longer.
    pub(super) fn buckets(&self) -> impl Iterator<Item = (f64, u64)> {
        let bounds = BOUNDS.into_iter().map(|bound| f64::from(bound) / 1e3).chain([f64::INFINITY]);
        bounds.zip(self.by_duration.iter().scan(0, |sum, count| {
            *sum += count.load(Relaxed);
            Some(*sum)
        }))
    }

    pub(super) fn seconds(&self) -> f64 {
        self.microseconds.load(Relaxed) as f64 / 1e6
    }
}
