//! How the items of a list are told apart.

use skeg_core::Value;
use skeg_core::field::Path;

use super::node::{LIST_KEYS, LIST_TYPE, MAP_TYPE, has, is_required};
use super::{Outcome, refuse};

/// Gives a list the type that its keys or its Rust type imply, and checks that its items allow it.
pub(super) fn settle(list: &mut Value, at: &Path<'_>) -> Outcome {
    let (is_set, has_nulls) = (list.remove("uniqueItems").is_some(), list.at("items.nullable").is_true());
    list.set_default(LIST_TYPE, has(list, LIST_KEYS).then_some("map"));
    list.set_default(LIST_TYPE, (is_set && !has_nulls).then_some("set"));
    match list[LIST_TYPE].text() {
        "set" | "map" if has_nulls => refuse(at, "the items of a set or of a list with keys cannot be null"),
        "map" => check_keys(list, at),
        _ if has(list, LIST_KEYS) => refuse(at, r#"`list_map_keys` goes with `list_type = "map"`"#),
        "set" => {
            // An item of a set is its own key, so it is replaced whole.
            let items = list.make_at("items");
            match items["type"].text() {
                "object" => items.set(MAP_TYPE, "atomic"),
                "array" => items.make_map().retain(|keyword, _| keyword != LIST_TYPE && keyword != LIST_KEYS),
                _ => {}
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn check_keys(list: &Value, at: &Path<'_>) -> Outcome {
    let (keys, items) = (list[LIST_KEYS].items(), &list["items"]);
    if keys.is_empty() {
        return refuse(at, r#"`list_type = "map"` needs `list_map_keys`"#);
    }
    keys.iter().map(Value::text).try_for_each(|key| {
        let problem = match items["properties"].get(key).filter(|_| items["type"] == "object") {
            None => "is not a field of the items",
            Some(field) if matches!(field["type"].text(), "array" | "object") => "must be a scalar",
            Some(field) if field["nullable"].is_true() || !is_required(items, key) && !has(field, "default") => {
                "must be required or have a default, and cannot be an `Option`"
            }
            Some(_) => return Ok(()),
        };
        refuse(at, format_args!("the key {key:?} {problem}"))
    })
}
