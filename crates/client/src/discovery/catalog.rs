//! The resources of a server, and the names that lead to them.

use std::collections::HashSet;

use skeg_core::{GroupVersionKind, Str};

use crate::ResourceType;

/// The resources of a server at one moment.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// Every resource at every version, in the server's order of preference.
    pub resources: Vec<Served>,
    /// The API versions that could not be asked, as when an extension server is down. They hold up no others.
    pub unavailable: Vec<Str>,
}

/// What discovery says of one resource at one version.
#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    /// What a client needs to use it.
    pub resource: ResourceType,
    /// Its name for one object.
    pub singular: Str,
    /// Other names, such as `deploy`.
    pub short_names: Vec<Str>,
    /// Groupings such as `all`.
    pub categories: Vec<Str>,
    /// What can be done to it, such as `list`.
    pub verbs: Vec<Str>,
    /// What is below each object, such as `status`.
    pub subresources: Vec<Str>,
}

impl Catalog {
    /// Every resource once, at the version that the server prefers.
    pub fn preferred(&self) -> impl Iterator<Item = &Served> {
        let mut seen = HashSet::new();
        self.resources.iter().filter(move |served| seen.insert((&served.resource.gvk.group, &served.resource.plural)))
    }

    /// The resource whose objects are of this type.
    pub fn by_kind(&self, gvk: &GroupVersionKind) -> Option<&Served> {
        self.resources.iter().find(|served| served.resource.gvk == *gvk)
    }

    /// The resource that kubectl means by a plural, a singular, a kind or a short name, in any case.
    ///
    /// The name may be followed by `.GROUP` or `.VERSION.GROUP`. Where several match, the server's preference decides.
    pub fn by_name(&self, name: &str) -> Option<&Served> {
        let (name, qualifier) = name.split_once('.').map_or((name, None), |(name, rest)| (name, Some(rest)));
        let is_name = |candidate: &Str| !name.is_empty() && candidate.eq_ignore_ascii_case(name);
        let mut candidates = self.resources.iter().filter(|served| {
            let GroupVersionKind { group, version, .. } = &served.resource.gvk;
            qualifier.is_none_or(|it| it == group || it.split_once('.').unwrap_or((it, "")) == (version, group))
        });
        let by_long_name =
            |it: &&Served| [&it.resource.plural, &it.singular, &it.resource.gvk.kind].into_iter().any(is_name);
        candidates.clone().find(by_long_name).or_else(|| candidates.find(|it| it.short_names.iter().any(is_name)))
    }
}
