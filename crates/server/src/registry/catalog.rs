//! The served resources by group and version, in the order of discovery.

use std::collections::HashMap;
use std::sync::Arc;

use skeg_core::{Str, compare_versions};
use skeg_kinds::Resource;
use tokio_util::sync::CancellationToken;

use super::{Collection, Served};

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

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    /// The core group first.
    pub(crate) groups: Vec<Group>,
    positions: HashMap<Str, usize>,
    /// One version of each collection, by its name in the store.
    collections: HashMap<Str, Served>,
}

#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) name: Str,
    /// The preferred version first.
    pub(crate) versions: Vec<GroupVersion>,
}

#[derive(Clone)]
pub(crate) struct GroupVersion {
    pub(crate) version: Str,
    pub(crate) api_version: Str,
    pub(crate) resources: Vec<Served>,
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
            catalog.place(resource);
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
                catalog.add(served);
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
            catalog.add(served.clone());
        }
        catalog
    }

    /// This catalog and `custom`, which cannot displace anything in it.
    pub(super) fn with(&self, custom: impl Iterator<Item = Served>) -> Self {
        let mut catalog = self.clone();
        let is_free = |served: &Served| {
            let builtin = self.group_version(&served.api.gvk.group, &served.api.gvk.version);
            builtin.is_none_or(|builtin| builtin.resource(&served.api.plural).is_none())
        };
        for served in custom.filter(is_free) {
            catalog.add(served);
        }
        for group in &mut catalog.groups[self.groups.len()..] {
            group.versions.sort_by(|a, b| compare_versions(&a.version, &b.version));
        }
        catalog
    }

    fn add(&mut self, served: Served) {
        self.place(&served).resources.push(served.clone());
        self.collections.entry(served.collection.name.clone()).or_insert(served);
    }

    pub(crate) fn collection(&self, name: &str) -> Option<&Served> {
        self.collections.get(name)
    }

    pub(crate) fn collections(&self) -> impl Iterator<Item = &Served> {
        self.collections.values()
    }

    /// The group version of `resource`, which is added if it is new.
    fn place(&mut self, resource: &Resource) -> &mut GroupVersion {
        let gvk = &resource.api.gvk;
        let position = *self.positions.entry(gvk.group.clone()).or_insert(self.groups.len());
        if position == self.groups.len() {
            self.groups.push(Group { name: gvk.group.clone(), versions: Vec::new() });
        }
        let versions = &mut self.groups[position].versions;
        let position = versions.iter().position(|known| known.version == gvk.version).unwrap_or(versions.len());
        if position == versions.len() {
            versions.push(GroupVersion {
                version: gvk.version.clone(),
                api_version: gvk.api_version(),
                resources: vec![],
            });
        }
        &mut versions[position]
    }

    pub(crate) fn group(&self, name: &str) -> Option<&Group> {
        self.positions.get(name).map(|position| &self.groups[*position])
    }

    pub(crate) fn group_version(&self, group: &str, version: &str) -> Option<&GroupVersion> {
        self.group(group)?.versions.iter().find(|known| known.version == version)
    }

    pub(crate) fn group_versions(&self) -> impl Iterator<Item = &GroupVersion> {
        self.groups.iter().flat_map(|group| &group.versions)
    }
}
