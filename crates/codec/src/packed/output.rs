//! A whole packed object as a tree, as JSON or as protobuf.

use skeg_core::{Map, Str, Value};

use super::{Body, Header, Packed, Parts, RESOURCE_VERSION, ROOM};
use crate::decoded::Allowance;
use crate::protobuf::reader::Message;
use crate::protobuf::{ITEMS, METADATA, WireError, envelope, outline, transcoder, tree, wire};
use crate::{DecodeError, json};

impl<'a> Packed<'a> {
    /// The object as a conformed tree.
    pub fn unpack(self, header: Header<'_>) -> Result<Value, DecodeError> {
        self.tree(header, |message, all| tree::gather(message, all, &mut Allowance::unlimited()))
    }

    /// The same without the fields of built-in types that have one of the `skipped` names, however deep they are.
    pub fn unpack_except(self, header: Header<'_>, skipped: &[&str]) -> Result<Value, DecodeError> {
        self.tree(header, |message, all| outline::gather(message, all, skipped))
    }

    fn tree(
        self,
        header: Header<'_>,
        gather: impl Fn(Message<'_>, &mut Vec<(Str, Value)>) -> Result<(), DecodeError>,
    ) -> Result<Value, DecodeError> {
        let parts = self.parts()?;
        let (mut metadata, mut object) = (Vec::with_capacity(12), Vec::with_capacity(5));
        for half in parts.metadata_halves() {
            gather(half, &mut metadata)?;
        }
        if header.revision != 0 {
            metadata.push((Str::const_new("resourceVersion"), itoa::Buffer::new().format(header.revision).into()));
        }
        if let Some((api_version, kind)) = header.type_meta {
            object.extend([(Str::const_new("apiVersion"), api_version.into()), (Str::const_new("kind"), kind.into())]);
        }
        object.push((Str::const_new("metadata"), Map::from(metadata).into()));
        match self.body {
            Body::Fields(fields) => gather(parts.body(fields), &mut object)?,
            Body::Json => object.extend(std::mem::take(
                json::read_embedded(parts.json()?, ROOM, &mut Allowance::unlimited())?.make_map(),
            )),
            Body::Hidden => {}
        }
        let mut object = Value::Map(object.into());
        if let Body::Fields(_) = self.body {
            // A StatefulSet's claims are served with their type, which protobuf has no place for.
            for claim in object.each_mut("spec.volumeClaimTemplates") {
                claim.set("apiVersion", "v1");
                claim.set("kind", "PersistentVolumeClaim");
            }
        }
        Ok(object)
    }

    /// Appends the object as compact JSON, without building a tree. After an error `out` is as it was.
    pub fn write_json(self, header: Header<'_>, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        let start = out.len();
        // JSON is rarely more than twice the size of protobuf, and a large object is mostly text, which is no longer.
        out.reserve(self.bytes.len() + self.bytes.len().min(64 << 10) + 256);
        self.write_members(header, out).inspect_err(|_| out.truncate(start))?;
        json::enclose(start, *b"{}", out);
        Ok(())
    }

    fn write_members(self, header: Header<'_>, out: &mut Vec<u8>) -> Result<(), WireError> {
        let parts = self.parts()?;
        if let Some((api_version, kind)) = header.type_meta {
            out.extend_from_slice(br#","kind":"#);
            json::write_text(kind.as_bytes(), out);
            out.extend_from_slice(br#","apiVersion":"#);
            json::write_text(api_version.as_bytes(), out);
        }
        out.extend_from_slice(br#","metadata":"#);
        let (start, [before, after]) = (out.len(), parts.metadata_halves());
        transcoder::write_members(before, out)?;
        if header.revision != 0 {
            out.extend_from_slice(br#","resourceVersion":"#);
            json::write_text(itoa::Buffer::new().format(header.revision).as_bytes(), out);
        }
        transcoder::write_members(after, out)?;
        json::enclose(start, *b"{}", out);
        match self.body {
            Body::Fields(fields) => transcoder::write_members(parts.body(fields), out)?,
            Body::Json => {
                if let [b'{', members @ .., b'}'] = parts.json()?
                    && !members.is_empty()
                {
                    out.push(b',');
                    out.extend_from_slice(members);
                }
            }
            Body::Hidden => {}
        }
        Ok(())
    }

    /// Appends the object as protobuf, in an envelope if the header has a type. Of a custom object, only the
    /// [metadata](Self::metadata_only) can be written so.
    pub fn write_protobuf(self, header: Header<'_>, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        let message = self.spliced(header.revision)?;
        let Some((api_version, kind)) = header.type_meta else {
            message.write(out);
            return Ok(());
        };
        // The envelope's own records take fewer than 32 bytes.
        out.reserve(message.len() + api_version.len() + kind.len() + 32);
        envelope::start(api_version, kind, message.len(), out);
        message.write(out);
        envelope::end("", out);
        Ok(())
    }

    /// How many bytes [`write_item`](Self::write_item) appends.
    pub fn item_len(self, revision: u64) -> Result<usize, DecodeError> {
        Ok(wire::record_len(ITEMS, self.spliced(revision)?.len()))
    }

    /// Appends the object as an item of a [protobuf list](crate::protobuf::list_start).
    pub fn write_item(self, revision: u64, out: &mut Vec<u8>) -> Result<(), DecodeError> {
        let message = self.spliced(revision)?;
        wire::write_head(ITEMS, message.len(), out);
        message.write(out);
        Ok(())
    }

    fn spliced(self, revision: u64) -> Result<Spliced<'a>, WireError> {
        if let Body::Json = self.body {
            return Err(WireError::NotBuiltin);
        }
        let version = if revision == 0 { Str::default() } else { itoa::Buffer::new().format(revision).into() };
        Ok(Spliced { parts: self.parts()?, version })
    }
}

/// The pieces of an object's protobuf message.
struct Spliced<'a> {
    parts: Parts<'a>,
    version: Str,
}

impl Spliced<'_> {
    fn metadata_len(&self) -> usize {
        let [before, after] = self.parts.metadata;
        before.len() + wire::record_len(RESOURCE_VERSION, self.version.len()) + after.len()
    }

    fn len(&self) -> usize {
        wire::record_len(METADATA, self.metadata_len()) + self.parts.rest.len()
    }

    fn write(&self, out: &mut Vec<u8>) {
        let [before, after] = self.parts.metadata;
        out.reserve(self.len());
        wire::write_head(METADATA, self.metadata_len(), out);
        out.extend_from_slice(before);
        wire::write_bytes(RESOURCE_VERSION, self.version.as_bytes(), out);
        out.extend_from_slice(after);
        out.extend_from_slice(self.parts.rest);
    }
}
