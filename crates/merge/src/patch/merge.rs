//! JSON Merge Patch (RFC 7386).

use skeg_core::{Map, Status, Value};

use super::{cannot_unmarshal, set_members, without_nulls};

/// Merges maps member by member. Null removes a member, and anything else replaces it.
///
/// Unlike the RFC, and like Kubernetes, it also drops the null members of maps inside lists.
///
/// ```
/// use skeg_core::value;
/// let mut object = value!({"data": {"a": "1", "b": "2"}});
/// skeg_merge::merge_patch(&mut object, &value!({"data": {"a": null, "c": "3"}})).unwrap();
/// assert_eq!(object, value!({"data": {"b": "2", "c": "3"}}));
/// ```
pub fn merge_patch(object: &mut Value, patch: &Value) -> Result<(), Status> {
    let members = patch.as_map().ok_or_else(|| {
        Status::bad_request(format!("error decoding patch: {}", cannot_unmarshal(patch, "map[string]interface {}")))
    })?;
    merge(object.make_map(), members);
    Ok(())
}

fn merge(target: &mut Map, patch: &Map) {
    let mut edits = Vec::new();
    for (name, value) in patch {
        match (target.get_mut(name), value) {
            (Some(Value::Map(target)), Value::Map(patch)) => merge(target, patch),
            // The one place where Kubernetes leaves the nulls in a list's items.
            (Some(Value::Map(_)), _) => edits.push((name.clone(), value.clone())),
            _ => edits.push((name.clone(), without_nulls(value))),
        }
    }
    set_members(target, edits);
}
