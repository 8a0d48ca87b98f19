//! Creating, getting and deleting Pods.

use anyhow::{Context, Result, ensure};
use hyper::Method;
use serde_json::{Value, json};

use crate::call::{Call, JSON, PROTOBUF};
use crate::check::{self, elements, meta};
use crate::meter::Report;
use crate::model::{ListChecker, Pod};
use crate::objects::pod::{pod, pod_defaults};
use crate::protobuf;
use crate::run::{IN_FLIGHT, Run, core_path};

pub const COUNT: usize = 10_000;

/// Creates the Pods that other workloads use.
pub async fn create(run: &mut Run) -> Result<Report> {
    let (pods, report) = create_in(run, &run.namespace, run.scaled(COUNT), IN_FLIGHT, as_json).await?;
    run.pods = pods;
    Ok(report)
}

pub async fn create_serial(run: &Run) -> Result<Report> {
    Ok(create_in(run, &run.own_namespace("serial").await?, run.scaled(1000), 1, as_json).await?.1)
}

pub async fn create_yaml(run: &Run) -> Result<Report> {
    let as_yaml = |path: &str, pod: &Value| {
        Ok(Call::new(Method::POST, path).body("application/yaml", serde_saphyr::to_string(pod)?))
    };
    Ok(create_in(run, &run.own_namespace("yaml").await?, run.scaled(1000), IN_FLIGHT, as_yaml).await?.1)
}

pub fn as_json(path: &str, pod: &Value) -> Result<Call> {
    Ok(Call::post(path, pod))
}

pub async fn create_in(
    run: &Run,
    namespace: &str,
    count: usize,
    in_flight: usize,
    call: impl Fn(&str, &Value) -> Result<Call>,
) -> Result<(Vec<Pod>, Report)> {
    let (path, pod) = (core_path(namespace, "pods"), |index| pod(run.seed, index));
    run.expect_invalid(&path, pod(0), "/spec/containers/1/volumeMounts/0/name", "absent".into()).await?;
    let calls = (0..count).map(|index| call(&path, &pod(index))).collect::<Result<_>>()?;
    let (replies, report) = run.timed(calls, in_flight).await?;
    let (defaults, mut pods) = (pod_defaults(), Vec::new());
    for (index, reply) in replies.iter().enumerate() {
        check::created(&reply.json(201)?, &pod(index), &defaults)?;
        pods.push(Pod::parse(reply.body(201)?)?);
    }
    Ok((pods, report))
}

/// The Pods differ in their metadata. Their spec is the server's own encoding of one that was sent as JSON.
pub async fn create_protobuf(run: &Run) -> Result<Report> {
    let (path, first) = (core_path(&run.own_namespace("proto").await?, "pods"), pod(run.seed, 0));
    let template = run.client.send(&Call::post(&path, &first).dry_run().accept(PROTOBUF)).await?;
    let variant = |index| json!({"metadata": pod(run.seed, index)["metadata"], "spec": first["spec"]});
    let sent: Vec<_> = (0..run.scaled(1000)).map(variant).collect();
    let mut calls = Vec::new();
    for pod in &sent {
        let body = protobuf::pod_body(pod, template.body(201)?)?;
        calls.push(Call::new(Method::POST, &path).body(PROTOBUF, body).accept(PROTOBUF));
    }
    let (replies, report) = run.timed(calls, IN_FLIGHT).await?;

    let stored = run.client.send(&Call::get(&path)).await?.json(200)?;
    check::listed(elements(&stored["items"]), &sent)?;
    let answered = replies.iter().map(|reply| protobuf::pod(protobuf::message(reply.body(201)?)?));
    check::listed(elements(&stored["items"]), &answered.collect::<Result<Vec<_>>>()?)?;
    Ok(report)
}

pub async fn get(run: &Run) -> Result<Report> {
    let picks = run.picks(run.scaled(10_000), run.pods.len());
    let calls = picks.iter().map(|&index| Call::get(&run.pod_path(index))).collect();
    let (replies, report) = run.timed(calls, IN_FLIGHT).await?;
    for (reply, pod) in replies.iter().zip(picks.iter().map(|&index| &run.pods[index])) {
        ensure!(reply.json(200)? == pod.value(), "Pod {} differs from its last write", pod.name);
    }
    Ok(report)
}

pub async fn delete(run: &mut Run) -> Result<Report> {
    let keep = run.pods.len().saturating_sub(run.scaled(2000));
    ensure!(!run.pods.is_empty(), "no Pods are left");
    let calls = (keep..run.pods.len()).map(|index| Call::delete(&run.pod_path(index))).collect();
    let (replies, report) = run.timed(calls, IN_FLIGHT).await?;
    for (reply, pod) in replies.iter().zip(run.pods.split_off(keep)) {
        ensure!(meta(&reply.json(200)?, "uid")? == meta(&pod.value(), "uid")?, "{} was not deleted", pod.name);
    }
    let list = run.client.send(&Call::get(&run.pods_path())).await?;
    ListChecker::new(JSON).check(&[list.body(200)?], run.pods.iter()).context("listing the Pods that are left")?;
    Ok(report)
}
