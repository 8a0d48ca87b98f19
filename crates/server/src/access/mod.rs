//! What a user may do.

mod action;
mod defaults;
mod escalation;
mod rbac;
mod rule;
mod users;

use skeg_core::{User, Value};

pub(crate) use action::{Action, ResourceAction};
pub(crate) use defaults::{CHECKED, default_policy};
pub(crate) use escalation::check_write;
pub(crate) use rbac::Rbac;
pub(crate) use rule::{matches_path, quoted};
pub(crate) use users::{ANONYMOUS, MASTERS, account_of, account_user, authenticated, user_info};

use crate::cluster::Cluster;
use crate::{Authorization, Result};

/// The API group of roles and bindings.
const RBAC: &str = "rbac.authorization.k8s.io";

/// An answer to "may this user do this".
pub(crate) struct Decision {
    pub(crate) allowed: bool,
    /// The binding that allows it, or what may have kept one from doing so. Often empty.
    pub(crate) reason: String,
}

/// The answer, where it takes no look at roles.
fn foregone(cluster: &Cluster, user: &User) -> Option<bool> {
    match cluster.config.authorization {
        _ if user.is_in(MASTERS) => Some(true),
        Authorization::Rbac => None,
        mode => Some(mode == Authorization::AlwaysAllow),
    }
}

/// Whether `user` may do `action`, by the roles and bindings in the store at this moment.
pub(crate) fn allows(cluster: &Cluster, user: &User, action: &Action<'_>) -> bool {
    foregone(cluster, user).unwrap_or_else(|| cluster.rbac.current(cluster).granting(user, action).is_some())
}

/// Like [`allows`], with the reason.
pub(crate) fn decide(cluster: &Cluster, user: &User, action: &Action<'_>) -> Decision {
    if let Some(allowed) = foregone(cluster, user) {
        return Decision { allowed, reason: if allowed { "" } else { "Everything is forbidden." }.into() };
    }
    let index = cluster.rbac.current(cluster);
    match index.granting(user, action) {
        Some(grant) => Decision { allowed: true, reason: format!("RBAC: allowed by {grant}") },
        None => {
            let missing = index.missing_roles(user, action.namespace());
            Decision { allowed: false, reason: missing.map(|missing| format!("RBAC: {missing}")).unwrap_or_default() }
        }
    }
}

/// Refuses with 403 unless `user` may do `action`.
pub(crate) fn require(cluster: &Cluster, user: &User, action: &Action<'_>) -> Result<()> {
    if allows(cluster, user, action) {
        Ok(())
    } else {
        Err(action.refusal(user, &decide(cluster, user, action).reason))
    }
}

/// The rules that hold for `user` in `namespace`, and what is said of the roles that are bound but do not exist.
pub(crate) fn rules(cluster: &Cluster, user: &User, namespace: &str) -> (Vec<Value>, Option<String>) {
    match cluster.config.authorization {
        Authorization::AlwaysDeny => (Vec::new(), None),
        Authorization::AlwaysAllow => (rule::everything().into(), None),
        Authorization::Rbac => {
            let index = cluster.rbac.current(cluster);
            (index.rules(user, namespace).cloned().collect(), index.missing_roles(user, namespace))
        }
    }
}
