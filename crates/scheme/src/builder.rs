//! Putting a scheme together, and checking it.

use std::collections::BTreeMap;
use std::fmt;

use skeg_core::{GroupVersionKind, Str, compare_versions};
use skeg_schema::builtin::{Releases, TypeId, UNVERSIONED, WireType};

use crate::registration::{Custom, DefaultFn, Registration, RustType};
use crate::{CustomResource, Registrable, Scheme, Version};

/// Registers types, in any order. Mistakes are reported by [`build`](Self::build).
#[derive(Default)]
#[must_use]
pub struct SchemeBuilder {
    builtins: bool,
    types: Vec<Registration>,
    additions: Vec<(GroupVersionKind, RustType, Addition)>,
    priorities: BTreeMap<Str, Vec<Str>>,
}

/// Something said of a type that is registered elsewhere.
enum Addition {
    Defaults(DefaultFn),
    FieldLabel(Str, Str),
}

/// Why the registered types do not make a scheme. Each is named as Rust does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// One version of a kind was registered twice.
    #[error("{first} and {second} are both registered as the kind {} of {}", gvk.kind, gvk.api_version())]
    Duplicate {
        /// What both claim to be.
        gvk: GroupVersionKind,
        /// The earlier type.
        first: &'static str,
        /// The later type.
        second: &'static str,
    },
    /// A version converts to a type that is not the hub of its kind.
    #[error("{version} converts to {hub}, which is not registered as the hub of the same group and kind")]
    MissingHub {
        /// The version's type.
        version: &'static str,
        /// The type that it converts to.
        hub: &'static str,
    },
    /// Two versions of a kind do not share a hub.
    #[error("no conversion between {0} and {1}: register one version with `hub`, and the others with `version`")]
    MissingConversion(&'static str, &'static str),
    /// Defaults or field labels were given for a type that is not registered.
    #[error("{0} has defaults or field labels, but is not registered")]
    NotRegistered(&'static str),
    /// A priority names a version that has no kind.
    #[error("the priority of the group {group:?} names the version {version}, in which nothing is registered")]
    UnknownVersion {
        /// The group.
        group: Str,
        /// The version.
        version: Str,
    },
}

impl SchemeBuilder {
    /// Registers every built-in kind of Kubernetes 1.33 to 1.37. This adds no code to the program: a
    /// `k8s-openapi` type is compiled in only where an object is downcast to it.
    pub fn builtins(self) -> Self {
        Self { builtins: true, ..self }
    }

    /// Registers a type that has no conversions and no CRD, such as one of an aggregated API.
    pub fn kind<K: Registrable>(self) -> Self {
        self.with(Registration::of::<K>())
    }

    /// Registers a type that stands for its kind in every group and version, and is never converted.
    pub fn unversioned<K: Registrable>(self) -> Self {
        self.with(Registration { unversioned: true, ..Registration::of::<K>() })
    }

    /// Registers the version of a custom kind that all others convert through, or its only one.
    pub fn hub<K: CustomResource>(self) -> Self {
        self.with(Registration { custom: Some(Custom::hub::<K>()), ..Registration::of::<K>() })
    }

    /// Registers another version of a custom kind.
    pub fn version<K: Version>(self) -> Self {
        self.with(Registration { custom: Some(Custom::version::<K>()), ..Registration::of::<K>() })
    }

    /// Runs `fill` on each `K` that is decoded, after serde's defaults and any earlier functions.
    pub fn defaults<K: Registrable>(self, fill: impl Fn(&mut K) + Send + Sync + 'static) -> Self {
        self.add::<K>(Addition::Defaults(Box::new(move |typed| typed.downcast_mut().into_iter().for_each(&fill))))
    }

    /// Lets selectors on `K` name the field `label`, which the hub calls `hub_label`.
    pub fn field_label<K: Registrable>(self, label: &str, hub_label: &str) -> Self {
        self.add::<K>(Addition::FieldLabel(label.into(), hub_label.into()))
    }

    /// Puts these versions of a group first. Others follow as in Kubernetes: stable, beta, alpha, each newest first.
    pub fn priority(mut self, group: &str, versions: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.priorities.insert(group.into(), versions.into_iter().map(|version| version.as_ref().into()).collect());
        self
    }

    /// The scheme, if no kind is registered twice and all versions of each kind convert to one another.
    pub fn build(self) -> Result<Scheme, BuildError> {
        let mut all = self.types;
        check_conflicts(&all)?;
        let from_table = unversioned().chain(self.builtins.then(builtins).into_iter().flatten());
        let missing = Vec::from_iter(from_table.filter(|entry| all.iter().all(|own| own.gvk != entry.gvk)));
        all.extend(missing);
        for (gvk, rust, addition) in self.additions {
            let is_meant =
                |entry: &&mut Registration| entry.gvk == gvk && entry.rust.is_none_or(|own| own.id == rust.id);
            let entry = all.iter_mut().find(is_meant).ok_or(BuildError::NotRegistered(rust.name))?;
            match addition {
                Addition::Defaults(fill) => {
                    entry.rust = Some(rust);
                    entry.defaults.push(fill);
                }
                Addition::FieldLabel(label, hub_label) => drop(entry.field_labels.insert(label, hub_label)),
            }
        }
        sort(&mut all, &self.priorities)?;
        Ok(Scheme::new(all))
    }

    fn with(mut self, registration: Registration) -> Self {
        self.types.push(registration);
        self
    }

    fn add<K: Registrable>(mut self, addition: Addition) -> Self {
        self.additions.push((K::gvk(), RustType::of::<K>(), addition));
        self
    }
}

impl fmt::Debug for SchemeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types = Vec::from_iter(self.types.iter().map(|entry| &entry.gvk));
        f.debug_struct("SchemeBuilder").field("builtins", &self.builtins).field("types", &types).finish_non_exhaustive()
    }
}

fn unversioned() -> impl Iterator<Item = Registration> {
    UNVERSIONED.into_iter().map(|kind| {
        let builtin = Releases::Any.kind("meta.k8s.io/v1", kind);
        Registration { unversioned: true, ..Registration::new(GroupVersionKind::new("v1", kind), builtin) }
    })
}

/// Lists and options have kinds too, but are not objects.
fn builtins() -> impl Iterator<Item = Registration> {
    let metadata = Releases::Any.named("meta.v1.ObjectMeta").map(WireType::Message);
    let is_object = move |id: &TypeId| id.wire().iter().any(|field| Some(field.value) == metadata);
    Releases::Any.kinds().filter(is_object).filter_map(|id| {
        id.type_meta().map(|[api_version, kind]| Registration::new(GroupVersionKind::new(api_version, kind), Some(id)))
    })
}

fn check_conflicts(all: &[Registration]) -> Result<(), BuildError> {
    let name = |entry: &Registration| entry.rust.map_or("", |rust| rust.name);
    let hub = |entry: &Registration| entry.custom.as_ref().map(|custom| custom.hub);
    for (index, entry) in all.iter().enumerate() {
        let is_sibling = |other: &&Registration| other.gvk.kind == entry.gvk.kind && other.gvk.group == entry.gvk.group;
        if let Some(twin) = all[..index].iter().find(|other| other.gvk == entry.gvk) {
            return Err(BuildError::Duplicate { gvk: entry.gvk.clone(), first: name(twin), second: name(entry) });
        }
        if let Some(custom) = &entry.custom
            && !all.iter().filter(is_sibling).any(|other| other.is_hub() && hub(other) == Some(custom.hub))
        {
            return Err(BuildError::MissingHub { version: name(entry), hub: custom.hub_name });
        }
        // Only a cluster converts between the versions of a built-in kind.
        let is_apart =
            |other: &&Registration| hub(other) != hub(entry) || hub(entry).is_none() && !is_builtin(&entry.gvk);
        if let Some(other) = all[..index].iter().filter(is_sibling).find(is_apart) {
            return Err(BuildError::MissingConversion(name(other), name(entry)));
        }
    }
    Ok(())
}

fn is_builtin(gvk: &GroupVersionKind) -> bool {
    Releases::Any.kind(&gvk.api_version(), &gvk.kind).is_some()
}

/// By kind, then group, then the priority of the version.
fn sort(all: &mut [Registration], priorities: &BTreeMap<Str, Vec<Str>>) -> Result<(), BuildError> {
    for (group, versions) in priorities {
        let is_used =
            |version: &Str| all.iter().any(|entry| entry.gvk.group == *group && entry.gvk.version == *version);
        if let Some(version) = versions.iter().find(|version| !is_used(version)) {
            return Err(BuildError::UnknownVersion { group: group.clone(), version: version.clone() });
        }
    }
    let rank = |gvk: &GroupVersionKind| {
        priorities.get(&gvk.group).and_then(|first| first.iter().position(|version| *version == gvk.version))
    };
    all.sort_by(|Registration { gvk: a, .. }, Registration { gvk: b, .. }| {
        let [first, second] = [a, b].map(|gvk| (&gvk.kind, &gvk.group, rank(gvk).unwrap_or(usize::MAX)));
        first.cmp(&second).then_with(|| compare_versions(&a.version, &b.version))
    });
    Ok(())
}
