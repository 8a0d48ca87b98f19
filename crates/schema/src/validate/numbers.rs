//! `minimum`, `maximum` and `multipleOf`.

use std::cmp::Ordering;
use std::fmt::Display;

use skeg_core::Value;
use skeg_core::field::{FieldError, Path};

use super::Report;
use crate::Range;

/// A type that Kubernetes compares in. It casts the schema's numbers to that of the value, so `minimum: 0.5` admits 0.
trait Number: Copy + Default + PartialOrd + Into<Value> {
    fn cast(limit: f64) -> Self;
    fn is_multiple(self, factor: Self) -> bool;
    fn printed(self) -> impl Display;
}

impl Number for i64 {
    /// What does not fit becomes the least integer, as on the amd64 machines that most clusters run on.
    fn cast(limit: f64) -> Self {
        if limit < 2f64.powi(63) { limit as Self } else { Self::MIN }
    }

    fn is_multiple(self, factor: Self) -> bool {
        self % factor == 0
    }

    fn printed(self) -> impl Display {
        self
    }
}

impl Number for f64 {
    fn cast(limit: f64) -> Self {
        limit
    }

    /// Rounding errors are forgiven only just above a positive whole number.
    fn is_multiple(self, factor: Self) -> bool {
        let times = if factor < 1.0 { 1.0 / factor * self } else { self / factor };
        times.abs() < 2f64.powi(53) && (times.fract() == 0.0 || (times > 1.0 && times.fract() / times < 2e-9))
    }

    /// Go's `%v`.
    fn printed(self) -> impl Display {
        let scientific = format!("{self:e}");
        match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
            Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
            _ => self.to_string(),
        }
    }
}

impl Report {
    pub(super) fn check_range(&mut self, value: &Value, range: &Range, at: &Path<'_>) {
        match *value {
            Value::Int(number) => self.check_number(number, range, at),
            Value::Float(number) => self.check_number(number, range, at),
            _ => {}
        }
    }

    fn check_number<N: Number>(&mut self, number: N, range: &Range, at: &Path<'_>) {
        if let Some(factor) = range.multiple_of.map(N::cast) {
            if factor <= N::default() {
                let detail = format!("factor MultipleOf declared for {at} must be positive: {}", factor.printed());
                self.errors.push(FieldError::invalid(at, factor, detail));
            } else if !number.is_multiple(factor) {
                self.invalid(at, number, format_args!("be a multiple of {}", factor.printed()));
            }
        }
        let ends = [(range.minimum, "greater", Ordering::Greater), (range.maximum, "less", Ordering::Less)];
        for (bound, side, inside) in ends {
            let Some((limit, exclusive)) = bound.map(|bound| (N::cast(bound.limit), bound.exclusive)) else { continue };
            if number.partial_cmp(&limit) != Some(inside) && (exclusive || number != limit) {
                let or_equal = if exclusive { "" } else { "or equal to " };
                self.invalid(at, number, format_args!("be {side} than {or_equal}{}", limit.printed()));
            }
        }
    }
}
