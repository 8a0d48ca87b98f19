//! Where the parts of a JSON text begin and end. Only decoding judges whether the text is well formed.

use serde::de::DeserializeOwned;

use super::scan::Scan;

/// How many bytes of white space and punctuation come before the next key or value.
pub(super) fn separators(json: &[u8]) -> usize {
    json.iter().take_while(|byte| byte.is_ascii_whitespace() || matches!(byte, b',' | b':')).count()
}

/// A position in a text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    json: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(json: &'a [u8]) -> Self {
        Self { json, at: separators(json) }
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        &self.json[self.at..]
    }

    /// Steps into the object or the list that begins here with `bracket`.
    pub(super) fn enter(mut self, bracket: u8) -> Option<Self> {
        self.at += 1 + separators(self.rest().strip_prefix(&[bracket])?);
        Some(self)
    }

    /// Passes a key or a value. `None` at the end of the enclosing one.
    pub(super) fn pass(&mut self) -> Option<&'a [u8]> {
        let length = Scan::default().length(self.rest()).filter(|length| *length > 0)?;
        let (passed, after) = self.rest().split_at(length);
        self.at += length + separators(after);
        Some(passed)
    }

    /// Goes to the member of this object whose key, with its quotes, is `key`.
    fn member(self, key: &[u8]) -> Option<Self> {
        let mut members = self.enter(b'{')?;
        while !members.rest().starts_with(key) {
            members.pass()?;
            members.pass()?;
        }
        Some(members)
    }

    /// Goes to the value of that member.
    pub(super) fn value_of(self, key: &[u8]) -> Option<Self> {
        let mut member = self.member(key)?;
        member.pass().map(|_| member)
    }
}

/// A copy of an object that lacks `metadata.managedFields`.
pub(super) fn without_managed_fields(json: &[u8]) -> Vec<u8> {
    let cut = || {
        let member = Cursor::new(json).value_of(br#""metadata""#)?.member(br#""managedFields""#)?;
        let mut next = member;
        next.pass()?;
        next.pass()?;
        let before = json[..member.at].trim_ascii_end();
        let is_last = next.rest().starts_with(b"}");
        Some([before.strip_suffix(b",").filter(|_| is_last).unwrap_or(before), next.rest()].concat())
    };
    cut().unwrap_or_else(|| json.to_vec())
}

/// Decodes `json`, or says which field is wrong and how.
pub(crate) fn decode<T: DeserializeOwned>(json: &[u8]) -> Result<T, String> {
    let text = str::from_utf8(json).map_err(|error| error.to_string())?;
    serde_json::from_str(text).map_err(|error| describe(json, &error))
}

fn describe(json: &[u8], error: &serde_json::Error) -> String {
    let message = error.to_string();
    let problem = redact(message.rsplit_once(" at line ").map_or(&message, |(problem, _)| problem));
    let lines = json.split_inclusive(|byte| *byte == b'\n').take(error.line().saturating_sub(1));
    match path_to(json, lines.map(<[u8]>::len).sum::<usize>() + error.column()).as_str() {
        "" => problem,
        path => format!("{}: {problem}", path.trim_start_matches('.')),
    }
}

/// serde quotes a value that does not fit, and it may be a secret.
pub(super) fn redact(problem: &str) -> String {
    let quotes_value = problem.contains("invalid type: ") || problem.contains("invalid value: ");
    match (problem.find(['"', '`']), problem.rfind(", expected ")) {
        (Some(start), Some(end)) if quotes_value && start < end => {
            [problem[..start].trim_end(), &problem[end..]].concat()
        }
        _ => problem.into(),
    }
}

/// The path of the innermost value that holds the byte before `offset`.
fn path_to(json: &[u8], offset: usize) -> String {
    let step = |value: Cursor<'_>| {
        let keyed = value.rest().starts_with(b"{");
        let mut parts = value.enter(if keyed { b'{' } else { b'[' })?;
        let mut index = 0;
        loop {
            let key = if keyed { parts.pass()? } else { b"" };
            let start = parts.at;
            if offset <= start + parts.pass()?.len() {
                let key = String::from_utf8_lossy(key);
                let name = if keyed { format!(".{}", key.trim_matches('"')) } else { format!("[{index}]") };
                // A list or an object of the wrong type is reported before its first byte is taken.
                return (start <= offset).then_some((name, start));
            }
            index += 1;
        }
    };
    let (mut path, mut value) = (String::new(), Cursor::new(json));
    while let Some((name, at)) = step(value) {
        path += &name;
        value.at = at;
    }
    path
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn only_the_objects_own_managed_fields_are_cut() {
        let foreign = r#"{"a":{"metadata":{"managedFields":1}},"metadata":{"labels":{"managedFields":"x"}}}"#;
        for (object, expected) in [
            (r#"{"metadata":{"managedFields":[{}]}}"#, r#"{"metadata":{}}"#),
            (r#"{"metadata":{"a":1,"managedFields":[]},"b":2}"#, r#"{"metadata":{"a":1},"b":2}"#),
            (r#"{"metadata":{"a":1,"managedFields":null,"b":2}}"#, r#"{"metadata":{"a":1,"b":2}}"#),
            (r#" { "metadata" : { "a": 1 , "managedFields" : [ ] } }"#, r#" { "metadata" : { "a": 1 } }"#),
            (foreign, foreign),
            (r#"{"metadata":{"managedFields":["#, r#"{"metadata":{"managedFields":["#),
        ] {
            assert_eq!(str::from_utf8(&without_managed_fields(object.as_bytes())), Ok(expected));
        }
    }

    #[test]
    fn an_error_names_the_field_and_not_its_value() {
        for (json, expected) in [
            (r#"{"a":[1],"b":[2,"hunter2"]}"#, "b[1]: invalid type: string, expected u8"),
            ("{\n \"a\": [\n  500\n ]\n}", "a[0]: invalid value: integer, expected u8"),
            (r#"{"a":{"b":1}}"#, "a: invalid type: map, expected a sequence"),
            ("[]", "invalid type: sequence, expected a map"),
        ] {
            assert_eq!(decode::<BTreeMap<String, Vec<u8>>>(json.as_bytes()).unwrap_err(), expected);
        }
    }
}
