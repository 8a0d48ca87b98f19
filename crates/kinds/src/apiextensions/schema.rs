//! The checks of one `openAPIV3Schema`, in their order, and the way through its nodes.

use skeg_core::Value;
use skeg_schema::{from_openapi, is_known_format};

use super::{defaults, keywords, structural};
use crate::engine::{Cursor, Seen};

/// The members that every whole object has.
pub(super) const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

/// The keywords that hold a schema, several in a list, or several by name.
pub(super) const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "not", "oneOf"];
pub(super) const PARTS: [&str; 3] = ["additionalProperties", "items", "properties"];
const BY_NAME: [&str; 3] = ["definitions", "dependencies", "properties"];

/// What cannot be said of a whole object whose status is checked by itself.
const NOT_AT_ROOT_WITH_STATUS: [&str; 21] = [
    "$ref",
    "$schema",
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "default",
    "definitions",
    "dependencies",
    "enum",
    "id",
    "maxProperties",
    "minProperties",
    "not",
    "nullable",
    "oneOf",
    "patternProperties",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
];

pub(super) fn check(root: &Cursor<'_>, has_status: bool) {
    let mut unsupported = None;
    each_node(root.value(), &mut |node| unsupported = unsupported.or_else(|| keywords::unsupported(node)));
    let schema = from_openapi(root.value());
    let sound = root.passes(|| {
        if has_status {
            check_root_with_status(root);
        }
        root.get("nullable").forbid("nullable cannot be true at the root");
        let is_typed = unsupported.is_none()
            && root.passes(|| structural::check(root))
            && root.passes(|| defaults::check(root, &schema));
        if root.passes(|| keywords::check(root)) && is_typed {
            skeg_rules::check_rules(&schema, root.path()).into_iter().for_each(|error| root.report(error));
        }
    });
    match unsupported {
        Some(keyword) if sound => {
            root.invalid_as("", format!("OpenAPIV3Schema '{}' is not supported", keyword.trim_start_matches('$')))
        }
        _ => {}
    }
}

fn check_root_with_status(root: &Cursor<'_>) {
    let condition = "at the root of the schema if the status subresource is enabled";
    let declared = root.get("type");
    if !declared.is_any(&["", "object"]) {
        declared.invalid(format!(r#"only "object" is allowed as the type {condition}"#));
    } else if let Some(keyword) = root.set_among(&NOT_AT_ROOT_WITH_STATUS).next() {
        root.invalid_as(keyword.name(), format!("only certain other fields are allowed {condition}"));
    }
}

/// Visits the schemas directly below `node` under one of `keywords`, each with its keyword.
pub(super) fn children(node: &Cursor<'_>, keywords: &[&str], visit: &mut dyn FnMut(&str, &Cursor<'_>)) {
    for &keyword in keywords.iter().filter(|keyword| node.value().get(keyword).is_some()) {
        let holder = node.get(keyword);
        match holder.value() {
            Value::Map(_) if BY_NAME.contains(&keyword) => {
                holder.members().for_each(|(_, child)| visit(keyword, &child))
            }
            Value::Map(_) => visit(keyword, &holder),
            _ => holder.items().for_each(|child| visit(keyword, &child)),
        }
    }
}

/// Visits `node` and all that it holds as parts or alternatives.
fn each_node<'a>(node: &'a Value, visit: &mut dyn FnMut(&'a Value)) {
    visit(node);
    for (keyword, holder) in node.members() {
        match holder {
            _ if keyword == "properties" => holder.members().values().for_each(|child| each_node(child, visit)),
            _ if !PARTS.contains(&keyword.as_str()) && !JUNCTORS.contains(&keyword.as_str()) => {}
            Value::List(children) => children.iter().for_each(|child| each_node(child, visit)),
            child => each_node(child, visit),
        }
    }
}

fn nodes(versions: &[Value]) -> Vec<&Value> {
    let mut nodes = Vec::new();
    versions.iter().for_each(|version| each_node(version.at("schema.openAPIV3Schema"), &mut |node| nodes.push(node)));
    nodes
}

pub(super) fn has_keyword(versions: &[Value], keyword: &str) -> bool {
    nodes(versions).iter().any(|node| node.get(keyword).is_some())
}

/// Warns of each format of text that is new to the CRD and will not be checked.
pub(super) fn warn_of_formats(versions: &Cursor<'_>) {
    fn formats(versions: &Value) -> impl Iterator<Item = &str> {
        nodes(versions.items())
            .into_iter()
            .filter(|node| node["type"] == "string")
            .filter_map(|node| node["format"].as_str())
    }
    let mut seen: Seen<_> = formats(versions.old().value()).collect();
    for format in formats(versions.value()).filter(|format| !is_known_format(format) && seen.insert(format)) {
        versions.remark(format!("unrecognized format {format:?}"));
    }
}

/// The keyword is `wanted`, as the `condition` calls for.
pub(super) fn require_text(keyword: &Cursor<'_>, wanted: &str, condition: &str) {
    match keyword.value().as_str() {
        Some(text) if text == wanted => {}
        Some(_) => keyword.invalid(format!("must be {wanted} if {condition}")),
        None => keyword.required(format!("must be {wanted} if {condition}")),
    }
}
