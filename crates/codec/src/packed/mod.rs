//! Objects at rest: bytes without `apiVersion`, `kind` and `resourceVersion`, which are spliced in on the way out.
//!
//! A built-in object is its protobuf message. A custom one is a message of
//! `{1: ObjectMeta, 2: the other members as JSON, 3: a stamp}`. Either way the metadata comes first.

mod lookup;
mod output;

use std::sync::LazyLock;

use skeg_core::{MAX_DEPTH, Value};
use skeg_schema::Schema;
use skeg_schema::builtin::WireField;

use crate::json;
use crate::protobuf::reader::Message;
use crate::protobuf::wire::{self, Records};
use crate::protobuf::writer::write_fields;
use crate::protobuf::{METADATA, WireError, fields_of, type_of};

/// Fields of a custom object's message.
const CUSTOM_JSON: u32 = 2;
const CUSTOM_STAMP: u32 = 3;
/// A field of `ObjectMeta`.
const RESOURCE_VERSION: u32 = 6;

/// Defaults and `managedFields` can make a stored object deeper than any request, and it must stay readable.
const ROOM: usize = MAX_DEPTH + MAX_DEPTH / 2;

/// The fields of `ObjectMeta` before and after `resourceVersion`.
static META_FIELDS: LazyLock<[&[WireField]; 2]> = LazyLock::new(|| {
    let fields = fields_of("meta.v1.ObjectMeta");
    let at = fields.partition_point(|field| field.number < RESOURCE_VERSION);
    [&fields[..at], &fields[at + 1..]]
});

/// How a kind's objects are packed.
#[derive(Clone, Copy, Debug)]
pub enum Layout<'a> {
    /// A kind of the built-in table that has `ObjectMeta`.
    Builtin(&'a Schema),
    /// A CRD's kind.
    Custom,
}

/// What follows the metadata.
#[derive(Clone, Copy, Debug)]
enum Body {
    Fields(&'static [WireField]),
    Json,
    /// Whatever it is, it is not shown.
    Hidden,
}

impl Layout<'_> {
    fn body(self) -> Body {
        let id = if let Self::Builtin(schema) = self { type_of(schema) } else { None };
        id.and_then(|id| id.wire().get(1..)).map_or(Body::Json, Body::Fields)
    }
}

/// What is spliced into an object on its way out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header<'a> {
    /// `apiVersion` and `kind`. The items of a list of a built-in kind have none.
    pub type_meta: Option<(&'a str, &'a str)>,
    /// `metadata.resourceVersion`, or 0 for none.
    pub revision: u64,
}

/// The bytes to store for a conformed object; equal objects give equal bytes. Only a custom object keeps `stamp`.
pub fn pack(object: &Value, layout: Layout<'_>, stamp: &str) -> Vec<u8> {
    let mut out = Vec::with_capacity(8 << 10);
    wire::write_nested(METADATA, &mut out, |out| {
        META_FIELDS.iter().for_each(|fields| write_fields(object.metadata().members(), fields, out));
    });
    if let Body::Fields(fields) = layout.body() {
        write_fields(object.members(), fields, &mut out);
    } else {
        let others = object.members().iter().filter(|(key, _)| !matches!(&**key, "apiVersion" | "kind" | "metadata"));
        wire::write_nested(CUSTOM_JSON, &mut out, |out| json::write_members(others, out));
        wire::write_bytes(CUSTOM_STAMP, stamp.as_bytes(), &mut out);
    }
    // These bytes are kept for long, and shrinking in place need not give the rest back.
    out.as_slice().into()
}

/// A view of the bytes that [`pack`] gave. Damage never causes a panic, though reading need not notice it.
#[derive(Clone, Copy, Debug)]
pub struct Packed<'a> {
    bytes: &'a [u8],
    body: Body,
}

impl<'a> Packed<'a> {
    /// Views bytes that were packed with `layout`.
    pub fn new(bytes: &'a [u8], layout: Layout<'_>) -> Self {
        Self { bytes, body: layout.body() }
    }

    /// The same bytes as a `PartialObjectMetadata`.
    pub fn metadata_only(self) -> Self {
        Self { body: Body::Hidden, ..self }
    }

    /// The metadata's message, and the records after it.
    #[inline]
    fn split(self) -> Result<(Records<'a>, Records<'a>), WireError> {
        let mut records = Records(self.bytes);
        let Some((METADATA, metadata)) = records.next()? else { return Err(WireError::Disordered) };
        Ok((Records(metadata.bytes()?), records))
    }

    fn parts(self) -> Result<Parts<'a>, WireError> {
        let (mut after, rest) = self.split()?;
        let before = after.take_while(|number| number < RESOURCE_VERSION)?;
        Ok(Parts { metadata: [before.0, after.0], rest: if let Body::Hidden = self.body { &[] } else { rest.0 } })
    }
}

struct Parts<'a> {
    /// The records of the metadata before and after where `resourceVersion` goes.
    metadata: [&'a [u8]; 2],
    /// The records of the body.
    rest: &'a [u8],
}

impl<'a> Parts<'a> {
    fn metadata_halves(&self) -> [Message<'a>; 2] {
        [0, 1].map(|half| Message::new(META_FIELDS[half], self.metadata[half], ROOM))
    }

    fn body(&self, fields: &'static [WireField]) -> Message<'a> {
        Message::new(fields, self.rest, ROOM)
    }

    /// A custom object's other members, as a JSON object.
    fn json(&self) -> Result<&'a [u8], WireError> {
        match Records(self.rest).next()? {
            Some((CUSTOM_JSON, json)) => json.bytes(),
            _ => Err(WireError::Disordered),
        }
    }
}
