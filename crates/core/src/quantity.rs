//! Amounts such as `500m` and `2Gi`.

use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Neg, Sub};
use std::str::FromStr;

use compact_str::ToCompactString;

use crate::Str;

/// The power of ten that finer amounts are rounded up to.
const NANO: i32 = -9;
/// The suffixes for powers of a thousand, from [`NANO`] upwards.
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// The suffixes for powers of 1024.
const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A decimal amount of up to 38 significant digits, which remembers the notation that it was written in.
///
/// ```
/// let memory: skeg_core::Quantity = "1.5Gi".parse()?;
/// assert_eq!((memory + memory).to_string(), "3Gi");
/// # Ok::<(), skeg_core::QuantityError>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Quantity {
    /// Never a multiple of ten, except in zero, whose exponent is 0 too.
    mantissa: i128,
    exponent: i32,
    notation: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Notation {
    #[default]
    Decimal,
    Binary,
    Scientific,
}

/// Why text is not a [`Quantity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    /// It is not a number with a suffix.
    #[error("quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'")]
    Format,
    /// The suffix is unknown.
    #[error("unable to parse quantity's suffix")]
    Suffix,
    /// It is too long or too large to be held.
    #[error("quantities must have at most 38 significant digits and an exponent of at most 32767")]
    Range,
}

impl Quantity {
    fn new(mut mantissa: i128, mut exponent: i32, notation: Notation) -> Self {
        while mantissa != 0 && mantissa % 10 == 0 {
            (mantissa, exponent) = (mantissa / 10, exponent + 1);
        }
        Self { mantissa, exponent: if mantissa == 0 { 0 } else { exponent }, notation }
    }

    /// Rewrites `text` as Kubernetes stores it: in canonical form, unless it looks canonical, as `+1` and `1.500` do.
    pub fn respell(text: &mut Str) -> Result<(), QuantityError> {
        let written = Written::split(text)?;
        if !written.looks_canonical() {
            *text = written.amount()?.to_compact_string();
        }
        Ok(())
    }

    /// The power of ten in which Kubernetes counts `text`, if it is short enough to be counted in 64 bits.
    pub fn short_scale(text: &str) -> Option<i32> {
        Written::split(text).ok()?.short_scale()
    }

    /// -1, 0 or 1.
    pub fn sign(self) -> i64 {
        self.mantissa.signum() as i64
    }

    /// Whether there is no fraction.
    pub fn is_integer(self) -> bool {
        self.exponent >= 0
    }

    /// The amount, if it is whole and fits.
    pub fn as_i64(self) -> Option<i64> {
        self.units(0).filter(|_| self.is_integer())?.try_into().ok()
    }

    /// The amount, rounded away from zero and saturating.
    pub fn to_i64(self) -> i64 {
        self.saturating_units(0)
    }

    /// The amount in thousandths, rounded away from zero and saturating.
    pub fn to_milli(self) -> i64 {
        self.saturating_units(-3)
    }

    /// The amount, approximately.
    pub fn to_f64(self) -> f64 {
        let (mantissa, scale) = (self.mantissa as f64, 10f64.powi(self.exponent.abs()));
        if self.is_integer() { mantissa * scale } else { mantissa / scale }
    }

    /// Rounds away from zero to thousandths, as the amounts in a list of resources are.
    pub fn round_up_to_milli(self) -> Self {
        self.units(-3).map_or(self, |units| Self::new(units, -3, self.notation))
    }

    /// How many times `10^exponent` goes into this, rounded away from zero.
    fn units(self, exponent: i32) -> Option<i128> {
        match (10i128.checked_pow(self.exponent.abs_diff(exponent)), self.exponent >= exponent) {
            (Some(scale), true) => self.mantissa.checked_mul(scale),
            (Some(scale), false) => Some(self.mantissa / scale + (self.mantissa % scale).signum()),
            (None, true) => (self.mantissa == 0).then_some(0),
            (None, false) => Some(self.mantissa.signum()),
        }
    }

    fn saturating_units(self, exponent: i32) -> i64 {
        let bound = if self.mantissa < 0 { i64::MIN } else { i64::MAX };
        self.units(exponent).and_then(|units| units.try_into().ok()).unwrap_or(bound)
    }
}

/// The parts of a quantity's text.
struct Written<'a> {
    negative: bool,
    /// Without leading zeros.
    whole: &'a str,
    fraction: &'a str,
    notation: Notation,
    /// Of 1024 in binary notation, and otherwise of ten.
    power: i32,
}

impl<'a> Written<'a> {
    fn split(text: &'a str) -> Result<Self, QuantityError> {
        let digits = |text: &'a str| text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let unsigned = |text: &'a str| text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, rest) = digits(unsigned(text).trim_start_matches('0'));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let after_letters = suffix.trim_start_matches(|letter| "eEinumkKMGTP".contains(letter));
        if text.is_empty() || !digits(unsigned(after_letters)).1.is_empty() {
            return Err(QuantityError::Format);
        }
        let among = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).map(|index| index as i32);
        let (notation, power) = match (among(&DECIMAL), among(&BINARY)) {
            (Some(index), _) => (Notation::Decimal, NANO + 3 * index),
            (_, Some(index)) => (Notation::Binary, index),
            _ => {
                let power = suffix.strip_prefix(['e', 'E']).and_then(|power| power.parse::<i64>().ok());
                let power = i16::try_from(power.ok_or(QuantityError::Suffix)?).map_err(|_| QuantityError::Range)?;
                (Notation::Scientific, power.into())
            }
        };
        // Kubernetes reads a suffix without a number as zero, except at either end of the scale.
        let has_number = text[..text.len() - suffix.len()].bytes().any(|byte| byte.is_ascii_digit());
        if !has_number && (power < NANO || matches!(suffix, "Pi" | "Ei")) {
            return Err(QuantityError::Format);
        }
        Ok(Self { negative: text.starts_with('-'), whole, fraction, notation, power })
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).map(|digit| digit - b'0')
    }

    fn short_scale(&self) -> Option<i32> {
        let whole = self.whole.len().max(1);
        if self.notation == Notation::Binary {
            return (self.fraction.is_empty() && whole + 3 * self.power as usize <= 14).then_some(0);
        }
        let scale = (whole + self.fraction.len() <= 18).then(|| self.power - self.fraction.len() as i32);
        scale.filter(|scale| *scale >= NANO)
    }

    fn looks_canonical(&self) -> bool {
        let Some(scale) = self.short_scale() else { return false };
        if self.notation == Notation::Binary {
            return self.whole.parse::<u64>().is_ok_and(|whole| whole % 8 != 0);
        }
        let round = self.digits().rev().take(3).all(|digit| digit == 0);
        !self.whole.is_empty() && scale % 3 == 0 && !round
    }

    fn amount(&self) -> Result<Quantity, QuantityError> {
        let places = i32::try_from(self.fraction.len()).map_err(|_| QuantityError::Range)?;
        let magnitude = match self.notation {
            Notation::Binary => self.binary_magnitude(places),
            _ => from_digits(self.digits().rev(), self.power.saturating_sub(places), self.notation)?,
        };
        Ok(if self.negative { -magnitude } else { magnitude })
    }

    /// Long multiplication keeps every digit until the one rounding. Binary amounts are capped at 64 bits.
    fn binary_magnitude(&self, places: i32) -> Quantity {
        const DIGITS_OF_THE_LARGEST_FACTOR: usize = 19;
        let digits = self.digits().rev().chain([0; DIGITS_OF_THE_LARGEST_FACTOR]).scan(0u64, |carry, digit| {
            let product = *carry + (u64::from(digit) << (10 * self.power));
            *carry = product / 10;
            Some((product % 10) as u8)
        });
        let cap = Quantity::new(i64::MAX.into(), 0, Notation::Binary);
        from_digits(digits, -places, Notation::Binary).map_or(cap, |amount| amount.min(cap))
    }
}

/// Reads digits from the least significant one, which stands for `10^lowest`.
fn from_digits(digits: impl Iterator<Item = u8>, lowest: i32, notation: Notation) -> Result<Quantity, QuantityError> {
    let (mut mantissa, mut exponent) = (0i128, 0);
    for (place, digit) in (lowest..).zip(digits).filter(|(_, digit)| *digit != 0) {
        if place < NANO {
            (mantissa, exponent) = (1, NANO);
            continue;
        }
        if mantissa == 0 {
            exponent = place;
        }
        let shift = place.abs_diff(exponent);
        if shift >= 38 {
            return Err(QuantityError::Range);
        }
        mantissa += i128::from(digit) * 10i128.pow(shift);
    }
    // Zeros that the canonical form moves into the exponent count too, or it could not be read back.
    let amount = Quantity::new(mantissa, exponent, notation);
    i16::try_from(amount.exponent - amount.exponent.rem_euclid(3)).map(|_| amount).map_err(|_| QuantityError::Range)
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        Written::split(text)?.amount()
    }
}

/// The canonical form: no fraction, and the largest suffix that allows that.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.notation == Notation::Binary
            && let Some(whole) = self.as_i64().filter(|whole| whole.unsigned_abs() >= 1024)
        {
            let power = whole.trailing_zeros() as usize / 10;
            return write!(f, "{}{}", whole >> (10 * power), BINARY[power]);
        }
        let zeros = self.exponent.rem_euclid(3);
        let exponent = self.exponent - zeros;
        write!(f, "{}{}", self.mantissa, &"00"[..zeros as usize])?;
        match DECIMAL.get((exponent - NANO) as usize / 3) {
            Some(suffix) if self.notation != Notation::Scientific || exponent == 0 => f.write_str(suffix),
            _ => write!(f, "e{exponent}"),
        }
    }
}

impl From<i64> for Quantity {
    fn from(whole: i64) -> Self {
        Self::new(whole.into(), 0, Notation::Decimal)
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        match (self.units(exponent), other.units(exponent)) {
            (Some(ours), Some(theirs)) => ours.cmp(&theirs),
            (None, _) => self.mantissa.cmp(&0),
            (_, None) => 0.cmp(&other.mantissa),
        }
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        (self.mantissa, self.exponent) == (other.mantissa, other.exponent)
    }
}

impl Eq for Quantity {}

/// The sum has the notation of its first term that is not zero. Digits beyond the 38th are rounded.
impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let notation = if self.mantissa == 0 { other.notation } else { self.notation };
        let mut exponent = self.exponent.min(other.exponent).max(self.exponent.max(other.exponent) - 38);
        loop {
            let terms = self.units(exponent).zip(other.units(exponent));
            match terms.and_then(|(ours, theirs)| ours.checked_add(theirs)).filter(|sum| *sum != i128::MIN) {
                Some(sum) => return Self::new(sum, exponent, notation),
                None => exponent += 1,
            }
        }
    }
}

impl Neg for Quantity {
    type Output = Self;

    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::default(), Add::add)
    }
}
