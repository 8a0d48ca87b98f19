//! Roles and bindings, indexed by namespace and subject.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use skeg_codec::{Layout, Packed};
use skeg_core::{Str, User, Value};
use skeg_schema::Schema;
use skeg_store::{Page, Record, Revision};

use super::users::{account_name, account_of};
use super::{Action, RBAC, rule};
use crate::cluster::Cluster;
use crate::registry::{CLUSTER_ROLES, Known, Served};

pub(super) const ROLES: Known = Known(CLUSTER_ROLES.0, "roles");
pub(super) const BINDINGS: Known = Known(CLUSTER_ROLES.0, "rolebindings");
pub(super) const CLUSTER_BINDINGS: Known = Known(CLUSTER_ROLES.0, "clusterrolebindings");
/// Roles come before their bindings.
pub(super) const KINDS: [Known; 4] = [CLUSTER_ROLES, ROLES, CLUSTER_BINDINGS, BINDINGS];

/// No task keeps the index fresh. Whoever asks brings it up to date first, so it is never behind an acknowledged
/// write, and it costs nothing while only masters call.
#[derive(Default)]
pub(crate) struct Rbac {
    kinds: OnceLock<[Served; 4]>,
    index: RwLock<Index>,
}

#[derive(Default)]
pub(super) struct Index {
    /// `None` until it is first built.
    revision: Option<Revision>,
    /// The empty name holds ClusterRoles and ClusterRoleBindings.
    namespaces: HashMap<Str, Namespace>,
}

#[derive(Default)]
struct Namespace {
    roles: HashMap<Str, Role>,
    /// For each [`Subject`], the bindings of each name, sorted by their own.
    bindings: [HashMap<Str, Vec<Arc<Binding>>>; 3],
}

struct Role {
    record: Record,
    schema: Schema,
    /// Most roles are bound to nobody who calls, and are never decoded.
    rules: OnceLock<Value>,
}

struct Binding {
    namespace: Str,
    name: Str,
    role_kind: Str,
    role: Str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subject {
    User,
    Group,
    ServiceAccount,
}

/// A binding, and the subject through which it reaches a user. It displays as a decision's reason.
pub(super) struct Grant<'a> {
    binding: &'a Binding,
    subject: Subject,
    name: &'a str,
}

impl Rbac {
    /// The index, with every change that the store shows now.
    pub(super) fn current(&self, cluster: &Cluster) -> RwLockReadGuard<'_, Index> {
        let kinds = self.kinds.get_or_init(|| KINDS.map(|kind| cluster.registry.known(kind).clone()));
        let names = kinds.each_ref().map(|served| served.collection.name.as_str());
        let changes = |index: &Index| cluster.store.changes_in(&names, index.revision?).ok();
        let index = self.index.read();
        if changes(&index).is_some_and(|(events, _)| events.is_empty()) {
            return index;
        }
        drop(index);
        let mut index = self.index.write();
        loop {
            let Some((events, revision)) = changes(&index) else {
                *index = Index::scan(cluster, kinds).unwrap_or_default();
                continue;
            };
            for served in kinds {
                for event in events.iter().filter(|event| event.key().collection == served.collection.name) {
                    event.before.iter().for_each(|record| index.remove(served, record));
                    event.after.iter().for_each(|record| index.add(served, record));
                }
            }
            index.revision = Some(revision);
            return RwLockWriteGuard::downgrade(index);
        }
    }
}

impl Index {
    /// Nothing comes back if the store forgets the revision meanwhile.
    fn scan(cluster: &Cluster, kinds: &[Served]) -> Option<Self> {
        let mut index = Self { revision: Some(cluster.store.revision()), ..Self::default() };
        for served in kinds {
            let page = Page { at: index.revision, ..Page::default() };
            let listing = cluster.store.list(&served.collection.scope(""), page, |_| true).ok()?;
            listing.records.iter().for_each(|record| index.add(served, record));
        }
        Some(index)
    }

    fn add(&mut self, served: &Served, record: &Record) {
        let namespace = self.namespaces.entry(record.namespace().into()).or_default();
        let Some(role) = served.peek(record.bytes()).member("roleRef") else {
            let role = Role { record: record.clone(), schema: served.schema.clone(), rules: OnceLock::new() };
            namespace.roles.insert(record.name().into(), role);
            return;
        };
        let binding = Arc::new(Binding {
            namespace: record.namespace().into(),
            name: record.name().into(),
            role_kind: role["kind"].text().into(),
            role: role["name"].text().into(),
        });
        for (subject, name) in subjects(served, record) {
            let bindings = namespace.bindings[subject as usize].entry(name).or_default();
            if let Err(at) = bindings.binary_search_by(|other| other.name.cmp(&binding.name)) {
                bindings.insert(at, binding.clone());
            }
        }
    }

    fn remove(&mut self, served: &Served, record: &Record) {
        let Some(namespace) = self.namespaces.get_mut(record.namespace()) else { return };
        if served.is(ROLES) || served.is(CLUSTER_ROLES) {
            namespace.roles.remove(record.name());
        }
        for (subject, name) in subjects(served, record) {
            let by_name = &mut namespace.bindings[subject as usize];
            if let Some(bindings) = by_name.get_mut(&name)
                && let Ok(at) = bindings.binary_search_by(|other| other.name.as_str().cmp(record.name()))
            {
                bindings.remove(at);
                if bindings.is_empty() {
                    by_name.remove(&name);
                }
            }
        }
        if namespace.roles.is_empty() && namespace.bindings.iter().all(HashMap::is_empty) {
            self.namespaces.remove(record.namespace());
        }
    }

    /// The bindings that reach `user` in `namespace`, the cluster's first.
    fn grants<'a>(&'a self, user: &'a User, namespace: &'a str) -> impl Iterator<Item = Grant<'a>> {
        let names = [""].into_iter().chain((!namespace.is_empty()).then_some(namespace));
        names.filter_map(|name| self.namespaces.get(name)).flat_map(move |namespace| {
            let own = [Subject::User, Subject::ServiceAccount].map(|subject| (subject, &user.name));
            let subjects = own.into_iter().chain(user.groups.iter().map(|group| (Subject::Group, group)));
            subjects.flat_map(move |(subject, name)| {
                let bindings = namespace.bindings[subject as usize].get(name).into_iter().flatten();
                bindings.map(move |binding| Grant { binding, subject, name })
            })
        })
    }

    /// The rules of the role that a binding in `namespace` refers to, if it exists.
    pub(super) fn role(&self, namespace: &str, kind: &str, name: &str) -> Option<&[Value]> {
        let Role { record, schema, rules } =
            self.namespaces.get(if kind == "Role" { namespace } else { "" })?.roles.get(name)?;
        let decode = || Packed::new(record.bytes(), Layout::Builtin(schema)).member("rules").unwrap_or_default();
        Some(rules.get_or_init(decode).items())
    }

    fn bound(&self, grant: &Grant<'_>) -> Option<&[Value]> {
        self.role(&grant.binding.namespace, &grant.binding.role_kind, &grant.binding.role)
    }

    pub(super) fn granting<'a>(&'a self, user: &'a User, action: &Action<'a>) -> Option<Grant<'a>> {
        let allows = |rules: &[Value]| rules.iter().any(|rule| rule::allows(rule, action));
        self.grants(user, action.namespace()).find(|grant| self.bound(grant).is_some_and(allows))
    }

    pub(super) fn rules<'a>(&'a self, user: &'a User, namespace: &'a str) -> impl Iterator<Item = &'a Value> {
        self.grants(user, namespace).filter_map(|grant| self.bound(&grant)).flatten()
    }

    /// Says which of the roles that are bound to `user` do not exist, if any.
    pub(super) fn missing_roles(&self, user: &User, namespace: &str) -> Option<String> {
        let missing = self.grants(user, namespace).filter(|grant| self.bound(grant).is_none());
        let mut lines = Vec::from_iter(missing.map(|Grant { binding, .. }| {
            format!("{}.{RBAC} {:?} not found", binding.role_kind.to_lowercase(), binding.role)
        }));
        lines.sort();
        lines.dedup();
        if lines.len() > 1 { Some(format!("[{}]", lines.join(", "))) } else { lines.pop() }
    }
}

/// Whom a binding names, by the names that users and their groups have.
fn subjects(served: &Served, record: &Record) -> Vec<(Subject, Str)> {
    let subjects = served.peek(record.bytes()).member("subjects").unwrap_or_default();
    let named = subjects.items().iter().filter_map(|subject| match (subject["kind"].text(), subject["name"].text()) {
        ("User", name) => Some((Subject::User, name.into())),
        ("Group", name) => Some((Subject::Group, name.into())),
        ("ServiceAccount", name) => {
            let namespace = subject["namespace"].as_str().unwrap_or(record.namespace());
            Some((Subject::ServiceAccount, account_name(namespace, name)))
        }
        _ => None,
    });
    named.collect()
}

impl fmt::Display for Grant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { binding: Binding { namespace, name: binding, role_kind, role }, subject, name } = self;
        if namespace.is_empty() {
            write!(f, "ClusterRoleBinding {binding:?}")?;
        } else {
            write!(f, "RoleBinding {:?}", format!("{binding}/{namespace}"))?;
        }
        let account = account_of(name).filter(|_| *subject == Subject::ServiceAccount);
        let name = account.map_or_else(|| name.to_string(), |(namespace, name)| format!("{name}/{namespace}"));
        write!(f, " of {role_kind} {role:?} to {subject:?} {name:?}")
    }
}
