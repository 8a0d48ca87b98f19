//! What the server has acknowledged. Every later read must agree with it.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::call::{PROTOBUF, Reply};
use crate::check::{contains, meta};
use crate::protobuf;

/// A Pod as its last write returned it.
pub struct Pod {
    pub name: String,
    pub shard: String,
    pub version: u64,
    pub json: Vec<u8>,
}

impl Pod {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let pod: Value = serde_json::from_slice(json)?;
        Ok(Self {
            name: meta(&pod, "name")?.to_owned(),
            shard: pod["metadata"]["labels"]["shard"].as_str().context("the label shard is gone")?.to_owned(),
            version: meta(&pod, "resourceVersion")?.parse().context("the resourceVersion is not a number")?,
            json: json.to_vec(),
        })
    }

    pub fn value(&self) -> Value {
        serde_json::from_slice(&self.json).expect("it was parsed before")
    }

    /// Checks and records the reply to a write. A `change` has some of the metadata, and the whole spec or none of it.
    pub fn changed(&mut self, change: &Value, reply: &Reply) -> Result<Value> {
        let (before, after, pod) = (self.value(), reply.json(200)?, Self::parse(reply.body(200)?)?);
        contains(&after, change)?;
        ensure!(after["spec"] == *change.get("spec").unwrap_or(&before["spec"]), "a write changed too much");
        ensure!(meta(&after, "uid")? == meta(&before, "uid")?, "a write changed the uid");
        ensure!(pod.shard == self.shard, "a write changed another label");
        ensure!(pod.version > self.version, "a write did not raise the resourceVersion");
        *self = pod;
        Ok(after)
    }
}

/// Checks lists of Pods while the Pods do not change.
pub struct ListChecker<'a> {
    protobuf: bool,
    /// Encoded items that passed already, and their names.
    passed: HashMap<&'a [u8], &'a str>,
}

impl<'a> ListChecker<'a> {
    pub fn new(media_type: &str) -> Self {
        Self { protobuf: media_type == PROTOBUF, passed: HashMap::new() }
    }

    /// Fails unless the pages of a list hold exactly the `expected` Pods, in any order.
    pub fn check(&mut self, pages: &[&'a [u8]], expected: impl Iterator<Item = &'a Pod>) -> Result<()> {
        let items_of = if self.protobuf { protobuf::items } else { json_items };
        let items = pages.iter().map(|page| items_of(page)).collect::<Result<Vec<_>>>()?.concat();
        let mut expected: HashMap<_, _> = expected.map(|pod| (pod.name.as_str(), pod)).collect();
        ensure!(items.len() == expected.len(), "expected {} Pods, got {}", expected.len(), items.len());
        let mut take =
            |name: &str| expected.remove(name).with_context(|| format!("Pod {name} is unexpected or repeated"));
        for &item in &items {
            if let Some(name) = self.passed.get(item) {
                take(name)?;
                continue;
            }
            let got = if self.protobuf { protobuf::pod(item)? } else { serde_json::from_slice(item)? };
            let pod = take(meta(&got, "name")?)?;
            let want = if self.protobuf { protobuf::pod_view(&pod.value()) } else { pod.value() };
            let same = ["metadata", "spec", "status"].iter().all(|part| got[part] == want[part]);
            ensure!(same, "listed Pod {} differs from its last write", pod.name);
            self.passed.insert(item, &pod.name);
        }
        Ok(())
    }
}

fn json_items(body: &[u8]) -> Result<Vec<&[u8]>> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        items: Vec<&'a RawValue>,
    }
    let list: List = serde_json::from_slice(body).context("the body is not a list")?;
    Ok(list.items.into_iter().map(|item| item.get().as_bytes()).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::call::JSON;
    use crate::objects::pod::pod;

    #[test]
    fn lists_must_match_the_writes() {
        let stored = |index, version: &str| {
            let mut pod = pod(1, index);
            pod["metadata"]["resourceVersion"] = version.into();
            pod
        };
        let (a, b) = (stored(0, "5"), stored(1, "6"));
        let pods = [&a, &b].map(|pod| Pod::parse(pod.to_string().as_bytes()).unwrap());
        let passes = |items: Value| {
            let body = json!({"items": items}).to_string();
            ListChecker::new(JSON).check(&[body.as_bytes()], pods.iter()).is_ok()
        };
        assert!(passes(json!([b, a])));
        assert!(!passes(json!([a])), "missing");
        assert!(!passes(json!([a, a])), "repeated");
        assert!(!passes(json!([a, stored(1, "4")])), "stale");
        assert!(!passes(json!([a, stored(2, "6")])), "foreign");
    }
}
