//! Checked workloads for any Kubernetes API server on loopback. `bench/run` starts it, and it needs Linux.
//!
//! It shares no code with skeg, so that a fault there cannot pass a check here.

mod call;
mod check;
mod client;
mod hook;
mod kubeconfig;
mod meter;
mod model;
mod objects;
mod protobuf;
mod random;
mod run;
mod tls;
mod watch;
mod workloads;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

use crate::run::Run;

/// Runs workloads in order, and prints a line of JSON for each
#[derive(Parser)]
struct Options {
    /// The server's admin
    #[arg(long)]
    kubeconfig: PathBuf,
    /// The processes whose CPU time and memory count as the server's
    #[arg(long, required = true, value_delimiter = ',')]
    pids: Vec<i32>,
    /// Chooses names and contents. A seed works once on a server
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Multiplies counts and sizes; 1 is 10,000 Pods
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Accept lists that may be stale, the only kind that kube-apiserver on etcd 3.4 answers from its cache
    #[arg(long)]
    cached_lists: bool,
    /// The program for the kubectl workloads
    #[arg(long, default_value = "kubectl")]
    kubectl: PathBuf,
    /// `bench/run --list` names them
    #[arg(required = true)]
    workloads: Vec<String>,
}

// One thread, so that the client never takes more than one core from the server.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut run = Run::start(Options::parse()).await?;
    for name in run.options.workloads.clone() {
        let report = workloads::perform(&mut run, &name).await.with_context(|| format!("workload {name}"))?;
        writeln!(std::io::stdout(), "{}", serde_json::to_string(&(name, report))?)?;
    }
    Ok(())
}
