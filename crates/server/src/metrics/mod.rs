//! `/metrics`, in Prometheus' text format and under kube-apiserver's names.
//!
//! A label's value is always a constant, or a name that the server has validated and serves. None needs escaping,
//! and no client can make one up.

mod page;
mod process;
mod requests;
mod series;

use std::sync::Arc;
use std::time::SystemTime;

pub(crate) use self::page::reply;
pub(crate) use self::requests::Measurement;
use self::series::Series;
use crate::roster::Roster;

/// Past this many in one family, its series start again from zero, which Prometheus takes for a restart.
const MAX_SERIES: usize = 5000;

pub(crate) struct Metrics {
    started: SystemTime,
    requests: Roster<Series>,
    webhooks: Roster<Series>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        Self { started: SystemTime::now(), requests: Roster::new(MAX_SERIES), webhooks: Roster::new(MAX_SERIES) }
    }

    /// The calls of one admission webhook. `phase` is `admit` or `validating`.
    pub(crate) fn webhook(&self, name: &str, phase: &str, operation: &str, rejected: bool) -> Arc<Series> {
        self.webhooks.get_or_add((name, phase, operation, rejected), || {
            Series::new(format!(r#"name="{name}",operation="{operation}",rejected="{rejected}",type="{phase}""#))
        })
    }
}
