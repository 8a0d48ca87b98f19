//! Times protobuf against `serde_json` on one Pod, such as the output of `kubectl get --raw`.
//!
//! ```sh
//! cargo run -p skeg-scheme --profile profiling --example pod_speed -- FILE
//! ```
//!
//! Each figure is that of the fastest of many short batches, which other work on the machine does not disturb. It
//! includes dropping the result.

use std::hint::black_box;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Pod;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use skeg_codec::protobuf;
use skeg_schema::builtin::{Releases, TypeId};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Five fields of a Pod.
#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only filled")]
struct Slim {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only filled")]
struct Metadata {
    name: String,
    namespace: String,
    uid: String,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only filled")]
struct Spec {
    #[serde(rename = "nodeName")]
    node_name: Option<String>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "it is only filled")]
struct Status {
    phase: String,
}

fn main() -> Result<()> {
    let mut pod: Pod = serde_json::from_slice(&fs::read(env::args_os().nth(1).context("usage: pod_speed FILE")?)?)?;
    let id = Releases::Any.kind("v1", "Pod").context("Pod is not in the table")?;
    println!("{:40}{:>10}{:>10}", "", "JSON", "protobuf");
    time_reading::<Slim>("read five fields", &pod, id)?;
    for name in ["a Pod", "a Pod without managedFields"] {
        time_reading::<Pod>(&format!("read {name}"), &pod, id)?;
        compare(&format!("write {name}"), || serde_json::to_vec(&pod), || protobuf::to_vec(&pod, id));
        // Building and dropping the Rust value is what no format can save.
        println!("{:40}{:>10.1?}", format!("clone {name}"), time(|| pod.clone()));
        pod.metadata.managed_fields = None;
    }
    Ok(())
}

fn time_reading<T: DeserializeOwned>(name: &str, pod: &Pod, id: TypeId) -> Result<()> {
    let (json, message) = (serde_json::to_vec(pod)?, protobuf::to_vec(pod, id)?);
    protobuf::from_slice::<T>(&message, id)?;
    compare(name, || serde_json::from_slice::<T>(&json), || protobuf::from_slice::<T>(&message, id));
    Ok(())
}

fn compare<A, B>(name: &str, json: impl Fn() -> A, protobuf: impl Fn() -> B) {
    println!("{name:40}{:>10.1?}{:>10.1?}", time(json), time(protobuf));
}

fn time<T>(operation: impl Fn() -> T) -> Duration {
    const BATCH: u32 = 10;
    let batches = (0..1000).map(|_| {
        let start = Instant::now();
        (0..BATCH).for_each(|_| drop(black_box(operation())));
        start.elapsed() / BATCH
    });
    batches.min().unwrap_or_default()
}
