//! The declaration of a built-in kind.

use skeg_core::Value;
use skeg_core::names::{self, Format};
use skeg_core::time::Timestamp;

use super::{Column, Cursor, Selector, Type};
use crate::{Finalizers, StoredAs, Write};

/// What one file declares.
pub(crate) struct Declarations {
    pub(crate) kinds: &'static [Kind],
    pub(crate) types: &'static [Type],
}

/// What a kind has besides the rules of its types. Start from [`Kind::new`].
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) api_version: &'static str,
    pub(crate) kind: &'static str,
    /// The format of its objects' names.
    pub(crate) name: Format,
    pub(crate) finalizers: Finalizers,

    pub(crate) create_on_update: bool,
    pub(crate) update_needs_version: bool,
    pub(crate) delete_returns_object: bool,
    /// With this, all that follows is about the stored form.
    pub(crate) stored_as: Option<StoredAs>,
    pub(crate) deprecation: Option<&'static str>,

    /// The dotted paths whose change moves `metadata.generation`. With none, the kind has no generation.
    pub(crate) generation: &'static [&'static str],
    /// Whether a create keeps the status that the client sent.
    pub(crate) creates_status: bool,
    /// The subresources that differ from [`Subresource::STATUS`]. One named `""` stands for the object itself.
    pub(crate) subresources: &'static [Subresource],
    /// See [`Rules::remarks`](crate::Rules::remarks).
    pub(crate) remarks: fn(&Cursor<'_>),
    /// Sets what the server works out, on every write: after resets and before the generation moves.
    pub(crate) prepare: fn(&mut Value, &Write<'_>),

    pub(crate) selectors: &'static [Selector],
    pub(crate) columns: &'static [Column],
    /// The `conditions` of the object's table row, or null.
    pub(crate) row_conditions: fn(&Cursor<'_>) -> Value,

    /// See [`Rules::grace_period`](crate::Rules::grace_period).
    pub(crate) grace_period: fn(&Value, Option<i64>) -> Option<i64>,
    /// See [`Rules::begin_deletion`](crate::Rules::begin_deletion).
    pub(crate) begin_deletion: fn(&mut Value, Timestamp),
    /// See [`Rules::holds_deletion`](crate::Rules::holds_deletion).
    pub(crate) holds_deletion: fn(&Value) -> bool,
}

impl Kind {
    /// A kind with nothing of its own.
    pub(crate) const fn new(api_version: &'static str, kind: &'static str) -> Self {
        Self {
            api_version,
            kind,
            name: names::dns_subdomain,
            finalizers: Finalizers::Qualified,
            create_on_update: false,
            update_needs_version: false,
            delete_returns_object: false,
            stored_as: None,
            deprecation: None,
            generation: &[],
            creates_status: false,
            subresources: &[],
            remarks: |_| {},
            prepare: |_, _| {},
            selectors: &[],
            columns: Column::PLAIN,
            row_conditions: |_| Value::Null,
            grace_period: |_, _| None,
            begin_deletion: |_, _| {},
            holds_deletion: |_| false,
        }
    }
}

/// One way of writing an object.
#[derive(Clone, Copy)]
pub(crate) struct Subresource {
    pub(crate) name: &'static str,
    /// The dotted paths that keep their old values. `metadata` means the parts of it that clients set.
    pub(crate) resets: &'static [&'static str],
    /// Checks the object, apart from its metadata.
    pub(crate) check: fn(&Cursor<'_>),
}

impl Subresource {
    /// The object itself, for a kind that has a status subresource.
    pub(crate) const OBJECT: Self = Self { name: "", resets: &["status"], check: |object| object.validate() };

    /// The usual status subresource. Only a write to it runs the rules of the status's type.
    pub(crate) const STATUS: Self =
        Self { name: "status", resets: &["spec"], check: |object| object.get("status").validate() };
}
