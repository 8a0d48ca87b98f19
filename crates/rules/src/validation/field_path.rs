//! A rule's `fieldPath`, such as `.labels['app.kubernetes.io/name']`.

use skeg_schema::{Schema, Shape};

/// The path as errors spell it, such as `.labels[app]`, if it leads through the fields and maps of `schema`.
pub(super) fn resolve(mut path: &str, mut schema: &Schema) -> Option<String> {
    let mut resolved = String::new();
    while !path.is_empty() {
        let name;
        (name, path) = match path.strip_prefix("['") {
            Some(rest) => quoted(rest)?,
            None => {
                let rest = path.strip_prefix('.').filter(|rest| !rest.is_empty())?;
                let end = rest.find(['.', '[', ']']).map_or(rest.len(), |end| end.max(1));
                (rest[..end].to_owned(), &rest[end..])
            }
        };
        match &schema.declared().shape {
            Shape::Struct(definition) => {
                schema = &definition.field(&name)?.schema;
                resolved.extend([".", &name]);
            }
            Shape::Map(map) => {
                schema = &map.values;
                resolved.extend(["[", &name, "]"]);
            }
            _ => return None,
        }
    }
    Some(resolved)
}

/// The name before the closing `']`, and what follows that.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut name, mut rest) = (String::new(), text.chars());
    loop {
        name.push(match rest.next()? {
            '\'' => return Some((name, rest.as_str().strip_prefix(']')?)),
            '\\' => b"\x07\x08\x0c\n\r\t\x0b'\\"["abfnrtv'\\".find(rest.next()?)?].into(),
            plain => plain,
        });
    }
}
