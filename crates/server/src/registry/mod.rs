//! The resources that are served, and how their objects are stored.

mod catalog;
mod collection;
mod conversion;
mod object;
mod own;
mod served;

use std::sync::Arc;

use parking_lot::RwLock;
use skeg_schema::{ANY, Schema};
use skeg_store::{Key, Revision, Store};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

pub(crate) use catalog::{Catalog, Group, GroupVersion, Tagged, group_of_definition};
pub(crate) use collection::Collection;
pub(crate) use object::Object;
pub(crate) use served::Served;

/// A built-in resource that the server itself works with: its `apiVersion` and its plural.
#[derive(Clone, Copy)]
pub(crate) struct Known(pub(crate) &'static str, pub(crate) &'static str);

impl Known {
    /// Whether `key` is that of one of this resource's objects.
    pub(crate) fn holds(self, key: &Key) -> bool {
        key.collection.split_once('/') == Some((skeg_core::split_api_version(self.0).0, self.1))
    }
}

pub(crate) const CLAIM_TEMPLATES: Known = Known("resource.k8s.io/v1", "resourceclaimtemplates");
pub(crate) const CLUSTER_ROLES: Known = Known("rbac.authorization.k8s.io/v1", "clusterroles");
pub(crate) const CLAIMS: Known = Known("v1", "persistentvolumeclaims");
pub(crate) const DEFINITIONS: Known = Known("apiextensions.k8s.io/v1", "customresourcedefinitions");
pub(crate) const NAMESPACES: Known = Known("v1", "namespaces");
pub(crate) const PODS: Known = Known("v1", "pods");
pub(crate) const RESOURCE_CLAIMS: Known = Known("resource.k8s.io/v1", "resourceclaims");
pub(crate) const PRIORITY_CLASSES: Known = Known("scheduling.k8s.io/v1", "priorityclasses");
pub(crate) const SERVICE_ACCOUNTS: Known = Known("v1", "serviceaccounts");
pub(crate) const SERVICES: Known = Known("v1", "services");
pub(crate) const SERVICE_CIDRS: Known = Known("networking.k8s.io/v1", "servicecidrs");

/// The finalizer that keeps a claim while a Pod may use it.
pub(crate) const CLAIM_PROTECTION: &str = "kubernetes.io/pvc-protection";

/// The schema of a type that the protocol itself uses.
pub(crate) fn meta_schema(kind: &str) -> Schema {
    skeg_schema::builtin::kind("meta.k8s.io/v1", kind).unwrap_or_else(|| ANY.clone())
}

pub(crate) struct Registry {
    builtin: Arc<Catalog>,
    /// The part of `builtin` that clients see.
    offered: Arc<Catalog>,
    current: RwLock<Arc<Catalog>>,
    /// Every change to a CRD up to this revision has taken effect.
    settled: watch::Sender<Revision>,
    /// What is served agrees with the CRDs as they were at this revision, whether or not their names are settled.
    loaded: watch::Sender<Revision>,
    /// Wakes the controller that moves `settled` on.
    pub(crate) awaited: Notify,
    stopping: CancellationToken,
}

impl Registry {
    pub(crate) fn new(workloads: bool) -> Self {
        let stopping = CancellationToken::new();
        let builtin = Arc::new(Catalog::builtin(&stopping));
        let offered = if workloads { builtin.clone() } else { Arc::new(builtin.without_workloads()) };
        let (current, settled) = (RwLock::new(Arc::new(Catalog::clone(&offered))), watch::Sender::new(Revision(0)));
        Self { builtin, offered, current, settled, loaded: watch::Sender::default(), awaited: Notify::new(), stopping }
    }

    /// What is served at this moment.
    pub(crate) fn catalog(&self) -> Arc<Catalog> {
        self.current.read().clone()
    }

    pub(crate) fn known(&self, Known(api_version, plural): Known) -> &Served {
        let (group, version) = skeg_core::split_api_version(api_version);
        let found = self.builtin.group_version(group, version).and_then(|served| served.resource(plural));
        found.expect("the built-in table has every resource that the server names")
    }

    /// The token that ends the watches of one collection, and is cancelled when the server stops.
    pub(crate) fn lifetime(&self) -> CancellationToken {
        self.stopping.child_token()
    }

    /// Serves these custom resources in `group`, in place of the earlier ones.
    pub(crate) fn publish(&self, group: &str, custom: impl Iterator<Item = Served>) {
        Arc::make_mut(&mut self.current.write()).replace_custom(&self.offered, group, custom);
    }

    pub(crate) fn mark_loaded(&self, revision: Revision) {
        self.loaded.send_replace(revision);
    }

    /// Waits until the CRDs that `store` shows are served, which takes a moment when another server wrote them.
    pub(crate) async fn catch_up(&self, store: &Store) {
        let revision = store.last_change(&self.known(DEFINITIONS).collection.name);
        let _ = self.loaded.subscribe().wait_for(|loaded| *loaded >= revision).await;
    }

    pub(crate) fn mark_settled(&self, revision: Revision) {
        self.settled.send_replace(revision);
    }

    /// Waits until every change to a CRD up to `revision` has taken effect.
    pub(crate) async fn settle(&self, revision: Revision) {
        self.awaited.notify_one();
        // The sender is part of `self`, so the wait cannot fail.
        let _ = self.settled.subscribe().wait_for(|settled| *settled >= revision).await;
    }

    /// Ends every watch.
    pub(crate) fn retire(&self) {
        self.stopping.cancel();
    }

    pub(crate) fn is_retired(&self) -> bool {
        self.stopping.is_cancelled()
    }
}
