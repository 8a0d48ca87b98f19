//! The items of a list, each as soon as its bytes have come.

use std::mem;

use bytes::{Buf, Bytes, BytesMut};
use futures_util::TryStreamExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ListMeta;
use skeg_codec::Format;
use skeg_codec::protobuf::framing::{self, MAGIC};
use skeg_schema::builtin;

use super::json::{Cursor, separators};
use super::scan::Scan;
use super::{Encoding, RawObject};
use crate::{Chunks, Error, Result};

/// Reads one reply to a list request.
pub(crate) struct ListReader {
    chunks: Chunks,
    unread: BytesMut,
    parser: Parser,
    /// Complete only after the last item, since custom resources have it last.
    pub(crate) metadata: ListMeta,
}

enum Parser {
    Json(JsonList),
    Protobuf(ProtobufList),
}

enum Part {
    Item(RawObject),
    Metadata(RawObject),
    /// Something that is of no interest has been passed.
    Other,
    End,
}

impl ListReader {
    pub(crate) fn new(chunks: Chunks) -> Result<Self> {
        let parser = match chunks.format()? {
            Format::Protobuf => Parser::Protobuf(ProtobufList::Magic),
            _ => Parser::Json(JsonList::default()),
        };
        Ok(Self { chunks, unread: BytesMut::new(), parser, metadata: ListMeta::default() })
    }

    pub(crate) async fn next(&mut self) -> Result<Option<RawObject>> {
        loop {
            let part = match &mut self.parser {
                Parser::Json(list) => list.next(&mut self.unread)?,
                Parser::Protobuf(list) => list.next(&mut self.unread)?,
            };
            match part {
                Some(Part::Item(item)) => return Ok(Some(item)),
                Some(Part::Metadata(metadata)) => self.metadata = metadata.decode()?,
                Some(Part::Other) => {}
                Some(Part::End) => {
                    // A connection can be used again only if its reply was read to the end.
                    while self.chunks.try_next().await?.is_some() {}
                    return Ok(None);
                }
                None => match self.chunks.try_next().await? {
                    Some(chunk) => self.unread.extend_from_slice(&chunk),
                    None => return Err(Error::Disconnected("the list is cut short".into())),
                },
            }
        }
    }
}

#[derive(Default)]
struct JsonList {
    expecting: Expecting,
    scan: Scan,
    api_version: Bytes,
    kind: Bytes,
}

#[derive(Default)]
enum Expecting {
    #[default]
    Object,
    Key,
    ValueOf(Bytes),
    Item,
    Nothing,
}

impl JsonList {
    /// `None` if more bytes are needed.
    fn next(&mut self, unread: &mut BytesMut) -> Result<Option<Part>> {
        unread.advance(separators(unread));
        self.expecting = match (&self.expecting, unread.first()) {
            (Expecting::Nothing, _) => return Ok(Some(Part::End)),
            (_, None) => return Ok(None),
            (Expecting::Object, Some(b'{')) | (Expecting::Item, Some(b']')) => Expecting::Key,
            (Expecting::Key, Some(b'}')) => Expecting::Nothing,
            (Expecting::ValueOf(key), Some(b'[')) if key == r#""items""# => Expecting::Item,
            (Expecting::Object, _) | (_, Some(b'}' | b']')) => return Err(Error::malformed("it is not a list")),
            _ => return Ok(self.scan.length(unread).map(|length| self.take(unread.split_to(length).freeze()))),
        };
        unread.advance(1);
        Ok(Some(Part::Other))
    }

    fn take(&mut self, bytes: Bytes) -> Part {
        match mem::replace(&mut self.expecting, Expecting::Key) {
            Expecting::Item => {
                self.expecting = Expecting::Item;
                return Part::Item(RawObject { bytes: self.typed(bytes), encoding: Encoding::Json });
            }
            Expecting::ValueOf(key) => match &*key {
                br#""metadata""# => return Part::Metadata(RawObject { bytes, encoding: Encoding::Json }),
                br#""apiVersion""# => self.api_version = bytes,
                br#""kind""# => self.kind = bytes,
                _ => {}
            },
            _ => self.expecting = Expecting::ValueOf(bytes),
        }
        Part::Other
    }

    /// The items of a built-in kind leave their `apiVersion` and `kind` to the list, and a dynamic object needs them.
    fn typed(&self, item: Bytes) -> Bytes {
        let lacks = |key| Cursor::new(&item).value_of(key).is_none();
        match self.kind.strip_suffix(br#"List""#) {
            Some(kind)
                if !self.api_version.is_empty() && item.starts_with(br#"{"metadata""#) && lacks(br#""kind""#) =>
            {
                [br#"{"apiVersion":"#, &*self.api_version, br#","kind":"#, kind, br#"","#, &item[1..]].concat().into()
            }
            _ => item,
        }
    }
}

/// An envelope is `{1: the type, 2: the list}`, and a list `{1: metadata, 2: repeated items}`.
#[derive(Clone, Copy)]
enum ProtobufList {
    Magic,
    Type,
    List(Encoding),
    Within { items: Encoding, remaining: usize },
}

impl ProtobufList {
    /// `None` if more bytes are needed.
    fn next(&mut self, unread: &mut BytesMut) -> Result<Option<Part>> {
        match *self {
            Self::Within { remaining: 0, .. } => return Ok(Some(Part::End)),
            Self::Magic if unread.len() < MAGIC.len() => return Ok(None),
            Self::Magic if unread.starts_with(MAGIC) => {
                unread.advance(MAGIC.len());
                *self = Self::Type;
            }
            _ => {}
        }
        let Some((number, payload)) = framing::record(unread).map_err(Error::malformed)? else { return Ok(None) };
        let mut take =
            || (payload.end <= unread.len()).then(|| unread.split_to(payload.end).freeze().slice(payload.start..));
        match (*self, number) {
            (Self::Type, 1) => {
                let Some(type_meta) = take() else { return Ok(None) };
                *self = Self::List(Encoding::Protobuf(framing::item_type(&type_meta).map_err(Error::malformed)?));
            }
            (Self::List(items), 2) => {
                unread.advance(payload.start);
                *self = Self::Within { items, remaining: payload.len() };
            }
            (Self::Within { items, remaining }, _) if payload.end <= remaining => {
                let Some(bytes) = take() else { return Ok(None) };
                *self = Self::Within { items, remaining: remaining - payload.end };
                if number == 2 {
                    return Ok(Some(Part::Item(RawObject { bytes, encoding: items })));
                } else if let (1, Some(id)) = (number, builtin::named("meta.v1.ListMeta")) {
                    return Ok(Some(Part::Metadata(RawObject { bytes, encoding: Encoding::Protobuf(id) })));
                }
            }
            _ => return Err(Error::malformed("it is not a list")),
        }
        Ok(Some(Part::Other))
    }
}
