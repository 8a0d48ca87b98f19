//! What discovery says of a resource.

use skeg_core::{GroupVersionKind, Str};

/// One resource at one version.
#[derive(Clone, Debug)]
pub struct ApiResource {
    /// The type of its objects.
    pub gvk: GroupVersionKind,
    /// The kind of a list of them.
    pub list_kind: Str,
    /// Its name in URLs.
    pub plural: Str,
    /// Its name for one object.
    pub singular: Str,
    /// Other names that kubectl accepts.
    pub short_names: Vec<Str>,
    /// Groupings such as `all`.
    pub categories: Vec<Str>,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// What can be done to it, such as `list` or `deletecollection`.
    pub verbs: Vec<&'static str>,
    /// The routes below each object.
    pub subresources: Vec<Subresource>,
}

/// A route below an object, such as `status`.
#[derive(Clone, Debug)]
pub struct Subresource {
    /// Its name in URLs.
    pub name: Str,
    /// The type that is sent to it and read from it.
    pub gvk: GroupVersionKind,
    /// What can be done to it.
    pub verbs: Vec<&'static str>,
}
