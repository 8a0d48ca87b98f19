//! The `authorizer` of CEL expressions.

use std::sync::{Arc, Weak};

use skeg_rules::{Access, Authorizer, Datum, Decision};

use super::Attributes;
use crate::access::{self, Action, ResourceAction};
use crate::cluster::Cluster;

/// CEL's values cannot borrow, so they reach the cluster through this.
#[derive(Debug)]
struct Handle(Weak<Cluster>);

impl Authorizer for Handle {
    fn authorize(&self, access: &Access) -> Decision {
        let Some(cluster) = self.0.upgrade() else { return Decision::default() };
        let Access { user, verb, path, group, resource, subresource, namespace, name, .. } = access;
        let action = match path.is_empty() {
            true => Action::Resource(ResourceAction { verb, group, resource, subresource, namespace, name }),
            false => Action::Path { verb, path },
        };
        let decision = access::decide(&cluster, user, &action);
        Decision { allowed: decision.allowed, reason: decision.reason, error: None }
    }
}

/// `authorizer` and `authorizer.requestResource`.
pub(super) fn values<'a>(attributes: &Attributes<'_>) -> [Datum<'a>; 2] {
    let handle = Arc::new(Handle(attributes.cluster.admission.cluster.get().cloned().unwrap_or_default()));
    let (user, api) = (attributes.caller.user, &attributes.served.api);
    let request = Access {
        user: user.clone(),
        group: api.gvk.group.clone(),
        resource: api.plural.clone(),
        subresource: attributes.subresource.into(),
        namespace: attributes.stated_namespace().into(),
        name: attributes.name.clone(),
        ..Access::default()
    };
    [Datum::authorizer(handle.clone(), user.clone()), Datum::resource_check(handle, request)]
}
