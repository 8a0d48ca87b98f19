//! How a built-in type is laid out in protobuf.

use super::TypeId;
use crate::Presence;

/// One field of a protobuf message, with all that it takes to turn it into JSON.
#[derive(Clone, Copy, Debug)]
pub struct WireField {
    /// The field number.
    pub number: u32,
    /// The name in JSON. An inlined struct has none.
    pub name: &'static str,
    /// The name as JSON writes it after another member: `,"name":`.
    pub json_key: &'static str,
    /// The type of each value.
    pub value: WireType,
    /// How many values there are.
    pub repetition: Repetition,
    /// When the member appears in JSON.
    pub presence: Presence,
}

/// How many values a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// One, which is written even when it is zero.
    Always,
    /// One if it is set: a Go pointer, or bytes.
    Optional,
    /// Any number, each under its own tag.
    List,
    /// Entries of `{1: key, 2: value}`, in the order of their keys.
    Map,
}

/// The encoding of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireType {
    /// A varint.
    Boolean,
    /// A varint, sign-extended to 64 bits.
    Int32,
    /// A varint.
    Int64,
    /// Eight bytes.
    Double,
    /// Text.
    String,
    /// Bytes, which JSON has as base64.
    Bytes,
    /// `{1: 0 for an integer or 1 for text, 2: the integer, 3: the text}`.
    IntOrString,
    /// `{1: text}`.
    Quantity,
    /// `{1: seconds, 2: 0}`, or an empty message for null.
    Time,
    /// `{1: seconds, 2: nanoseconds}`, or an empty message for null.
    MicroTime,
    /// `{1: JSON text}`: `RawExtension`, `FieldsV1` and a CRD's `JSON`.
    Json,
    /// `{1: repeated text}`, which JSON has as a plain list: `ExtraValue` and `Verbs`.
    Strings,
    /// A message, which JSON has as an object.
    Message(TypeId),
    /// A message whose members JSON has among those of the enclosing one.
    Inline(TypeId),
    /// `{1: boolean, 2: schema}`. JSON has the schema if there is one, and then the boolean is true.
    SchemaOrBoolean(TypeId),
    /// `{1: schema, 2: repeated schema}`. JSON has the list unless it is empty.
    SchemaOrSchemas(TypeId),
    /// `{1: schema, 2: repeated text}`. JSON has the list unless it is empty.
    SchemaOrStrings(TypeId),
}
