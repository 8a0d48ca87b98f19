//! Metrics under controller-runtime's names, so that its dashboards and alerts go on working.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type Labels = Vec<(&'static str, String)>;

pub(super) struct Metrics {
    pub(super) is_leading: Gauge,
    reconciles: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    panics: Family<Labels, Counter>,
    timeouts: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
    active: Family<Labels, Gauge>,
    depth: Family<Labels, Gauge>,
}

/// One controller's series, looked up once.
pub(crate) struct ControllerMetrics {
    pub(crate) successes: Counter,
    pub(crate) requeues: Counter,
    /// The same count under two names.
    pub(crate) errors: [Counter; 2],
    pub(crate) panics: Counter,
    pub(crate) timeouts: Counter,
    pub(crate) seconds: Histogram,
    pub(crate) active: Gauge,
    pub(super) depth: Gauge,
}

impl Metrics {
    pub(super) fn register(registry: &mut Registry, lease: Option<&str>) -> Self {
        let leaders = Family::<Labels, Gauge>::default();
        let leaders = add(registry, "leader_election_master_status", "Whether this replica leads", leaders);
        let depth = add(registry, "workqueue_depth", "Keys that wait for a worker", Family::default());
        let own = registry.sub_registry_with_prefix("controller_runtime");
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 2.0, 17));
        Self {
            is_leading: lease
                .map(|lease| leaders.get_or_create_owned(&vec![("name", lease.into())]))
                .unwrap_or_default(),
            reconciles: add(own, "reconcile", "Reconciles by their result", Family::default()),
            errors: add(own, "reconcile_errors", "Reconciles that failed", Family::default()),
            panics: add(own, "reconcile_panics", "Reconciles that panicked", Family::default()),
            timeouts: add(own, "reconcile_timeouts", "Reconciles that timed out", Family::default()),
            seconds: add(own, "reconcile_time_seconds", "How long they took", Family::new_with_constructor(histogram)),
            active: add(own, "active_workers", "Reconciles under way", Family::default()),
            depth,
        }
    }

    pub(super) fn of(&self, controller: &str) -> ControllerMetrics {
        let labels = vec![("controller", controller.to_owned())];
        let and = |name, value: &str| vec![labels[0].clone(), (name, value.into())];
        let result = |result| self.reconciles.get_or_create_owned(&and("result", result));
        ControllerMetrics {
            successes: result("success"),
            requeues: result("requeue_after"),
            errors: [result("error"), self.errors.get_or_create_owned(&labels)],
            panics: self.panics.get_or_create_owned(&labels),
            timeouts: self.timeouts.get_or_create_owned(&labels),
            seconds: self.seconds.get_or_create_owned(&labels),
            active: self.active.get_or_create_owned(&labels),
            depth: self.depth.get_or_create_owned(&and("name", controller)),
        }
    }
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
