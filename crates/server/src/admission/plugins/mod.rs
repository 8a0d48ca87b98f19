//! The plugins that kube-apiserver enables by default.

pub(super) mod accounts;
pub(super) mod certificates;
pub(super) mod classes;
pub(super) mod limits;
pub(super) mod nodes;
pub(super) mod priority;
pub(super) mod quota;
pub(super) mod runtime;
pub(super) mod security;
pub(super) mod storage;

use skeg_codec::Packed;
use skeg_core::{Status, Value};
use skeg_store::Page;

use super::Attributes;
use crate::Result;
use crate::registry::{Known, PODS};

impl Attributes<'_> {
    fn creates(&self, resource: Known) -> bool {
        self.is_create() && self.is(resource, "")
    }

    fn updates(&self, resource: Known, subresource: &str) -> bool {
        !self.is_create() && !self.is_delete() && self.is(resource, subresource)
    }

    fn creates_pod(&self) -> bool {
        self.creates(PODS)
    }

    /// The request's namespace if `kind` has namespaces.
    fn scope_of(&self, kind: Known) -> &str {
        if self.cluster.registry.known(kind).api.namespaced { self.namespace } else { "" }
    }

    /// Another object, in the request's namespace if its kind has namespaces.
    fn find(&self, kind: Known, name: &str) -> Result<Option<Value>> {
        let served = self.cluster.registry.known(kind);
        let record = self.cluster.store.get(&served.collection.key(self.scope_of(kind), name));
        record.map(|record| served.unpack(&record.into())).transpose()
    }

    /// The objects that [`Self::find`] could find and `keep` accepts.
    fn find_all(&self, kind: Known, keep: impl Fn(Packed<'_>) -> bool) -> Result<Vec<Value>> {
        let served = self.cluster.registry.known(kind);
        let scope = served.collection.scope(self.scope_of(kind));
        let listing = self.cluster.store.list(&scope, Page::default(), |record| keep(served.peek(record.bytes())));
        listing.map_err(Status::internal)?.records.into_iter().map(|record| served.unpack(&record.into())).collect()
    }

    /// Refuses `object` if there is any reason to.
    fn refuse_any(&self, object: &Value, reasons: &[String]) -> Result<()> {
        match reasons {
            [] => Ok(()),
            [only] => Err(self.forbidden(object, only)),
            _ => Err(self.forbidden(object, format!("[{}]", reasons.join(", ")))),
        }
    }
}

/// A pod's containers of all three sorts.
fn containers(spec: &Value) -> impl Iterator<Item = &Value> + Clone {
    ["initContainers", "containers", "ephemeralContainers"].into_iter().flat_map(|list| spec[list].items())
}
