//! A user acts as another.

use skeg_core::{Status, Str, User};

use crate::Result;
use crate::access::{self, Action, ResourceAction, account_of, account_user, authenticated};
use crate::cluster::Cluster;
use crate::request::Request;

const AUTHENTICATION: &str = "authentication.k8s.io";

/// The user that the `Impersonate-` headers name, if there are any. `user` needs the right to each of them.
pub(super) fn impersonate(cluster: &Cluster, user: &User, request: &Request) -> Result<Option<User>> {
    let mut wanted = named_in(request);
    if wanted == User::default() {
        return Ok(None);
    }
    if wanted.name.is_empty() {
        return Err(Status::bad_request("impersonating a group, uid or extra needs Impersonate-User too"));
    }
    let require = |group, resource, subresource, namespace, name| {
        let action = ResourceAction { verb: "impersonate", group, resource, subresource, namespace, name };
        access::require(cluster, user, &Action::Resource(action))
    };
    let account = account_of(&wanted.name);
    match account {
        Some((namespace, name)) => require("", "serviceaccounts", "", namespace, name)?,
        None => require("", "users", "", "", &wanted.name)?,
    }
    wanted.groups.iter().try_for_each(|group| require("", "groups", "", "", group))?;
    for (key, values) in &wanted.extra {
        values.iter().try_for_each(|value| require(AUTHENTICATION, "userextras", key, "", value))?;
    }
    if !wanted.uid.is_empty() {
        require(AUTHENTICATION, "uids", "", "", &wanted.uid)?;
    }
    if let Some((namespace, name)) = account.filter(|_| wanted.groups.is_empty()) {
        wanted.groups = account_user(namespace, name).groups;
    }
    Ok(Some(authenticated(wanted)))
}

fn named_in(request: &Request) -> User {
    let mut wanted = User::default();
    for (name, value) in &request.head.headers {
        let Some(part) = name.as_str().strip_prefix("impersonate-") else { continue };
        let value = Str::from_utf8_lossy(value.as_bytes());
        match (part, part.strip_prefix("extra-")) {
            ("user", _) if wanted.name.is_empty() => wanted.name = value,
            ("uid", _) if wanted.uid.is_empty() => wanted.uid = value,
            ("group", _) => wanted.groups.push(value),
            (_, Some(key)) => {
                let key = percent_encoding::percent_decode_str(key).decode_utf8_lossy();
                wanted.extra.entry(key.into()).or_default().push(value);
            }
            _ => {}
        }
    }
    wanted
}
