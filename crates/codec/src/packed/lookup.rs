//! Single values of a packed object, for selectors, without decoding the rest. Damage reads as absence.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use skeg_core::{Str, Value};

use super::{Body, Packed};
use crate::decoded::Allowance;
use crate::json;
use crate::protobuf::reader::{Message, Node};
use crate::protobuf::{tree, wire};

/// A field of `ObjectMeta`.
const LABELS: u32 = 11;

impl<'a> Packed<'a> {
    /// The label named `key`.
    pub fn label(self, key: &str) -> Option<&'a str> {
        str::from_utf8(self.labels().find(|(name, _)| *name == key.as_bytes())?.1).ok()
    }

    /// The key and the value of each label.
    pub fn labels(self) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        let mut metadata = self
            .split()
            .ok()
            .and_then(|(mut metadata, _)| metadata.take_while(|number| number < LABELS).ok().map(|_| metadata));
        std::iter::from_fn(move || {
            let (_, entry) = metadata.as_mut()?.next().ok()?.filter(|(number, _)| *number == LABELS)?;
            let [name, value] = wire::pick(entry.bytes().ok()?).ok()?;
            Some((name.bytes().ok()?, value.bytes().ok()?))
        })
    }

    /// The value at a dotted path such as `metadata.finalizers`, if JSON would show one. Nothing else is decoded.
    pub fn member(self, path: &str) -> Option<Value> {
        let parts = self.parts().ok()?;
        match (path.strip_prefix("metadata."), self.body) {
            (Some(path), _) => parts.metadata_halves().into_iter().find_map(|half| in_struct(half, path)),
            (None, Body::Fields(fields)) => in_struct(parts.body(fields), path),
            (None, Body::Json) => in_json(parts.json().ok()?, path),
            (None, Body::Hidden) => None,
        }
    }

    /// The string, number or boolean at a dotted path such as `spec.nodeName`, as text.
    pub fn scalar(self, path: &str) -> Option<Str> {
        match self.member(path)? {
            Value::String(text) => Some(text),
            Value::Null | Value::List(_) | Value::Map(_) => None,
            other => Some(other.to_string().into()),
        }
    }

    /// The stamp that a custom object was packed with. A built-in one has none.
    pub fn stamp(self) -> &'a str {
        let (Body::Json, Ok([_, _, stamp])) = (self.body, wire::pick(self.bytes)) else { return "" };
        stamp.bytes().ok().and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }
}

fn in_struct(message: Message<'_>, path: &str) -> Option<Value> {
    let mut members = message.members();
    let (name, below) = path.split_once('.').map_or((path, None), |(name, below)| (name, Some(below)));
    loop {
        match (members.next().ok()??, below) {
            ((_, Node::Inline(message)), _) => {
                if let Some(value) = in_struct(message, path) {
                    return Some(value);
                }
            }
            ((field, _), _) if field.name != name => {}
            ((_, Node::Struct(message)), Some(below)) => return in_struct(message, below),
            ((_, node), Some(below)) => return tree::of_node(node, &mut Allowance::unlimited()).ok()?.remove(below),
            ((_, node), None) => return tree::of_node(node, &mut Allowance::unlimited()).ok(),
        }
    }
}

fn in_json(json: &[u8], path: &str) -> Option<Value> {
    let leaf = path.split('.').try_fold(json, |json, name| {
        let mut members: BTreeMap<Str, &RawValue> = serde_json::from_slice(json).ok()?;
        members.remove(name).map(|member| member.get().as_bytes())
    });
    json::read_embedded(leaf?, 0, &mut Allowance::unlimited()).ok()
}
