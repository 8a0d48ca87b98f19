//! Listing the Pods, in each form.

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::call::{Call, JSON, Reply};
use crate::check::{self, elements};
use crate::meter::Report;
use crate::model::ListChecker;
use crate::protobuf;
use crate::run::Run;

const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io";
const METADATA: &str = "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io";
const METADATA_PROTOBUF: &str = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io";

pub async fn whole(run: &Run, accept: &'static str) -> Result<Report> {
    run.settle().await?;
    let (replies, report) = run.timed(vec![run.list(&run.pods_path()).accept(accept); 5], 1).await?;
    let mut checker = ListChecker::new(accept);
    for reply in &replies {
        checker.check(&[reply.body(200)?], run.pods.iter())?;
    }
    Ok(report.sized(run.pods.len()))
}

pub async fn selected(run: &Run) -> Result<Report> {
    run.settle().await?;
    let shards: Vec<_> = run.picks(10, run.pods.len()).into_iter().map(|index| &run.pods[index].shard).collect();
    let call = |shard| run.list(&run.pods_path()).query("labelSelector", &format!("shard={shard}"));
    let (replies, report) = run.timed(shards.iter().map(call).collect(), 1).await?;
    let mut checker = ListChecker::new(JSON);
    for (reply, shard) in replies.iter().zip(shards) {
        checker.check(&[reply.body(200)?], run.pods.iter().filter(|pod| pod.shard == *shard))?;
    }
    Ok(report.sized(run.pods.len()))
}

/// One operation is all the pages of a list.
pub async fn paged(run: &Run) -> Result<Report> {
    const PAGE: usize = 500;
    run.settle().await?;
    let page = Call::get(&run.pods_path()).query("limit", &PAGE.to_string());
    // kube-apiserver ignores a limit at version 0, but pages through its cache from any other.
    let version = run.newest_pod()?.version.to_string();
    let first = page.clone().query("resourceVersion", &version).query("resourceVersionMatch", "NotOlderThan");
    let list = async |_| {
        let mut pages = vec![run.client.send(&first).await?];
        while let Some(token) = continuation(&pages[pages.len() - 1])? {
            pages.push(run.client.send(&page.clone().query("continue", &token)).await?);
        }
        Ok(pages)
    };
    let (lists, report) = run.timed_steps(3, list).await?;
    let mut checker = ListChecker::new(JSON);
    for pages in &lists {
        ensure!(pages.len() >= run.pods.len().div_ceil(PAGE), "the pages are too long");
        checker.check(&pages.iter().map(|page| page.body(200)).collect::<Result<Vec<_>>>()?, run.pods.iter())?;
    }
    Ok(report.sized(run.pods.len()))
}

/// Finds the token without parsing the items, since the clock is running.
fn continuation(page: &Reply) -> Result<Option<String>> {
    const KEY: &[u8] = b"\"continue\":";
    let body = page.body(200)?;
    let Some(at) = memchr::memmem::find(body, KEY) else { return Ok(None) };
    let token = String::deserialize(&mut serde_json::Deserializer::from_slice(&body[at + KEY.len()..]))?;
    Ok(Some(token).filter(|token| !token.is_empty()))
}

pub async fn table(run: &Run) -> Result<Report> {
    metadata_as(run, TABLE, Value::clone, |body| {
        let mut table: Value = serde_json::from_slice(body)?;
        let object = |row: &mut Value| {
            let expected = [&row["object"]["metadata"]["name"], &json!("0/2"), &json!("Pending")];
            ensure!(elements(&row["cells"]).take(3).eq(expected), "a row has the cells {}", row["cells"]);
            Ok(row["object"].take())
        };
        table["rows"].as_array_mut().into_iter().flatten().map(object).collect()
    })
    .await
}

pub async fn metadata(run: &Run) -> Result<Report> {
    metadata_as(run, METADATA, Value::clone, |body| {
        Ok(serde_json::from_value(serde_json::from_slice::<Value>(body)?["items"].take())?)
    })
    .await
}

pub async fn metadata_protobuf(run: &Run) -> Result<Report> {
    metadata_as(run, METADATA_PROTOBUF, protobuf::pod_view, |body| {
        protobuf::items(body)?.into_iter().map(|item| Ok(json!({"metadata": protobuf::metadata(item)?}))).collect()
    })
    .await
}

/// Times a list whose `items` have the metadata of each Pod's `view`, and no more of it.
async fn metadata_as(
    run: &Run,
    accept: &'static str,
    view: fn(&Value) -> Value,
    items: fn(&[u8]) -> Result<Vec<Value>>,
) -> Result<Report> {
    run.settle().await?;
    let expected: Vec<_> = run.pods.iter().map(|pod| json!({"metadata": view(&pod.value())["metadata"]})).collect();
    let check = |body: &[u8]| {
        let items = items(body)?;
        ensure!(items.iter().all(|item| item.get("spec").is_none()), "an item has a spec");
        check::listed(items.iter(), &expected)
    };
    Ok(run.timed_read(run.list(&run.pods_path()).accept(accept), 3, check).await?.sized(run.pods.len()))
}
