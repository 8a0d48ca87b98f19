//! Compares the CPU time of skeg's client, kube-rs and client-go. `bench/run` starts it.
//!
//! `compare` runs each [`Job`](job::Job) in a new process for each client: this program's `work`, or the one in `go/`.

mod clients;
mod comparison;
mod job;
mod objects;
mod table;
mod worker;

use anyhow::{Result, bail};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

// One thread is the cheapest way to run either Rust client, and the Go program has one too.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["compare", kubeconfig, go_program, filter] => comparison::run(kubeconfig, go_program, filter).await,
        ["work", client, kubeconfig, job] => worker::run(client, kubeconfig, &serde_json::from_str(job)?).await,
        _ => bail!("usage: skeg-bench compare KUBECONFIG GO_PROGRAM FILTER | work CLIENT KUBECONFIG JOB"),
    }
}
