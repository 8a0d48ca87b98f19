//! The controllers that a test runs, and the count of their reconciles.

use std::collections::BTreeMap;

use skeg_client::Client;
use skeg_runtime::{Controller, Manager, Reconciled};

use crate::{Result, TestCluster};

/// As many as this of one key are taken for a loop.
const MAX_RECONCILES: u32 = 1000;
const MAX_FAILURES: u32 = 50;

/// The reconciles since a cluster began to settle.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) total: u64,
    /// What is wrong with the first key that has passed a limit.
    pub(crate) endless: Option<String>,
    /// By the key and its controller, as a message names them.
    by_key: BTreeMap<String, Count>,
}

#[derive(Default)]
struct Count {
    reconciles: u32,
    failures_in_a_row: u32,
}

impl Tally {
    pub(crate) fn reset(&mut self) {
        *self = Self { total: self.total, ..Self::default() };
    }

    fn note(&mut self, Reconciled { controller, key, error, .. }: Reconciled<'_>) {
        let key = format!("{key} in the controller {controller:?}");
        let count = self.by_key.entry(key.clone()).or_default();
        self.total += 1;
        count.reconciles += 1;
        count.failures_in_a_row = if error.is_some() { count.failures_in_a_row + 1 } else { 0 };
        if let Some(error) = error.filter(|_| count.failures_in_a_row == MAX_FAILURES) {
            self.endless.get_or_insert(format!("{key} keeps failing: {error}"));
        } else if count.reconciles == MAX_RECONCILES {
            self.endless.get_or_insert(format!("{key} keeps reconciling: does it change what it watches each time?"));
        }
    }

    /// A clause on the key that was reconciled most often, if any was more than once.
    pub(crate) fn busiest(&self) -> String {
        let counts = self.by_key.iter().map(|(key, count)| (count.reconciles, key));
        let busiest = counts.max().filter(|(times, _)| *times > 1);
        busiest.map(|(times, key)| format!("; {key} was reconciled {times} times")).unwrap_or_default()
    }
}

impl TestCluster {
    /// Runs a controller on the shared [informers](Self::informers), until the cluster is dropped.
    pub fn run(&self, controller: Controller) {
        self.run_manager(|_| Manager::with_informers(self.informers()).add(controller));
    }

    /// Runs a manager that is set up as in production, or as a service account. It must use the client that it is given.
    pub fn run_manager(&self, manager: impl FnOnce(Client) -> Manager) {
        let tally = self.tally.clone();
        let manager = manager(self.informers.client().clone());
        let running = manager.on_reconcile(move |ended| tally.send_modify(|tally| tally.note(ended))).start();
        self.managers.lock().push(running);
    }

    /// Shuts every controller down as a signal would, so that a test can change things behind their backs.
    pub async fn stop_controllers(&self) -> Result<()> {
        let managers = std::mem::take(&mut *self.managers.lock());
        for manager in managers {
            manager.stop().await?;
        }
        Ok(())
    }
}
