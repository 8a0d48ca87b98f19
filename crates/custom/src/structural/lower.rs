//! One node for each value, in place of references, lists of types and junctors.

use skeg_core::field::Path;
use skeg_core::{Map, Str, Value, map, value};

use super::node::{self, BOUNDS, EMBEDDED, PRESERVE, RULES, VALUES, combine, has, is_any, is_map, type_of};
use super::{Outcome, alternative, formats, refuse, union};

const COPIED: [&str; 7] = ["default", "description", "enum", "multipleOf", "pattern", "required", "uniqueItems"];
const UNSUPPORTED: [&str; 5] = ["contains", "dependentRequired", "dependentSchemas", "if", "propertyNames"];

/// The rule that `immutable` stands for.
pub fn immutable() -> Value {
    map! {"rule": "self == oldSelf", "message": "is immutable"}
}

pub(super) struct Lowering<'a> {
    definitions: &'a Value,
    /// The types that the value in hand is inside of.
    open: Vec<&'a str>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(definitions: &'a Value) -> Self {
        Self { definitions, open: Vec::new() }
    }

    /// The node for all that is said of a value.
    pub(super) fn value(&mut self, schema: &'a Value, at: &Path<'_>) -> Outcome<Value> {
        close(self.part(schema, "", at)?, at)
    }

    /// The node for some of what is said of a value, whose type may be `known` already.
    fn part(&mut self, schema: &'a Value, known: &str, at: &Path<'_>) -> Outcome<Value> {
        if *schema == Value::Bool(false) {
            return refuse(at, "this type has no values");
        } else if let Some(keyword) = UNSUPPORTED.iter().find(|keyword| has(schema, keyword)) {
            return refuse(at, format_args!("a CRD cannot have the keyword `{keyword}`"));
        }
        let known = schema["type"].as_str().unwrap_or(known);
        let mut node = constraints(schema, at)?;
        combine(&mut node, self.members(schema, at)?);
        combine(&mut node, self.items(schema, at)?);
        for part in schema["allOf"].items() {
            combine(&mut node, self.part(part, known, at)?);
        }
        combine(&mut node, formats::of_format(schema["format"].text()));
        for junctor in ["oneOf", "anyOf"].into_iter().filter(|junctor| has(schema, junctor)) {
            let variants = schema[junctor].items().iter().map(|variant| {
                let mut variant = self.part(variant, known, at)?;
                combine(&mut variant, of_type(known));
                close(variant, at)
            });
            combine(&mut node, union::of(variants.collect::<Outcome<_>>()?, junctor, at)?);
        }
        if let Some(refused) = schema.get("not") {
            combine(&mut node, map! {"not": alternative::of(&self.part(refused, "", at)?, &Value::Null, at)?});
        }
        if let Some(reference) = schema["$ref"].as_str() {
            combine(&mut node, self.referred(reference, at)?);
        }
        Ok(node)
    }

    fn referred(&mut self, reference: &'a str, at: &Path<'_>) -> Outcome<Value> {
        let name = reference.trim_start_matches("#/$defs/");
        if let Some(node) = formats::of_builtin(name) {
            return Ok(node);
        } else if self.open.contains(&name) {
            let advice = r#"`#[schemars(with = "serde_json::Value")]` leaves a field unchecked"#;
            return refuse(at, format_args!("`{name}` contains itself, and a CRD cannot be recursive; {advice}"));
        }
        let decoded =
            percent_encoding::percent_decode_str(name).decode_utf8_lossy().replace("~1", "/").replace("~0", "~");
        let Some(definition) = self.definitions.get(&decoded) else {
            return refuse(at, format_args!("a CRD cannot refer to {reference}"));
        };
        self.open.push(name);
        let node = self.part(definition, "", at);
        self.open.pop();
        node
    }

    fn members(&mut self, schema: &'a Value, at: &Path<'_>) -> Outcome<Value> {
        let mut node = map! {};
        for (name, property) in schema["properties"].members() {
            let mut property = self.value(property, &at.field(name))?;
            if !node::is_required(schema, name) && property["default"].is_null() {
                // The server then drops the null that stands for `None`, so equal Rust values are equal objects.
                node::set_nullable(&mut property, false);
                if property[RULES].items().contains(&immutable()) {
                    node.make_at(RULES).make_list().push(fixed_presence(name));
                }
            }
            node.make_at("properties").make_map().insert(name.clone(), property);
        }
        let patterns = schema["patternProperties"].members();
        let values = patterns.values().chain(schema.get(VALUES)).chain(schema.get("unevaluatedProperties")).next();
        match values {
            Some(Value::Bool(false)) => node.set(VALUES, false),
            Some(values) => node.set(VALUES, self.element(values, schema, at)?),
            None => {}
        }
        if !patterns.is_empty() {
            node.make_at(RULES).make_list().push(matching_keys(patterns));
        }
        Ok(node)
    }

    fn items(&mut self, schema: &'a Value, at: &Path<'_>) -> Outcome<Value> {
        let mut all = schema["prefixItems"].items().iter().chain(schema.get("items"));
        let Some(first) = all.next() else { return Ok(map! {}) };
        if all.any(|other| other != first) {
            return refuse(at, "the items of a list have one schema, and this tuple's differ: use named fields");
        }
        Ok(map! {"items": self.element(first, schema, at)?})
    }

    /// A container without a type only adds constraints to elements that are described elsewhere.
    fn element(&mut self, element: &'a Value, container: &Value, at: &Path<'_>) -> Outcome<Value> {
        if has(container, "type") { self.value(element, &at.key("*")) } else { self.part(element, "", &at.key("*")) }
    }
}

/// The keywords that hold no schemas.
fn constraints(schema: &Value, at: &Path<'_>) -> Outcome<Value> {
    let is_copied = |keyword: &str| {
        let is_bound = BOUNDS.iter().any(|(lower, upper)| [*lower, *upper].contains(&keyword));
        is_bound || COPIED.contains(&keyword) || keyword.starts_with("x-kubernetes-")
    };
    let copied = schema.members().iter().filter(|(keyword, value)| is_copied(keyword) && !value.is_null());
    let mut node = Value::Map(copied.cloned().collect());
    if let Some(constant) = schema.get("const") {
        node.set("enum", vec![constant]);
    }
    if let Some(choices) = node.get_mut("enum") {
        choices.make_list().retain(|choice| !choice.is_null());
    }
    let types = match &schema["type"] {
        Value::List(names) => union::of(names.iter().map(|name| of_type(name.text())).collect(), "anyOf", at)?,
        name => of_type(name.text()),
    };
    combine(&mut node, types);
    if schema["nullable"].is_true() {
        node::set_nullable(&mut node, true);
    }
    Ok(node)
}

fn of_type(name: &str) -> Value {
    match name {
        "" => map! {},
        "null" => {
            let mut null = node::null_test();
            node::set_nullable(&mut null, true);
            null
        }
        _ => map! {"type": name},
    }
}

/// Draws the conclusions from what has not been said of a value.
fn close(mut node: Value, at: &Path<'_>) -> Outcome<Value> {
    if node[EMBEDDED].is_true() && !has(&node, "properties") {
        combine(&mut node, value!({"type": "object", PRESERVE: true}));
    }
    let says_nothing = |keyword: &Str| ["description", "nullable", PRESERVE].contains(&keyword.as_str());
    if is_map(&node) && node[VALUES].members().keys().all(says_nothing) {
        node.remove(VALUES);
        node.set(PRESERVE, true);
    } else if is_map(&node) && has(&node, "properties") {
        let advice = "give the map a field of its own, or values of type `serde_json::Value`";
        return refuse(at, format_args!("a CRD cannot check the values of a map beside named fields: {advice}"));
    }
    if node["type"] == "array" && !has(&node, "items") {
        node.set("items", close(map! {}, at)?);
    }
    if is_any(&node) {
        node.set("nullable", true);
    }
    if type_of(&node).is_empty() {
        node.set(PRESERVE, true);
    }
    Ok(node)
}

/// A field's own rule runs only when it is in both the old object and the new.
fn fixed_presence(name: &str) -> Value {
    let field = skeg_rules::escape(name);
    let quoted = name.replace('\\', r"\\").replace('\'', r"\'");
    let mut rule = immutable();
    rule.set("rule", format!("has(self.{field}) == has(oldSelf.{field})"));
    rule.set("fieldPath", format!("['{quoted}']"));
    rule
}

fn matching_keys(patterns: &Map) -> Value {
    let pattern = Vec::from_iter(patterns.keys().map(|pattern| pattern.as_str())).join("|");
    let quoted = Value::from(&pattern);
    map! {"rule": format!("self.all(key, key.matches({quoted}))"), "message": format!("keys must match {pattern}")}
}
