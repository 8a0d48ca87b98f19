//! A message into a tree that lacks some fields.

use skeg_core::{Str, Value};

use super::reader::{Message, Node};
use super::tree;
use crate::DecodeError;
use crate::decoded::Allowance;

/// Adds the members of a struct to `all`. Fields with a `skipped` name are left unread, here and in the structs below.
pub(crate) fn gather(message: Message<'_>, all: &mut Vec<(Str, Value)>, skipped: &[&str]) -> Result<(), DecodeError> {
    let mut members = message.members();
    while let Some((field, node)) = members.next()? {
        match node {
            Node::Inline(message) => gather(message, all, skipped)?,
            _ if skipped.contains(&field.name) => {}
            node => all.push((Str::const_new(field.name), of_node(node, skipped)?)),
        }
    }
    Ok(())
}

fn of_node(node: Node<'_>, skipped: &[&str]) -> Result<Value, DecodeError> {
    match node {
        Node::Struct(message) => {
            let mut all = Vec::new();
            gather(message, &mut all, skipped).map(|()| Value::Map(all.into()))
        }
        Node::List(mut items) => {
            std::iter::from_fn(|| items.next().transpose()).map(|item| of_node(item?, skipped)).collect()
        }
        node => tree::of_node(node, &mut Allowance::unlimited()),
    }
}
