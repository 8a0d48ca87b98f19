//! Compares informers and controllers on 10,000 objects.

mod controllers;
mod informers;
mod process;
mod table;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::Pod;
use rustix::process::Signal;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use skeg_client::{Api, Patch, ResourceType};

use self::process::Process;
use self::table::Row;
use crate::comparison::Comparison;
use crate::job::{Job, Kind, Verb, object_name};
use crate::objects::{MARKER, Object, Size, Widget, sample};

const OBJECTS: usize = 10_000;
const EVENTS: usize = 2_000;
const WORKERS: u16 = 8;
const ROUNDS: usize = 3;

/// What a worker is asked to do. It reports an [`Outcome`](crate::job::Outcome) for each step, until it is killed.
#[derive(Deserialize, Serialize)]
pub struct Task {
    kind: Kind,
    namespace: String,
    objects: usize,
    /// How many updates an informer counts for each report.
    events: usize,
    /// What a controller makes each object's annotation `stamp`.
    stamp: String,
    workers: u16,
}

/// Prints the rows of each workload whose name has `filter` in it.
pub async fn compare(comparison: &Comparison<'_>, filter: &str) -> Result<()> {
    let mut rows = Vec::new();
    for (kind, resource) in [(Kind::Pod, ResourceType::of::<Pod>()), (Kind::Widget, ResourceType::of::<Widget>())] {
        let is_wanted = |workload| format!("{kind:?} {workload}").to_lowercase().contains(filter);
        if !is_wanted("informer") && !is_wanted("controller") {
            continue;
        }
        let (namespace, template) = (comparison.new_namespace().await?, sample(kind, Size::Medium));
        let api = Api::new(&comparison.admin, resource, Some(&namespace));
        let job = Job { kind, verb: Verb::Create, namespace, objects: OBJECTS, passes: 0, template };
        comparison.fill(&job).await?;
        let task = Task {
            kind,
            namespace: job.namespace,
            objects: OBJECTS,
            events: EVENTS,
            stamp: "".into(),
            workers: WORKERS,
        };
        let mut run = Run { kubeconfig: comparison.kubeconfig, api, task, writes: 0 };
        if is_wanted("informer") {
            let programs = ["kube-rs", "go", "skeg", "skeg-typed"];
            let figures = rounds(&programs, async |program| run.informer(program).await).await?;
            rows.extend(Row::all(kind, &table::INFORMER, figures));
        }
        if is_wanted("controller") {
            let figures = rounds(&["kube-rs", "go", "skeg"], async |program| run.controller(program).await).await?;
            rows.extend(Row::all(kind, &table::CONTROLLER, figures));
        }
    }
    table::print(&rows);
    Ok(())
}

/// For each program, the median of each figure.
async fn rounds<const N: usize>(
    programs: &[&str],
    mut measure: impl AsyncFnMut(&str) -> Result<[f64; N]>,
) -> Result<Vec<[f64; N]>> {
    let mut samples = vec![Vec::new(); programs.len()];
    for _ in 0..ROUNDS {
        for (program, samples) in programs.iter().zip(&mut samples) {
            samples.push(measure(program).await.context(program.to_string())?);
        }
    }
    let median = |samples: &mut Vec<[f64; N]>, figure: usize| {
        samples.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        samples[ROUNDS / 2][figure]
    };
    Ok(samples.iter_mut().map(|samples| std::array::from_fn(|figure| median(samples, figure))).collect())
}

struct Run<'a> {
    kubeconfig: &'a str,
    api: Api<IgnoredAny>,
    task: Task,
    /// Makes each write differ from the last.
    writes: usize,
}

impl Run<'_> {
    /// The figures of [`table::INFORMER`].
    async fn informer(&mut self, program: &str) -> Result<[f64; 6]> {
        let mut worker = Process::start("informer", program, self.kubeconfig, &self.task)?;
        let sync = worker.cost(OBJECTS, "").await?;
        let (first_read, repeated_read) = (worker.cost(OBJECTS, MARKER).await?, worker.cost(OBJECTS, MARKER).await?);
        let memory = worker.peak_mebibytes()?;

        worker.signal(Signal::STOP)?;
        self.update().await?;
        worker.signal(Signal::CONT)?;
        let in_burst = worker.cost(EVENTS, "").await?;
        self.update().await?;
        Ok([sync, memory, sync + first_read, in_burst, worker.cost(EVENTS, "").await?, repeated_read])
    }

    async fn update(&mut self) -> Result<()> {
        self.writes += 1;
        let patch = Patch::Merge(json!({"metadata": {"annotations": {"update": self.writes.to_string()}}}));
        for number in 0..EVENTS {
            self.api.patch(&object_name(number), patch.clone()).await?;
        }
        Ok(())
    }

    /// The figures of [`table::CONTROLLER`]. The second controller finds every object stamped by the first.
    async fn controller(&mut self, program: &str) -> Result<[f64; 2]> {
        self.writes += 1;
        self.task.stamp = self.writes.to_string();
        let cost =
            async || Process::start("controller", program, self.kubeconfig, &self.task)?.cost(OBJECTS, MARKER).await;
        let (writing, reading) = (cost().await?, cost().await?);
        Ok([reading, writing])
    }
}

/// Does a task as one of the Rust programs.
pub async fn work(role: &str, program: &str, kubeconfig: &str, task: Task) -> Result<()> {
    match task.kind {
        Kind::Pod => work_on::<Pod>(role, program, kubeconfig, task).await,
        Kind::Widget => work_on::<Widget>(role, program, kubeconfig, task).await,
    }
}

async fn work_on<K: Object>(role: &str, program: &str, kubeconfig: &str, task: Task) -> Result<()> {
    let (skeg, kube) = (skeg_client::Client::from_kubeconfig(kubeconfig), crate::clients::kube_rs(kubeconfig));
    match (role, program) {
        ("informer", "kube-rs") => informers::kube_rs::<K>(kube.await?, &task).await,
        ("informer", "skeg") => informers::skeg::<K>(skeg.await?, &task).await,
        ("informer", "skeg-typed") => informers::skeg_typed::<K>(skeg.await?, &task).await,
        ("controller", "kube-rs") => controllers::kube_rs::<K>(kube.await?, task).await,
        ("controller", "skeg") => controllers::skeg::<K>(skeg.await?, task).await,
        _ => bail!("there is no {role} called {program:?}"),
    }
}
