//! Discovery and OpenAPI with 500 CRDs.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::call::{Call, Reply};
use crate::check::{contains, elements};
use crate::meter::Report;
use crate::objects::DEFINITIONS;
use crate::objects::gadget::{Gadget, PER_GROUP};
use crate::protobuf;
use crate::run::Run;

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
const OPENAPI_PROTOBUF: &str = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf";

fn gadgets(run: &Run) -> Vec<Gadget> {
    (0..run.scaled(500)).map(|index| Gadget { seed: run.seed, index }).collect()
}

/// One operation is one CRD. The clock runs until all are in discovery and the server is at rest.
pub async fn install(run: &Run) -> Result<Report> {
    let gadgets = gadgets(run);
    let calls = gadgets.iter().map(|gadget| Call::post(DEFINITIONS, &gadget.definition())).collect();
    let work = async {
        let replies = run.client.send_all(calls, 1).await?;
        run.quiet().await?;
        run.client.poll(&aggregated(), |reply| check_aggregated(&reply.bytes, &gadgets).is_ok()).await?;
        Ok(replies)
    };
    let (replies, usage) = run.measure(work).await?;
    replies.iter().zip(&gadgets).try_for_each(|(reply, gadget)| contains(&reply.json(201)?, &gadget.definition()))?;
    Ok(usage.report_replies(&replies))
}

pub async fn discovery(run: &Run) -> Result<Report> {
    read(run, aggregated(), 1000, check_aggregated).await
}

pub async fn discovery_changed(run: &Run) -> Result<Report> {
    change_and_read(run, 50, |_| aggregated(), check_aggregated).await
}

/// The older form, with one request for each group.
pub async fn discovery_by_group(run: &Run) -> Result<Report> {
    let call = |gadget: Gadget| Call::get(&format!("/apis/{}/v1", gadget.group()));
    read_groups(run, run.scaled(3000), call, |body, gadgets| {
        let list: Value = serde_json::from_slice(body)?;
        check_served(elements(&list["resources"]).map(|resource| &resource["name"]), gadgets)
    })
    .await
}

pub async fn openapi_v2(run: &Run) -> Result<Report> {
    read(run, Call::get("/openapi/v2"), 10, check_openapi).await
}

pub async fn openapi_v2_protobuf(run: &Run) -> Result<Report> {
    let call = Call::get("/openapi/v2").accept(OPENAPI_PROTOBUF).header("accept-encoding", "gzip");
    read(run, call, 20, |body, gadgets| {
        let mut document = Vec::new();
        GzDecoder::new(body).read_to_end(&mut document)?;
        let paths = protobuf::openapi_paths(&document)?;
        ensure!(gadgets.iter().all(|gadget| paths.contains(&*gadget.path("{namespace}"))), "a CRD has no path");
        Ok(())
    })
    .await
}

pub async fn openapi_v2_changed(run: &Run) -> Result<Report> {
    change_and_read(run, 3, |_| Call::get("/openapi/v2"), check_openapi).await
}

/// One operation is the document of one group.
pub async fn openapi_v3(run: &Run) -> Result<Report> {
    read_groups(run, run.scaled(500), group_document, check_openapi).await
}

pub async fn openapi_v3_changed(run: &Run) -> Result<Report> {
    change_and_read(run, 20, group_document, |body, gadgets| check_openapi(body, first_group(gadgets))).await
}

fn aggregated() -> Call {
    Call::get("/apis").accept(AGGREGATED)
}

fn group_document(gadget: Gadget) -> Call {
    Call::get(&format!("/openapi/v3/apis/{}/v1", gadget.group()))
}

fn first_group(gadgets: &[Gadget]) -> &[Gadget] {
    &gadgets[..gadgets.len().min(PER_GROUP)]
}

/// Fails unless a document describes these kinds.
type Check = fn(&[u8], &[Gadget]) -> Result<()>;

/// Waits until a document is up to date, which also has the server build it.
async fn warm(run: &Run, call: &Call, gadgets: &[Gadget], check: Check) -> Result<Reply> {
    run.client.poll(call, |reply| reply.body(200).and_then(|body| check(body, gadgets)).is_ok()).await
}

async fn read(run: &Run, call: Call, count: usize, check: Check) -> Result<Report> {
    let gadgets = gadgets(run);
    warm(run, &call, &gadgets, check).await?;
    run.quiet().await?;
    Ok(run.timed_read(call, count, |body| check(body, &gadgets)).await?.sized(gadgets.len()))
}

/// Reads the document of one group after another.
async fn read_groups(run: &Run, count: usize, call: fn(Gadget) -> Call, check: Check) -> Result<Report> {
    let gadgets = gadgets(run);
    for group in gadgets.chunks(PER_GROUP) {
        warm(run, &call(group[0]), group, check).await?;
    }
    run.quiet().await?;
    let groups = gadgets.chunks(PER_GROUP).cycle().take(count);
    let (replies, report) = run.timed(groups.clone().map(|group| call(group[0])).collect(), 1).await?;
    replies.iter().zip(groups).try_for_each(|(reply, group)| check(reply.body(200)?, group))?;
    Ok(report)
}

/// One operation is a change to a CRD, until a document shows it. Until then the server may answer 304.
async fn change_and_read(run: &Run, count: usize, call: fn(Gadget) -> Call, check: Check) -> Result<Report> {
    let (gadgets, mut rng) = (gadgets(run), run.rng("change"));
    let call = call(gadgets[0]);
    let mut etag = warm(run, &call, &gadgets, check).await?.etag;
    let words = (0..count).map(|_| rng.word(12));
    let changes: Vec<_> = words.map(|word| (gadgets[0].redefine(&word), word)).collect();
    run.quiet().await?;
    let step = async |at: usize| {
        let (change, word) = &changes[at];
        run.client.send(change).await?.body(200)?;
        let if_changed = call.clone().header("if-none-match", etag.as_deref().context("the document has no ETag")?);
        let reply = run.client.poll(&if_changed, |reply| reply.mentions(word)).await?;
        etag.clone_from(&reply.etag);
        Ok(reply)
    };
    let (replies, report) = run.timed_steps(count, step).await?;
    replies.iter().try_for_each(|reply| check(reply.body(200)?, &gadgets))?;
    Ok(report.sized(gadgets.len()))
}

fn check_aggregated(body: &[u8], gadgets: &[Gadget]) -> Result<()> {
    let list: Value = serde_json::from_slice(body)?;
    let resources = elements(&list["items"]).flat_map(|group| elements(&group["versions"][0]["resources"]));
    check_served(resources.map(|resource| &resource["resource"]), gadgets)
}

fn check_served<'a>(plurals: impl Iterator<Item = &'a Value>, gadgets: &[Gadget]) -> Result<()> {
    let plurals: HashSet<_> = plurals.filter_map(Value::as_str).collect();
    ensure!(gadgets.iter().all(|gadget| plurals.contains(&*gadget.plural())), "discovery lacks a CRD");
    Ok(())
}

fn check_openapi(body: &[u8], gadgets: &[Gadget]) -> Result<()> {
    #[derive(Deserialize)]
    struct Document {
        paths: HashMap<String, IgnoredAny>,
        #[serde(alias = "definitions")]
        components: Value,
    }
    let Document { paths, components } = serde_json::from_slice(body)?;
    let schemas = components.get("schemas").unwrap_or(&components);
    for gadget in gadgets {
        ensure!(paths.contains_key(&gadget.path("{namespace}")), "{} has no path", gadget.kind());
        let reversed = gadget.group().rsplit('.').collect::<Vec<_>>().join(".");
        let schema = &gadget.definition()["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        contains(&schemas[format!("{reversed}.v1.{}", gadget.kind())], schema).context(gadget.kind())?;
    }
    Ok(())
}
