//! The part of OpenAPI that a CRD may use.

use skeg_core::Value;

use super::list_types;
use super::schema::{RESOURCE_FIELDS, children, require_text};
use crate::engine::Cursor;

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED: [&str; 6] = ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"];
const NESTING: [&str; 9] =
    ["additionalProperties", "properties", "not", "allOf", "oneOf", "anyOf", "definitions", "items", "dependencies"];

/// Where a node lies with respect to the `apiVersion`, `kind` and `metadata` of an object.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    Content,
    Meta {
        /// Why there can be no default here.
        no_default: Option<&'static str>,
    },
}

/// A keyword of `node` that keeps the schema from being read as a structural one at all.
pub(super) fn unsupported(node: &Value) -> Option<&'static str> {
    node.members().iter().find_map(|(keyword, value)| match keyword.as_str() {
        "$ref" if value.is_zero() => None,
        "$schema" => Some("$schema"),
        "items" => (!value.items().is_empty()).then_some("items"),
        "x-kubernetes-preserve-unknown-fields" => (!value.is_true()).then_some("x-kubernetes-preserve-unknown-fields"),
        keyword => UNSUPPORTED.into_iter().find(|&unsupported| unsupported == keyword),
    })
}

pub(super) fn check(root: &Cursor<'_>) {
    walk(root, Place::Root);
}

fn walk(node: &Cursor<'_>, place: Place) {
    check_standard(node, place);
    children(node, &NESTING, &mut |keyword, child| walk(child, place_below(node, place, keyword, child.name())));
    check_extensions(node);
}

fn place_below(node: &Cursor<'_>, place: Place, keyword: &str, name: &str) -> Place {
    let is_meta = keyword == "properties" && RESOURCE_FIELDS.contains(&name);
    let no_default = match (place, name) {
        (Place::Meta { .. }, _) if keyword == "additionalProperties" => {
            "inside additionalProperties applying to object metadata"
        }
        (Place::Root, "apiVersion") if is_meta => "in top-level apiVersion",
        (Place::Root, "kind") if is_meta => "in top-level kind",
        (Place::Root, _) if is_meta => "in top-level metadata",
        (Place::Meta { .. }, _) => return place,
        _ if is_meta && node.at("x-kubernetes-embedded-resource").is_true() => return Place::Meta { no_default: None },
        _ => return Place::Content,
    };
    Place::Meta { no_default: Some(no_default) }
}

fn check_standard(node: &Cursor<'_>, place: Place) {
    let declared = node.get("type");
    if !declared.is_zero() {
        declared.one_of(&TYPES);
    }
    if let Place::Meta { no_default: Some(reason) } = place
        && !node.at("default").is_null()
    {
        node.get("default").forbidden(format!("must not be set {reason}"));
    }
    for keyword in UNSUPPORTED.into_iter().filter(|keyword| !node.at(keyword).is_null()) {
        node.get(keyword).forbidden(format!("{keyword} is not supported"));
    }
    if declared.is("null") {
        declared.forbidden("type cannot be set to null, use nullable as an alternative");
    }
    if !node.at("items").items().is_empty() {
        node.get("items").forbidden("items must be a schema object and not an array");
    }
    if let Place::Meta { .. } = place {
        node.get("x-kubernetes-embedded-resource").forbid("must not be used inside of resource meta");
    }
    node.get("uniqueItems").forbid("uniqueItems cannot be set to true since the runtime complexity becomes quadratic");
    let others = node.get("additionalProperties");
    if !others.value().is_null() && !others.is_true() && !node.at("properties").is_zero() {
        others.forbidden("additionalProperties and properties are mutual exclusive");
    }
}

fn check_extensions(node: &Cursor<'_>) {
    let (preserve, map_type) = (node.get("x-kubernetes-preserve-unknown-fields"), node.get("x-kubernetes-map-type"));
    preserve.ensure(preserve.value().as_bool() != Some(false), "must be true or undefined");
    if !map_type.value().is_null() {
        require_text(&node.get("type"), "object", "x-kubernetes-map-type is specified");
        map_type.one_of(&["atomic", "granular"]);
    }
    list_types::check(node);
    // A compiled rule cannot tell an empty reason from none.
    for rule in node.get("x-kubernetes-validations").items().filter(|rule| rule.at("reason") == "") {
        rule.get("reason").not_supported(&[
            "FieldValueDuplicate",
            "FieldValueForbidden",
            "FieldValueInvalid",
            "FieldValueRequired",
        ]);
    }
}
