//! Strategic merge patch: a merge patch that knows from the schema which lists to merge, and takes directives.

use std::collections::HashSet;

use skeg_core::{Map, Status, Str, Value};
use skeg_schema::{ANY, PatchStrategy, Schema};

use super::strategic_list::ListPatch;
use super::{cannot_unmarshal, set_members, without_nulls};

pub(super) const DIRECTIVE: &str = "$patch";
const RETAIN_KEYS: &str = "$retainKeys";
const SET_ORDER: &str = "$setElementOrder";
const DELETE_FROM: &str = "$deleteFromPrimitiveList";

/// Merges `patch` into an object of a built-in kind. After an error, `object` is half done.
///
/// ```
/// use skeg_core::value;
/// let schema = skeg_schema::builtin::kind("v1", "Pod").unwrap();
/// let mut pod = value!({"spec": {"containers": [{"name": "a"}, {"name": "b"}]}});
/// let patch = value!({"spec": {"containers": [{"name": "b", "image": "new"}]}});
/// skeg_merge::strategic_merge(&mut pod, &patch, &schema).unwrap();
/// assert_eq!(pod, value!({"spec": {"containers": [{"name": "a"}, {"name": "b", "image": "new"}]}}));
/// ```
pub fn strategic_merge(object: &mut Value, patch: &Value, schema: &Schema) -> Result<(), Status> {
    match patch {
        Value::Map(_) | Value::Null => merge_map(object.make_map(), patch.members(), schema),
        other => Err(Status::bad_request(cannot_unmarshal(other, "map[string]interface {}"))),
    }
}

pub(super) fn merge_map(target: &mut Map, patch: &Map, schema: &Schema) -> Result<(), Status> {
    if let Some(directive) = patch.get(DIRECTIVE) {
        *target = match directive.text() {
            "replace" => patch.iter().filter(|(name, _)| name != DIRECTIVE).cloned().collect(),
            "delete" => Map::new(),
            _ => return Err(unknown_directive(directive)),
        };
        return Ok(());
    }
    if let Some(names) = patch.get(RETAIN_KEYS) {
        retain_keys(target, patch, names)?;
    }
    let orders = list_directives(patch, SET_ORDER, "setElementOrder list")?;
    for (name, order) in &orders {
        merge_in_order(target, name, patch.get(name), order, schema)?;
    }
    let mut edits = Vec::new();
    for (name, value) in members(patch).filter(|(name, _)| !orders.contains_key(name)) {
        let (schema, strategy) = field(schema, name);
        match (target.get_mut(name), value) {
            (Some(Value::Map(target)), Value::Map(patch)) if strategy.replace => target.clone_from(patch),
            (Some(Value::Map(target)), Value::Map(patch)) => merge_map(target, patch, schema)?,
            (Some(Value::List(target)), Value::List(items)) => {
                ListPatch { items, schema, strategy }.merge_into(target, None)?;
            }
            _ => edits.push((name.clone(), without_directives(without_nulls(value)).unwrap_or_default())),
        }
    }
    for (name, unwanted) in list_directives(patch, DELETE_FROM, "primitive list")? {
        match (target.get_mut(&name), unwanted) {
            (_, Value::Null) => edits.push((name, Value::Null)),
            (Some(Value::List(items)), Value::List(unwanted)) => {
                let unwanted: HashSet<_> = unwanted.iter().collect();
                items.retain(|item| !unwanted.contains(item));
            }
            _ => {}
        }
    }
    set_members(target, edits);
    Ok(())
}

pub(super) fn unknown_directive(directive: &Value) -> Status {
    Status::bad_request(format!("unknown patch type: {directive}: {DIRECTIVE} must be \"replace\" or \"delete\""))
}

/// The members of a patch that are not directives.
fn members(patch: &Map) -> impl Iterator<Item = &(Str, Value)> {
    patch
        .iter()
        .filter(|(name, _)| name != RETAIN_KEYS && !name.starts_with(SET_ORDER) && !name.starts_with(DELETE_FROM))
}

/// The values of the members called `DIRECTIVE/LIST`, by list.
fn list_directives(patch: &Map, directive: &str, description: &str) -> Result<Map, Status> {
    let malformed = || Status::bad_request(format!("invalid patch format of {description}"));
    let found = patch.iter().filter_map(|(name, value)| Some((name.strip_prefix(directive)?, value)));
    found.map(|(rest, value)| Ok((rest.strip_prefix('/').ok_or_else(malformed)?, value))).collect()
}

fn field<'a>(parent: &'a Schema, name: &str) -> (&'a Schema, PatchStrategy) {
    match parent.as_struct().and_then(|definition| definition.field(name)) {
        Some(field) => (&field.schema, field.patch),
        None => (parent.member(name).unwrap_or(&ANY), PatchStrategy::default()),
    }
}

fn retain_keys(target: &mut Map, patch: &Map, names: &Value) -> Result<(), Status> {
    let kept: HashSet<_> = names.items().iter().filter_map(Value::as_str).collect();
    if names.as_list().is_none() || members(patch).any(|(name, value)| !value.is_null() && !kept.contains(&**name)) {
        return Err(Status::bad_request("invalid patch format of retainKeys"));
    }
    target.retain(|name, _| kept.contains(&**name));
    Ok(())
}

fn merge_in_order(
    target: &mut Map,
    name: &str,
    patch: Option<&Value>,
    order: &Value,
    parent: &Schema,
) -> Result<(), Status> {
    let (schema, strategy) = field(parent, name);
    let is_list = parent.member(name).and_then(Schema::items).is_some();
    if !is_list || [Some(order), patch, target.get(name)].into_iter().flatten().any(|list| list.as_list().is_none()) {
        return Err(Status::bad_request(format!("{SET_ORDER}/{name} must be a list, and so must {name}")));
    }
    let list = ListPatch { items: patch.map_or(&[], Value::items), schema, strategy };
    list.check_order(order.items())?;
    match (target.get_mut(name), patch) {
        (Some(stored), Some(_)) => list.merge_into(stored.make_list(), Some(order.items())),
        (Some(stored), None) => list.sort(stored.make_list(), order.items()),
        (None, Some(patch)) => {
            let added = target.entry(name);
            *added = without_directives(patch.clone()).unwrap_or_default();
            list.sort(added.make_list(), order.items())
        }
        (None, None) => Ok(()),
    }
}

/// Where there is nothing to merge into, Kubernetes drops every map that has a `$patch`, whatever it says.
fn without_directives(value: Value) -> Option<Value> {
    Some(match value {
        Value::Map(members) if members.contains_key(DIRECTIVE) => return None,
        Value::Map(members) => {
            let kept = members.into_iter().filter_map(|(name, member)| Some((name, without_directives(member)?)));
            Value::Map(kept.collect())
        }
        Value::List(items) => items.into_iter().filter_map(without_directives).collect(),
        scalar => scalar,
    })
}
