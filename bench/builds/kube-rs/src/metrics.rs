//! What the operator tells Prometheus.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

/// The controller's series.
pub struct Metrics {
    /// Reconciles by their result.
    pub reconciles: Family<[(&'static str, &'static str); 1], Counter>,
    /// How long they took.
    pub seconds: Histogram,
}

impl Metrics {
    /// Adds the series to `registry`.
    pub fn register(registry: &mut Registry) -> Self {
        let (reconciles, seconds) = (Family::default(), Histogram::new(exponential_buckets(0.001, 2.0, 17)));
        registry.register("reconcile", "Reconciles by their result", reconciles.clone());
        registry.register("reconcile_time_seconds", "How long they took", seconds.clone());
        Self { reconciles, seconds }
    }
}
