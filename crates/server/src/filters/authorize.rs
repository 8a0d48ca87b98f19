//! A request as an action that is allowed or not.

use serde::Deserialize;
use skeg_core::selector::FieldSelector;
use skeg_core::{Str, User};

use crate::Result;
use crate::access::{self, Action, Decision, ResourceAction};
use crate::cluster::Cluster;
use crate::request::{Request, Route, Verb};

/// What `request` asks for. `path` is its whole path, decoded, and `spare` keeps a word that is not in the path.
pub(super) fn action<'a>(request: &Request, route: &Route<'a>, path: &'a str, spare: &'a mut Str) -> Action<'a> {
    let Route::Resource(target) = *route else {
        *spare = Str::from_str_to_lowercase(request.head.method.as_str());
        return Action::Path { verb: spare, path };
    };
    let mut name = target.name;
    if name.is_empty() && matches!(target.verb, Verb::List | Verb::Watch) {
        *spare = selected_name(request).unwrap_or_default();
        name = spare;
    }
    // A namespace is within itself, so that a RoleBinding in it can grant access to it.
    let is_namespace = target.resource == "namespaces" && target.namespace.is_empty();
    Action::Resource(ResourceAction {
        verb: target.verb.name(),
        group: target.group,
        resource: target.resource,
        subresource: target.subresource,
        namespace: if is_namespace { target.name } else { target.namespace },
        name,
    })
}

/// The one name that a list or watch is limited to, which lets `resourceNames` allow it.
fn selected_name(request: &Request) -> Option<Str> {
    #[derive(Default, Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Selecting {
        field_selector: Option<String>,
    }
    let selector: FieldSelector = request.query::<Selecting>().ok()?.field_selector?.parse().ok()?;
    selector.required_value("metadata.name").map(Str::from)
}

pub(super) fn authorize(cluster: &Cluster, user: &User, action: &Action<'_>, request: &Request) -> Result<()> {
    if !request.annotations.are_kept() {
        return access::require(cluster, user, action);
    }
    let Decision { allowed, reason } = access::decide(cluster, user, action);
    request.annotations.add("authorization.k8s.io/decision", if allowed { "allow" } else { "forbid" });
    request.annotations.add("authorization.k8s.io/reason", &reason);
    if allowed { Ok(()) } else { Err(action.refusal(user, &reason)) }
}
