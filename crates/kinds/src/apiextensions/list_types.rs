//! What `x-kubernetes-list-type` asks of a schema, so that the items of a list can be told apart.

use super::schema::require_text;
use crate::engine::{Cursor, Seen};

pub(super) fn check(node: &Cursor<'_>) {
    let (list_type, items) = (node.get("x-kubernetes-list-type"), node.get("items"));
    if !list_type.value().is_null() {
        require_text(&node.get("type"), "array", "x-kubernetes-list-type is specified");
        if list_type.is("set") && node.at("type") == "array" {
            check_set_items(&items);
        }
        list_type.one_of(&["atomic", "set", "map"]);
    }
    let keys = node.get("x-kubernetes-list-map-keys");
    if !keys.is_zero() {
        require_text(&list_type, "map", "x-kubernetes-list-map-keys is non-empty");
    }
    if list_type.is("map") {
        check_keys(&keys, &items);
    }
    if list_type.is_any(&["set", "map"]) && items.at("nullable").is_true() {
        items
            .get("nullable")
            .forbidden(format!("cannot be nullable when x-kubernetes-list-type is {}", list_type.text()));
    }
    if list_type.is("map") {
        check_keys_are_present(&keys, &items);
    }
}

fn check_set_items(items: &Cursor<'_>) {
    let (list_type, map_type) = (items.get("x-kubernetes-list-type"), items.get("x-kubernetes-map-type"));
    let detail = "must be atomic as item of a list with x-kubernetes-list-type=set";
    match items.at("type").text() {
        "array" => list_type.ensure(list_type.value().is_null() || list_type.is("atomic"), detail),
        "object" if !map_type.is("atomic") => map_type.invalid_as(list_type.value(), detail),
        _ => {}
    }
}

fn check_keys(keys: &Cursor<'_>, items: &Cursor<'_>) {
    keys.require("must not be empty if x-kubernetes-list-type is map");
    if items.value().is_null() {
        return items.required("must have a schema if x-kubernetes-list-type is map");
    } else if items.value().as_map().is_none() {
        return items.invalid("must only have a single schema if x-kubernetes-list-type is map");
    } else if items.at("type") != "object" {
        let detail = "must be object if parent array's x-kubernetes-list-type is map";
        return items.get("type").invalid_as(items.at("type").text(), detail);
    }
    let (properties, mut seen) = (items.get("properties"), Seen::default());
    for key in keys.items() {
        let property = properties.member(key.text());
        keys.ensure(!property.value().is_null(), "entries must all be names of item properties");
        if property.get("type").is_any(&["array", "object"]) {
            let detail = "must be a scalar type if parent array's x-kubernetes-list-type is map";
            property.get("type").invalid_as("object", detail);
        }
        keys.ensure(seen.insert(key.text()), "must not contain duplicate entries");
    }
}

fn check_keys_are_present(keys: &Cursor<'_>, items: &Cursor<'_>) {
    let (properties, required) = (items.get("properties"), items.at("required").items());
    let required: Seen<_> = required.iter().map(|name| name.text()).collect();
    for key in keys.items().map(|key| key.text()).filter(|key| properties.value().get(key).is_some()) {
        let (property, premise) = (properties.member(key), "this property is in x-kubernetes-list-map-keys, so it");
        if !required.contains(&key) && property.at("default").is_null() {
            property.get("default").required(format!("{premise} must have a default or be a required property"));
        }
        if property.at("nullable").is_true() {
            property.get("nullable").forbidden(format!("{premise} cannot be nullable"));
        }
    }
}
