//! The kinds that keep a number of pods running: the `apps` group, and ReplicationController.

pub(crate) mod daemon_set;
pub(crate) mod deployment;
pub(crate) mod replica_set;
pub(crate) mod revision;
pub(crate) mod stateful_set;

#[cfg(test)]
mod tests;

use skeg_core::Value;

use crate::amounts::{check_at_most_whole, check_count_or_percentage};
use crate::engine::{Cursor, Rule};

/// A number of pods, or a percentage of them all.
const SHARE: Rule = Rule::Check(|share| {
    check_count_or_percentage(share);
    check_at_most_whole(share);
});

/// A count that is never negative, and never goes down.
const COLLISIONS: Rule = Rule::Check(|count| {
    count.non_negative();
    count.ensure(count.int() >= count.old().int(), "cannot be decremented");
});

/// An empty selector would adopt every pod in the namespace.
fn check_selects_something(selector: &Cursor<'_>, kind: &str) {
    if selector.is_zero() {
        selector.invalid(format!("empty selector is invalid for {kind}"));
    }
}

/// A count in a status is no more than `status.replicas`.
fn check_within_replicas(count: &Cursor<'_>) {
    count.ensure(count.int() <= count.parent().at("replicas").int(), "cannot be greater than status.replicas");
}

/// A count in a status is no more than that of the ready pods, which the message calls `ready`.
fn check_within_ready(count: &Cursor<'_>, ready: &str) {
    if count.int() > count.parent().at("readyReplicas").int() {
        count.invalid(format!("cannot be greater than {ready}"));
    }
}

/// The cell `2/3`.
fn ready_of_wanted(workload: &Cursor<'_>) -> Value {
    format!("{}/{}", workload.at("status.readyReplicas").int(), workload.at("spec.replicas").int()).into()
}

/// A strategy of the type `RollingUpdate` has the parameters of one.
fn default_rolling_update(strategy: &mut Value) {
    if strategy["type"] == "RollingUpdate" {
        strategy.make_at("rollingUpdate").make_map();
    }
}
