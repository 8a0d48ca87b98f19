//! Objects to test with: written out, and generated from the table.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use fastrand::Rng;
use skeg_codec::{Format, encode};
use skeg_core::time::{self, Timestamp};
use skeg_core::{Map, Str, Value, value};
use skeg_schema::builtin::{self, Repetition, TypeId, WireType};
use skeg_schema::{Schema, conform};

pub(crate) fn schema(name: &str) -> Schema {
    builtin::named(name).unwrap().into()
}

pub(crate) fn encoded(object: &Value, format: Format, schema: &Schema) -> Vec<u8> {
    let mut out = Vec::new();
    encode(object, format, schema, &mut out);
    out
}

pub(crate) fn pod() -> Value {
    value!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": "web",
            "resourceVersion": "7",
            "creationTimestamp": "2001-02-03T04:05:06Z",
            "labels": {"app": "web", "empty": "", "tier": "front"},
            "managedFields": [{"manager": "test", "fieldsV1": {"f:spec": {"k:{\"name\":\"main\"}": {}}}}],
        },
        "spec": {
            "containers": [{"name": "main", "resources": {"limits": {"cpu": "500m"}}}],
            "hostNetwork": true,
            "nodeName": "node-1",
            "nodeSelector": {"disk": "fast"},
            "priority": 0,
            "volumes": [{"name": "config", "configMap": {"name": "settings"}}],
        },
        "status": {"phase": "Running"},
    })
}

/// Every served kind, with its `apiVersion` and `kind`.
pub(crate) fn kinds() -> impl Iterator<Item = (Value, Schema)> {
    builtin::resources().iter().map(|resource| {
        let (api_version, kind) = (resource.gvk.api_version(), &resource.gvk.kind);
        (value!({"apiVersion": api_version, "kind": kind}), builtin::kind(&api_version, kind).unwrap())
    })
}

/// A conformed object with a random part of its fields set, some of them to zero.
pub(crate) fn object(type_meta: &Value, schema: &Schema, random: &mut Rng) -> Value {
    let skeg_schema::Shape::Struct(skeg_schema::StructRef::Builtin(id)) = schema.shape else { panic!("not built in") };
    let mut object = Value::Map(members(id, 7, random));
    object.make_map().extend(type_meta.members().clone());
    object.set("metadata.resourceVersion", "7");
    assert_eq!(conform(&mut object, schema), Ok(vec![]));
    object
}

fn members(id: TypeId, depth: usize, random: &mut Rng) -> Map {
    let mut all = Map::new();
    for field in id.wire() {
        if let WireType::Inline(inlined) = field.value {
            all.extend(members(inlined, depth, random));
        } else if random.usize(..id.wire().len() + 8) < 2 * depth {
            // Protobuf cannot tell an empty list or map from none.
            let count = 0..random.usize(1..3);
            let one = |random: &mut Rng| typed(field.value, depth - 1, random);
            let value = match field.repetition {
                Repetition::Always | Repetition::Optional => one(random),
                Repetition::List => count.map(|_| one(random)).collect(),
                Repetition::Map => Value::Map(count.map(|_| (text(random), one(random))).collect()),
            };
            all.insert(field.name, value);
        }
    }
    all
}

fn typed(wire: WireType, depth: usize, random: &mut Rng) -> Value {
    let moment = Timestamp::from_microsecond(random.i64(-10_i64.pow(16)..10_i64.pow(17))).unwrap();
    match wire {
        WireType::Boolean => random.bool().into(),
        WireType::Int32 => (random.i32(..) >> random.u8(..32)).into(),
        WireType::Int64 => (random.i64(..) >> random.u8(..64)).into(),
        WireType::Double => float(random),
        WireType::String => text(random).into(),
        WireType::Bytes => BASE64_STANDARD.encode(text(random)).into(),
        WireType::IntOrString => typed(if random.bool() { WireType::Int32 } else { WireType::String }, 0, random),
        WireType::Quantity => random.choice(["0", "250m", "-3", "2Gi", "1e3"]).into(),
        WireType::Time => time::format(moment).into(),
        WireType::MicroTime => time::format_micro(moment).into(),
        WireType::Json => value!({"any": json(2, random)}),
        WireType::Message(id) | WireType::Inline(id) => members(id, depth, random).into(),
        WireType::SchemaOrBoolean(id) | WireType::SchemaOrSchemas(id) | WireType::SchemaOrStrings(id)
            if random.bool() =>
        {
            members(id, depth, random).into()
        }
        WireType::SchemaOrBoolean(_) => random.bool().into(),
        WireType::SchemaOrSchemas(id) => vec![members(id, depth, random)].into(),
        WireType::Strings | WireType::SchemaOrStrings(_) => vec![text(random)].into(),
    }
}

/// Any value, at most `depth` deep.
pub(crate) fn json(depth: usize, random: &mut Rng) -> Value {
    let count = 0..random.usize(..4);
    match random.u8(..if depth == 0 { 6 } else { 12 }) {
        0 => Value::Null,
        1 => typed(WireType::Boolean, 0, random),
        2 => typed(WireType::Int64, 0, random),
        3 => float(random),
        4 | 5 => text(random).into(),
        6..9 => count.map(|_| json(depth - 1, random)).collect(),
        _ => Value::Map(count.map(|_| (text(random), json(depth - 1, random))).collect()),
    }
}

fn float(random: &mut Rng) -> Value {
    ((random.f64() - 0.5) * 10_f64.powi(random.i32(-30..30))).into()
}

/// Text made of what means something in JSON or YAML.
fn text(random: &mut Rng) -> Str {
    const WORDS: &[&str] = &["word", "no", "null", "0x", "1", "07", "e3", "---", "...", "<<", ": ", " #", "\n", "\n"];
    const CHARACTERS: &str = " \t\r\0\x7f\"'\\-+_.,:?#&*!|>%@`~=[]{}\u{85}\u{a0}\u{2028}\u{feff}\u{ffff}é😀";
    let mut text = String::new();
    for _ in 0..random.u8(..4) {
        match random.bool() {
            true => text.extend(random.choice(WORDS).copied()),
            false => text.extend(CHARACTERS.chars().nth(random.usize(..CHARACTERS.chars().count()))),
        }
    }
    text.repeat(if random.u8(..50) == 0 { 200 } else { 1 }).into()
}
