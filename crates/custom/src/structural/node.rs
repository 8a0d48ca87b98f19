//! The schema of one value: its keywords, and how two descriptions of it add up.

use skeg_core::{Map, Value, map};

pub(super) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub(super) const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub(super) const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub(super) const RULES: &str = "x-kubernetes-validations";
pub(super) const LIST_TYPE: &str = "x-kubernetes-list-type";
pub(super) const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub(super) const MAP_TYPE: &str = "x-kubernetes-map-type";
pub(super) const VALUES: &str = "additionalProperties";
/// The docs of an enum's variants, which outlast a field's description replacing its type's.
pub(super) const VARIANTS: &str = "variants";

/// Each lower bound, with its upper one.
pub(super) const BOUNDS: [(&str, &str); 5] = [
    ("minimum", "maximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
];

/// The constraints of which two cannot be written as one.
pub(super) const TESTS: [&str; 6] = ["anyOf", "enum", "multipleOf", "not", "oneOf", "pattern"];

/// Empty for a value that may have several types.
pub(super) fn type_of(node: &Value) -> &str {
    if node[INT_OR_STRING].is_true() { INT_OR_STRING } else { node["type"].text() }
}

pub(super) fn has(node: &Value, keyword: &str) -> bool {
    node.get(keyword).is_some()
}

pub(super) fn is_required(node: &Value, name: &str) -> bool {
    node["required"].items().iter().any(|required| *required == name)
}

pub(super) fn is_map(node: &Value) -> bool {
    node[VALUES].as_map().is_some()
}

/// Whether any JSON will do.
pub(super) fn is_any(node: &Value) -> bool {
    type_of(node).is_empty() && !["allOf", "anyOf", "enum", "not", "oneOf"].iter().any(|test| has(node, test))
}

pub(super) fn has_rules(node: &Value) -> bool {
    let mut parts = node["properties"].members().values().chain(node.get("items")).chain(node.get(VALUES));
    has(node, RULES) || parts.any(has_rules)
}

pub(super) fn set_nullable(node: &mut Value, nullable: bool) {
    node.set("nullable", nullable.then_some(true));
}

/// The test that only null passes: a server runs no junctor on a null.
pub(super) fn null_test() -> Value {
    map! {"not": map! {}}
}

/// A null fails every `enum`, even one that lists it, unless that is inside a junctor.
pub(super) fn spare_null(node: &mut Value) {
    if let Some(choices) = node.remove("enum") {
        node.make_at("allOf").make_list().push(map! {"enum": choices});
    }
}

/// Makes `node` demand what `other` does too. Where only one can stand, as with descriptions, `node`'s does.
pub(super) fn combine(node: &mut Value, other: Value) {
    let Value::Map(other) = other else { return };
    for (keyword, new) in other {
        let Some(own) = node.get_mut(&keyword) else {
            node.make_map().insert(keyword, new);
            continue;
        };
        match keyword.as_str() {
            _ if *own == new => {}
            "properties" => {
                new.members().iter().for_each(|(name, new)| combine(own.make_map().entry(name), new.clone()))
            }
            "items" | VALUES => combine(own, new),
            "allOf" | "required" | RULES => extend(own.make_list(), new.items()),
            bound if BOUNDS.iter().any(|(lower, _)| bound == *lower) && new.as_f64() > own.as_f64() => *own = new,
            bound if BOUNDS.iter().any(|(_, upper)| bound == *upper) && new.as_f64() < own.as_f64() => *own = new,
            test if TESTS.contains(&test) => {
                node.make_at("allOf").make_list().push(Map::from_iter([(test, new)]).into())
            }
            _ => {}
        }
    }
}

/// Adds the items that `list` lacks.
pub(super) fn extend(list: &mut Vec<Value>, items: &[Value]) {
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

/// In a CRD an exclusive bound is a flag on the ordinary one.
pub(super) fn flag_exclusive_bounds(node: &mut Value) {
    for (exclusive, bound, sign) in [("exclusiveMinimum", "minimum", 1.0), ("exclusiveMaximum", "maximum", -1.0)] {
        if let Some(limit) = node.remove(exclusive).and_then(|limit| limit.as_f64())
            && node[bound].as_f64().is_none_or(|inclusive| sign * limit >= sign * inclusive)
        {
            node.set(bound, limit);
            node.set(exclusive, true);
        }
    }
}
