//! A conformed tree is what Kubernetes would write after reading it.

use skeg_core::{MAX_DEPTH, Value, map, value};
use skeg_schema::builtin::{self, TypeId};
use skeg_schema::{Mismatch, Schema, Shape, conform, from_openapi};

fn conformed(name: &str, mut value: Value) -> Result<Value, Mismatch> {
    conform(&mut value, &builtin::named(name).expect("a built-in type").into()).map(|_| value)
}

/// What becomes of one member. Nothing if it is refused.
fn member(owner: &str, name: &str, value: Value) -> Option<Value> {
    let mut object = Value::Null;
    *object.make_at(name) = value;
    conformed(owner, object).ok().map(|object| object.at(name).clone())
}

#[test]
fn nulls_and_omitted_zeros_vanish_while_set_pointers_stay() {
    let container = value!({"name": "a", "tty": false, "args": [], "env": null, "securityContext": {"runAsUser": 0}});
    let wanted = value!({"name": "a", "resources": {}, "securityContext": {"runAsUser": 0}});
    assert_eq!(conformed("core.v1.Container", container), Ok(wanted));
    assert_eq!(conformed("meta.v1.ObjectMeta", value!({"creationTimestamp": null})), Ok(value!({})));
}

#[test]
fn members_that_go_always_writes_appear() {
    let wanted = value!({"selector": null, "strategy": {}, "template": {"metadata": {}, "spec": {"containers": null}}});
    assert_eq!(conformed("apps.v1.DeploymentSpec", value!({})), Ok(wanted));
    assert_eq!(conformed("core.v1.ResourceFieldSelector", value!({})), Ok(value!({"divisor": "0", "resource": ""})));
}

#[test]
fn values_become_canonical() {
    for (owner, name, written, stored) in [
        ("core.v1.ConfigMap", "data.key", value!(null), value!("")),
        ("core.v1.Container", "args", value!([null]), value!([""])),
        ("core.v1.Container", "ports", value!([null]), value!([{"containerPort": 0}])),
        ("core.v1.Container", "resources.limits.cpu", value!(0.25), value!("250m")),
        ("core.v1.Container", "resources.limits.cpu", value!(2), value!("2")),
        ("core.v1.Container", "resources.limits.cpu", value!(" 2000m "), value!("2")),
        ("core.v1.ServicePort", "targetPort", value!("80"), value!("80")),
        ("core.v1.Secret", "data.key", value!("aGVs\r\nbG8=\n"), value!("aGVsbG8=")),
        ("core.v1.Secret", "data.key", value!("aGl="), value!("aGk=")),
        ("core.v1.Secret", "data.key", value!([104, 105]), value!("aGk=")),
        ("core.v1.PodStatus", "startTime", value!("2001-02-03T04:05:06.9+02:00"), value!("2001-02-03T02:05:06Z")),
        ("core.v1.PodStatus", "startTime", value!("0001-01-01T00:00:00Z"), value!(null)),
        (
            "core.v1.Event",
            "eventTime",
            value!("2001-02-03T04:05:06.000001+01:00"),
            value!("2001-02-03T03:05:06.000001Z"),
        ),
        ("apps.v1.ControllerRevision", "data", value!({"a": null, "b": []}), value!({"a": null, "b": []})),
    ] {
        assert_eq!(member(owner, name, written.clone()), Some(stored), "{name}: {written}");
    }
}

#[test]
fn values_that_a_field_cannot_hold_are_refused() {
    for (owner, name, written) in [
        ("core.v1.ConfigMap", "data", value!([])),
        ("core.v1.ConfigMap", "data.key", value!(1)),
        ("core.v1.ConfigMap", "immutable", value!("true")),
        ("core.v1.ConfigMap", "metadata", value!("")),
        ("core.v1.ServicePort", "port", value!(1_i64 << 31)),
        ("core.v1.ServicePort", "port", Value::Float(1.0)),
        ("core.v1.ServicePort", "targetPort", value!(true)),
        ("core.v1.Container", "resources.limits.cpu", value!("1 core")),
        ("core.v1.Secret", "data.key", value!("aGk")),
        ("core.v1.Secret", "data.key", value!("aGk=aGk=")),
        ("core.v1.Secret", "data.key", value!("-_8=")),
        ("core.v1.PodStatus", "startTime", value!("")),
        ("core.v1.Event", "eventTime", value!("2001-02-03T04:05:06Z")),
        ("apiextensions.v1.JSONSchemaProps", "additionalProperties", value!("yes")),
        ("apiextensions.v1.JSONSchemaProps", "items.type", value!(1)),
    ] {
        assert_eq!(member(owner, name, written.clone()), None, "{name}: {written}");
    }
}

#[test]
fn a_mismatch_says_where_and_what() {
    let error = conformed("core.v1.ServiceSpec", value!({"ports": [{"port": "80"}]})).unwrap_err();
    assert_eq!(error.to_string(), "ports[0].port: cannot unmarshal string into a field of type int32");
}

#[test]
fn unknown_fields_are_pruned_and_the_first_hundred_reported() {
    let schema = builtin::kind("v1", "Pod").unwrap();
    let mut pod = value!({"Spec": 1, "spec": {"containers": [{"name": "a", "imag": "b"}]}, "zone": null});
    assert_eq!(conform(&mut pod, &schema).unwrap(), ["Spec", "spec.containers[0].imag", "zone"]);
    assert_eq!(pod, value!({"metadata": {}, "spec": {"containers": [{"name": "a", "resources": {}}]}, "status": {}}));

    let mut littered = Value::Map((0..500).map(|index| (index.to_string(), 1)).collect());
    assert_eq!(conform(&mut littered, &schema).unwrap().len(), 100);
    assert_eq!(littered.members().len(), 3);
}

#[test]
fn schemas_inside_a_crd_are_conformed_to_the_deepest_nesting() {
    let nested = |leaf| (1..MAX_DEPTH).fold(leaf, |inner, _| map!("items": inner));
    let written = nested(value!({"type": "string", "nullable": false, "stray": 1}));
    assert_eq!(conformed("apiextensions.v1.JSONSchemaProps", written), Ok(nested(value!({"type": "string"}))));
}

fn widget() -> Schema {
    from_openapi(&value!({"type": "object", "properties": {
        "text": {"type": "string"},
        "maybe": {"type": "string", "nullable": true},
        "list": {"type": "array", "items": {"type": "object"}},
        "map": {"type": "object", "additionalProperties": {"type": "integer", "default": 1}},
        "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {"shut": {"type": "object"}}},
        "inner": {"type": "object", "x-kubernetes-embedded-resource": true},
    }}))
}

#[test]
fn a_custom_object_loses_only_unknown_fields_and_nulls() {
    for (mut object, wanted, unknown) in [
        (value!({"text": null, "maybe": null, "x": 1}), value!({"maybe": null}), &["x"][..]),
        (value!({"text": 1, "list": [], "map": {"a": null}}), value!({"text": 1, "list": [], "map": {"a": null}}), &[]),
        (
            value!({"text": {"x": 1}, "list": [null, {"x": 1}]}),
            value!({"text": {}, "list": [null, {}]}),
            &["list[1].x", "text.x"],
        ),
        (value!({"open": {"x": null, "shut": {"x": 1}}}), value!({"open": {"x": null, "shut": {}}}), &["open.shut.x"]),
        (
            value!({"inner": {"kind": "A", "metadata": {"labels": {}, "x": 1}}}),
            value!({"inner": {"kind": "A", "metadata": {}}}),
            &["inner.metadata.x"],
        ),
    ] {
        assert_eq!(conform(&mut object, &widget()).unwrap(), unknown);
        assert_eq!(object, wanted);
    }
}

#[test]
fn a_custom_object_must_have_well_typed_metadata() {
    for (mut object, path) in
        [(value!({"metadata": {"name": 1}}), "metadata.name"), (value!({"inner": {"kind": 1}}), "inner.kind")]
    {
        assert_eq!(conform(&mut object, &widget()).unwrap_err().path, path);
    }
}

/// A well-typed value with members left out, null, zero and unknown.
fn sample(schema: &Schema, depth: usize, random: &mut fastrand::Rng) -> Value {
    let one_of = |values: Value, random: &mut fastrand::Rng| random.choice(values.items()).cloned().unwrap_or_default();
    match &schema.shape {
        _ if depth == 0 || random.u8(..8) == 0 => Value::Null,
        Shape::Struct(definition) => {
            let mut members = skeg_core::Map::from_iter([("unheardOf", 1)]);
            for field in &definition.fields {
                if random.bool() {
                    members.insert(field.name.clone(), sample(&field.schema, depth - 1, random));
                }
            }
            members.into()
        }
        Shape::List(list) => (0..random.u8(..3)).map(|_| sample(&list.items, depth - 1, random)).collect(),
        Shape::Map(map) => map!("key": sample(&map.values, depth - 1, random)),
        Shape::Any => value!({}),
        Shape::Boolean => random.bool().into(),
        Shape::Int32 | Shape::Int64 | Shape::Number | Shape::IntOrString => random.i32(..2).max(0).into(),
        Shape::String | Shape::Bytes => one_of(value!(["", "aGl=", "aGk=\n"]), random),
        Shape::Quantity => one_of(value!([0, 1.5, "1.5Gi", "1e-7", "1000"]), random),
        Shape::Time | Shape::MicroTime => value!("2001-02-03T04:05:06.123456-07:00"),
    }
}

#[test]
fn conforming_twice_changes_nothing_in_any_type() {
    let mut random = fastrand::Rng::with_seed(1);
    for id in TypeId::all() {
        let once = conformed(id.name(), sample(&id.into(), 5, &mut random)).unwrap();
        let mut twice = once.clone();
        assert_eq!(conform(&mut twice, &id.into()), Ok(Vec::new()), "{id:?}");
        assert_eq!(twice, once, "{id:?}");
    }
}
