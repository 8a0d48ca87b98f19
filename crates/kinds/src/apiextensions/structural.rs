//! What makes a schema structural: every value has one type, stated outside the junctors, which only constrain.

use skeg_core::Value;
use skeg_schema::Pattern;

use super::schema::{JUNCTORS, PARTS, children, require_text};
use crate::engine::{Cursor, Walk};

/// What an alternative may not say, and what each must be instead.
const NOT_IN_JUNCTORS: [(&str, &str); 13] = [
    ("additionalProperties", "undefined"),
    ("default", "undefined"),
    ("description", "empty"),
    ("nullable", "false"),
    ("title", "empty"),
    ("type", "empty"),
    ("x-kubernetes-embedded-resource", "false"),
    ("x-kubernetes-int-or-string", "false"),
    ("x-kubernetes-list-map-keys", "empty"),
    ("x-kubernetes-list-type", "undefined"),
    ("x-kubernetes-map-type", "undefined"),
    ("x-kubernetes-preserve-unknown-fields", "false"),
    ("x-kubernetes-validations", "empty"),
];

/// The keywords that only document, and that a structural schema does not even keep.
const IGNORED: [&str; 2] = ["example", "externalDocs"];

pub(super) fn check(root: &Cursor<'_>) {
    let mut findings = Walk::new(root.schema(), None).run(root.value(), *root.path(), |root| {
        walk(root, "at the root");
        check_root(root);
        children(root, &JUNCTORS, &mut |_, alternative| check_complete(alternative, root));
    });
    findings.errors.sort_by_cached_key(ToString::to_string);
    findings.errors.into_iter().for_each(|error| root.report(error));
}

fn walk(node: &Cursor<'_>, role: &str) {
    check_node(node, role);
    check_constraints(node, true, true);
    children(node, &PARTS, &mut |keyword, part| {
        walk(part, if keyword == "items" { "for specified array items" } else { "for specified object fields" });
    });
}

fn check_node(node: &Cursor<'_>, role: &str) {
    let (declared, embedded) = (node.get("type"), node.get("x-kubernetes-embedded-resource"));
    let (preserve, int_or_string) =
        (node.get("x-kubernetes-preserve-unknown-fields"), node.at("x-kubernetes-int-or-string"));
    if declared.is("array") && node.at("items").as_map().is_none() {
        node.get("items").required("must be specified");
    }
    if int_or_string.is_true() {
        [preserve, embedded]
            .iter()
            .for_each(|flag| flag.ensure(!flag.is_true(), "must be false if x-kubernetes-int-or-string is true"));
    }
    if embedded.is_true() {
        require_text(&declared, "object", "x-kubernetes-embedded-resource is true");
        if !node.at("additionalProperties").is_null() {
            node.get("additionalProperties").forbidden("must not be used if x-kubernetes-embedded-resource is set");
        }
        if !preserve.is_true() {
            let detail = "must not be empty if x-kubernetes-embedded-resource is true without x-kubernetes-preserve-unknown-fields";
            node.get("properties").require(detail);
        }
        check_resource_fields(node);
    } else if declared.is_zero() && !int_or_string.is_true() && !preserve.is_true() {
        declared.required(format!("must not be empty {role}"));
    }
}

fn check_resource_fields(node: &Cursor<'_>) {
    let properties = node.get("properties");
    for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        let property = properties.member(name);
        if !property.value().is_null() && property.at("type") != wanted {
            property.get("type").invalid_as(property.at("type").text(), format!("must be {wanted}"));
        }
    }
}

fn check_root(root: &Cursor<'_>) {
    root.get("type").ensure(root.get("type").is_any(&["", "object"]), "must be object at the root");
    if !root.at("additionalProperties").is_null() {
        root.get("additionalProperties").forbidden("must not be used at the root");
    }
    if !root.at("x-kubernetes-embedded-resource").is_true() {
        check_resource_fields(root);
    }
    let properties = root.get("properties");
    let metadata = properties.member("metadata");
    let harmless = metadata.value().members().iter().all(|(keyword, value)| match keyword.as_str() {
        "properties" => value.members().keys().all(|name| name == "name" || name == "generateName"),
        keyword => matches!(keyword, "type" | "default") || IGNORED.contains(&keyword),
    });
    if !harmless {
        metadata.forbidden(
            "must not specify anything other than name and generateName, but metadata is implicitly specified",
        );
    }
}

/// The one place where alternatives have types: `anyOf` an integer and a string, by itself or first in an `allOf`.
fn is_int_or_string(any_of: &Value) -> bool {
    let only_type = |node: &Value, wanted: &str| {
        node["type"] == wanted
            && node.members().keys().all(|keyword| keyword == "type" || IGNORED.contains(&keyword.as_str()))
    };
    matches!(any_of.items(), [first, second] if only_type(first, "integer") && only_type(second, "string"))
}

fn check_constraints(node: &Cursor<'_>, may_be_int_or_string: bool, is_outermost: bool) {
    check_pattern(&node.get("pattern"));
    let mut is_first = is_outermost;
    children(node, &JUNCTORS, &mut |keyword, alternative| {
        if !(keyword == "anyOf" && may_be_int_or_string && is_int_or_string(node.at("anyOf"))) {
            check_alternative(alternative, std::mem::take(&mut is_first) && keyword == "allOf");
        }
    });
}

fn check_pattern(pattern: &Cursor<'_>) {
    if let Some(Err(problem)) = pattern.value().as_str().map(Pattern::check) {
        pattern.invalid(format!("must be a valid regular expression, but isn't: {problem}"));
    }
}

fn check_alternative(node: &Cursor<'_>, may_be_int_or_string: bool) {
    check_only_constrains(node);
    check_constraints(node, may_be_int_or_string, false);
    children(node, &["items", "properties"], &mut |_, part| check_alternative(part, false));
}

fn check_only_constrains(node: &Cursor<'_>) {
    let is_said = |keyword| match node.at(keyword) {
        Value::Bool(false) => keyword == "default",
        value => !value.is_null(),
    };
    for (keyword, state) in NOT_IN_JUNCTORS.into_iter().filter(|(keyword, _)| is_said(keyword)) {
        node.get(keyword).forbidden(format!("must be {state} to be structural"));
    }
    if !node.at("properties")["metadata"].is_null() {
        node.get("properties").member("metadata").forbidden("must not be specified in a nested context");
    }
}

/// Whatever an alternative constrains is also declared outside it. Kubernetes asks this only of those of the root.
fn check_complete(alternative: &Cursor<'_>, declared: &Cursor<'_>) {
    if declared.value().as_map().is_none() {
        return declared.required(format!("because it is defined in {}", alternative.path()));
    }
    children(alternative, &JUNCTORS, &mut |_, inner| check_complete(inner, declared));
    children(alternative, &["items"], &mut |_, items| check_complete(items, &declared.get("items")));
    children(alternative, &["properties"], &mut |_, property| {
        check_complete(property, &declared.get("properties").member(property.name()));
    });
}
