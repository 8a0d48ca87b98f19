//! The second parameter of a [`Call`](super::Call), which decides the options that it takes and what it returns.

use bytes::Bytes;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::DeleteOptions;
use skeg_codec::{Manifest, ManifestError};
use skeg_core::GroupVersionKind;

use super::modify::Edit;

/// Reads an object.
pub struct Get;

/// Creates or patches an object.
pub struct Write;

/// Replaces an object.
pub struct Replace {
    pub(super) json: Result<Bytes, String>,
}

/// Edits an object with a closure.
pub struct Modify<'a>(pub(super) Edit<'a>);

/// Applies an object.
pub struct Apply {
    pub(super) json: Result<Bytes, String>,
    pub(super) gvk: GroupVersionKind,
    pub(super) force: bool,
}

/// Applies the objects of a manifest.
pub struct ApplyManifest(pub(super) Result<Manifest, ManifestError>);

/// Deletes an object.
#[derive(Default)]
pub struct Delete(pub(super) DeleteOptions);

/// Deletes the objects that match.
#[derive(Default)]
pub struct DeleteCollection(pub(super) DeleteOptions);

/// Evicts a Pod.
#[derive(Default)]
pub struct Evict(pub(super) DeleteOptions);

/// Lists the objects that match.
#[derive(Default)]
pub struct List {
    /// Whether the first page is all that is wanted.
    pub(super) one_page: bool,
}

/// Watches the objects that match.
pub struct Watch;

/// Reads a container's log.
pub struct Logs;

/// The verbs that write an object.
pub trait Writes {}

impl Writes for Write {}
impl Writes for Replace {}
impl Writes for Modify<'_> {}
impl Writes for Apply {}

/// The verbs that take selectors.
pub trait Selects {}

impl Selects for List {}
impl Selects for Watch {}
impl Selects for DeleteCollection {}

/// The verbs that delete.
pub trait Deletes {
    /// What is sent with the request.
    fn options(&mut self) -> &mut DeleteOptions;
}

/// The verbs that change something, and so can be tried without effect.
pub trait Changes {}

impl<V: Writes> Changes for V {}
impl Changes for ApplyManifest {}
impl Changes for Delete {}
impl Changes for DeleteCollection {}
impl Changes for Evict {}
