//! `metadata.managedFields`: who owns which fields.

use std::collections::HashMap;
use std::mem::take;

use skeg_core::{Map, Str, Value};

use crate::fields::FieldSet;

pub(crate) const MANAGED_FIELDS: &str = "metadata.managedFields";

/// Beyond this many, the oldest updaters are merged into one for each version.
const MAX_UPDATERS: usize = 10;
const MERGED_UPDATERS: &str = "ancient-changes";

/// In the order of `managedFields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operation {
    Apply,
    Update,
}

/// What one manager owns.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) manager: Str,
    pub(crate) operation: Operation,
    pub(crate) api_version: Str,
    pub(crate) subresource: Str,
    /// In UTC, so that the order of the texts is that of the moments. May be empty.
    pub(crate) time: Str,
    pub(crate) fields: FieldSet,
}

impl Entry {
    /// An applier has one entry whichever version it uses, and an updater has one for each.
    pub(crate) fn identity(&self) -> (&str, Operation, &str, &str) {
        let version = if self.operation == Operation::Update { &self.api_version } else { "" };
        (&self.manager, self.operation, version, &self.subresource)
    }

    fn read(mut entry: Value, read_fields: impl Fn(Value) -> Option<FieldSet>) -> Option<Self> {
        let operation = match entry["operation"].text() {
            "Apply" => Operation::Apply,
            "Update" => Operation::Update,
            _ => return None,
        };
        if entry["fieldsType"] != "FieldsV1" || entry.api_version().is_empty() {
            return None;
        }
        Some(Self {
            manager: entry["manager"].text().into(),
            operation,
            api_version: entry.api_version().into(),
            subresource: entry["subresource"].text().into(),
            time: entry["time"].text().into(),
            fields: read_fields(entry.get_mut("fieldsV1").map(take).unwrap_or_default())?,
        })
    }

    fn into_value(self) -> Value {
        let members = [
            ("apiVersion", self.api_version.into()),
            ("fieldsType", "FieldsV1".into()),
            ("fieldsV1", self.fields.into_value()),
            ("manager", self.manager.into()),
            ("operation", if self.operation == Operation::Apply { "Apply" } else { "Update" }.into()),
            ("subresource", self.subresource.into()),
            ("time", self.time.into()),
        ];
        Value::Map(members.into_iter().filter(|(_, value)| *value != "").collect())
    }
}

/// Reads `managedFields` as [`into_value`] gave them.
pub(crate) fn from_stored(managed_fields: Value) -> Vec<Entry> {
    read(managed_fields, |fields| Some(FieldSet::from_stored(fields)))
}

/// Reads `managedFields` that a client wrote. Of two entries for one manager, the later counts.
pub(crate) fn from_written(managed_fields: Value) -> Vec<Entry> {
    let mut entries = read(managed_fields, |fields| FieldSet::from_written(&fields));
    entries.reverse();
    entries.sort_by(|a, b| a.identity().cmp(&b.identity()));
    entries.dedup_by(|a, b| a.identity() == b.identity());
    entries
}

/// Whether none of the object's `managedFields` is garbled.
pub fn has_readable_entries(object: &Value) -> bool {
    let entries = object.at("metadata.managedFields");
    entries.is_zero() || !from_written(entries.clone()).is_empty()
}

/// Gives no entries if any is garbled.
fn read(mut managed_fields: Value, read_fields: impl Fn(Value) -> Option<FieldSet>) -> Vec<Entry> {
    let entries = managed_fields.items_mut().iter_mut().map(|entry| Entry::read(take(entry), &read_fields));
    entries.collect::<Option<_>>().unwrap_or_default()
}

/// `managedFields`, or null for no entries.
pub(crate) fn into_value(mut entries: Vec<Entry>) -> Value {
    fn order(entry: &Entry) -> impl Ord {
        (entry.operation, &entry.time, &entry.manager, &entry.api_version, &entry.subresource)
    }
    entries.sort_by(|a, b| order(a).cmp(&order(b)));
    if entries.is_empty() { Value::Null } else { entries.into_iter().map(Entry::into_value).collect() }
}

/// Takes out the entry that has the identity of `like`.
pub(crate) fn remove(entries: &mut Vec<Entry>, like: &Entry) -> Option<Entry> {
    entries.iter().position(|entry| entry.identity() == like.identity()).map(|index| entries.remove(index))
}

/// Adds `entry`, with the fields that its manager had before.
pub(crate) fn add(entries: &mut Vec<Entry>, mut entry: Entry) {
    if let Some(previous) = remove(entries, &entry) {
        entry.fields.add(previous.fields);
    }
    entries.push(entry);
}

/// Keeps an object that many programs update from growing without end.
pub(crate) fn merge_oldest_updaters(entries: &mut Vec<Entry>) {
    let is_updater = |entry: &Entry| entry.operation == Operation::Update;
    let mut excess = entries.iter().filter(|entry| is_updater(entry)).count().saturating_sub(MAX_UPDATERS);
    if excess == 0 {
        return;
    }
    let mut updaters: Vec<_> = entries.extract_if(.., |entry| is_updater(entry)).collect();
    updaters.sort_by(|a, b| (&a.time, a.identity()).cmp(&(&b.time, b.identity())));
    // An earlier merger goes first whatever its time, so that a version never has two.
    updaters.sort_by_key(|entry| entry.manager != MERGED_UPDATERS || !entry.subresource.is_empty());
    let mut oldest = HashMap::<Str, Vec<Entry>>::new();
    for entry in updaters {
        if excess == 0 {
            entries.push(entry);
        } else {
            let same_version = oldest.entry(entry.api_version.clone()).or_default();
            excess -= usize::from(!same_version.is_empty());
            same_version.push(entry);
        }
    }
    // Merging in pairs keeps a list of thousands of entries from costing its square.
    entries.extend(oldest.into_values().filter_map(|same_version| {
        itertools::Itertools::tree_reduce(same_version.into_iter(), |older, mut newer| {
            newer.fields.add(older.fields);
            Entry { manager: MERGED_UPDATERS.into(), subresource: Str::default(), ..newer }
        })
    }));
}

/// Whether two objects differ in nothing but the times in their `managedFields`, which is no reason for a write.
pub fn same_but_for_times(old: &Value, new: &Value) -> bool {
    let [before, after] = [old, new].map(|object| object.at(MANAGED_FIELDS).items());
    same_but_for_owners(old, new)
        && before.len() == after.len()
        && before.iter().zip(after).all(|(a, b)| same_but_for("time", a.members(), b.members()))
}

/// Whether two objects differ in nothing but their `managedFields`.
pub(crate) fn same_but_for_owners(old: &Value, new: &Value) -> bool {
    same_but_for("managedFields", old.metadata().members(), new.metadata().members())
        && same_but_for("metadata", old.members(), new.members())
}

fn same_but_for(ignored: &str, a: &Map, b: &Map) -> bool {
    let counts = |(name, _): &&(Str, Value)| name != ignored;
    a.iter().filter(counts).eq(b.iter().filter(counts))
}
