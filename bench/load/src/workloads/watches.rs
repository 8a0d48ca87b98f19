//! Watching the Pods.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::patches::merge_patches;
use crate::call::{Call, Reply};
use crate::check::all_have;
use crate::client::PATIENCE;
use crate::meter::{Report, Usage};
use crate::model::Pod;
use crate::run::{IN_FLIGHT, Run};
use crate::watch::Watcher;

/// 200 watchers of all Pods, each on a connection of its own.
/// One operation is one event at one watcher, and its latency runs from the sending of the update.
pub async fn fan_out(run: &mut Run) -> Result<Report> {
    let version = run.settle().await?;
    let targets = run.picks(run.scaled(500), run.pods.len());
    let (changes, calls) = merge_patches(run, &targets);
    // For each position in the stream, the different lines that watchers got there.
    let seen: Arc<[Mutex<Vec<Vec<u8>>>]> = targets.iter().map(|_| Mutex::default()).collect();
    let mut watchers = JoinSet::new();
    for _ in 0..200 {
        let mut watcher = Watcher::open(run.client.another().await?, Call::get(&run.pods_path()), &version).await?;
        let seen = seen.clone();
        watchers.spawn(async move {
            let mut arrivals = Vec::with_capacity(seen.len());
            for lines in seen.iter() {
                let line = watcher.next().await?;
                arrivals.push(Instant::now());
                let mut lines = lines.lock().expect("no watcher panics");
                if !lines.iter().any(|known| known == line) {
                    lines.push(line.to_vec());
                }
            }
            Ok((watcher, arrivals))
        });
    }
    // One update at a time, so that the right order is known.
    let (replies, arrivals, usage) = update(run, calls, 1, watchers).await?;

    for (at, &target) in targets.iter().enumerate() {
        let object = run.pods[target].changed(&changes[at], &replies[at])?;
        for line in seen[at].lock().expect("no watcher panics").iter() {
            check_event(line, "MODIFIED", &object)?;
        }
    }
    let lags = arrivals.iter().flat_map(|arrivals| arrivals.iter().zip(&replies).map(|(at, reply)| *at - reply.sent));
    Ok(usage.report(lags.collect()))
}

/// 2,000 watchers that each select a Pod of their own, half of which are then updated.
/// One operation is one update, until its event arrives.
pub async fn selectors(run: &mut Run) -> Result<Report> {
    // kube-apiserver allows 100 streams on a connection.
    const PER_CONNECTION: usize = 50;
    let (version, count) = (run.settle().await?, run.scaled(2000).min(run.pods.len()));
    let (mut client, mut watchers, mut unconcerned) = (run.client.clone(), JoinSet::new(), Vec::new());
    let (mut expected, mut calls) = (Vec::new(), Vec::new());
    for (index, pod) in run.pods[..count].iter().enumerate() {
        if index % PER_CONNECTION == 0 {
            client = client.another().await?;
        }
        let label = run.unique(&index.to_string());
        let (parameter, selector, event_type) = selector(index, pod, &label);
        let list = Call::get(&run.pods_path()).query(parameter, &selector);
        let mut watcher = Watcher::open(client.clone(), list, &version).await?;
        if index >= count.div_ceil(2) {
            unconcerned.push(watcher);
            continue;
        }
        watchers.spawn(async move {
            let line = watcher.next().await?.to_vec();
            Ok((watcher, (index, line, Instant::now())))
        });
        let change = json!({"metadata": {"labels": {label: "true"}}});
        calls.push(Call::merge_patch(&run.pod_path(index), &change));
        expected.push((change, event_type));
    }
    run.quiet().await?;
    let (replies, events, usage) = update(run, calls, IN_FLIGHT, watchers).await?;

    close(unconcerned).await?;
    for (index, line, _) in &events {
        let (change, event_type) = &expected[*index];
        check_event(line, event_type, &run.pods[*index].changed(change, &replies[*index])?)?;
    }
    Ok(usage.report(events.iter().map(|(index, _, at)| *at - replies[*index].sent).collect()))
}

/// One of five ways to select `pod` once it has `label`, and the type of the event when it gets it.
fn selector(index: usize, pod: &Pod, label: &str) -> (&'static str, String, &'static str) {
    const APP: &str = "app.kubernetes.io/name";
    let app = pod.name.split('-').next().unwrap_or_default();
    match index % 5 {
        0 => ("fieldSelector", format!("metadata.name={}", pod.name), "MODIFIED"),
        1 => ("labelSelector", format!("{APP}={app}"), "MODIFIED"),
        2 => ("labelSelector", format!("shard={},tier!=none,{APP}={app}", pod.shard), "MODIFIED"),
        3 => ("labelSelector", format!("{APP} in ({app},{app}-canary)"), "MODIFIED"),
        _ => ("labelSelector", label.into(), "ADDED"),
    }
}

/// Times the calls until all the `watchers` have their events.
async fn update<T: 'static>(
    run: &Run,
    calls: Vec<Call>,
    in_flight: usize,
    watchers: JoinSet<Result<(Watcher, T)>>,
) -> Result<(Vec<Reply>, Vec<T>, Usage)> {
    let work = async {
        let replies = run.client.send_all(calls, in_flight).await?;
        all_have(&replies, 200)?;
        Ok((replies, timeout(PATIENCE, watchers.join_all()).await.context("events were lost")?))
    };
    let ((replies, finished), usage) = run.measure(work).await?;
    let (watchers, outputs) = finished.into_iter().collect::<Result<_>>()?;
    close(watchers).await?;
    Ok((replies, outputs, usage))
}

async fn close(watchers: Vec<Watcher>) -> Result<()> {
    JoinSet::from_iter(watchers.into_iter().map(Watcher::close)).join_all().await.into_iter().collect()
}

fn check_event(line: &[u8], event_type: &str, object: &Value) -> Result<()> {
    let event: Value = serde_json::from_slice(line).context("an event is not JSON")?;
    ensure!(event == json!({"type": event_type, "object": object}), "an event was lost, reordered or altered");
    Ok(())
}
