//! The users and groups whose names mean something.

use compact_str::format_compact;
use skeg_core::names::{dns_label, dns_subdomain};
use skeg_core::{Map, Str, User, Value, map};

/// Its members may do anything, whatever the roles say.
pub(crate) const MASTERS: &str = "system:masters";
pub(crate) const ANONYMOUS: &str = "system:anonymous";
const AUTHENTICATED: &str = "system:authenticated";
const UNAUTHENTICATED: &str = "system:unauthenticated";
const ACCOUNT_PREFIX: &str = "system:serviceaccount:";
const ACCOUNTS: &str = "system:serviceaccounts";

/// Adds the group that says whether the user is known.
pub(crate) fn authenticated(mut user: User) -> User {
    let group = if user.name == ANONYMOUS { UNAUTHENTICATED } else { AUTHENTICATED };
    if !user.is_in(group) && !user.is_in(UNAUTHENTICATED) {
        user.groups.push(Str::const_new(group));
    }
    user
}

pub(super) fn account_name(namespace: &str, name: &str) -> Str {
    format_compact!("{ACCOUNT_PREFIX}{namespace}:{name}")
}

/// The user that a service account is, in the groups of its kind and its namespace.
pub(crate) fn account_user(namespace: &str, name: &str) -> User {
    let groups = vec![Str::const_new(ACCOUNTS), format_compact!("{ACCOUNTS}:{namespace}")];
    User { name: account_name(namespace, name), groups, ..User::default() }
}

/// The namespace and name of the service account that a user's name stands for.
pub(crate) fn account_of(user: &str) -> Option<(&str, &str)> {
    let parts = user.strip_prefix(ACCOUNT_PREFIX)?.split_once(':');
    parts.filter(|(namespace, name)| dns_label(namespace).is_empty() && dns_subdomain(name).is_empty())
}

/// A user as an `authentication.k8s.io/v1` UserInfo.
pub(crate) fn user_info(user: &User) -> Value {
    let extra = Map::from_iter(user.extra.iter().map(|(key, values)| (key.clone(), Value::from_iter(values))));
    let groups = Value::from_iter(&user.groups);
    let mut info = map! {"extra": extra, "groups": groups, "uid": &user.uid, "username": &user.name};
    info.make_map().retain(|_, value| !value.is_zero());
    info
}
