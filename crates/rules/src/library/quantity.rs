//! Amounts such as `500m` and `2Gi`.

use std::cmp::Ordering;

use skeg_core::Quantity;

use super::{Call, Function, function, opaque};
use crate::datum::Outcome;
use crate::{Datum, EvalError};

pub(crate) const NAME: &str = "kubernetes.Quantity";

/// A quantity, and how Kubernetes holds it. That shows: `1k` is an integer, but `1000m` and `1.5Gi` are not.
#[derive(Clone, Copy, Debug)]
struct Amount {
    value: Quantity,
    /// As [`Quantity::short_scale`] gives it.
    scale: Option<i32>,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

opaque!(Amount, NAME);

impl Amount {
    fn integer(self) -> Option<i64> {
        self.value.as_i64().filter(|_| self.scale.is_some_and(|scale| scale >= 0))
    }

    /// With the rounding of a count times its unit, which makes `0.3` a little more than 0.3.
    fn approximate(self) -> f64 {
        let unit = 10f64.powi(self.scale.unwrap_or(0));
        if unit < 1.0 { (self.value.to_f64() / unit).round() * unit } else { self.value.to_f64() }
    }
}

impl Datum<'_> {
    /// A value of [`Type::QUANTITY`](crate::Type::QUANTITY), as `quantity(text)` gives it.
    pub(crate) fn quantity(text: &str) -> Result<Self, skeg_core::QuantityError> {
        Ok(Self::opaque(Amount { value: text.parse()?, scale: Quantity::short_scale(text) }))
    }
}

pub(super) static FUNCTIONS: &[Function] = &[
    function("isQuantity(string) -> bool", |call| Ok(call.text(0)?.parse::<Quantity>().is_ok().into())).scanning(),
    function("quantity(string) -> Quantity", |call| Datum::quantity(call.text(0)?).map_err(EvalError::failed))
        .scanning(),
    function("sign(Quantity) -> int", |call| Ok(amount(call, 0)?.value.sign().into())),
    function("Quantity.isInteger() -> bool", |call| Ok(amount(call, 0)?.integer().is_some().into())),
    function("Quantity.asInteger() -> int", |call| {
        amount(call, 0)?.integer().map(Datum::Int).ok_or_else(|| EvalError::failed("cannot convert value to integer"))
    }),
    function("Quantity.asApproximateFloat() -> double", |call| Ok(Datum::Double(amount(call, 0)?.approximate()))),
    function("Quantity.add(T) -> Quantity for Quantity int", |call| combine(call, |a, b| a + b)),
    function("Quantity.sub(T) -> Quantity for Quantity int", |call| combine(call, |a, b| a - b)),
    function("Quantity.isLessThan(Quantity) -> bool", |call| Ok(order(call)?.is_lt().into())),
    function("Quantity.isGreaterThan(Quantity) -> bool", |call| Ok(order(call)?.is_gt().into())),
    function("Quantity.compareTo(Quantity) -> int", |call| Ok(Datum::Int(order(call)? as i64))),
];

fn amount(call: &Call<'_, '_>, index: usize) -> Result<Amount, EvalError> {
    call.int(index).map(|whole| Amount { value: whole.into(), scale: Some(0) }).or_else(|_| call.value(index).copied())
}

fn order(call: &Call<'_, '_>) -> Result<Ordering, EvalError> {
    Ok(amount(call, 0)?.value.cmp(&amount(call, 1)?.value))
}

/// The result is counted in the finer unit, where a zero has no say.
fn combine<'a>(call: &Call<'_, 'a>, operation: fn(Quantity, Quantity) -> Quantity) -> Outcome<'a> {
    let (left, right) = (amount(call, 0)?, amount(call, 1)?);
    let scale = left.scale.zip(right.scale).map(|(a, b)| match (left.value.sign(), right.value.sign()) {
        (_, 0) => a,
        (0, _) => b,
        _ => a.min(b),
    });
    Ok(Datum::opaque(Amount { value: operation(left.value, right.value), scale }))
}
