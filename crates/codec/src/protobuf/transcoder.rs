//! A message straight into JSON. Embedded JSON is copied unread, so the message must be one that this crate wrote.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_core::time;

use super::WireError;
use super::reader::{Entries, Items, Message, Node};
use crate::json::{enclose, write_float, write_integer, write_text};

/// The one field whose objects are served with their `apiVersion` and `kind`, which protobuf has no place for.
const CLAIM_TEMPLATES: &str = "volumeClaimTemplates";

/// Appends the members of a struct, each with a comma before it.
pub(crate) fn write_members(message: Message<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
    let mut members = message.members();
    while let Some((field, node)) = members.next()? {
        if let Node::Inline(message) = node {
            write_members(message, out)?;
            continue;
        }
        out.extend_from_slice(field.json_key.as_bytes());
        match node {
            Node::List(items) if field.name == CLAIM_TEMPLATES => write_claims(items, out)?,
            node => write_node(node, out)?,
        }
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn write_node(node: Node<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
    match node {
        Node::Null => out.extend_from_slice(b"null"),
        Node::Boolean(true) => out.extend_from_slice(b"true"),
        Node::Boolean(false) => out.extend_from_slice(b"false"),
        Node::Integer(number) => write_integer(number, out),
        Node::Float(number) => write_float(number, out),
        Node::Text(text) => write_text(text, out),
        Node::Bytes(bytes) => write_text(BASE64_STANDARD.encode(bytes).as_bytes(), out),
        Node::Time(moment) => write_text(time::format(moment).as_bytes(), out),
        Node::MicroTime(moment) => write_text(time::format_micro(moment).as_bytes(), out),
        Node::Json(json, _) => out.extend_from_slice(json),
        Node::List(items) => write_list(items, out)?,
        Node::Map(entries) => write_map(entries, out)?,
        Node::Struct(message) | Node::Inline(message) => {
            let start = out.len();
            write_members(message, out)?;
            enclose(start, *b"{}", out);
        }
    }
    Ok(())
}

fn write_list(mut items: Items<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
    let start = out.len();
    while let Some(node) = items.next()? {
        out.push(b',');
        write_node(node, out)?;
    }
    enclose(start, *b"[]", out);
    Ok(())
}

fn write_claims(mut claims: Items<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
    let start = out.len();
    while let Some(Node::Struct(claim)) = claims.next()? {
        out.extend_from_slice(br#",{"kind":"PersistentVolumeClaim","apiVersion":"v1""#);
        write_members(claim, out)?;
        out.push(b'}');
    }
    enclose(start, *b"[]", out);
    Ok(())
}

fn write_map(mut entries: Entries<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
    let start = out.len();
    while let Some((key, node)) = entries.next()? {
        out.push(b',');
        write_text(key, out);
        out.push(b':');
        write_node(node, out)?;
    }
    enclose(start, *b"{}", out);
    Ok(())
}
