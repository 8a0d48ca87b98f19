//! A tree into the very bytes that Go writes for it. A missing or mistyped value is written as its type's zero.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_core::{Map, Value, time};
use skeg_schema::builtin::{Repetition, WireField, WireType};

use super::wire::{write_bytes, write_double, write_nested, write_varint};
use crate::json;

/// Appends the records for those members of a struct that `fields` name.
pub(crate) fn write_fields(members: &Map, fields: &[WireField], out: &mut Vec<u8>) {
    for &WireField { number, name, value: wire, repetition, .. } in fields {
        if let WireType::Inline(id) = wire {
            write_nested(number, out, |out| write_fields(members, id.wire(), out));
            continue;
        }
        match (repetition, members.get(name).unwrap_or_default()) {
            (Repetition::Optional, Value::Null) => {}
            (Repetition::Always | Repetition::Optional, value) => write_value(number, wire, value, out),
            (Repetition::List, list) => write_items(number, wire, list, out),
            (Repetition::Map, map) => write_entries(number, wire, map.members(), out),
        }
    }
}

fn write_items(number: u32, wire: WireType, list: &Value, out: &mut Vec<u8>) {
    for item in list.items() {
        write_value(number, wire, item, out);
    }
}

fn write_entries(number: u32, wire: WireType, map: &Map, out: &mut Vec<u8>) {
    for (key, value) in map {
        write_nested(number, out, |out| {
            write_bytes(1, key.as_bytes(), out);
            write_value(2, wire, value, out);
        });
    }
}

pub(super) fn write_value(number: u32, wire: WireType, value: &Value, out: &mut Vec<u8>) {
    match wire {
        WireType::Boolean => write_varint(number, value.is_true().into(), out),
        WireType::Int32 | WireType::Int64 => write_varint(number, value.int() as u64, out),
        WireType::Double => write_double(number, value.as_f64().unwrap_or(0.0), out),
        WireType::String => write_bytes(number, value.text().as_bytes(), out),
        WireType::Bytes => write_bytes(number, &BASE64_STANDARD.decode(value.text()).unwrap_or_default(), out),
        _ => write_nested(number, out, |out| write_message(wire, value, out)),
    }
}

/// The fields of a value that is a message, if only in protobuf.
fn write_message(wire: WireType, value: &Value, out: &mut Vec<u8>) {
    match (wire, value) {
        (WireType::Message(id), _) => write_fields(value.members(), id.wire(), out),
        (WireType::IntOrString, _) => {
            write_varint(1, value.as_str().is_some().into(), out);
            write_value(2, WireType::Int32, value, out);
            write_value(3, WireType::String, value, out);
        }
        (WireType::Quantity, Value::String(text)) => write_bytes(1, text.as_bytes(), out),
        (WireType::Quantity, _) => write_nested(1, out, |out| json::write_integer(value.int(), out)),
        (WireType::Time | WireType::MicroTime, _) => write_time(wire, value.text(), out),
        (WireType::Json, _) if !value.is_null() => write_nested(1, out, |out| json::write(value, out)),
        (WireType::Strings, _) => write_items(1, WireType::String, value, out),
        (WireType::SchemaOrBoolean(id), Value::Map(_)) => {
            write_varint(1, 1, out);
            write_value(2, WireType::Message(id), value, out);
        }
        (WireType::SchemaOrBoolean(_), _) => write_value(1, WireType::Boolean, value, out),
        (WireType::SchemaOrSchemas(id) | WireType::SchemaOrStrings(id), Value::Map(_)) => {
            write_value(1, WireType::Message(id), value, out);
        }
        (WireType::SchemaOrSchemas(id), _) => write_items(2, WireType::Message(id), value, out),
        (WireType::SchemaOrStrings(_), _) => write_items(2, WireType::String, value, out),
        _ => {}
    }
}

fn write_time(wire: WireType, text: &str, out: &mut Vec<u8>) {
    let Some(moment) = time::parse(text) else { return };
    // Before 1970 too, the fraction counts forwards.
    let microseconds = moment.as_microsecond();
    let fraction = if wire == WireType::MicroTime { microseconds.rem_euclid(1_000_000) * 1000 } else { 0 };
    write_varint(1, microseconds.div_euclid(1_000_000) as u64, out);
    write_varint(2, fraction as u64, out);
}
