//! Amounts such as `500m` and `2Gi`.

use skeg_core::Quantity;

use super::{Call, Function, function, opaque};
use crate::{Datum, EvalError};

pub(crate) const NAME: &str = "kubernetes.Quantity";

opaque!(Quantity, NAME);

pub(super) static FUNCTIONS: &[Function] = &[
    function("isQuantity(string) -> bool", |call| Ok(call.text(0)?.parse::<Quantity>().is_ok().into())).scanning(),
    function("quantity(string) -> Quantity", |call| {
        call.text(0)?.parse::<Quantity>().map(Datum::opaque).map_err(EvalError::failed)
    })
    .scanning(),
    function("sign(Quantity) -> int", |call| Ok(amount(call, 0)?.sign().into())),
    function("Quantity.isInteger() -> bool", |call| Ok(amount(call, 0)?.as_i64().is_some().into())),
    function("Quantity.asInteger() -> int", |call| {
        amount(call, 0)?.as_i64().map(Datum::Int).ok_or_else(|| EvalError::failed("cannot convert value to integer"))
    }),
    function("Quantity.asApproximateFloat() -> double", |call| Ok(Datum::Double(amount(call, 0)?.to_f64()))),
    function("Quantity.add(T) -> Quantity for Quantity int", |call| {
        Ok(Datum::opaque(amount(call, 0)? + amount(call, 1)?))
    }),
    function("Quantity.sub(T) -> Quantity for Quantity int", |call| {
        Ok(Datum::opaque(amount(call, 0)? - amount(call, 1)?))
    }),
    function("Quantity.isLessThan(Quantity) -> bool", |call| Ok((amount(call, 0)? < amount(call, 1)?).into())),
    function("Quantity.isGreaterThan(Quantity) -> bool", |call| Ok((amount(call, 0)? > amount(call, 1)?).into())),
    function("Quantity.compareTo(Quantity) -> int", |call| {
        Ok(Datum::Int(amount(call, 0)?.cmp(&amount(call, 1)?) as i64))
    }),
];

fn amount(call: &Call<'_, '_>, index: usize) -> Result<Quantity, EvalError> {
    call.int(index).map(Quantity::from).or_else(|_| call.value(index).copied())
}
