//! `'%s is %d'.format([name, age])`.

use super::call::afford;
use super::conversions::{shown, utf8};
use super::strings::quote;
use super::{Call, Function, function};
use crate::datum::Outcome;
use crate::error::{Issue, fail};
use crate::program::{Node, Op};
use crate::{Datum, EvalError, Type};

/// More digits than a double has meaning for, and few enough to be built without asking.
const MAX_PRECISION: usize = 255;

pub(super) static FUNCTIONS: &[Function] =
    &[function("string.format(list<dyn>) -> string", format).scanning().vetted(vet)];

/// A piece of a template.
enum Piece<'t> {
    Text(&'t str),
    Clause { verb: char, precision: usize },
}

/// Takes the next piece off `rest`. `missing` is the index of the next argument, if there is no such one.
fn next_piece<'t>(rest: &mut &'t str, missing: Option<usize>) -> Result<Piece<'t>, String> {
    if let Some(after) = rest.strip_prefix("%%") {
        *rest = after;
        return Ok(Piece::Text("%"));
    }
    let Some(clause) = rest.strip_prefix('%') else {
        let text;
        (text, *rest) = rest.split_at(rest.find('%').unwrap_or(rest.len()));
        return Ok(Piece::Text(text));
    };
    if let Some(index) = missing {
        return Err(format!("index {index} out of range"));
    }
    let malformed = |why| format!("could not parse formatting clause: {why}");
    let (precision, clause) =
        precision(clause).map_err(|why| malformed(format!("error while parsing precision: {why}")))?;
    let verb = clause.chars().next().ok_or("unexpected end of string")?;
    if !"sdfebxXo".contains(verb) {
        return Err(malformed(format!("unrecognized formatting clause \"{verb}\"")));
    }
    *rest = &clause[1..];
    Ok(Piece::Clause { verb, precision: precision.min(MAX_PRECISION) })
}

/// The precision that a clause starts with, and the rest of it.
fn precision(clause: &str) -> Result<(usize, &str), String> {
    let Some(after) = clause.strip_prefix('.') else { return Ok((6, clause)) };
    let end = after.find(|sign: char| !sign.is_ascii_digit()).ok_or("could not find end of precision specifier")?;
    let (digits, rest) = after.split_at(end);
    let why =
        || format!("error while converting precision to integer: strconv.Atoi: parsing {digits:?}: invalid syntax");
    Ok((digits.parse().map_err(|_| why())?, rest))
}

/// Why `verb` does not take a value whose type has this name at run time.
fn refusal(verb: char, type_name: &str) -> Option<String> {
    let (types, rule) = match verb {
        'd' => ("int uint", "decimal clause can only be used on integers"),
        'o' => ("int uint", "octal clause can only be used on integers"),
        'b' => ("int uint bool", "only integers and bools can be formatted as binary"),
        'f' => ("double", "fixed-point clause can only be used on doubles"),
        'e' => ("double", "scientific clause can only be used on doubles"),
        'x' | 'X' => ("int uint string bytes", "only integers, byte buffers, and strings can be formatted as hex"),
        _ => (
            "string bool bytes int uint double map list type null_type \
             google.protobuf.Duration google.protobuf.Timestamp",
            "string clause can only be used on strings, bools, bytes, ints, doubles, maps, lists, types, \
             durations, and timestamps",
        ),
    };
    types
        .split(' ')
        .all(|name| name != type_name)
        .then(|| format!("error during formatting: {rule}, was given {type_name}"))
}

/// Checks a literal template against a literal list of arguments.
fn vet(call: &Node) -> Result<(), Issue> {
    let (Some(mut rest), Op::List) = (call.args[0].constant().and_then(Datum::as_str), &call.args[1].op) else {
        return Ok(());
    };
    let (args, mut used) = (&call.args[1].args, 0);
    while !rest.is_empty() {
        let piece = next_piece(&mut rest, (used == args.len()).then_some(used));
        if let Piece::Clause { verb, .. } = piece.map_err(|why| Issue::new(call.at, why))? {
            vet_argument(verb, &args[used])?;
            used += 1;
        }
    }
    if used < args.len() {
        let message = format!("too many arguments supplied to string.format (expected {used}, got {})", args.len());
        return Err(Issue::new(call.at, message));
    }
    Ok(())
}

fn vet_argument(verb: char, arg: &Node) -> Result<(), Issue> {
    let name = match &arg.ty {
        Type::Dyn => return Ok(()),
        Type::String if matches!(verb, 'e' | 'f') => return Ok(()),
        Type::Object(_) => &arg.ty.to_string(),
        other => other.runtime_name(),
    };
    match (refusal(verb, name), &arg.op) {
        (Some(why), _) => Err(Issue::new(arg.at, why)),
        (None, Op::List | Op::Map) => arg.args.iter().try_for_each(|part| vet_argument(verb, part)),
        (None, _) => Ok(()),
    }
}

fn format<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (mut rest, args) = (call.text(0)?, call.list(1)?);
    let (mut text, mut used) = (String::new(), 0);
    while !rest.is_empty() {
        match next_piece(&mut rest, (used == args.len()).then_some(used)).map_err(EvalError::Failed)? {
            Piece::Text(plain) => text += plain,
            Piece::Clause { verb, precision } => {
                text += &clause(call, verb, precision, &args.get(used).unwrap_or(Datum::Null))?;
                used += 1;
            }
        }
        afford(text.len())?;
    }
    Ok(text.into())
}

fn clause(call: &Call<'_, '_>, verb: char, precision: usize, value: &Datum<'_>) -> Result<String, EvalError> {
    let value = match (verb, value.as_str()) {
        ('e' | 'f', Some("NaN")) => &Datum::Double(f64::NAN),
        ('e' | 'f', Some("Infinity")) => &Datum::Double(f64::INFINITY),
        ('e' | 'f', Some("-Infinity")) => &Datum::Double(f64::NEG_INFINITY),
        _ => value,
    };
    if let Some(why) = refusal(verb, value.type_name()) {
        return Err(EvalError::Failed(why));
    }
    let number = value.integer().unwrap_or(i128::from(*value == Datum::Bool(true)));
    let (sign, magnitude) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
    let hexadecimal = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(match (verb, value) {
        ('X', _) => clause(call, 'x', precision, value)?.to_uppercase(),
        ('x', Datum::String(text)) => hexadecimal(text.as_bytes()),
        ('x', Datum::Bytes(bytes)) => hexadecimal(bytes),
        ('x', _) => format!("{sign}{magnitude:x}"),
        ('o', _) => format!("{sign}{magnitude:o}"),
        ('b', _) => format!("{sign}{magnitude:b}"),
        ('f', Datum::Double(number)) if !number.is_finite() => scientific(*number),
        ('f', Datum::Double(number)) => grouped(&format!("{number:.precision$}")),
        ('e', Datum::Double(number)) => format!("{:>precision$}", scientific(*number)),
        (_, Datum::Bytes(bytes)) => utf8(bytes)?.into(),
        (_, Datum::List(_) | Datum::Map(_)) => literal(call, value)?,
        _ => shown(value),
    })
}

/// Puts commas between the thousands, as Kubernetes' American locale does.
fn grouped(number: &str) -> String {
    let (first, point) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    let comma = |index: usize| (index > first && index < point && (point - index).is_multiple_of(3)).then_some(',');
    number.char_indices().flat_map(|(index, sign)| comma(index).into_iter().chain([sign])).collect()
}

/// Such as `1.234500×10⁰³`.
fn scientific(number: f64) -> String {
    let plain = format!("{number:.6e}");
    let Some((digits, exponent)) = plain.split_once('e') else { return plain.replace("inf", "∞") };
    let (sign, exponent) = exponent.strip_prefix('-').map_or(("", exponent), |magnitude| ("⁻", magnitude));
    let raise = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
    let raised: String = format!("{exponent:0>2}").chars().filter_map(raise).collect();
    format!("{digits}×10{sign}{raised}")
}

/// Escapes control characters, and the blanks that cannot be told from a space.
fn printable(text: &str) -> String {
    let escape = |sign: char| match sign {
        _ if sign.is_ascii_control() => format!("\\x{:02x}", u32::from(sign)),
        '\u{80}'..='\u{a0}' | '\u{2000}'..='\u{200f}' | '\u{2028}'..='\u{202f}' => {
            format!("\\u{:04x}", u32::from(sign))
        }
        _ => sign.into(),
    };
    text.chars().map(escape).collect()
}

/// A part of a list or map, spelt as it would be in an expression.
fn literal(call: &Call<'_, '_>, value: &Datum<'_>) -> Result<String, EvalError> {
    let text = match value {
        Datum::String(text) => printable(&quote(text)),
        Datum::Bytes(bytes) => format!("b{}", printable(&quote(utf8(bytes)?))),
        Datum::Double(number) if number.is_finite() => format!("{number:.6}"),
        Datum::Double(_) => quote(&shown(value)),
        Datum::Duration(_) => format!("duration({})", quote(&shown(value))),
        Datum::Timestamp(_) => format!("timestamp({})", quote(&shown(value))),
        Datum::List(list) => {
            format!("[{}]", list.iter().map(|item| literal(call, &item)).collect::<Result<Vec<_>, _>>()?.join(", "))
        }
        Datum::Map(map) => {
            let entries = map.iter().map(|(key, value)| Ok([literal(call, &key)?, literal(call, &value)?]));
            let mut entries = entries.collect::<Result<Vec<_>, EvalError>>()?;
            entries.sort();
            format!("{{{}}}", entries.iter().map(|entry| entry.join(":")).collect::<Vec<_>>().join(", "))
        }
        Datum::Optional(_) | Datum::Opaque(_) => {
            fail!("error during formatting: no formatting function for {}", value.type_name())
        }
        _ => shown(value),
    };
    call.meter.build(text.len()).map(|()| text)
}
