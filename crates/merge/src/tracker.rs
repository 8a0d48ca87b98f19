//! Works out who owns which fields after a write.

use std::borrow::Cow;
use std::sync::LazyLock;

use skeg_core::time::{self, Timestamp};
use skeg_core::{Status, Str, Value, map};
use skeg_schema::{Schema, Shape, StructRef};

use crate::apply::{Repeats, check_types};
use crate::entries::{self, Entry, MANAGED_FIELDS, Operation};
use crate::fields::{Changes, Division, FieldSet, Member};

/// What identifies an object or belongs to the server.
static NEVER_OWNED: LazyLock<FieldSet> = LazyLock::new(|| {
    let in_metadata =
        ["creationTimestamp", "generation", "managedFields", "name", "namespace", "resourceVersion", "selfLink", "uid"];
    let mut set = FieldSet::default();
    for path in ["apiVersion", "kind", "metadata"] {
        set.add(FieldSet::of_path(path));
    }
    for name in in_metadata {
        set.add(FieldSet::of_path(&format!("metadata.{name}")));
    }
    set
});

/// The other versions of a resource, in which earlier managers may have written.
pub trait Versions {
    /// The schema of a version, or nothing if that version is gone. Its managers then own nothing.
    fn schema(&self, api_version: &str) -> Option<&Schema>;

    /// `object` in another version. An error ends the tracker's work and is handed back unchanged.
    fn convert(&self, object: &Value, api_version: &str) -> Result<Value, Status>;
}

/// One write by one manager. Objects go in and come out in the version `api_version`.
#[derive(Clone, Copy)]
pub struct Tracker<'a> {
    /// The schema of the request's version.
    pub schema: &'a Schema,
    /// The request's version.
    pub api_version: &'a str,
    /// Who writes.
    pub manager: &'a str,
    /// The subresource written through, or `""`.
    pub subresource: &'a str,
    /// Dotted paths that this write cannot change, and so neither owns nor conflicts over.
    pub reset_fields: &'a [&'a str],
    /// The time of the write.
    pub now: Timestamp,
    /// The resource's other versions.
    pub versions: &'a dyn Versions,
}

/// How a write changed an object, as each version that has managers sees it.
pub(crate) struct Effects {
    /// The first is the request's version.
    by_version: Vec<(Str, Changes)>,
}

impl Effects {
    pub(crate) fn on(&self, entry: &Entry) -> Option<&Changes> {
        self.by_version.iter().find(|(version, _)| *version == entry.api_version).map(|(_, changes)| changes)
    }

    /// Takes the changed fields from their owners, and drops the entries that are left with none or have no version.
    pub(crate) fn dispossess(&self, entries: &mut Vec<Entry>) {
        entries.retain_mut(|entry| {
            let Some(changes) = self.on(entry) else { return false };
            entry.fields.subtract(changes.written.node());
            entry.fields.subtract(changes.removed.node());
            !entry.fields.is_empty()
        });
    }
}

impl Tracker<'_> {
    /// Sets the `managedFields` of `object`, which is conformed and defaulted, and replaces `live` or is new.
    ///
    /// The manager takes every field that it changes. A client may rewrite the entries, or clear them by sending
    /// `[{}]` or `[]`; an object without entries is not tracked until its next apply. After an error, `object` has
    /// lost its entries.
    pub fn update(&self, live: Option<&Value>, object: &mut Value) -> Result<(), Status> {
        let mut entries = self.entries_before_update(live, object.remove(MANAGED_FIELDS).unwrap_or_default());
        // Kubernetes lets a write through untracked if its schema cannot tell the fields apart.
        let fits = |object| self.is_builtin() || check_types(object, self.schema, Repeats::Allowed).is_ok();
        if (live.is_some() && entries.is_empty()) || !fits(object) || !live.is_none_or(fits) {
            return Ok(());
        }
        self.record_update(&self.or_blank(live, object), object, &mut entries)?;
        object.set(MANAGED_FIELDS, entries::into_value(entries));
        Ok(())
    }

    fn entries_before_update(&self, live: Option<&Value>, sent: Value) -> Vec<Entry> {
        let stored = live.map(|live| live.at(MANAGED_FIELDS)).unwrap_or_default();
        if sent == *stored {
            return self.stored_entries(sent);
        }
        if self.subresource.is_empty() {
            if sent.as_list().is_some_and(|sent| sent.len() <= 1 && sent.iter().all(Value::is_zero)) {
                return Vec::new();
            }
            let written = entries::from_written(sent);
            if !written.is_empty() {
                return self.reconciled(written);
            }
        }
        self.stored_entries(stored.clone())
    }

    pub(crate) fn stored_entries(&self, managed_fields: Value) -> Vec<Entry> {
        let entries = entries::from_stored(managed_fields);
        // Only a CRD's schema can have changed since these were stored.
        if self.is_builtin() { entries } else { self.reconciled(entries) }
    }

    fn reconciled(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        for entry in &mut entries {
            if let Some(schema) = self.schema_of(&entry.api_version) {
                follow_atomic(&mut entry.fields, schema);
            }
        }
        entries
    }

    pub(crate) fn record_update(&self, live: &Value, object: &Value, entries: &mut Vec<Entry>) -> Result<(), Status> {
        let mut effects = self.effects(live, object, entries)?;
        effects.dispossess(entries);
        let (_, changes) = effects.by_version.swap_remove(0);
        add_owner(entries, Entry { time: time::format(self.now), ..self.entry(Operation::Update, changes.written) });
        entries::merge_oldest_updaters(entries);
        Ok(())
    }

    pub(crate) fn effects(&self, old: &Value, new: &Value, entries: &[Entry]) -> Result<Effects, Status> {
        let changes = Changes::between(old, new, self.schema).ignoring(self.reset_fields);
        let mut effects = Effects { by_version: vec![(self.api_version.into(), changes)] };
        // For a custom resource, Kubernetes knows the reset fields only in the request's version.
        let reset_fields = if self.is_builtin() { self.reset_fields } else { &[] };
        for entry in entries {
            let version = &entry.api_version;
            if effects.on(entry).is_none()
                && let Some(schema) = self.versions.schema(version)
            {
                let (old, new) = (self.versions.convert(old, version)?, self.versions.convert(new, version)?);
                let changes = Changes::between(&old, &new, schema).ignoring(reset_fields);
                effects.by_version.push((version.clone(), changes));
            }
        }
        Ok(effects)
    }

    /// An entry of this manager's, without a time.
    pub(crate) fn entry(&self, operation: Operation, fields: FieldSet) -> Entry {
        Entry {
            manager: if self.manager.is_empty() { "unknown" } else { self.manager }.into(),
            operation,
            api_version: self.api_version.into(),
            subresource: self.subresource.into(),
            time: Str::default(),
            fields,
        }
    }

    /// `live`, or what a new object of the kind of `like` is compared with.
    pub(crate) fn or_blank<'v>(&self, live: Option<&'v Value>, like: &Value) -> Cow<'v, Value> {
        live.map(Cow::Borrowed).unwrap_or_else(|| {
            let mut blank = map! {"apiVersion": self.api_version, "kind": like.kind()};
            // This adds the structs that are always there, and which therefore nobody creates.
            Cow::Owned(skeg_schema::conform(&mut blank, self.schema).map(|_| blank).unwrap_or_default())
        })
    }

    pub(crate) fn schema_of(&self, api_version: &str) -> Option<&Schema> {
        if api_version == self.api_version { Some(self.schema) } else { self.versions.schema(api_version) }
    }

    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self.schema.shape, Shape::Struct(StructRef::Builtin(_)))
    }
}

/// Adds what can be owned of `entry`, if anything.
pub(crate) fn add_owner(entries: &mut Vec<Entry>, mut entry: Entry) {
    entry.fields.subtract(NEVER_OWNED.node());
    if !entry.fields.is_empty() {
        entries::add(entries, entry);
    }
}

/// Whoever owns a part of a value that has become atomic owns all of it.
fn follow_atomic(fields: &mut FieldSet, schema: &Schema) {
    let is_container = matches!(schema.shape, Shape::List(_) | Shape::Map(_) | Shape::Struct(_));
    match Division::of(schema) {
        _ if !is_container || fields.is_empty() => {}
        Division::Whole => *fields = FieldSet::leaf(),
        _ => fields.edit(fields.node().is_member(), |step, child| {
            if child.node().has_children() {
                follow_atomic(child, Member::at(schema, step).schema);
            }
        }),
    }
}
