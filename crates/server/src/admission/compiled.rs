//! Stored configuration in the form that requests need.

use std::sync::Arc;

use parking_lot::Mutex;
use skeg_core::{Status, Value};
use skeg_store::{Page, Record, Revision};

use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{Known, Registry, Served};

/// What `compile` makes of each object of one collection. The first request after a change does the work, so no
/// request sees a stale configuration, and an idle server spends nothing.
pub(crate) struct Compiled<T> {
    served: Served,
    compile: fn(&Cluster, &Value) -> T,
    latest: Mutex<Snapshot<T>>,
}

struct Snapshot<T> {
    revision: Revision,
    /// Where each item came from.
    records: Vec<Record>,
    items: Arc<[Arc<T>]>,
}

impl<T> Compiled<T> {
    pub(crate) fn new(registry: &Registry, resource: Known, compile: fn(&Cluster, &Value) -> T) -> Self {
        let empty = Snapshot { revision: Revision(0), records: Vec::new(), items: Arc::default() };
        Self { served: registry.known(resource).clone(), compile, latest: Mutex::new(empty) }
    }

    /// In the order of the objects' names.
    pub(crate) fn get(&self, cluster: &Cluster) -> Result<Arc<[Arc<T>]>> {
        let last_change = cluster.store.last_change(&self.served.collection.name);
        let mut latest = self.latest.lock();
        if latest.revision < last_change {
            *latest = self.refresh(cluster, &latest)?;
        }
        Ok(latest.items.clone())
    }

    /// An object that has not changed keeps its item, and so a webhook its connections.
    fn refresh(&self, cluster: &Cluster, stale: &Snapshot<T>) -> Result<Snapshot<T>> {
        let scope = self.served.collection.scope("");
        let listing = cluster.store.list(&scope, Page::default(), |_| true).map_err(Status::internal)?;
        let item = |record: &Record| match stale.records.binary_search_by(|old| old.key().cmp(record.key())) {
            Ok(at) if stale.records[at].revision() == record.revision() => Ok(stale.items[at].clone()),
            _ => Ok(Arc::new((self.compile)(cluster, &self.served.unpack(&record.clone().into())?))),
        };
        let items = listing.records.iter().map(item).collect::<Result<_>>()?;
        Ok(Snapshot { revision: listing.revision, records: listing.records, items })
    }
}
