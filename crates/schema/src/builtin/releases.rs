//! The ways to read a table that spans several releases of Kubernetes.

use std::sync::LazyLock;

use super::{PACKAGES, Type, TypeId};

/// Which of the table's types and fields, from Kubernetes 1.33 to 1.37, are seen.
///
/// ```
/// use skeg_schema::builtin::Releases;
///
/// let has = |releases: Releases, field| releases.named("core.v1.PodSpec").unwrap().definition().field(field).is_some();
/// assert!(has(Releases::Any, "workloadRef") && !has(Releases::Served, "workloadRef"));
/// assert!(has(Releases::Served, "hostnameOverride") && !has(Releases::Every, "hostnameOverride"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Releases {
    /// Those of 1.34, which the server passes for.
    Served,
    /// Those of any release: all that a cluster may send.
    Any,
    /// All types, with the fields that they have in every release: what no cluster will ignore.
    Every,
}

impl Releases {
    /// The type with a name such as `core.v1.PodSpec`.
    pub fn named(self, name: &str) -> Option<TypeId> {
        let index = self.types().binary_search_by(|entry| entry.name.cmp(name)).ok()?;
        Some(TypeId { index: index as u16, releases: self })
    }

    /// The type of a kind. `Status`, `DeleteOptions` and the like are in `meta.k8s.io/v1`.
    pub fn kind(self, api_version: &str, kind: &str) -> Option<TypeId> {
        let package = PACKAGES.iter().find(|package| package.api_version == api_version)?.name;
        self.named(&[package, kind].join(".")).filter(|id| id.type_meta().is_some())
    }

    /// Every type that has an `apiVersion` and a `kind`.
    pub fn kinds(self) -> impl Iterator<Item = TypeId> {
        let all = (0..self.types().len() as u16).map(move |index| TypeId { index, releases: self });
        all.filter(|id| id.type_meta().is_some())
    }

    /// A type that the table or this crate names.
    pub(super) fn listed(self, name: &str) -> TypeId {
        self.named(name).expect("the table has every type that is mentioned")
    }

    #[inline]
    pub(super) fn types(self) -> &'static [Type] {
        static TYPES: [LazyLock<Box<[Type]>>; 3] = [
            LazyLock::new(|| Type::all(Releases::Served)),
            LazyLock::new(|| Type::all(Releases::Any)),
            LazyLock::new(|| Type::all(Releases::Every)),
        ];
        &TYPES[self as usize]
    }
}
