//! kubectl, from its start to its end. It begins each time with an empty cache, as it does in CI.

use std::collections::HashSet;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::call::Call;
use crate::check::{self, contains, elements};
use crate::meter::Report;
use crate::objects::pod::deployment;
use crate::run::{Run, deployments_path};

pub async fn get(run: &Run) -> Result<Report> {
    run.settle().await?;
    let pods: Vec<_> = run.picks(30, run.pods.len()).into_iter().map(|index| &run.pods[index]).collect();
    let get = async |at: usize| kubectl(run, &run.namespace, &["get", "pod", &pods[at].name, "--output=json"]);
    let (outputs, report) = run.timed_steps(pods.len(), get).await?;
    for (output, pod) in outputs.iter().zip(pods) {
        contains(&pod.value(), &serde_json::from_str(output)?)?;
        ensure!(output.contains(&pod.name), "kubectl did not show {}", pod.name);
    }
    Ok(report)
}

pub async fn list(run: &Run) -> Result<Report> {
    run.settle().await?;
    let list = async |_| kubectl(run, &run.namespace, &["get", "pods", "--no-headers"]);
    let (outputs, report) = run.timed_steps(2, list).await?;
    let expected: HashSet<_> = run.pods.iter().map(|pod| &*pod.name).collect();
    for output in outputs {
        let names: HashSet<_> = output.lines().filter_map(|line| line.split_whitespace().next()).collect();
        ensure!(names == expected, "kubectl listed other Pods");
    }
    Ok(report.sized(run.pods.len()))
}

/// One operation is a file of 100 Deployments, which the first creates and the others change.
pub async fn apply(run: &Run) -> Result<Report> {
    let (namespace, folder, count) = (run.own_namespace("kubectl").await?, tempfile::tempdir()?, run.scaled(100));
    let revision = |at: usize| Vec::from_iter((0..count).map(|index| deployment(run.seed, index, at as u64 + 1)));
    let files = [0, 1, 2].map(|at| format!("{}/{at}.json", folder.path().display()));
    for (at, file) in files.iter().enumerate() {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": revision(at)});
        std::fs::write(file, list.to_string())?;
    }
    run.quiet().await?;
    let apply = async |at: usize| kubectl(run, &namespace, &["apply", "--filename", &files[at]]);
    let (outputs, report) = run.timed_steps(files.len(), apply).await?;

    for (output, outcome) in outputs.iter().zip(["created", "configured", "configured"]) {
        ensure!(output.lines().filter(|line| line.ends_with(outcome)).count() == count, "kubectl said {output}");
    }
    let stored = run.client.another().await?.send(&Call::get(&deployments_path(&namespace))).await?.json(200)?;
    let as_listed = |object: Value| json!({"metadata": object["metadata"], "spec": object["spec"]});
    check::listed(elements(&stored["items"]), &Vec::from_iter(revision(files.len() - 1).into_iter().map(as_listed)))?;
    Ok(report.sized(count))
}

fn kubectl(run: &Run, namespace: &str, arguments: &[&str]) -> Result<String> {
    let (home, mut command) = (tempfile::tempdir()?, Command::new(&run.options.kubectl));
    command.env("HOME", home.path()).arg("--kubeconfig").arg(&run.options.kubeconfig).args(["--namespace", namespace]);
    let output = command.args(arguments).stderr(Stdio::inherit()).output().context("running kubectl")?;
    ensure!(output.status.success(), "kubectl failed");
    Ok(String::from_utf8(output.stdout)?)
}
