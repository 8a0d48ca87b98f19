//! A message into a tree.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_core::{Map, Str, Value, time};

use super::reader::{Entries, Items, Message, Node};
use crate::decoded::Allowance;
use crate::{DecodeError, json};

pub(super) fn of_struct(message: Message<'_>, values: &mut Allowance) -> Result<Map, DecodeError> {
    let mut all = Vec::new();
    gather(message, &mut all, values)?;
    Ok(all.into())
}

/// Adds the members of a struct to `all`.
pub(crate) fn gather(
    message: Message<'_>,
    all: &mut Vec<(Str, Value)>,
    values: &mut Allowance,
) -> Result<(), DecodeError> {
    let mut members = message.members();
    while let Some((field, node)) = members.next()? {
        match node {
            Node::Inline(message) => gather(message, all, values)?,
            node => build(node, &mut all.push_mut((Str::const_new(field.name), Value::Null)).1, values)?,
        }
    }
    Ok(())
}

pub(crate) fn of_node(node: Node<'_>, values: &mut Allowance) -> Result<Value, DecodeError> {
    let mut value = Value::Null;
    build(node, &mut value, values).map(|()| value)
}

/// Writes in place, since moving a value that was just made stalls the processor.
#[cfg_attr(not(debug_assertions), inline(always))]
fn build(node: Node<'_>, slot: &mut Value, values: &mut Allowance) -> Result<(), DecodeError> {
    values.spend(1)?;
    match node {
        Node::Null => {}
        Node::Boolean(flag) => *slot = flag.into(),
        Node::Integer(number) => *slot = number.into(),
        Node::Float(number) => *slot = number.into(),
        Node::Text(bytes) => *slot = text(bytes).into(),
        Node::Bytes(bytes) => *slot = BASE64_STANDARD.encode(bytes).into(),
        Node::Time(moment) => *slot = time::format(moment).into(),
        Node::MicroTime(moment) => *slot = time::format_micro(moment).into(),
        Node::Json(bytes, room) => *slot = json::read_embedded(bytes, room, values)?,
        Node::List(items) => *slot = of_list(items, values)?,
        Node::Map(entries) => *slot = of_map(entries, values)?,
        Node::Struct(message) | Node::Inline(message) => *slot = of_struct(message, values)?.into(),
    }
    Ok(())
}

fn of_list(mut items: Items<'_>, values: &mut Allowance) -> Result<Value, DecodeError> {
    let mut all = Vec::new();
    while let Some(node) = items.next()? {
        build(node, all.push_mut(Value::Null), values)?;
    }
    Ok(Value::List(all))
}

fn of_map(mut entries: Entries<'_>, values: &mut Allowance) -> Result<Value, DecodeError> {
    let mut all = Vec::new();
    while let Some((key, node)) = entries.next()? {
        build(node, &mut all.push_mut((text(key), Value::Null)).1, values)?;
    }
    Ok(Value::Map(all.into()))
}

/// Go takes any bytes as a string, and shows what is not UTF-8 as U+FFFD.
#[inline]
pub(super) fn text(bytes: &[u8]) -> Str {
    str::from_utf8(bytes).map_or_else(|_| Str::from_utf8_lossy(bytes), Str::new)
}
