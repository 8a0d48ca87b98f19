//! As much of Kubernetes' protobuf as it takes to send Pods and check replies.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::check::{elements, meta};

const MAGIC: &[u8] = b"k8s\0";

/// The object in a body.
pub fn message(body: &[u8]) -> Result<&[u8]> {
    first(body.strip_prefix(MAGIC).context("the body is not Kubernetes protobuf")?, 2)
}

/// The items of a list, still unparsed.
pub fn items(body: &[u8]) -> Result<Vec<&[u8]>> {
    repeated(message(body)?, 2)
}

/// An object's identity, labels and annotations, in the form of JSON.
pub fn metadata(object: &[u8]) -> Result<Value> {
    let metadata = first(object, 1)?;
    let map = |tag| -> Result<Value> {
        repeated(metadata, tag)?.into_iter().map(|entry| Ok((text(entry, 1)?, text(entry, 2)?))).collect()
    };
    Ok(json!({
        "name": text(metadata, 1)?,
        "uid": text(metadata, 5)?,
        "resourceVersion": text(metadata, 6)?,
        "labels": map(11)?,
        "annotations": map(12)?,
    }))
}

/// A Pod's [`metadata`], images and plain variables, in the form of JSON.
pub fn pod(pod: &[u8]) -> Result<Value> {
    let variable = |message| {
        Ok(match text(message, 2) {
            Ok("") | Err(_) => json!({"name": text(message, 1)?}),
            Ok(value) => json!({"name": text(message, 1)?, "value": value}),
        })
    };
    let container = |message| {
        let env = repeated(message, 7)?.into_iter().map(variable).collect::<Result<Value>>()?;
        Ok(json!({"name": text(message, 1)?, "image": text(message, 2)?, "env": env}))
    };
    let containers = repeated(first(pod, 2)?, 2)?.into_iter().map(container).collect::<Result<Value>>()?;
    Ok(json!({"metadata": metadata(pod)?, "spec": {"containers": containers}}))
}

/// The part of a JSON Pod that [`pod`] decodes.
pub fn pod_view(pod: &Value) -> Value {
    let only = |object: &Value, keys: &[&str]| -> Value {
        keys.iter().filter_map(|&key| Some((key, object.get(key)?.clone()))).collect()
    };
    let container = |container: &Value| {
        let env: Value = elements(&container["env"]).map(|variable| only(variable, &["name", "value"])).collect();
        json!({"name": container["name"], "image": container["image"], "env": env})
    };
    json!({
        "metadata": only(&pod["metadata"], &["name", "uid", "resourceVersion", "labels", "annotations"]),
        "spec": {"containers": elements(&pod["spec"]["containers"]).map(container).collect::<Value>()},
    })
}

/// The body for a Pod with the name, labels and annotations of `pod`, and the spec of the Pod in the body `template`.
pub fn pod_body(pod: &Value, template: &[u8]) -> Result<Vec<u8>> {
    let pair = |one: &str, other: &str| [field(1, one.as_bytes()), field(2, other.as_bytes())].concat();
    let mut metadata = field(1, meta(pod, "name")?.as_bytes());
    for (tag, name) in [(11, "labels"), (12, "annotations")] {
        for (key, value) in pod["metadata"][name].as_object().into_iter().flatten() {
            metadata.extend(field(tag, &pair(key, value.as_str().context("a value is not text")?)));
        }
    }
    let message = [field(1, &metadata), field(2, first(message(template)?, 2)?)].concat();
    Ok([MAGIC, &field(1, &pair("v1", "Pod")), &field(2, &message)].concat())
}

/// The paths in an OpenAPI v2 document.
pub fn openapi_paths(document: &[u8]) -> Result<HashSet<&str>> {
    repeated(first(document, 8)?, 2)?.into_iter().map(|path| text(path, 1)).collect()
}

/// A length-delimited field, whose `tag` is below 16.
fn field(tag: u8, content: &[u8]) -> Vec<u8> {
    let (mut bytes, mut length) = (vec![tag << 3 | 2], content.len());
    while length >= 0x80 {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    [&bytes, &[length as u8][..], content].concat()
}

fn text(message: &[u8], tag: u64) -> Result<&str> {
    Ok(str::from_utf8(first(message, tag)?)?)
}

fn first(message: &[u8], tag: u64) -> Result<&[u8]> {
    repeated(message, tag)?.first().copied().with_context(|| format!("protobuf field {tag} is missing"))
}

/// Every length-delimited field numbered `tag`.
fn repeated(mut message: &[u8], tag: u64) -> Result<Vec<&[u8]>> {
    let mut found = Vec::new();
    while !message.is_empty() {
        let (key, value) = (varint(&mut message)?, varint(&mut message)?);
        match key & 7 {
            0 => {}
            2 => {
                let field = message.split_off(..value as usize).context("truncated protobuf field")?;
                found.extend((key >> 3 == tag).then_some(field));
            }
            other => bail!("unexpected protobuf wire type {other}"),
        }
    }
    Ok(found)
}

fn varint(bytes: &mut &[u8]) -> Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = *bytes.split_off_first().context("truncated protobuf varint")?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    bail!("overlong protobuf varint")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_must_be_whole() {
        let list = b"k8s\0\x12\x06\x12\x01a\x12\x01b";
        assert_eq!(items(list).unwrap(), [b"a", b"b"]);
        assert!(items(&list[..list.len() - 1]).is_err());
        assert!(items(b"{}").is_err());
    }
}
