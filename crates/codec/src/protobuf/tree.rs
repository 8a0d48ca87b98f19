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
            node => all.push((Str::const_new(field.name), of_node(node, values)?)),
        }
    }
    Ok(())
}

pub(crate) fn of_node(node: Node<'_>, values: &mut Allowance) -> Result<Value, DecodeError> {
    values.spend(1)?;
    match node {
        Node::Null => Ok(Value::Null),
        Node::Boolean(flag) => Ok(flag.into()),
        Node::Integer(number) => Ok(number.into()),
        Node::Float(number) => Ok(number.into()),
        Node::Text(bytes) => Ok(text(bytes).into()),
        Node::Bytes(bytes) => Ok(BASE64_STANDARD.encode(bytes).into()),
        Node::Time(moment) => Ok(time::format(moment).into()),
        Node::MicroTime(moment) => Ok(time::format_micro(moment).into()),
        Node::Json(bytes, room) => json::read_embedded(bytes, room, values),
        Node::List(items) => of_list(items, values),
        Node::Map(entries) => of_map(entries, values),
        Node::Struct(message) | Node::Inline(message) => of_struct(message, values).map(Value::Map),
    }
}

fn of_list(mut items: Items<'_>, values: &mut Allowance) -> Result<Value, DecodeError> {
    let mut all = Vec::new();
    while let Some(node) = items.next()? {
        all.push(of_node(node, values)?);
    }
    Ok(Value::List(all))
}

fn of_map(mut entries: Entries<'_>, values: &mut Allowance) -> Result<Value, DecodeError> {
    let mut all = Vec::new();
    while let Some((key, node)) = entries.next()? {
        all.push((text(key), of_node(node, values)?));
    }
    Ok(Value::Map(all.into()))
}

/// Go takes any bytes as a string, and shows what is not UTF-8 as U+FFFD.
pub(super) fn text(bytes: &[u8]) -> Str {
    Str::from_utf8(bytes).unwrap_or_else(|_| Str::from_utf8_lossy(bytes))
}
