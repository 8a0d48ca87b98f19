//! A message as JSON sees it: the members that Go would marshal after unmarshalling it, read in place and on demand.
//!
//! Fields must come by rising number, as Kubernetes writes them. Anything else is [`WireError::Disordered`].
//!
//! The steps are forced inline so that a [`Node`] reaches its user in registers, which halves the time of transcoding.
//! A debug build keeps `next` apart, or its locals would swell each frame of a recursive user.

use skeg_core::time::Timestamp;
use skeg_schema::Presence;
use skeg_schema::builtin::{Repetition, WireField, WireType};

use super::wire::{END, Payload, Records, WireError, pick};

/// Go's zero time, which JSON has as null.
const YEAR_ONE: i64 = -62_135_596_800;

/// One value.
#[repr(u64)]
pub(crate) enum Node<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    /// Not known to be UTF-8.
    Text(&'a [u8]),
    /// Raw, where JSON has base64.
    Bytes(&'a [u8]),
    Time(Timestamp),
    MicroTime(Timestamp),
    /// Unchecked JSON text, and how many maps and lists may nest in it.
    Json(&'a [u8], usize),
    List(Items<'a>),
    Map(Entries<'a>),
    Struct(Message<'a>),
    /// More members of the enclosing struct.
    Inline(Message<'a>),
}

impl<'a> Node<'a> {
    /// `room` is how many more maps and lists may enclose a value.
    #[inline(always)]
    fn read(value: WireType, payload: Payload<'a>, room: usize) -> Result<Self, WireError> {
        Ok(match value {
            WireType::String => Self::Text(payload.bytes()?),
            WireType::Boolean => Self::Boolean(payload.varint()? != 0),
            WireType::Int32 => Self::Integer((payload.varint()? as i32).into()),
            WireType::Int64 => Self::Integer(payload.varint()? as i64),
            WireType::Message(id) => Self::Struct(Message::new(id.wire(), payload.bytes()?, inside(room)?)),
            WireType::Inline(id) => Self::Inline(Message::new(id.wire(), payload.bytes()?, room)),
            _ => return Self::read_special(value, payload, room),
        })
    }

    /// The types whose JSON is not what their message suggests.
    fn read_special(value: WireType, payload: Payload<'a>, room: usize) -> Result<Self, WireError> {
        match value {
            WireType::Bytes => return Ok(Self::Bytes(payload.bytes()?)),
            WireType::Double => {
                let number = payload.double()?;
                return if number.is_finite() { Ok(Self::Float(number)) } else { Err(WireError::NotFinite) };
            }
            _ => {}
        }
        let message = payload.bytes()?;
        let [first, second, third] = pick(message)?;
        let list =
            |number, value| Ok(Self::List(Items { number, value, records: Records(message), room: inside(room)? }));
        let present = |payload| !matches!(payload, Payload::Absent);
        match value {
            WireType::IntOrString if first.varint()? == 0 => Self::read(WireType::Int32, second, room),
            WireType::IntOrString => Ok(Self::Text(third.bytes()?)),
            WireType::Quantity => Ok(Self::Text(if present(first) { first.bytes()? } else { b"0" })),
            WireType::Time | WireType::MicroTime if message.is_empty() || first.varint()? as i64 == YEAR_ONE => {
                Ok(Self::Null)
            }
            WireType::Time => moment(first, Payload::Absent).map(Self::Time),
            WireType::MicroTime => moment(first, second).map(Self::MicroTime),
            WireType::Json if !first.bytes()?.is_empty() => Ok(Self::Json(first.bytes()?, room)),
            WireType::Strings => list(1, WireType::String),
            WireType::SchemaOrBoolean(id) if present(second) => Self::read(WireType::Message(id), second, room),
            WireType::SchemaOrBoolean(_) => Self::read(WireType::Boolean, first, room),
            WireType::SchemaOrSchemas(id) if present(second) => list(2, WireType::Message(id)),
            WireType::SchemaOrStrings(_) if present(second) => list(2, WireType::String),
            WireType::SchemaOrSchemas(id) | WireType::SchemaOrStrings(id) if present(first) => {
                Self::read(WireType::Message(id), first, room)
            }
            _ => Ok(Self::Null),
        }
    }

    /// Whether JSON shows a member with this value.
    #[inline(always)]
    fn appears(&self, presence: Presence) -> bool {
        match (presence, self) {
            (Presence::Always | Presence::AlwaysOrNull, _) => true,
            (_, Self::Null) => false,
            (Presence::WhenSet, _) => true,
            (_, Self::Text(bytes) | Self::Bytes(bytes)) => !bytes.is_empty(),
            (_, Self::Boolean(flag)) => *flag,
            (_, Self::Integer(number)) => *number != 0,
            (_, Self::Float(number)) => *number != 0.0,
            _ => true,
        }
    }
}

#[inline(always)]
fn inside(room: usize) -> Result<usize, WireError> {
    room.checked_sub(1).ok_or(WireError::TooDeep)
}

fn moment(seconds: Payload<'_>, nanoseconds: Payload<'_>) -> Result<Timestamp, WireError> {
    let (seconds, microseconds) = (seconds.varint()? as i64, nanoseconds.varint()? as i32 / 1000);
    Timestamp::new(seconds, microseconds * 1000).map_err(|_| WireError::TimeOutOfRange)
}

/// A struct, or a run of its fields.
#[derive(Clone, Copy)]
pub(crate) struct Message<'a> {
    fields: &'static [WireField],
    bytes: &'a [u8],
    room: usize,
}

impl<'a> Message<'a> {
    /// `room` is how many more maps and lists may enclose a value.
    #[inline(always)]
    pub(crate) fn new(fields: &'static [WireField], bytes: &'a [u8], room: usize) -> Self {
        Self { fields, bytes, room }
    }

    #[inline(always)]
    pub(crate) fn members(self) -> Members<'a> {
        Members { fields: self.fields.iter(), records: Records(self.bytes), passed: 0, room: self.room }
    }
}

/// The members of a struct, in the order of their field numbers.
pub(crate) struct Members<'a> {
    fields: std::slice::Iter<'static, WireField>,
    records: Records<'a>,
    /// The number of the last record that was read.
    passed: u32,
    room: usize,
}

impl<'a> Members<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn next(&mut self) -> Result<Option<(&'static WireField, Node<'a>)>, WireError> {
        loop {
            let upcoming = self.records.peek()?;
            if upcoming <= self.passed {
                return Err(WireError::Disordered);
            }
            let unread = self.fields.clone();
            let never_omitted = |field: &WireField| matches!(field.presence, Presence::Always | Presence::AlwaysOrNull);
            let (field, node) = match self.fields.find(|field| field.number >= upcoming || never_omitted(field)) {
                Some(field) if field.number == upcoming => (field, self.present(field)?),
                Some(field) if field.number < upcoming => (field, self.absent(field)?),
                None if upcoming == END => return Ok(None),
                _ => {
                    // A newer or older release knows this field.
                    self.records.take_while(|number| number == upcoming)?;
                    (self.fields, self.passed) = (unread, upcoming);
                    continue;
                }
            };
            if node.appears(field.presence) {
                return Ok(Some((field, node)));
            }
        }
    }

    #[inline(always)]
    fn absent(&self, field: &WireField) -> Result<Node<'a>, WireError> {
        match field.repetition {
            Repetition::Always => Node::read(field.value, Payload::Absent, self.room),
            _ => Ok(Node::Null),
        }
    }

    #[inline(always)]
    fn present(&mut self, field: &WireField) -> Result<Node<'a>, WireError> {
        let &WireField { number, value, repetition, .. } = field;
        self.passed = number;
        if matches!(repetition, Repetition::Always | Repetition::Optional) {
            if value == WireType::String
                && let Some(text) = self.records.short(number)
            {
                return Ok(Node::Text(text));
            }
            return Node::read(value, self.records.payload()?, self.room);
        }
        let records = self.records.take_while(|next| next == number)?;
        let items = Items { number, value, records, room: inside(self.room)? };
        Ok(if repetition == Repetition::List { Node::List(items) } else { Node::Map(Entries(items)) })
    }
}

/// The items of a list.
pub(crate) struct Items<'a> {
    number: u32,
    value: WireType,
    records: Records<'a>,
    room: usize,
}

impl<'a> Items<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn next(&mut self) -> Result<Option<Node<'a>>, WireError> {
        match self.next_payload()? {
            // Other encoders than Go's put a whole list of numbers in one record.
            Some(Payload::Delimited(_)) if is_varint(self.value) => Err(WireError::Disordered),
            Some(payload) => Node::read(self.value, payload, self.room).map(Some),
            None => Ok(None),
        }
    }

    /// How many items are left, counting none after a malformed one.
    pub(super) fn remaining(&self) -> usize {
        let mut rest = Self { ..*self };
        std::iter::from_fn(|| rest.next_payload().ok()?).count()
    }

    #[inline(always)]
    fn next_payload(&mut self) -> Result<Option<Payload<'a>>, WireError> {
        while let Some((number, payload)) = self.records.next()? {
            if number == self.number {
                return Ok(Some(payload));
            }
        }
        Ok(None)
    }
}

pub(super) fn is_varint(value: WireType) -> bool {
    matches!(value, WireType::Boolean | WireType::Int32 | WireType::Int64)
}

/// The members of a map, as they come. Keys are not known to be UTF-8, or distinct.
pub(crate) struct Entries<'a>(Items<'a>);

impl<'a> Entries<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn next(&mut self) -> Result<Option<(&'a [u8], Node<'a>)>, WireError> {
        let Some(entry) = self.0.next_payload()? else { return Ok(None) };
        let [key, value] = pick(entry.bytes()?)?;
        Ok(Some((key.bytes()?, Node::read(self.0.value, value, self.0.room)?)))
    }
}
