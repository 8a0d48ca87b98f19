//! Binds every declaration to the table, so that a misspelt name fails here.

use skeg_core::time::Timestamp;
use skeg_core::{Map, Value};
use skeg_schema::{Schema, Shape, StructRef, builtin, conform};

use super::cursor::schema_at;
use super::plan::SELF;
use super::selector::Source;
use super::{Rule, Walk};
use crate::catalog;

fn fits(rule: &Rule, schema: &Schema) -> bool {
    let shape = &schema.shape;
    let inner = if let Shape::Map(map) = shape { Some(&map.values) } else { schema.items() };
    match rule {
        Rule::Default(constant) => conform(&mut constant.value(), schema).is_ok(),
        Rule::Form(_) | Rule::OneOf(_) | Rule::MaxBytes(_) => matches!(shape, Shape::String | Shape::IntOrString),
        Rule::Between(..) | Rule::AtLeast(_) | Rule::Port => {
            matches!(shape, Shape::Int32 | Shape::Int64 | Shape::IntOrString)
        }
        Rule::NonNegative => matches!(shape, Shape::Int32 | Shape::Int64 | Shape::IntOrString | Shape::Quantity),
        Rule::Labels | Rule::Annotations => matches!(shape, Shape::Map(_)),
        Rule::MaxItems(_) | Rule::Limit(_) => inner.is_some(),
        Rule::Unique(key) => inner.is_some_and(|item| key.is_empty() || schema_at(item, key).is_some()),
        Rule::Each(rules) => inner.is_some_and(|item| rules.iter().all(|rule| !rule.edits() && fits(rule, item))),
        _ => true,
    }
}

#[test]
fn every_rule_fits_a_field_of_its_type() {
    let mut wrong = Vec::new();
    for (name, lines) in catalog::types().flat_map(|each| each.names.iter().map(|name| (name, each.lines))) {
        let Some(id) = builtin::named(name) else {
            wrong.push(name.to_string());
            continue;
        };
        let schema = Schema::from(Shape::Struct(StructRef::Builtin(id)));
        for (field, rules) in lines.iter().flat_map(|(fields, rules)| fields.iter().map(move |field| (*field, rules))) {
            let found = if field == SELF { Some(&schema) } else { schema_at(&schema, field) };
            let edits_from_afar = field.contains('.') && rules.iter().any(Rule::edits);
            if edits_from_afar || !found.is_some_and(|schema| rules.iter().all(|rule| fits(rule, schema))) {
                wrong.push(format!("{name}.{field}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn every_kind_is_served_and_names_fields_that_it_has() {
    for kind in catalog::kinds() {
        let schema = builtin::kind(kind.api_version, kind.kind).expect(kind.kind);
        let stored = kind.stored_as.map_or(kind.api_version, |stored| stored.api_version);
        let stored = builtin::kind(stored, kind.kind).expect(kind.kind);
        for path in kind.generation.iter().chain(kind.subresources.iter().flat_map(|each| each.resets)) {
            assert!(schema_at(&schema, path).is_some(), "{}: {path}", kind.kind);
        }
        for selector in kind.selectors {
            let exists = !matches!(selector.source, Source::Path(path) if schema_at(&stored, path).is_none());
            assert!(exists, "{}: {}", kind.kind, selector.label);
        }
    }
}

/// A random value of any shape. Text is drawn from words that rules branch on.
fn arbitrary(schema: &Schema, random: &mut fastrand::Rng, depth: usize) -> Value {
    const TEXTS: &[&str] =
        &["", "a", "é/", "-", "None", "Always", "Never", "True", "In", "10%", "10.0.0.1", "cpu", "linux", "windows"];
    let text = |random: &mut fastrand::Rng| random.choice(TEXTS).copied().unwrap();
    match &schema.shape {
        Shape::Boolean => random.bool().into(),
        Shape::Int32 | Shape::Int64 => random.choice([i32::MIN, -1, 0, 1, 80, i32::MAX]).into(),
        Shape::IntOrString if random.bool() => random.i32(-1..3).into(),
        Shape::String | Shape::IntOrString => text(random).into(),
        Shape::Quantity => random.choice(["-1", "0", "1m", "2Gi", "8Ei"]).into(),
        Shape::Time => "2019-03-01T10:00:00Z".into(),
        Shape::List(list) => (0..random.u8(..3)).map(|_| arbitrary(&list.items, random, depth + 1)).collect(),
        Shape::Map(map) => Map::from_iter([(text(random), arbitrary(&map.values, random, depth + 1))]).into(),
        Shape::Struct(definition) if depth < 14 => {
            let share = if depth < 3 { 0.9 } else { 0.5 };
            let chosen: Vec<_> = definition.fields.iter().filter(|_| random.f32() < share).collect();
            let fields = chosen.iter().map(|field| (field.name.clone(), arbitrary(&field.schema, random, depth + 1)));
            fields.collect::<Map>().into()
        }
        _ => Value::Null,
    }
}

/// This reaches the assertions in cursors and on defaults, for branches that no case of a kind's own does.
#[test]
fn arbitrary_objects_default_once_and_for_all_and_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let user = skeg_core::User::default();
    for resource in crate::builtin().iter().filter(|resource| resource.api.gvk.kind != "CustomResourceDefinition") {
        let mut old = None;
        for _ in 0..20 {
            let mut object = arbitrary(&resource.schema, &mut random, 0);
            conform(&mut object, &resource.schema).unwrap();
            resource.rules.default(&mut object);
            let mut again = object.clone();
            resource.rules.default(&mut again);
            assert_eq!(again, object);

            let subresources = resource.api.subresources.iter().map(|subresource| subresource.name.as_str());
            let updates = subresources.chain([""]).filter(|_| old.is_some()).map(|name| (old.as_ref(), name));
            for (old, subresource) in updates.chain([(None, "")]) {
                let now = Timestamp::UNIX_EPOCH;
                let write = crate::Write { old, subresource, user: &user, now, allow_privileged: false };
                let mut object = object.clone();
                resource.rules.prepare(&mut object, &write);
                resource.rules.validate(&object, &write);
            }
            let row = resource.rules.row(&object, Timestamp::UNIX_EPOCH);
            assert!(row["cells"].items().len() >= resource.rules.columns().len());
            assert_eq!(resource.rules.row(&without_unshown(&object), Timestamp::UNIX_EPOCH), row);
            old = Some(object);
        }
    }
}

fn without_unshown(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(without_unshown).collect(),
        Value::Map(_) => {
            let shown = value.members().iter().filter(|(name, _)| !crate::UNSHOWN.contains(&name.as_str()));
            Value::Map(shown.map(|(name, member)| (name.clone(), without_unshown(member))).collect())
        }
        other => other.clone(),
    }
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "spec has no field replica")]
fn a_cursor_refuses_a_misspelt_field() {
    let schema = builtin::kind("apps/v1", "Deployment").unwrap();
    Walk::new(&schema, None).run(&Value::Null, skeg_core::field::Path::Root, |root| _ = root.get("spec").at("replica"));
}
