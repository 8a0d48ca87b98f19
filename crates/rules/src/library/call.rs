//! The arguments of a function while it runs.

use std::any::Any;

use skeg_schema::Pattern;

use super::Operands;
use crate::budget::{BUILD_LIMIT, Meter};
use crate::{Datum, EvalError, List, Moment};

pub(crate) const MAX_ARGUMENTS: usize = 4;

/// One call. The receiver of a method is argument 0.
pub(crate) struct Call<'c, 'a> {
    pub args: &'c [Datum<'a>],
    /// The compiled form of a constant regular expression.
    pub pattern: Option<&'c Pattern>,
    pub meter: &'c Meter,
}

macro_rules! accessors {
    ($($name:ident -> $type:ty { $pattern:pat => $value:expr })*) => {$(
        #[inline]
        pub(super) fn $name(&self, index: usize) -> Result<$type, EvalError> {
            if let Some($pattern) = self.args.get(index) { Ok($value) } else { Err(EvalError::NoOverload) }
        }
    )*};
}

impl<'c, 'a> Call<'c, 'a> {
    accessors! {
        flag -> bool { Datum::Bool(flag) => *flag }
        int -> i64 { Datum::Int(number) => *number }
        text -> &'c str { Datum::String(text) => text }
        moment -> Moment { Datum::Timestamp(moment) => *moment }
        list -> &'c List<'a> { Datum::List(list) => list }
        optional -> Option<&'c Datum<'a>> { Datum::Optional(content) => content.as_deref() }
    }

    pub(super) fn value<T: Any>(&self, index: usize) -> Result<&'c T, EvalError> {
        let Some(Datum::Opaque(value)) = self.args.get(index) else { return Err(EvalError::NoOverload) };
        (&**value as &dyn Any).downcast_ref().ok_or(EvalError::NoOverload)
    }

    /// How many results an optional last argument allows. A negative number allows any.
    pub(super) fn limit(&self, index: usize) -> usize {
        self.int(index).ok().and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)
    }
}

/// Refuses ahead of time to build a result of `bytes`, if that is more than any expression may.
pub(super) fn afford(bytes: usize) -> Result<(), EvalError> {
    if bytes > BUILD_LIMIT { Err(EvalError::CostLimit) } else { Ok(()) }
}

/// A list of copies of `parts`. One too long to be paid for is cut short, at a length that the caller then refuses.
pub(super) fn texts<'t, 'a>(parts: impl Iterator<Item = &'t str>) -> Datum<'a> {
    parts.take(BUILD_LIMIT / size_of::<Datum<'_>>() + 1).map(str::to_owned).collect()
}

impl Operands for Call<'_, '_> {
    fn size(&self, index: usize) -> u64 {
        self.args.get(index).map_or(0, |arg| arg.size().unwrap_or(1) as u64)
    }

    fn literal(&self, index: usize) -> Option<&Datum<'_>> {
        self.args.get(index)
    }

    fn opaque(&self, _: usize) -> Option<&'static str> {
        None
    }

    fn traversal(&self) -> u64 {
        traversal(&self.args[0])
    }

    fn text_of_items(&self) -> u64 {
        self.list(0).map_or(0, |list| list.iter().map(|item| item.size().unwrap_or(0) as u64).sum())
    }
}

fn traversal(value: &Datum<'_>) -> u64 {
    match value {
        Datum::String(text) => text.len() as u64 / 10,
        Datum::Bytes(bytes) => bytes.len() as u64 / 10,
        Datum::List(list) => list.iter().map(|item| traversal(&item)).sum(),
        Datum::Map(map) => map.iter().map(|(key, value)| traversal(&key) + traversal(&value)).sum(),
        _ => 1,
    }
}
