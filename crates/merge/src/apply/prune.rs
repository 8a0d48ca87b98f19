//! Removes the fields that an applier has stopped sending, unless somebody else owns them.

use std::collections::BTreeSet;

use skeg_core::{Status, Value};
use skeg_schema::Schema;

use crate::Tracker;
use crate::entries::Entry;
use crate::fields::{Changes, Division, FieldSet, Member, Node, stated_fields, step};

/// `object` without what the applier owned in `last`, and neither it nor `others` own any more.
pub(super) fn abandoned_fields(
    tracker: &Tracker<'_>,
    object: Value,
    last: Entry,
    own: &Entry,
    others: &[Entry],
) -> Result<Value, Status> {
    let (version, mut abandoned) = (last.api_version.as_str(), last.fields);
    let Some(schema) = tracker.schema_of(version) else { return Ok(object) };
    let owners = Owners { tracker, own, others };
    // Most fields are sent again, and the next steps need not see them.
    if own.api_version == version {
        abandoned.subtract(own.fields.node());
    }
    add_declared_parents(&mut abandoned, schema, false);
    owners.spare(&mut abandoned, version, schema);
    if abandoned.is_empty() {
        return Ok(object);
    }
    let mut object = owners.convert(object, version)?;
    if let Some(lost) = owners.lost_after_other_versions(&object, abandoned.node(), version, schema)? {
        abandoned = abandoned.node().intersection(lost.node());
    }
    remove(&mut object, abandoned.node(), schema);
    owners.convert(object, tracker.api_version)
}

/// Everyone who owns fields once the apply is done.
struct Owners<'a> {
    tracker: &'a Tracker<'a>,
    own: &'a Entry,
    others: &'a [Entry],
}

impl Owners<'_> {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.others.iter().chain([self.own])
    }

    fn convert(&self, object: Value, version: &str) -> Result<Value, Status> {
        if object.api_version() == version { Ok(object) } else { self.tracker.versions.convert(&object, version) }
    }

    /// Takes out of `doomed` what the managers who wrote in `version` own.
    fn spare(&self, doomed: &mut FieldSet, version: &str, schema: &Schema) {
        for entry in self.entries().filter(|entry| entry.api_version == version) {
            spare(doomed, entry.fields.node(), schema, false);
        }
    }

    /// Paths cannot be translated between versions, but objects can. So this removes `doomed` on trial, puts back in
    /// each other version what its managers own, and returns what is still missing. Without such managers: nothing.
    fn lost_after_other_versions(
        &self,
        object: &Value,
        doomed: Node<'_>,
        version: &str,
        schema: &Schema,
    ) -> Result<Option<FieldSet>, Status> {
        let versions: BTreeSet<_> = self.entries().map(|entry| &entry.api_version).filter(|v| *v != version).collect();
        if versions.is_empty() {
            return Ok(None);
        }
        let mut trial = object.clone();
        remove(&mut trial, doomed, schema);
        for (version, schema) in versions.into_iter().filter_map(|v| Some((v, self.tracker.schema_of(v)?))) {
            let mut whole = self.tracker.versions.convert(object, version)?;
            let mut missing = Changes::between(&whole, &self.convert(trial, version)?, schema).removed;
            self.spare(&mut missing, version, schema);
            remove(&mut whole, missing.node(), schema);
            trial = whole;
        }
        Ok(Some(Changes::between(object, &self.convert(trial, version)?, schema).removed))
    }
}

/// Adds the declared fields that lead to those in `fields`.
fn add_declared_parents(fields: &mut FieldSet, schema: &Schema, declared: bool) {
    if fields.node().has_children() {
        fields.edit(declared || fields.node().is_member(), |step, child| {
            let member = Member::at(schema, step);
            add_declared_parents(child, member.schema, member.declared);
        });
    }
}

/// Takes out of `doomed` the fields in `owned`, and the declared fields that lead to them.
fn spare(doomed: &mut FieldSet, owned: Node<'_>, schema: &Schema, declared: bool) {
    if !owned.is_empty() {
        doomed.edit(doomed.node().is_member() && !declared && !owned.is_member(), |step, child| {
            let member = Member::at(schema, step);
            spare(child, owned.child(step), member.schema, member.declared);
        });
    }
}

/// As in Kubernetes, a container that loses all its content becomes null.
fn remove(value: &mut Value, doomed: Node<'_>, schema: &Schema) {
    let stays = |part: &mut Value, step: &str| {
        let doomed = doomed.child(step);
        if doomed.is_empty() {
            return true;
        }
        let member = Member::at(schema, step);
        if doomed.is_member() {
            // What holds nothing but empty lists is not a field, and so cannot be removed.
            return member.declared && stated_fields(part, member.schema).is_empty();
        }
        remove(part, doomed, member.schema);
        true
    };
    match (&mut *value, Division::of(schema)) {
        (empty, _) if empty.is_zero() => return,
        (Value::Map(members), Division::Members) => members.retain(|name, member| stays(member, &step::member(name))),
        (Value::List(items), Division::Items(list)) => items.retain_mut(|item| stays(item, &step::item(item, list))),
        _ => return,
    }
    if value.is_zero() {
        *value = Value::Null;
    }
}
