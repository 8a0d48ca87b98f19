//! The keys of `fieldsV1`, each a step from a value to one of its parts: `f:name` to a member, `k:{"port":80}` to an
//! item of a keyed list, and `v:"text"` to an item of a set. Two steps are the same if their text is.

use itertools::Itertools;
use skeg_core::{Str, Value};
use skeg_schema::{List, ListKind};

/// Room for most steps to items.
const USUAL_LEN: usize = 64;

/// The step to the member called `name`.
#[inline]
pub(crate) fn member(name: &str) -> Str {
    let mut step = Str::const_new("f:");
    step.push_str(name);
    step
}

/// The name of the member that `step` leads to, if it leads to one.
pub(crate) fn member_name(step: &str) -> Option<&str> {
    step.strip_prefix("f:")
}

/// The step to an item of `list`.
pub(crate) fn item(item: &Value, list: &List) -> Str {
    let mut step = String::with_capacity(USUAL_LEN);
    if list.kind == ListKind::Set {
        step.push_str("v:");
        push_json(&mut step, item);
    } else {
        step.push_str("k:{");
        for (position, (name, value)) in keys(item, list).enumerate() {
            if position > 0 {
                step.push(',');
            }
            push_quoted(&mut step, name);
            step.push(':');
            push_json(&mut step, value);
        }
        step.push('}');
    }
    step.into()
}

/// The fields that identify an item of a keyed list, in order of their names. Defaults fill in for missing ones.
pub(crate) fn keys<'a>(item: &'a Value, list: &'a List) -> impl Iterator<Item = (&'a Str, &'a Value)> {
    let names = if let ListKind::Keyed(names) = &list.kind { &names[..] } else { &[] };
    let in_order = std::iter::successors(names.iter().min(), |last| names.iter().filter(|name| name > last).min());
    in_order.filter_map(|name| Some((name, item.get(name).or_else(|| list.items.member(name)?.default.as_deref())?)))
}

/// The steps to `items`, each with its item, in order of the steps. Items with the same key stay in their order.
pub(crate) fn items<'a>(items: &'a [Value], list: &List) -> Vec<(Str, &'a Value)> {
    let mut steps: Vec<_> = items.iter().map(|value| (item(value, list), value)).collect();
    steps.sort_by(|a, b| a.0.cmp(&b.0));
    steps
}

/// A step as a client wrote it.
pub(crate) enum Written {
    /// It means this.
    Step(Str),
    /// It is of a kind that a later release may define.
    Unknown,
    Garbled,
}

/// Reads a step whose JSON may be spaced, ordered or escaped in any way.
pub(crate) fn read(text: &str) -> Written {
    let json = |text| serde_json::from_str::<Value>(text).ok();
    let canonical = |kind, value: Value| format!("{kind}:{}", go_json(&value)).into();
    let step = match text.split_once(':') {
        Some(("f", _)) => Some(text.into()),
        Some(("k", keys)) => json(keys).filter(|keys| keys.as_map().is_some()).map(|keys| canonical('k', keys)),
        Some(("v", value)) => json(value).map(|value| canonical('v', value)),
        Some(("i", index)) => index.parse().ok().map(|index| canonical('i', Value::Int(index))),
        Some((kind, _)) if kind.len() == 1 => return Written::Unknown,
        _ => None,
    };
    step.map_or(Written::Garbled, Written::Step)
}

/// The step as messages show it: `.name`, `[port=80]` or `[="text"]`.
pub(crate) fn describe(step: &str) -> String {
    let (kind, rest) = step.split_once(':').unwrap_or_default();
    let value = || serde_json::from_str::<Value>(rest).unwrap_or_default();
    match kind {
        "f" => format!(".{rest}"),
        "k" => format!("[{}]", value().members().iter().map(|(name, key)| format!("{name}={key}")).format(",")),
        "v" => format!("[={}]", value()),
        _ => format!("[{rest}]"),
    }
}

/// JSON as Go writes it, with the characters that matter to HTML escaped.
pub(crate) fn go_json(value: &Value) -> String {
    let escapes =
        [('<', r"\u003c"), ('>', r"\u003e"), ('&', r"\u0026"), ('\u{2028}', r"\u2028"), ('\u{2029}', r"\u2029")];
    escapes.into_iter().fold(
        value.to_string(),
        |json, (plain, escaped)| {
            if json.contains(plain) { json.replace(plain, escaped) } else { json }
        },
    )
}

fn push_json(step: &mut String, value: &Value) {
    match value {
        Value::String(text) => push_quoted(step, text),
        Value::Int(number) => step.push_str(itoa::Buffer::new().format(*number)),
        other => step.push_str(&go_json(other)),
    }
}

fn push_quoted(step: &mut String, text: &str) {
    let is_plain = |byte| matches!(byte, b' '..=b'~') & !matches!(byte, b'"' | b'\\' | b'<' | b'>' | b'&');
    // Without an early exit, the loop has no branches.
    if text.bytes().fold(true, |plain, byte| plain & is_plain(byte)) {
        step.extend(["\"", text, "\""]);
    } else {
        step.push_str(&go_json(&text.into()));
    }
}
