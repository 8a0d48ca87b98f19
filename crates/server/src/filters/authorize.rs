//! What a user may do: masters anything, other known users read discovery, and anyone health and version.

use http::Method;
use skeg_core::{Reason, Status, User};

use super::authenticate::AUTHENTICATED;
use crate::Result;
use crate::request::Route;

pub(crate) const MASTERS: &str = "system:masters";

pub(super) fn authorize(user: &User, method: &Method, route: &Route<'_>) -> Result<()> {
    match route {
        _ if user.is_in(MASTERS) => Ok(()),
        Route::Other(path) if method == Method::GET && may_read(user, path) => Ok(()),
        Route::Other(path) => {
            let verb = method.as_str().to_lowercase();
            let message = format!("forbidden: User {:?} cannot {verb} path {:?}", user.name, format!("/{path}"));
            Err(Status::new(Reason::Forbidden, message).with_causes([]))
        }
        Route::Resource(target) => {
            let why = refusal(user, target.verb.name(), &target.full_resource(), target.group, target.namespace);
            Err(Status::forbidden(target.group, target.resource, target.name, why))
        }
    }
}

pub(super) fn impersonation(user: &User, wanted: &User) -> Result<()> {
    if user.is_in(MASTERS) {
        return Ok(());
    }
    Err(Status::forbidden("", "users", &wanted.name, refusal(user, "impersonate", "users", "", "")))
}

fn may_read(user: &User, path: &str) -> bool {
    let root = path.split('/').next().unwrap_or_default();
    matches!(path, "healthz" | "livez" | "readyz" | "version")
        || (matches!(root, "api" | "apis" | "openapi") && user.is_in(AUTHENTICATED))
}

fn refusal(user: &User, verb: &str, resource: &str, group: &str, namespace: &str) -> String {
    let scope =
        if namespace.is_empty() { "at the cluster scope".into() } else { format!("in the namespace {namespace:?}") };
    format!("User {:?} cannot {verb} resource {resource:?} in API group {group:?} {scope}", user.name)
}
