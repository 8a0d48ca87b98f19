//! What admission knows of a request.

use std::fmt::Display;

use skeg_core::{Status, Str, User, Value};
use skeg_store::Record;

use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{Known, NAMESPACES, Served};
use crate::request::{DeleteOptions, Request};

/// One operation on one object. The new object is passed beside it.
pub(crate) struct Attributes<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) served: &'a Served,
    pub(crate) subresource: &'a str,
    /// Empty for a cluster-scoped resource.
    pub(crate) namespace: &'a str,
    /// Empty while it is still to be generated, and in a deletecollection.
    pub(crate) name: Str,
    pub(crate) operation: Operation<'a>,
    /// Null in a create. In a delete it is in the version that it was stored in.
    pub(crate) old: &'a Value,
    pub(crate) dry_run: bool,
    pub(crate) caller: Caller<'a>,
}

/// A patch or an apply is a create or an update, by its effect.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    Create,
    Update,
    Delete(&'a DeleteOptions),
}

impl Operation<'_> {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete(_) => "DELETE",
        }
    }
}

/// Whoever asks for a write.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    pub(crate) user: &'a User,
    /// The server's own controllers send none.
    pub(crate) request: Option<&'a Request>,
}

impl<'a> Caller<'a> {
    /// The server itself.
    pub(crate) fn own(cluster: &'a Cluster) -> Self {
        Self { user: &cluster.own_user, request: None }
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = String>) {
        self.request.inspect(|request| request.warnings.add(warnings));
    }

    /// Adds to the request's audit event.
    pub(crate) fn annotate(&self, key: &str, value: &str) {
        self.request.inspect(|request| request.annotations.add(key, value));
    }
}

impl Attributes<'_> {
    /// Whether the request is for `resource`, through `subresource` or, if that is empty, directly.
    pub(crate) fn is(&self, resource: Known, subresource: &str) -> bool {
        self.served.is(resource) && self.subresource == subresource
    }

    pub(crate) fn is_create(&self) -> bool {
        matches!(self.operation, Operation::Create)
    }

    pub(crate) fn is_delete(&self) -> bool {
        matches!(self.operation, Operation::Delete(_))
    }

    /// The namespace that webhooks and policies are told of. That of a Namespace is itself.
    pub(super) fn stated_namespace(&self) -> &str {
        if self.served.is(NAMESPACES) { &self.name } else { self.namespace }
    }

    /// The Namespace that the object is in.
    pub(crate) fn namespace_record(&self) -> Result<Record> {
        let namespaces = self.cluster.registry.known(NAMESPACES);
        self.cluster
            .store
            .get(&namespaces.collection.key("", self.namespace))
            .ok_or_else(|| namespaces.not_found(self.namespace))
    }

    /// The usual refusal of `object`.
    pub(crate) fn forbidden(&self, object: &Value, why: impl Display) -> Status {
        let names = [self.name.as_str(), object.name(), object.at("metadata.generateName").text()];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown");
        Status::forbidden(&self.served.api.gvk.group, &self.served.api.plural, name, why)
    }
}
