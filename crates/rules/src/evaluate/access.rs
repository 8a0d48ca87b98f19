//! Reaching into lists, maps and objects.

use super::Machine;
use crate::datum::Outcome;
use crate::error::fail;
use crate::library::conversions;
use crate::program::Node;
use crate::{Datum, EvalError, List};

impl<'a> Machine<'_, 'a> {
    pub(super) fn select(&mut self, operand: &'a Node, field: &'a str, optional: bool) -> Outcome<'a> {
        let holder = self.evaluate(operand)?;
        self.meter.charge(1)?;
        if let (Datum::Map(map), false) = (&holder, optional)
            && let Some(member) = map.field(field)
        {
            return member.raise();
        }
        match part(&holder, &field.into(), optional)? {
            Datum::Optional(Some(member)) => Datum::clone(&member).raise().map(|_| Datum::Optional(Some(member))),
            other => Ok(other),
        }
    }

    pub(super) fn has(&mut self, operand: &'a Node, field: &'a str) -> Outcome<'a> {
        let holder = self.evaluate(operand)?;
        let holder = if let Datum::Optional(Some(content)) = &holder { content } else { &holder };
        let Datum::Map(map) = holder else { return Ok(false.into()) };
        Ok(map.field(field).map(Datum::raise).transpose()?.is_some().into())
    }

    pub(super) fn index(&mut self, args: &'a [Node], optional: bool) -> Outcome<'a> {
        let (holder, key) = (self.evaluate(&args[0])?, self.evaluate(&args[1])?);
        self.meter.charge(1)?;
        part(&holder, &key, optional)
    }
}

/// A member or an item. It is an optional if that is asked for, or if its holder is one.
fn part<'a>(holder: &Datum<'a>, key: &Datum<'a>, optional: bool) -> Outcome<'a> {
    let found = match holder {
        Datum::Optional(Some(content)) => return part(content, key, true),
        Datum::Optional(None) => return Ok(Datum::Optional(None)),
        Datum::List(list) => item(list, key)?,
        Datum::Map(map) => map.get(key),
        _ => None,
    };
    match (found, holder) {
        (found, _) if optional => Ok(Datum::optional(found)),
        (Some(found), _) => Ok(found),
        (None, Datum::List(_)) => fail!("index out of bounds: {}", conversions::shown(key)),
        (None, _) => fail!("no such key: {}", conversions::shown(key)),
    }
}

fn item<'a>(list: &List<'a>, index: &Datum<'_>) -> Result<Option<Datum<'a>>, EvalError> {
    match index.double() {
        Some(number) if number.fract() == 0.0 => Ok(list.get(number as usize).filter(|_| number >= 0.0)),
        Some(number) => fail!("unsupported index value {number} in list"),
        None => fail!("unsupported index type '{}' in list", index.type_name()),
    }
}
