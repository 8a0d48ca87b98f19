//! What the workloads of one run share.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tokio::time::sleep;

use crate::Options;
use crate::call::{Call, Reply};
use crate::check::{self, meta};
use crate::client::{Client, PATIENCE};
use crate::kubeconfig::Kubeconfig;
use crate::meter::{self, Report, Usage};
use crate::model::Pod;
use crate::objects::{DEFINITIONS, named};
use crate::random::Rng;
use crate::workloads::Tenants;

pub const IN_FLIGHT: usize = 32;

pub struct Run {
    pub options: Options,
    pub seed: u64,
    pub client: Client,
    pub namespace: String,
    /// The workloads that have begun.
    pub history: Vec<String>,
    pub pods: Vec<Pod>,
    pub tenants: Tenants,
}

impl Run {
    pub async fn start(options: Options) -> Result<Self> {
        ensure!(options.scale > 0.0 && options.scale <= 10.0, "--scale must be above 0 and at most 10");
        let client = Client::connect(Kubeconfig::load(&options.kubeconfig)?.endpoint()?).await?;
        let (seed, (history, pods, tenants)) = (options.seed, Default::default());
        let run = Self { options, seed, client, namespace: format!("kubeload-{seed}"), history, pods, tenants };
        run.create_namespace(&run.namespace).await?;
        Ok(run)
    }

    pub fn scaled(&self, count: usize) -> usize {
        ((count as f64 * self.options.scale).round() as usize).max(1)
    }

    /// How often a workload has begun.
    pub fn times(&self, workload: &str) -> usize {
        self.history.iter().filter(|name| *name == workload).count()
    }

    /// A word that no other workload of this run gets, nor this one when it is repeated.
    pub fn unique(&self, label: &str) -> String {
        format!("{}-{label}-{}", self.namespace, self.history.len())
    }

    pub fn rng(&self, stream: &str) -> Rng {
        Rng::new(self.seed, stream, self.history.len())
    }

    /// `count` random numbers below `bound`.
    pub fn picks(&self, count: usize, bound: usize) -> Vec<usize> {
        let mut rng = self.rng("pick");
        (0..count).map(|_| rng.below(bound as u64) as usize).collect()
    }

    pub fn pods_path(&self) -> String {
        core_path(&self.namespace, "pods")
    }

    pub fn pod_path(&self, index: usize) -> String {
        format!("{}/{}", self.pods_path(), self.pods[index].name)
    }

    /// A list that is consistent, unless `--cached-lists` lets it be stale.
    pub fn list(&self, path: &str) -> Call {
        let call = Call::get(path);
        if self.options.cached_lists { call.query("resourceVersion", "0") } else { call }
    }

    pub async fn measure<T>(&self, work: impl Future<Output = Result<T>>) -> Result<(T, Usage)> {
        meter::measure(&self.options.pids, work).await
    }

    /// Each call is one operation.
    pub async fn timed(&self, calls: Vec<Call>, in_flight: usize) -> Result<(Vec<Reply>, Report)> {
        let (replies, usage) = self.measure(self.client.send_all(calls, in_flight)).await?;
        let report = usage.report_replies(&replies);
        Ok((replies, report))
    }

    /// Times `count` operations, one after another, and returns what each gave.
    pub async fn timed_steps<T>(
        &self,
        count: usize,
        mut step: impl AsyncFnMut(usize) -> Result<T>,
    ) -> Result<(Vec<T>, Report)> {
        let work = async {
            let (mut outputs, mut latencies) = (Vec::new(), Vec::new());
            for index in 0..count {
                let start = Instant::now();
                outputs.push(step(index).await?);
                latencies.push(start.elapsed());
            }
            Ok((outputs, latencies))
        };
        let ((outputs, latencies), usage) = self.measure(work).await?;
        Ok((outputs, usage.report(latencies)))
    }

    /// Times the same read over and over, one at a time, and checks each different body.
    pub async fn timed_read(&self, call: Call, count: usize, check: impl Fn(&[u8]) -> Result<()>) -> Result<Report> {
        let (replies, report) = self.timed(vec![call; count], 1).await?;
        let bodies = replies.iter().map(|reply| reply.body(200)).collect::<Result<HashSet<_>>>()?;
        bodies.into_iter().try_for_each(check)?;
        Ok(report)
    }

    /// Creates objects before the clock starts, and returns once the server has done what follows from them.
    pub async fn create_all(&self, path: &str, objects: &[Value]) -> Result<()> {
        let calls = objects.iter().map(|object| Call::post(path, object)).collect();
        check::all_have(&self.client.send_all(calls, IN_FLIGHT).await?, 201)?;
        self.quiet().await
    }

    /// Waits until the server uses less than a tenth of a core.
    pub async fn quiet(&self) -> Result<()> {
        let (window, start) = (Duration::from_millis(250), Instant::now());
        loop {
            let before = meter::cpu_time(&self.options.pids)?;
            sleep(window).await;
            if meter::cpu_time(&self.options.pids)? - before < window / 10 {
                return Ok(());
            }
            ensure!(start.elapsed() < PATIENCE, "the server stays busy");
        }
    }

    /// A namespace for the workload that is running.
    pub async fn own_namespace(&self, label: &str) -> Result<String> {
        let name = self.unique(label);
        self.create_namespace(&name).await?;
        Ok(name)
    }

    /// Makes it ready for Pods. A controller or an earlier life of the server may have got there first.
    pub async fn create_namespace(&self, name: &str) -> Result<()> {
        let namespace = Call::post("/api/v1/namespaces", &named("Namespace", name));
        let account = Call::post(&core_path(name, "serviceaccounts"), &named("ServiceAccount", "default"));
        for call in [namespace, account] {
            let reply = self.client.send(&call).await?;
            ensure!(matches!(reply.status, 201 | 409), "creating the namespace {name} gave {}", reply.summary());
        }
        Ok(())
    }

    /// Creates a CRD and then its `object(0)` at `path`, which it returns as stored.
    pub async fn define(&self, definition: &Value, path: &str, object: impl Fn(usize) -> Value) -> Result<Value> {
        check::contains(&self.client.send(&Call::post(DEFINITIONS, definition)).await?.json(201)?, definition)?;
        let first = self.client.poll(&Call::post(path, &object(0)), |reply| reply.status != 404).await?.json(201)?;
        // kube-apiserver holds each create for 2 s while its CRD is new.
        let dry_run = Call::post(path, &object(1)).dry_run();
        self.client.poll(&dry_run, |reply| reply.latency < Duration::from_secs(2)).await?.body(201)?;
        Ok(first)
    }

    /// A server that skips validation must not pass as a fast one.
    pub async fn expect_invalid(&self, path: &str, mut object: Value, field: &str, value: Value) -> Result<()> {
        *object.pointer_mut(field).with_context(|| format!("there is no {field}"))? = value;
        object["metadata"]["name"] = "invalid".into();
        let reply = self.client.send(&Call::post(path, &object)).await?;
        reply.body(422).map(drop).with_context(|| format!("sending an invalid {field}"))
    }

    /// Waits until cached reads of the Pods are current, and returns the current version.
    pub async fn settle(&self) -> Result<String> {
        let nothing = Call::get(&self.pods_path()).query("labelSelector", "absent");
        let version = meta(&self.client.send(&nothing).await?.json(200)?, "resourceVersion")?.to_owned();
        // The version of a list may be ahead of every Pod, so wait for the newest Pod instead.
        let newest = self.newest_pod()?;
        let call = Call::get(&format!("{}/{}", self.pods_path(), newest.name)).query("resourceVersion", "0");
        self.client.poll(&call, |reply| reply.json(200).is_ok_and(|pod| pod == newest.value())).await?;
        Ok(version)
    }

    pub fn newest_pod(&self) -> Result<&Pod> {
        self.pods.iter().max_by_key(|pod| pod.version).context("there are no Pods")
    }
}

pub fn core_path(namespace: &str, resource: &str) -> String {
    format!("/api/v1/namespaces/{namespace}/{resource}")
}

pub fn deployments_path(namespace: &str) -> String {
    format!("/apis/apps/v1/namespaces/{namespace}/deployments")
}
