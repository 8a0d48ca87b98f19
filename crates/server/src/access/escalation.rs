//! The rights that a write needs beyond its own verb, which only its object can tell.

use skeg_core::{Status, Value};

use super::rbac::{BINDINGS, CLUSTER_BINDINGS, ROLES};
use super::{Action, RBAC, ResourceAction, allows, foregone, quoted, require, rule};
use crate::Result;
use crate::admission::Caller;
use crate::registry::CLUSTER_ROLES;
use crate::write::{Change, Write};

/// An update or apply that creates needs `create`, and nobody hands on rights that they lack.
pub(crate) fn check_write(write: &Write<'_>, change: &Change<'_>, object: &Value, old: Option<&Value>) -> Result<()> {
    let Write { cluster, served, caller: Caller { user, .. }, namespace, name, .. } = *write;
    if foregone(cluster, user) == Some(true) {
        return Ok(());
    }
    let (group, resource) = (&served.api.gvk.group, &served.api.plural);
    let doing = |verb| Action::Resource(ResourceAction { verb, group, resource, subresource: "", namespace, name });
    if old.is_none() && !matches!(change, Change::Create(_)) {
        require(cluster, user, &doing("create"))?;
    }
    let is_role = served.is(ROLES) || served.is(CLUSTER_ROLES);
    let is_binding = served.is(BINDINGS) || served.is(CLUSTER_BINDINGS);
    if !(is_role || is_binding) || old.is_some_and(|old| lasting_part(old) == lasting_part(object)) {
        Ok(())
    } else if is_binding {
        check_binding(write, object)
    } else if allows(cluster, user, &doing("escalate")) {
        Ok(())
    } else {
        check_role(write, object, old)
    }
}

/// An object without what a garbage collector changes, which takes no rights over roles.
fn lasting_part(object: &Value) -> Value {
    let mut object = object.clone();
    let metadata = object.make_at("metadata").make_map();
    metadata.retain(|key, _| !matches!(key.as_str(), "finalizers" | "managedFields" | "ownerReferences"));
    object
}

fn check_role(write: &Write<'_>, role: &Value, old: Option<&Value>) -> Result<()> {
    let index = write.cluster.rbac.current(write.cluster);
    let held = Vec::from_iter(index.rules(write.caller.user, write.namespace));
    require_held(write, role, &held, role["rules"].items())?;
    // An aggregated role can come to hold any rule.
    let aggregates = |role: &Value| !role.at("aggregationRule.clusterRoleSelectors").is_zero();
    if (aggregates(role) || old.is_some_and(aggregates)) && !rule::gaps(&held, &rule::everything()).is_empty() {
        return Err(refusal(write, role, "must have cluster-admin privileges to use the aggregationRule"));
    }
    Ok(())
}

fn check_binding(write: &Write<'_>, binding: &Value) -> Result<()> {
    let Write { cluster, served, caller: Caller { user, .. }, namespace, .. } = *write;
    let (kind, name) = (binding.at("roleRef.kind").text(), binding.at("roleRef.name").text());
    let resource = match kind {
        "Role" if !namespace.is_empty() => ROLES.1,
        "ClusterRole" => CLUSTER_ROLES.1,
        // Validation refuses it, and says why.
        _ => return Ok(()),
    };
    let bind = ResourceAction { verb: "bind", group: RBAC, resource, subresource: "", namespace, name };
    if allows(cluster, user, &Action::Resource(bind)) {
        return Ok(());
    }
    let index = cluster.rbac.current(cluster);
    let wanted = index.role(namespace, kind, name).ok_or_else(|| served.not_found(binding.name()))?;
    require_held(write, binding, &Vec::from_iter(index.rules(user, namespace)), wanted)
}

fn require_held(write: &Write<'_>, object: &Value, held: &[&Value], wanted: &[Value]) -> Result<()> {
    let gaps = rule::gaps(held, wanted);
    if gaps.is_empty() {
        return Ok(());
    }
    let (name, groups, gaps) = (&write.caller.user.name, quoted(&write.caller.user.groups), gaps.join("\n"));
    let why =
        format!("user {name:?} (groups={groups}) is attempting to grant RBAC permissions not currently held:\n{gaps}");
    Err(refusal(write, object, &why))
}

fn refusal(write: &Write<'_>, object: &Value, why: &str) -> Status {
    Status::forbidden(RBAC, &write.served.api.plural, object.name(), why)
}
