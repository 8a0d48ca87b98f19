//! Kubernetes' protobuf, for any type of the built-in table.
//!
//! `wire` knows the encoding, `reader` and `writer` how JSON's view of a type maps onto it, and `tree`,
//! `outline`, `transcoder` and `typed` are uses of the one reader.

pub mod framing;

pub(crate) mod envelope;
pub(crate) mod outline;
pub(crate) mod reader;
pub(crate) mod transcoder;
pub(crate) mod tree;
pub(crate) mod wire;
pub(crate) mod writer;

mod order;
mod typed;

use skeg_core::{MAX_DEPTH, Value};
use skeg_schema::builtin::{self, Releases, TypeId, WireField};
use skeg_schema::{Schema, Shape, StructRef};
pub use typed::{Error, fits, from_message, from_slice, to_vec};
pub use wire::WireError;

use crate::DecodeError;
use crate::decoded::Allowance;
use reader::Message;

/// The field of a list's message that holds its items.
pub(crate) const ITEMS: u32 = 2;
/// The field of an object's or a list's message that holds its metadata.
pub(crate) const METADATA: u32 = 1;

/// The table's type that `schema` describes, if there is one.
pub(crate) fn type_of(schema: &Schema) -> Option<TypeId> {
    if let Shape::Struct(StructRef::Builtin(id)) = schema.shape { Some(id) } else { None }
}

/// The fields of a type that every table has.
pub(crate) fn fields_of(name: &str) -> &'static [WireField] {
    builtin::named(name).expect("the table has the types of metadata").wire()
}

/// Reads an enveloped object. Embedded JSON is parsed, so none of a client's bytes are ever passed on unread.
pub(crate) fn read(bytes: &[u8], schema: &Schema, values: Allowance) -> Result<Value, DecodeError> {
    let id = type_of(schema).ok_or(WireError::NotBuiltin)?;
    let (type_meta, message) = envelope::open(bytes)?;
    let build = |message: &[u8]| tree::of_struct(Message::new(id.wire(), message, MAX_DEPTH - 1), &mut values.clone());
    let mut object = match build(message) {
        Err(DecodeError::Protobuf(WireError::Disordered)) => build(&order::restore(message, id)?),
        result => result,
    }?;
    let named = ["apiVersion", "kind"].into_iter().zip(type_meta).filter(|(_, text)| !text.is_empty());
    object.extend(named.map(|(key, text)| (key, tree::text(text))));
    Ok(object.into())
}

/// Reads an enveloped object of the kind that it says it is, in any release.
pub fn read_any(bytes: &[u8]) -> Result<Value, DecodeError> {
    read(bytes, &declared_schema(bytes)?, Allowance::unlimited())
}

/// The schema of the kind that an enveloped object says it is.
pub fn declared_schema(bytes: &[u8]) -> Result<Schema, DecodeError> {
    let [api_version, kind] = envelope::open(bytes)?.0.map(tree::text);
    // Kubernetes lends the kinds of `meta.k8s.io`, such as `Status`, to every group.
    let id = [&api_version, "meta.k8s.io/v1"].into_iter().find_map(|group| Releases::Any.kind(group, &kind));
    Ok(id.ok_or(WireError::NotBuiltin)?.into())
}

/// Appends an enveloped object. One that is not built in goes as JSON, which the envelope then declares.
pub(crate) fn write(object: &Value, schema: &Schema, out: &mut Vec<u8>) {
    let mut body = Vec::new();
    let content_type = if let Some(id) = type_of(schema) {
        writer::write_fields(object.members(), id.wire(), &mut body);
        ""
    } else {
        crate::json::write(object, &mut body);
        crate::Format::Json.media_type()
    };
    envelope::start(object.api_version(), object.kind(), body.len(), out);
    out.extend_from_slice(&body);
    envelope::end(content_type, out);
}

/// Begins a list whose items take `items_len` bytes: the sum of their [`Packed::item_len`](crate::Packed::item_len).
pub fn list_start(api_version: &str, kind: &str, list_meta: &Value, items_len: usize, out: &mut Vec<u8>) {
    let mut head = Vec::new();
    let fields = fields_of("meta.v1.ListMeta");
    wire::write_nested(METADATA, &mut head, |out| writer::write_fields(list_meta.members(), fields, out));
    envelope::start(api_version, kind, head.len() + items_len, out);
    out.extend_from_slice(&head);
}

/// Ends a list, after its last item.
pub fn list_end(out: &mut Vec<u8>) {
    envelope::end("", out);
}

/// Appends one event of a watch: its length in four bytes, then a `WatchEvent`, which has no envelope of its own.
pub fn watch_frame(event_type: &str, enveloped_object: &[u8], out: &mut Vec<u8>) {
    let extension = wire::record_len(1, enveloped_object.len());
    let event = wire::record_len(1, event_type.len()) + wire::record_len(2, extension);
    out.reserve(4 + event);
    out.extend_from_slice(&(event as u32).to_be_bytes());
    wire::write_bytes(1, event_type.as_bytes(), out);
    wire::write_head(2, extension, out);
    wire::write_bytes(1, enveloped_object, out);
}
