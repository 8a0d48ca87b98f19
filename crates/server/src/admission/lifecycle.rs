//! NamespaceLifecycle: objects live in a namespace that exists, and the system's namespaces stay.

use skeg_core::{Cause, Value};
use skeg_store::Guard;

use super::{Attributes, Plugin};
use crate::Result;
use crate::registry::{Known, NAMESPACES};

const LOCAL_REVIEWS: Known = Known("authorization.k8s.io/v1", "localsubjectaccessreviews");

pub(super) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| {
        if attributes.is_delete() {
            attributes.is(NAMESPACES, "")
        } else {
            // The answer to an access review must not tell which namespaces there are.
            !attributes.namespace.is_empty() && !attributes.is(LOCAL_REVIEWS, "")
        }
    },
    mutate: Some(|attributes, object| match attributes.is_delete() {
        true => spare_system_namespaces(attributes),
        false => hold_namespace(attributes, object).map(drop),
    }),
    // Webhooks take time, in which the namespace may have begun to go.
    validate: Some(|attributes, object, transaction| {
        if attributes.is_create() {
            transaction.guards.push(hold_namespace(attributes, object)?);
        }
        Ok(())
    }),
};

fn spare_system_namespaces(attributes: &Attributes<'_>) -> Result<()> {
    match attributes.old.name() {
        "default" | "kube-system" | "kube-public" => {
            Err(attributes.forbidden(attributes.old, "this namespace may not be deleted"))
        }
        _ => Ok(()),
    }
}

/// The guard that the namespace stays fit for the request.
fn hold_namespace(attributes: &Attributes<'_>, object: &Value) -> Result<Guard> {
    let (Attributes { cluster, namespace, .. }, record) = (attributes, attributes.namespace_record()?);
    if attributes.is_create() && cluster.registry.known(NAMESPACES).is_terminating(record.bytes()) {
        // Controllers look for this cause to stop retrying.
        let message = format!("namespace {namespace} is being terminated");
        let cause = Cause { reason: "NamespaceTerminating".into(), message, field: "metadata.namespace".into() };
        let why = format!("unable to create new content in namespace {namespace} because it is being terminated");
        return Err(attributes.forbidden(object, why).with_causes([cause]));
    }
    Ok(Guard::At(record.key().clone(), record.revision()))
}
