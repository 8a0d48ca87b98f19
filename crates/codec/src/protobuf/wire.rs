//! Protobuf's encoding: a message is a sequence of records, each a field number and a payload.

use crate::decoded::TooDeep;

const VARINT: u64 = 0;
const FIXED64: u64 = 1;
pub(super) const DELIMITED: u64 = 2;
const FIXED32: u64 = 5;

/// What [`Records::peek`] gives at the end of a message: more than any field number.
pub(crate) const END: u32 = 1 << 29;

/// Why bytes are not a message of the expected type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[repr(u64)]
pub enum WireError {
    /// The body lacks Kubernetes' magic number.
    #[error(r#"the data does not appear to be a protobuf message: it must begin with "k8s\0""#)]
    NoEnvelope,
    /// The type has no protobuf form.
    #[error("only built-in types have this format; use JSON")]
    NotBuiltin,
    /// The bytes end within a record.
    #[error("unexpected EOF")]
    Truncated,
    /// A varint has more than ten bytes.
    #[error("integer overflow")]
    Overflow,
    /// A record has no valid field number, or an encoding that is obsolete or undefined.
    #[error("illegal tag")]
    IllegalTag,
    /// A field's encoding does not suit its type.
    #[error("wrong wire type for a field")]
    WrongType,
    /// Stored bytes are not laid out as they were written.
    #[error("fields are out of order")]
    Disordered,
    /// A time is beyond the year 9999.
    #[error("a time is out of range")]
    TimeOutOfRange,
    /// A number is infinite or not a number.
    #[error("a number is not finite")]
    NotFinite,
    /// Messages nest beyond [`skeg_core::MAX_DEPTH`].
    #[error("{TooDeep}")]
    TooDeep,
}

/// The value of one record.
#[derive(Clone, Copy)]
pub(crate) enum Payload<'a> {
    /// There was no record, which reads as the zero of any type.
    Absent,
    Varint(u64),
    Fixed64(u64),
    Delimited(&'a [u8]),
    /// No type of Kubernetes has this, so it can only be skipped.
    Fixed32,
}

impl<'a> Payload<'a> {
    #[inline(always)]
    pub(crate) fn varint(self) -> Result<u64, WireError> {
        match self {
            Self::Varint(number) => Ok(number),
            Self::Absent => Ok(0),
            _ => Err(WireError::WrongType),
        }
    }

    pub(crate) fn double(self) -> Result<f64, WireError> {
        match self {
            Self::Fixed64(bits) => Ok(f64::from_bits(bits)),
            Self::Absent => Ok(0.0),
            _ => Err(WireError::WrongType),
        }
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> Result<&'a [u8], WireError> {
        match self {
            Self::Delimited(bytes) => Ok(bytes),
            Self::Absent => Ok(&[]),
            _ => Err(WireError::WrongType),
        }
    }
}

/// The unread part of a message.
#[derive(Clone, Copy)]
pub(crate) struct Records<'a>(pub(crate) &'a [u8]);

impl<'a> Records<'a> {
    /// The field number of the next record, or [`END`].
    #[inline(always)]
    pub(crate) fn peek(mut self) -> Result<u32, WireError> {
        if self.0.is_empty() { Ok(END) } else { field_number(self.varint()?) }
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> Result<Option<(u32, Payload<'a>)>, WireError> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let tag = self.varint()?;
        Ok(Some((field_number(tag)?, self.after(tag)?)))
    }

    /// Passes a record whose number is known from [`peek`](Self::peek).
    #[inline(always)]
    pub(crate) fn payload(&mut self) -> Result<Payload<'a>, WireError> {
        let tag = self.varint()?;
        self.after(tag)
    }

    #[inline(always)]
    fn after(&mut self, tag: u64) -> Result<Payload<'a>, WireError> {
        Ok(match tag & 7 {
            DELIMITED => {
                let length = usize::try_from(self.varint()?).map_err(|_| WireError::Truncated)?;
                Payload::Delimited(self.0.split_off(..length).ok_or(WireError::Truncated)?)
            }
            VARINT => Payload::Varint(self.varint()?),
            FIXED64 => Payload::Fixed64(u64::from_le_bytes(self.fixed()?)),
            FIXED32 => self.fixed::<4>().map(|_| Payload::Fixed32)?,
            _ => return Err(WireError::IllegalTag),
        })
    }

    /// Passes the next record if it is the field `number` in the commonest form: delimited, with one byte each for
    /// its tag and its length.
    #[inline(always)]
    pub(super) fn short(&mut self, number: u32) -> Option<&'a [u8]> {
        let [tag @ ..0x80, length @ ..0x80, rest @ ..] = self.0 else { return None };
        if u32::from(*tag) != number << 3 | DELIMITED as u32 {
            return None;
        }
        let payload;
        (payload, self.0) = rest.split_at_checked(usize::from(*length))?;
        Some(payload)
    }

    /// Passes the leading records whose numbers are `wanted`, and returns them.
    #[inline(always)]
    pub(crate) fn take_while(&mut self, wanted: impl Fn(u32) -> bool) -> Result<Self, WireError> {
        let all = self.0;
        while wanted(self.peek()?) {
            self.payload()?;
        }
        Ok(Self(&all[..all.len() - self.0.len()]))
    }

    #[inline(always)]
    pub(super) fn varint(&mut self) -> Result<u64, WireError> {
        let number;
        (number, self.0) = match self.0 {
            [low @ ..0x80, rest @ ..] => (u64::from(*low), rest),
            [low, high @ ..0x80, rest @ ..] => (u64::from(low & 0x7f) | u64::from(*high) << 7, rest),
            _ => long_varint(self.0)?,
        };
        Ok(number)
    }

    fn fixed<const N: usize>(&mut self) -> Result<[u8; N], WireError> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(WireError::Truncated)?;
        self.0 = rest;
        Ok(*bytes)
    }
}

#[cold]
fn long_varint(mut bytes: &[u8]) -> Result<(u64, &[u8]), WireError> {
    let mut number = 0;
    for index in 0..10 {
        let byte = *bytes.split_off_first().ok_or(WireError::Truncated)?;
        number |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            return Ok((number, bytes));
        }
    }
    Err(WireError::Overflow)
}

#[inline(always)]
fn field_number(tag: u64) -> Result<u32, WireError> {
    if (1..END.into()).contains(&(tag >> 3)) { Ok((tag >> 3) as u32) } else { Err(WireError::IllegalTag) }
}

/// The last payload of each of the fields 1 to `N`.
#[inline(always)]
pub(crate) fn pick<const N: usize>(message: &[u8]) -> Result<[Payload<'_>; N], WireError> {
    let (mut records, mut picked) = (Records(message), [Payload::Absent; N]);
    while let Some((number, payload)) = records.next()? {
        if let Some(slot) = picked.get_mut(number as usize - 1) {
            *slot = payload;
        }
    }
    Ok(picked)
}

#[inline(always)]
fn push_varint(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[inline]
fn push_tag(number: u32, encoding: u64, out: &mut Vec<u8>) {
    push_varint(u64::from(number) << 3 | encoding, out);
}

#[inline]
pub(super) fn write_varint(number: u32, value: u64, out: &mut Vec<u8>) {
    push_tag(number, VARINT, out);
    push_varint(value, out);
}

pub(super) fn write_double(number: u32, value: f64, out: &mut Vec<u8>) {
    push_tag(number, FIXED64, out);
    out.extend_from_slice(&value.to_le_bytes());
}

/// Begins a record whose payload of `length` bytes follows.
#[inline]
pub(crate) fn write_head(number: u32, length: usize, out: &mut Vec<u8>) {
    push_tag(number, DELIMITED, out);
    push_varint(length as u64, out);
}

#[inline]
pub(crate) fn write_bytes(number: u32, bytes: &[u8], out: &mut Vec<u8>) {
    write_head(number, bytes.len(), out);
    out.extend_from_slice(bytes);
}

/// Appends a record whose payload `fill` writes.
#[inline]
pub(crate) fn write_nested<T>(number: u32, out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    let start = open_nested(number, out);
    let result = fill(out);
    close_nested(start, out);
    result
}

/// Begins a record of unknown length, and returns where its payload starts.
#[inline]
pub(super) fn open_nested(number: u32, out: &mut Vec<u8>) -> usize {
    write_head(number, 0, out);
    out.len()
}

/// Most payloads are short, so one byte was left for the length, and only longer ones are moved.
#[inline]
pub(super) fn close_nested(start: usize, out: &mut Vec<u8>) {
    match out.len() - start {
        length @ ..0x80 => out[start - 1] = length as u8,
        length => {
            let mut prefix = Vec::new();
            push_varint(length as u64, &mut prefix);
            out.splice(start - 1..start, prefix);
        }
    }
}

/// The size of a record with a payload of `length` bytes.
pub(crate) fn record_len(number: u32, length: usize) -> usize {
    let varint_len = |number: u64| (number | 1).ilog2() as usize / 7 + 1;
    varint_len(u64::from(number) << 3) + varint_len(length as u64) + length
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_right_at_every_width() {
        for (number, length) in [(1, 0), (15, 127), (16, 128), (2047, 16_383), (2048, 16_384), (END - 1, 2_097_152)] {
            let (payload, mut out) = (Vec::from_iter((0..length).map(|index| index as u8)), Vec::new());
            write_nested(number, &mut out, |out| out.extend_from_slice(&payload));
            assert_eq!(out.len(), record_len(number, length));
            let (read_number, read) = Records(&out).next().unwrap().unwrap();
            assert!(read_number == number && read.bytes() == Ok(&payload[..]), "{length}");
        }
    }

    #[test]
    fn malformed_records_say_what_is_wrong() {
        for (bytes, error) in [
            (&b"\x0a"[..], WireError::Truncated),
            (b"\x0a\x02a", WireError::Truncated),
            (b"\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", WireError::Truncated),
            (b"\x09\x00\x00", WireError::Truncated),
            (b"\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", WireError::Overflow),
            (b"\x00\x00", WireError::IllegalTag),
            (b"\x0b\x0c", WireError::IllegalTag),
            (b"\x80\x80\x80\x80\x10\x00", WireError::IllegalTag),
        ] {
            assert_eq!(Records(bytes).next().err(), Some(error), "{bytes:?}");
        }
    }
}
