//! An enum as one node that holds any of its variants, with a junctor that tells them apart.
//!
//! A junctor costs nothing from the budget of CEL rules, so a union fits in lists of any length.

use std::collections::{BTreeMap, BTreeSet};

use skeg_core::field::Path;
use skeg_core::{Map, Value};

use super::node::{
    self, EMBEDDED, INT_OR_STRING, LIST_KEYS, PRESERVE, RULES, VALUES, VARIANTS, combine, has, is_map, type_of,
};
use super::{Outcome, alternative, refuse};

pub(super) fn of(mut variants: Vec<Value>, junctor: &str, at: &Path<'_>) -> Outcome<Value> {
    let nullable = variants.iter().any(|variant| variant["nullable"].is_true());
    if !variants.iter().all(is_null) {
        variants.retain(|variant| !is_null(variant));
    }
    let mut union = match &mut variants[..] {
        [] => return refuse(at, "this type has no values"),
        [only] => std::mem::take(only),
        several => of_several(several, junctor, at)?,
    };
    node::set_nullable(&mut union, nullable);
    Ok(union)
}

fn is_null(variant: &Value) -> bool {
    variant["not"] == node::null_test()["not"]
}

fn of_several(variants: &mut [Value], junctor: &str, at: &Path<'_>) -> Outcome<Value> {
    let tag = tag(variants);
    let docs = Vec::from_iter(variants.iter_mut().filter_map(|variant| take_docs(variant, tag.as_deref())));
    let rules = Vec::from_iter(tag.iter().flat_map(|tag| take_rules(variants, tag)));
    let mut union = merge(&Vec::from_iter(variants.iter()), at)?;
    let alternatives = variants.iter().map(|variant| alternative::of(variant, &union, at));
    let alternatives: Vec<_> = alternatives.collect::<Outcome<_>>()?;

    let are_choices = alternatives.iter().all(|it| it.members().keys().eq(["enum"].iter()));
    let always_holds = junctor == "anyOf" && alternatives.iter().any(|it| it.members().is_empty());
    let junction = (!are_choices && !always_holds).then_some((junctor, Value::from(alternatives)));
    let docs = (!docs.is_empty()).then(|| (VARIANTS, docs.join("\n").into()));
    let rules = (!rules.is_empty()).then(|| (RULES, rules.into()));
    combine(&mut union, Map::from_iter([junction, docs, rules].into_iter().flatten()).into());
    Ok(union)
}

/// The field whose value names the variant.
fn tag(variants: &[Value]) -> Option<String> {
    let mut names = variants.first()?["required"].items().iter().map(Value::text);
    let is_tag = |name: &&str| {
        let values = variants
            .iter()
            .map(|variant| constant(&variant["properties"][name]).filter(|_| node::is_required(variant, name)));
        values.collect::<Option<BTreeSet<_>>>().is_some_and(|values| values.len() == variants.len())
    };
    names.find(is_tag).map(String::from)
}

fn constant(node: &Value) -> Option<&str> {
    if let [only] = node["enum"].items() { only.as_str() } else { None }
}

/// A variant's docs go to the field that is named for it, or else become a line of the enum's.
fn take_docs(variant: &mut Value, tag: Option<&str>) -> Option<String> {
    let docs = variant.remove("description")?;
    if let Some(name) = constant(tag.map_or(&*variant, |tag| &variant["properties"][tag])) {
        return Some(format!("- `{name}`: {}", docs.text()));
    }
    if let Some(fields) = variant.get_mut("properties").and_then(Value::as_map_mut).filter(|it| it.len() == 1) {
        fields.iter_mut().for_each(|(_, field)| field.set("description", &docs));
    }
    None
}

/// Each variant's rules, limited to objects that have its tag.
fn take_rules(variants: &mut [Value], tag: &str) -> Vec<Value> {
    let (field, mut rules) = (skeg_rules::escape(tag), Vec::new());
    for variant in variants {
        let name = Value::from(constant(&variant["properties"][tag]));
        for rule in variant.remove(RULES).unwrap_or_default().items_mut() {
            let text = rule["rule"].text().to_owned();
            let compares = text.contains("oldSelf") && !rule["optionalOldSelf"].is_true();
            let was_other = if compares { format!("oldSelf.{field} != {name} || ") } else { String::new() };
            rule.set_default("message", format!("failed rule: {}", Vec::from_iter(text.split_whitespace()).join(" ")));
            // A comment at the end of the rule would swallow the parenthesis.
            let end = if text.contains("//") { "\n)" } else { ")" };
            rule.set("rule", format!("self.{field} != {name} || {was_other}({text}{end}"));
            rules.push(std::mem::take(rule));
        }
    }
    rules
}

/// A node that accepts, and keeps whole, whatever one of `nodes` does.
fn merge(nodes: &[&Value], at: &Path<'_>) -> Outcome<Value> {
    let [first, others @ ..] = nodes else { return Ok(Value::Null) };
    let agree = |keyword: &str| others.iter().all(|other| other[keyword] == first[keyword]);
    if others.iter().all(|other| other == first) {
        return Ok((*first).clone());
    } else if let Some(keyword) = [RULES, LIST_KEYS, EMBEDDED].into_iter().find(|keyword| !agree(keyword)) {
        return refuse(at, disagreement(keyword));
    }
    let mut merged = Value::Map(first.members().iter().filter(|(keyword, _)| agree(keyword)).cloned().collect());
    for keyword in ["description", PRESERVE] {
        merged.set(keyword, nodes.iter().find_map(|node| node.get(keyword)));
    }
    match Vec::from_iter(BTreeSet::from_iter(nodes.iter().map(|node| type_of(node))))[..] {
        [_] => {}
        ["integer", "number"] => merged.set("type", "number"),
        ref types if types.iter().all(|it| ["integer", "string", INT_OR_STRING].contains(it)) => {
            merged.set(INT_OR_STRING, true)
        }
        _ => merged.set(PRESERVE, true),
    }
    if nodes.iter().all(|node| has(node, "enum")) {
        nodes.iter().for_each(|node| node::extend(merged.make_at("enum").make_list(), node["enum"].items()));
    }
    node::set_nullable(&mut merged, nodes.iter().any(|node| node["nullable"].is_true()));
    merge_parts(nodes, &mut merged, at)?;
    Ok(merged)
}

fn merge_parts(nodes: &[&Value], merged: &mut Value, at: &Path<'_>) -> Outcome {
    let all = |keyword| Vec::from_iter(nodes.iter().filter_map(|node| node.get(keyword)));
    let is_object = |node: &&Value| node["type"] == "object" || has(node, "properties") || is_map(node);
    let objects = Vec::from_iter(nodes.iter().copied().filter(is_object));
    let is_open = |node: &&Value| is_map(node) || node[PRESERVE].is_true() && !has(node, "properties");
    let are_maps = objects.iter().all(|object| is_map(object));
    let (items, has_open) = (all("items"), !are_maps && objects.iter().any(is_open));

    if nodes.iter().any(|node| node::is_any(node)) || has_open {
        // A declared part would constrain the variant that takes anything, so only the junctor can describe them.
        merged.set(PRESERVE, true);
        return if nodes.iter().any(|node| node::has_rules(node)) { refuse(at, disagreement(RULES)) } else { Ok(()) };
    }
    if objects.is_empty() {
        merged.set("items", merge(&items, &at.key("*"))?);
    } else if items.iter().any(|items| node::has_rules(items)) {
        // A node declares either members or items, so these items are left to the junctor, which has no rules.
        return refuse(at, disagreement(RULES));
    }
    if are_maps {
        merged.set(VALUES, merge(&Vec::from_iter(objects.iter().map(|map| &map[VALUES])), &at.key("*"))?);
        return Ok(());
    }
    merge_fields(&objects, merged, at)
}

fn merge_fields(objects: &[&Value], merged: &mut Value, at: &Path<'_>) -> Outcome {
    let (mut fields, mut required) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (name, field) in objects.iter().flat_map(|object| object["properties"].members()) {
        fields.entry(name).or_default().push(field);
    }
    for (name, versions) in fields {
        let mut field = merge(&versions, &at.field(name))?;
        if versions.len() < objects.len() {
            // The server would put it in the other variants too.
            field.remove("default");
        }
        required.extend(objects.iter().all(|object| node::is_required(object, name)).then_some(name));
        merged.make_at("properties").make_map().insert(name.clone(), field);
    }
    merged.set("required", (!required.is_empty()).then_some(required));
    Ok(())
}

fn disagreement(keyword: &str) -> String {
    format!("variants share this place but disagree on its {keyword}: give each a field of its own")
}
