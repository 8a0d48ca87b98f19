//! Protobuf as a serde format. A Rust type sees exactly what it would see in the object's JSON.

mod compound;
mod deserializer;
mod error;
mod output;
mod probe;
mod serializer;

pub use error::Error;
pub use probe::fits;
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_schema::builtin::{TypeId, UNVERSIONED, WireField, WireType};

use super::reader::Message;
use super::{envelope, order};
use crate::MAX_TYPED_DEPTH;
use deserializer::Object;

/// The members that travel in the envelope.
const TYPE_META: [&str; 2] = ["apiVersion", "kind"];

/// Fills any type from an enveloped object of the type `id`. Fields that `T` lacks are passed over unread.
///
/// ```
/// use skeg_codec::protobuf;
/// use skeg_schema::builtin::Releases;
///
/// #[derive(serde::Deserialize, serde::Serialize)]
/// struct ConfigMap { immutable: bool }
///
/// let id = Releases::Any.kind("v1", "ConfigMap").unwrap();
/// assert!(protobuf::fits::<ConfigMap>(id));
/// let bytes = protobuf::to_vec(&ConfigMap { immutable: true }, id)?;
/// assert!(protobuf::from_slice::<ConfigMap>(&bytes, id)?.immutable);
/// # Ok::<(), protobuf::Error>(())
/// ```
pub fn from_slice<T: DeserializeOwned>(bytes: &[u8], id: TypeId) -> Result<T, Error> {
    let (type_meta, message) = envelope::open(bytes)?;
    read(message, id, type_meta)
}

/// Like [`from_slice`], for a message without an envelope, such as an item of a list.
pub fn from_message<T: DeserializeOwned>(message: &[u8], id: TypeId) -> Result<T, Error> {
    read(message, id, type_meta(id).map(str::as_bytes))
}

fn read<T: DeserializeOwned>(message: &[u8], id: TypeId, type_meta: [&[u8]; 2]) -> Result<T, Error> {
    let fill =
        |message: &[u8]| T::deserialize(Object::new(Message::new(id.wire(), message, MAX_TYPED_DEPTH - 1), type_meta));
    match fill(message) {
        Err(error) if error.is_disorder() => fill(&order::restore(message, id)?),
        result => result,
    }
}

/// Writes any value as an enveloped object of the type `id`.
///
/// A field that is set and that `id` lacks is an error, as is a value of the wrong type: nothing is left out.
pub fn to_vec<T: Serialize + ?Sized>(object: &T, id: TypeId) -> Result<Vec<u8>, Error> {
    let (stated, message) = output::write(object, id)?;
    let [api_version, kind] = [0, 1].map(|place| stated[place].as_deref().unwrap_or(type_meta(id)[place]));
    let mut out = Vec::with_capacity(message.len() + api_version.len() + kind.len() + 32);
    envelope::start(api_version, kind, message.len(), &mut out);
    out.extend_from_slice(&message);
    envelope::end("", &mut out);
    Ok(out)
}

/// What objects of the type say that they are, which is nothing unless it is a kind.
fn type_meta(id: TypeId) -> [&'static str; 2] {
    match id.type_meta() {
        Some([_, kind]) if UNVERSIONED.contains(&kind) => ["v1", kind],
        stated => stated.unwrap_or_default(),
    }
}

/// The field that JSON calls `name`, which may be in an inlined struct.
fn field_named(fields: &'static [WireField], name: &str) -> Option<&'static WireField> {
    let inlined =
        |field: &WireField| if let WireType::Inline(id) = field.value { field_named(id.wire(), name) } else { None };
    fields.iter().find(|field| field.name == name && !name.is_empty()).or_else(|| fields.iter().find_map(inlined))
}
