//! What a variant demands beyond the node that it shares with the others, in the keywords that a junctor may have.

use skeg_core::field::Path;
use skeg_core::{Map, Value, map, value};

use super::node::{self, BOUNDS, INT_OR_STRING, PRESERVE, TESTS, VALUES, combine, has, is_map, is_required, type_of};
use super::{Outcome, refuse};

pub(super) fn of(variant: &Value, shared: &Value, at: &Path<'_>) -> Outcome<Value> {
    // A server takes the format of a number, without a type beside it, for a mismatch.
    let format = (variant["type"] == "string").then_some("format");
    let keywords = BOUNDS.into_iter().flat_map(<[_; 2]>::from).chain(TESTS).chain(["allOf"]).chain(format);
    let own = keywords.filter(|keyword| has(variant, keyword) && variant[keyword] != shared[keyword]);
    let mut demands = Value::Map(own.map(|keyword| (keyword, &variant[keyword])).collect());
    node::flag_exclusive_bounds(&mut demands);

    if type_of(variant) != type_of(shared) && !has(&demands, "enum") {
        combine(&mut demands, type_test(type_of(variant)));
    }
    if variant["nullable"].is_true() {
        node::spare_null(&mut demands);
    }
    if let Some(items) = variant.get("items") {
        demands.set("items", unless_empty(of(items, &shared["items"], &at.key("*"))?));
    }
    if is_map(variant) && unless_empty(of(&variant[VALUES], &shared[VALUES], &at.key("*"))?).is_some() {
        return refuse(
            at,
            "variants share this place but disagree on the values of a map: give each a field of its own",
        );
    }
    add_fields(&mut demands, variant, shared, at)?;
    if variant[VALUES] == Value::Bool(false) {
        combine(&mut demands, no_other_fields(variant, shared));
    }
    Ok(demands)
}

fn unless_empty(demands: Value) -> Option<Value> {
    (!demands.members().is_empty()).then_some(demands)
}

/// A junctor may not name a type. But a pair of bounds that nothing is within fails just the values of one type.
fn type_test(name: &str) -> Value {
    let is = |lower: &str, upper: &str| value!({"not": {lower: 1, upper: 0}});
    match name {
        "string" => is("minLength", "maxLength"),
        "array" => is("minItems", "maxItems"),
        "object" => is("minProperties", "maxProperties"),
        "number" => is("minimum", "maximum"),
        "integer" => map! {"allOf": vec![type_test("number"), map! {"multipleOf": 1}]},
        "boolean" => map! {"enum": vec![true, false]},
        INT_OR_STRING => map! {"anyOf": vec![type_test("integer"), type_test("string")]},
        _ => map! {},
    }
}

fn add_fields(demands: &mut Value, variant: &Value, shared: &Value, at: &Path<'_>) -> Outcome {
    let required = Vec::from_iter(variant["required"].items().iter().filter(|name| !is_required(shared, name.text())));
    demands.set("required", (!required.is_empty()).then_some(required));
    for (name, field) in variant["properties"].members() {
        let (shared_field, at) = (&shared["properties"][name.as_str()], at.field(name));
        let keeps_null = shared_field.is_null() || shared_field["nullable"].is_true();
        let reads_null = field["nullable"].is_true() || !is_required(variant, name) && !has(field, "default");
        let mut own = of(field, shared_field, &at)?;
        if keeps_null && reads_null {
            node::spare_null(&mut own);
        } else if keeps_null {
            let name = name.as_str();
            combine(demands, value!({"not": {"required": [name], "properties": {name: node::null_test()}}}));
        }
        match unless_empty(own) {
            Some(_) if name == "metadata" => return refuse(&at, "variants cannot disagree on a field of this name"),
            Some(own) => combine(demands, map! {"properties": Map::from_iter([(name.clone(), own)])}),
            None => {}
        }
    }
    Ok(())
}

fn no_other_fields(variant: &Value, shared: &Value) -> Value {
    let own = variant["properties"].members();
    let others = shared["properties"].members().keys().filter(|name| !own.contains_key(name));
    let others = Vec::from_iter(others.map(|name| map! {"required": vec![name]}));
    let needs_all = own.keys().all(|name| is_required(variant, name));
    let mut demands = map! {};
    if shared.is_null() || shared[PRESERVE].is_true() || needs_all && !others.is_empty() {
        demands.set("maxProperties", own.len());
    }
    if !needs_all && !others.is_empty() {
        demands.set("not.anyOf", others);
    }
    demands
}
