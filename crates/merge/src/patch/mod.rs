//! The three styles of patch that edit an object without asking who owns its fields.

mod json;
mod merge;
mod strategic;
mod strategic_list;

use skeg_core::{Map, Reason, Status, Str, Value};

pub use json::{json_patch, unknown_in_json_patch};
pub use merge::merge_patch;
pub use strategic::strategic_merge;

/// All that Kubernetes says of a patch that does not fit its object.
fn rejected() -> Status {
    Status::new(Reason::Invalid, "the server rejected our request due to an error in our request").with_causes([])
}

/// The words are those of Go's decoder, which is what people search for.
fn cannot_unmarshal(found: &Value, go_type: &str) -> String {
    format!("json: cannot unmarshal {} into Go value of type {go_type}", found.type_name())
}

/// Sets the members in `edits` and removes those whose edit is null, in one pass however many there are.
fn set_members(target: &mut Map, edits: Vec<(Str, Value)>) {
    let edits = Map::from(edits);
    target.retain(|name, _| !edits.contains_key(name));
    target.extend(edits.into_iter().filter(|(_, value)| !value.is_null()));
}

/// `value` without the null members of its maps, at any depth.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Map(members) => {
            let kept = members.iter().filter(|(_, member)| !member.is_null());
            Value::Map(kept.map(|(name, member)| (name.clone(), without_nulls(member))).collect())
        }
        Value::List(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}
