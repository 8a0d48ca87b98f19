//! What admission knows of a request.

use std::fmt::Display;

use skeg_core::{Status, Str, User, Value};

use crate::cluster::Cluster;
use crate::registry::{Known, Served};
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

    /// The usual refusal of `object`.
    pub(crate) fn forbidden(&self, object: &Value, why: impl Display) -> Status {
        let names = [self.name.as_str(), object.name(), object.at("metadata.generateName").text()];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or("Unknown");
        Status::forbidden(&self.served.api.gvk.group, &self.served.api.plural, name, why)
    }
}
