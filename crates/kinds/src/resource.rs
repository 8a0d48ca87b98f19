//! Everything that the server needs to know about a resource, be it built in or defined by a CRD.

use std::borrow::Cow;

use skeg_core::field::Findings;
use skeg_core::time::Timestamp;
use skeg_core::{Str, Value};
use skeg_schema::{ApiResource, Schema};

/// One resource at one version.
pub struct Resource {
    /// Its names, verbs and subresources.
    pub api: ApiResource,
    /// The shape of its objects.
    pub schema: Schema,
    /// Where it departs from the usual protocol.
    pub policy: Policy,
    /// What it adds to its schema.
    pub rules: Box<dyn Rules>,
}

/// The switches in the protocol that differ between resources.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// Whether replacing a missing object creates it.
    pub create_on_update: bool,
    /// Whether an update must carry a `resourceVersion`.
    pub update_needs_version: bool,
    /// Whether a delete answers with the object rather than a `Status`.
    pub delete_returns_object: bool,
    /// Where the `scale` subresource finds its values.
    pub scale: Option<ScalePaths>,
    /// The other form of a built-in kind that its objects are stored in.
    pub stored_as: Option<StoredAs>,
    /// The warning that every request to a deprecated version gets.
    pub deprecation: Option<String>,
}

/// Dotted paths into a scalable object.
#[derive(Clone, Debug)]
pub struct ScalePaths {
    /// The wanted number of replicas.
    pub spec_replicas: Str,
    /// The observed number of replicas.
    pub status_replicas: Str,
    /// The selector: text, a `LabelSelector`, or a map of labels.
    pub selector: Option<Str>,
}

/// The resource that holds another one's objects, and the conversions between the two. Neither sets `apiVersion`.
#[derive(Clone, Copy, Debug)]
pub struct StoredAs {
    /// The `apiVersion` of the stored form. Its kind and resource have the same names.
    pub api_version: &'static str,
    /// Converts to the stored form.
    pub to_stored: fn(Value) -> Value,
    /// Converts from the stored form.
    pub from_stored: fn(Value) -> Value,
}

/// The circumstances of one write.
#[derive(Clone, Copy, Debug)]
pub struct Write<'a> {
    /// The object as stored, in the request's version. A create has none.
    pub old: Option<&'a Value>,
    /// The subresource written through, or `""`. A write to `scale` comes as one to the whole object.
    pub subresource: &'a str,
    /// Who writes.
    pub user: &'a skeg_core::User,
    /// When.
    pub now: Timestamp,
    /// Whether the server lets containers be privileged.
    pub allow_privileged: bool,
}

/// A column of `kubectl get`.
#[derive(Clone, Debug)]
pub struct Column {
    /// The heading.
    pub name: Str,
    /// The OpenAPI type of its cells, or `date`.
    pub cell_type: Str,
    /// `name` for the column that names the object, and mostly `""`.
    pub format: Str,
    /// What it shows.
    pub description: Str,
    /// 0 shows always, and more only with `-o wide`.
    pub priority: i32,
}

/// How a field selector reads an object.
#[derive(Clone, Debug)]
pub enum Selectable {
    /// The scalar at a dotted path of the stored form, read without decoding the rest. Unset, it reads as `absent`.
    Path {
        /// Such as `spec.nodeName`.
        path: Str,
        /// Such as `""` or `"false"`.
        absent: &'static str,
    },
    /// Worked out from the whole object in its stored form.
    Computed(fn(&Value) -> Cow<'_, str>),
}

/// What a kind adds to its schema. Every object that these see has been made to conform to that schema.
pub trait Rules: Send + Sync {
    /// Fills in what the client left out. It runs before field ownership is worked out, and may run twice.
    fn default(&self, object: &mut Value);

    /// Warnings about the object as it was sent, which `prepare` would hide. They reach the client even with a refusal.
    fn remarks(&self, _object: &Value, _write: &Write<'_>) -> Vec<String> {
        Vec::new()
    }

    /// Undoes changes to whatever this write may not change, and sets what the server works out:
    /// the first status, `metadata.generation`, and the like.
    ///
    /// By now the server has set the name, namespace, uid and timestamps, and on an update the old generation.
    fn prepare(&self, object: &mut Value, write: &Write<'_>);

    /// Checks the object, its metadata and name included, and on an update what has changed.
    fn validate(&self, object: &Value, write: &Write<'_>) -> Findings;

    /// Dotted paths that a write through `subresource` cannot change, and so never owns.
    fn reset_fields(&self, subresource: &str) -> &[&str];

    /// The columns of `kubectl get`.
    fn columns(&self) -> Vec<Column>;

    /// The object's `TableRow` without its `object`: `cells`, and `conditions` if it has any.
    fn row(&self, object: &Value, now: Timestamp) -> Value;

    /// How to select by `label`, which is neither `metadata.name` nor `metadata.namespace`.
    fn selectable(&self, label: &str) -> Option<Selectable>;

    /// Whether the kind lists its field selectors itself, rather than having only the two that all kinds share.
    fn has_selectors(&self) -> bool {
        true
    }

    /// The seconds that the object gets to shut down, or nothing for a kind that is deleted at once.
    fn grace_period(&self, _object: &Value, _requested: Option<i64>) -> Option<i64> {
        None
    }

    /// Edits an object whose deletion begins, such as a Namespace that turns `Terminating`.
    fn begin_deletion(&self, _object: &mut Value, _now: Timestamp) {}

    /// Whether something besides `metadata.finalizers` keeps the object from being removed.
    fn holds_deletion(&self, _object: &Value) -> bool {
        false
    }
}
