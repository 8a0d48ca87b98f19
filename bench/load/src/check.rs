//! Checks on what the server returns. They run after the clock has stopped.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::call::Reply;

pub fn all_have(replies: &[Reply], status: u16) -> Result<()> {
    replies.iter().try_for_each(|reply| reply.body(status).map(drop))
}

/// Fails unless `actual` holds all of `expected`. Objects may have more fields; arrays may not be longer.
pub fn contains(actual: &Value, expected: &Value) -> Result<()> {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().try_for_each(|(key, value)| contains(&actual[key], value).with_context(|| key.clone()))
        }
        (Value::Array(got), Value::Array(want)) if got.len() == want.len() => {
            got.iter().zip(want).enumerate().try_for_each(|(i, (got, want))| contains(got, want).context(i))
        }
        _ if actual == expected => Ok(()),
        _ => bail!("expected {expected}, got {actual}"),
    }
}

/// A metadata field that must be a non-empty string.
pub fn meta<'a>(object: &'a Value, field: &str) -> Result<&'a str> {
    object["metadata"][field].as_str().filter(|s| !s.is_empty()).with_context(|| format!("no metadata.{field}"))
}

/// Checks a newly created object: what was sent, the defaults, and the server's own metadata.
pub fn created(actual: &Value, sent: &Value, defaults: &Value) -> Result<()> {
    contains(actual, sent)?;
    contains(actual, defaults)?;
    for field in ["uid", "resourceVersion", "creationTimestamp"] {
        meta(actual, field)?;
    }
    ensure!(actual["metadata"]["managedFields"][0]["manager"] == "kubeload", "no managedFields for kubeload");
    Ok(())
}

/// The elements of an array, of which anything else has none.
pub fn elements(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

/// Fails unless each of `expected` is contained in the one of `items` that has its name, and there are no others.
pub fn listed<'a>(items: impl Iterator<Item = &'a Value>, expected: &[Value]) -> Result<()> {
    let by_name = expected.iter().map(|object| Ok((meta(object, "name")?, object)));
    let mut expected = by_name.collect::<Result<HashMap<_, _>>>()?;
    for item in items {
        let name = meta(item, "name")?;
        let wanted = expected.remove(name).with_context(|| format!("{name} is unexpected or repeated"))?;
        contains(item, wanted).context(name.to_owned())?;
    }
    ensure!(expected.is_empty(), "{} objects are missing", expected.len());
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn contains_allows_only_extra_fields() {
        let expected = json!({"a": [{"b": 1}]});
        assert!(contains(&json!({"a": [{"b": 1, "c": 2}], "d": 3}), &expected).is_ok());
        for wrong in [json!({}), json!({"a": []}), json!({"a": [{"b": 2}]}), json!({"a": [{"b": 1}, {}]})] {
            assert!(contains(&wrong, &expected).is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_list_has_each_object_once() {
        let [a, b] = ["a", "b"].map(|name| json!({"metadata": {"name": name}}));
        let passes = |items: &[&Value]| listed(items.iter().copied(), &[a.clone(), b.clone()]).is_ok();
        assert!(passes(&[&b, &a]));
        assert!(!passes(&[&a]) && !passes(&[&a, &a]) && !passes(&[&a, &b, &b]));
    }
}
