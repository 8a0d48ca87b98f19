//! Gives every workload to every client in turn, and checks what they decoded.

use std::process::Stdio;
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use skeg_client::Client;

use crate::job::{Job, Kind, Outcome, Tally, Verb, worker};
use crate::objects::{MARKER, Size, sample};
use crate::{runtime, table};

/// `skeg-full` decodes `managedFields`, as the peers do. `skeg` has its default, which is to leave them out.
pub const CLIENTS: [&str; 4] = ["kube-rs", "client-go", "skeg-full", "skeg"];
const ROUNDS: usize = 5;

pub struct Comparison<'a> {
    pub admin: Client,
    pub kubeconfig: &'a str,
}

/// Prints a row for each workload whose name has `filter` in it.
pub async fn run(kubeconfig: &str, filter: &str) -> Result<()> {
    let comparison = Comparison { admin: Client::from_kubeconfig(kubeconfig).await?, kubeconfig };
    comparison.admin.apply_manifest(include_str!("widgets.yaml"), "bench").await?;
    let heading = Once::new();
    for kind in [Kind::Pod, Kind::Widget] {
        for size in [Size::Small, Size::Large] {
            for verb in [Verb::Get, Verb::Create, Verb::List, Verb::Watch] {
                let name = format!("{kind:?} {size:?} {verb:?}").to_lowercase();
                if name.contains(filter) {
                    heading.call_once(table::print_heading);
                    let medians = comparison.medians(job(kind, size, verb)).await.context(name.clone())?;
                    table::print_row(&name, kind, medians);
                }
            }
        }
    }
    runtime::compare(&comparison, filter).await
}

fn job(kind: Kind, size: Size, verb: Verb) -> Job {
    let objects = match size {
        Size::Small => 250,
        Size::Medium | Size::Large => 40,
    };
    let passes = if verb == Verb::Create { 2 } else { 4 };
    Job { kind, verb, namespace: String::new(), objects, passes, template: sample(kind, size) }
}

impl Comparison<'_> {
    /// Microseconds for each object, in the order of [`CLIENTS`].
    async fn medians(&self, mut job: Job) -> Result<[f64; 4]> {
        let mut times = CLIENTS.map(|_| Vec::new());
        if job.verb != Verb::Create {
            job.namespace = self.new_namespace().await?;
            self.fill(&job).await?;
        }
        for _ in 0..ROUNDS {
            for (client, times) in CLIENTS.iter().zip(&mut times) {
                if job.verb == Verb::Create {
                    job.namespace = self.new_namespace().await?;
                }
                times.push(self.time(client, &job).await?);
            }
        }
        Ok(times.map(|mut times| {
            times.sort();
            times[ROUNDS / 2].as_secs_f64() * 1e6 / (job.objects * job.passes) as f64
        }))
    }

    pub async fn new_namespace(&self) -> Result<String> {
        let request = self.admin.rest("v1")?.post().resource("namespaces");
        let created: Value = request.body(&json!({"metadata": {"generateName": "bench-"}})).send().await?.decode()?;
        Ok(created["metadata"]["name"].as_str().context("the namespace has no name")?.into())
    }

    /// Creates the objects that a job reads.
    pub async fn fill(&self, job: &Job) -> Result<()> {
        let (namespace, template) = (job.namespace.clone(), job.template.clone());
        self.time("skeg", &Job { verb: Verb::Create, passes: 0, namespace, template, ..*job }).await.map(drop)
    }

    async fn time(&self, client: &str, job: &Job) -> Result<Duration> {
        let mut worker = worker("client", client, self.kubeconfig, job)?;
        let output = worker.stdout(Stdio::piped()).spawn()?.wait_with_output().await?;
        ensure!(output.status.success(), "{client} failed");

        let Outcome { nanoseconds, tally } = serde_json::from_slice(&output.stdout)?;
        let mut expected = Tally::default();
        for name in (0..=job.passes).flat_map(|pass| job.names(pass)) {
            expected.add(&name, MARKER, client != "skeg");
        }
        ensure!(tally == expected, "{client} decoded {tally:?}, not {expected:?}");
        Ok(Duration::from_nanos(nanoseconds))
    }
}
