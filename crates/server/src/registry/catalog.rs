//! The served resources by group and version, in the order of discovery.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use skeg_core::{Str, compare_versions};
use skeg_kinds::Resource;
use tokio_util::sync::CancellationToken;

use super::{Collection, Served};
use crate::reply::Kept;

const GENERAL_CORE: [&str; 6] = ["configmaps", "events", "namespaces", "resourcequotas", "secrets", "serviceaccounts"];
const GENERAL_GROUPS: [&str; 7] = [
    "admissionregistration",
    "apiextensions",
    "authentication",
    "authorization",
    "coordination",
    "events",
    "rbac.authorization",
];

/// A clone shares all its parts, so a change to a CRD builds only that CRD's group anew.
#[derive(Clone, Default)]
pub(crate) struct Catalog {
    /// The core group, the other built-in ones, and then the rest by name.
    pub(crate) groups: Vec<Arc<Group>>,
    /// Of the built-in groups.
    positions: Arc<HashMap<Str, usize>>,
    /// One version of each built-in collection, by its name in the store.
    collections: Arc<HashMap<Str, Served>>,
    pub(crate) documents: Documents,
}

/// What describes a whole catalog. Each is built when it is first asked for, and kept until the catalog changes.
#[derive(Clone, Default)]
pub(crate) struct Documents {
    pub(crate) core_discovery: OnceLock<Tagged>,
    pub(crate) named_discovery: OnceLock<Tagged>,
    pub(crate) openapi_json: OnceLock<Arc<Kept>>,
    pub(crate) openapi_protobuf: OnceLock<Arc<Kept>>,
}

/// A document and the digest of its content.
pub(crate) type Tagged = (Arc<Kept>, u64);

#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) name: Str,
    /// The preferred version first.
    pub(crate) versions: Vec<GroupVersion>,
    /// One version of each custom collection, by its name in the store.
    custom: HashMap<Str, Served>,
}

impl Group {
    fn new(name: &str) -> Self {
        Self { name: name.into(), versions: Vec::new(), custom: HashMap::new() }
    }

    /// The version of `resource`, which is added if it is new.
    fn place(&mut self, resource: &Resource) -> &mut GroupVersion {
        let (gvk, versions) = (&resource.api.gvk, &mut self.versions);
        let position = versions.iter().position(|known| known.version == gvk.version).unwrap_or(versions.len());
        if position == versions.len() {
            let (version, api_version) = (gvk.version.clone(), gvk.api_version());
            versions.push(GroupVersion { version, api_version, resources: Vec::new(), openapi: OnceLock::new() });
        }
        versions[position].openapi.take();
        &mut versions[position]
    }
}

#[derive(Clone)]
pub(crate) struct GroupVersion {
    pub(crate) version: Str,
    pub(crate) api_version: Str,
    pub(crate) resources: Vec<Served>,
    /// Its OpenAPI v3 document, from when that is first asked for.
    pub(crate) openapi: OnceLock<Arc<Kept>>,
}

impl GroupVersion {
    pub(crate) fn resource(&self, plural: &str) -> Option<&Served> {
        self.resources.iter().find(|served| served.api.plural == plural)
    }

    /// Its URL's path, without the first slash.
    pub(crate) fn path(&self) -> String {
        format!("{}/{}", if self.api_version.contains('/') { "apis" } else { "api" }, self.api_version)
    }

    pub(crate) fn is_builtin(&self) -> bool {
        self.resources.iter().any(|served| !served.is_custom())
    }
}

impl Catalog {
    pub(super) fn builtin(stopping: &CancellationToken) -> Self {
        let resources = skeg_kinds::builtin();
        let mut catalog = Self::default();
        for resource in &resources {
            catalog.place_builtin(resource);
        }
        let (stored, mut others): (Vec<_>, Vec<_>) = resources.into_iter().partition(|r| r.policy.stored_as.is_none());
        for resource in stored {
            let api_version = resource.api.gvk.api_version();
            let is_its_form = |other: &mut Resource| {
                other.api.plural == resource.api.plural
                    && other.policy.stored_as.is_some_and(|form| form.api_version == api_version)
            };
            let forms = others.extract_if(.., is_its_form).collect();
            for served in Served::all(&Arc::new(Collection::builtin(resource, forms, stopping.child_token()))) {
                catalog.add_builtin(served);
            }
        }
        catalog
    }

    /// What any control plane needs. Objects of the other kinds that a store has still go with their namespace.
    pub(super) fn without_workloads(&self) -> Self {
        let mut catalog = Self { collections: self.collections.clone(), ..Self::default() };
        let is_general = |served: &&Served| match &*served.api.gvk.group {
            "" => GENERAL_CORE.contains(&&*served.api.plural),
            group => group.strip_suffix(".k8s.io").is_some_and(|name| GENERAL_GROUPS.contains(&name)),
        };
        for served in self.group_versions().flat_map(|version| &version.resources).filter(is_general) {
            catalog.add_builtin(served.clone());
        }
        catalog
    }

    /// Makes `custom` the custom resources of the group `name`. They cannot displace anything in `builtin`.
    pub(super) fn replace_custom(&mut self, builtin: &Self, name: &str, custom: impl Iterator<Item = Served>) {
        self.documents = Documents::default();
        let mut group = builtin.group(name).cloned().unwrap_or_else(|| Group::new(name));
        for served in custom {
            let taken = builtin.group_version(name, &served.api.gvk.version);
            if taken.is_none_or(|taken| taken.resource(&served.api.plural).is_none()) {
                group.place(&served).resources.push(served.clone());
                group.custom.entry(served.collection.name.clone()).or_insert(served);
            }
        }
        if builtin.group(name).is_none() {
            group.versions.sort_by(|a, b| compare_versions(&a.version, &b.version));
        }
        match (self.position(name), group.versions.is_empty()) {
            (Ok(position), false) => self.groups[position] = Arc::new(group),
            (Ok(position), true) => drop(self.groups.remove(position)),
            (Err(position), false) => self.groups.insert(position, Arc::new(group)),
            (Err(_), true) => {}
        }
    }

    fn add_builtin(&mut self, served: Served) {
        self.place_builtin(&served).resources.push(served.clone());
        Arc::make_mut(&mut self.collections).entry(served.collection.name.clone()).or_insert(served);
    }

    fn place_builtin(&mut self, resource: &Resource) -> &mut GroupVersion {
        let name = &resource.api.gvk.group;
        let position = *Arc::make_mut(&mut self.positions).entry(name.clone()).or_insert(self.groups.len());
        if position == self.groups.len() {
            self.groups.push(Arc::new(Group::new(name)));
        }
        Arc::make_mut(&mut self.groups[position]).place(resource)
    }

    /// One version of the collection that has this name in the store.
    pub(crate) fn collection(&self, name: &str) -> Option<&Served> {
        self.collections.get(name).or_else(|| self.group(group_of_definition(name))?.custom.get(name))
    }

    pub(crate) fn collections(&self) -> impl Iterator<Item = &Served> {
        self.collections.values().chain(self.groups.iter().flat_map(|group| group.custom.values()))
    }

    /// Where the group is, or else where it would go.
    fn position(&self, name: &str) -> Result<usize, usize> {
        self.positions.get(name).map(|position| Ok(*position)).unwrap_or_else(|| {
            let builtin = self.positions.len();
            let found = self.groups[builtin..].binary_search_by(|group| group.name.as_str().cmp(name));
            found.map(|position| builtin + position).map_err(|position| builtin + position)
        })
    }

    pub(crate) fn group(&self, name: &str) -> Option<&Group> {
        Some(&self.groups[self.position(name).ok()?])
    }

    pub(crate) fn group_version(&self, group: &str, version: &str) -> Option<&GroupVersion> {
        self.group(group)?.versions.iter().find(|known| known.version == version)
    }

    pub(crate) fn group_versions(&self) -> impl Iterator<Item = &GroupVersion> {
        self.groups.iter().flat_map(|group| &group.versions)
    }
}

/// A CRD's name is its plural, a dot and its group.
pub(crate) fn group_of_definition(name: &str) -> &str {
    name.split_once('.').unwrap_or_default().1
}
