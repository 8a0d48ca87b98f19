//! Equality, order and hashing of values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::Datum;
use crate::EvalError;

impl Datum<'_> {
    /// The order of two values that `<` accepts.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Result<Ordering, EvalError> {
        Ok(match (self, other) {
            (Self::Int(a), Self::Int(b)) | (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::String(a), Self::String(b)) => a.cmp(b),
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            (Self::Timestamp(a), Self::Timestamp(b)) => a.utc().cmp(&b.utc()),
            _ if self.double().is_none() || other.double().is_none() => return Err(EvalError::NoOverload),
            _ => self.numeric_order(other).ok_or_else(|| EvalError::failed("NaN values cannot be ordered"))?,
        })
    }

    fn numeric_order(&self, other: &Self) -> Option<Ordering> {
        match self.integer().zip(other.integer()) {
            Some((a, b)) => Some(a.cmp(&b)),
            None => self.double()?.partial_cmp(&other.double()?),
        }
    }

    pub(crate) fn integer(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Uint(number) => Some(number.into()),
            _ => None,
        }
    }

    pub(crate) fn double(&self) -> Option<f64> {
        if let Self::Double(number) = self { Some(*number) } else { self.integer().map(|number| number as f64) }
    }
}

/// Numbers of different types may be equal. Whether the order of a list counts is up to the left side.
impl PartialEq for Datum<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) | (Self::Duration(a), Self::Duration(b)) => a == b,
            (Self::String(a), Self::String(b)) => **a == **b,
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Timestamp(a), Self::Timestamp(b)) => a.utc() == b.utc(),
            (Self::List(a), Self::List(b)) => a.equals(b),
            (Self::Map(a), Self::Map(b)) => a.equals(b),
            (Self::Optional(a), Self::Optional(b)) => a.as_deref() == b.as_deref(),
            (Self::Type(a), Self::Type(b)) => a == b,
            (Self::Opaque(a), Self::Opaque(b)) => a.equals(&**b),
            _ => self.numeric_order(other).is_some_and(Ordering::is_eq),
        }
    }
}

/// NaN is the exception, and as a key it is simply never found.
impl Eq for Datum<'_> {}

impl Hash for Datum<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Bool(flag) => flag.hash(state),
            Self::Double(number) if number.fract() != 0.0 => number.to_bits().hash(state),
            Self::Double(number) => (*number as i128).hash(state),
            Self::Int(_) | Self::Uint(_) => self.integer().unwrap_or(0).hash(state),
            Self::String(text) => text.hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::Duration(nanoseconds) => nanoseconds.hash(state),
            Self::Timestamp(moment) => moment.utc().hash(state),
            Self::List(list) => hash_unordered(list.iter(), state),
            Self::Map(map) => hash_unordered(map.iter(), state),
            Self::Optional(value) => value.hash(state),
            Self::Null | Self::Type(_) | Self::Opaque(_) => self.type_name().hash(state),
        }
    }
}

fn hash_unordered(parts: impl Iterator<Item: Hash>, state: &mut impl Hasher) {
    let hashes = parts.map(|part| {
        let mut hasher = std::hash::DefaultHasher::new();
        part.hash(&mut hasher);
        hasher.finish()
    });
    state.write_u64(hashes.fold(0, u64::wrapping_add));
}
