//! Compares skeg's client, informers and controllers with those of kube-rs and Go. `bench/run` starts it.
//!
//! `compare` runs each job in a new process for each library: this program again, or one of those in `go/`.

mod clients;
mod comparison;
mod job;
mod objects;
mod runtime;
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
        ["compare", kubeconfig, filter] => comparison::run(kubeconfig, filter).await,
        ["client", program, kubeconfig, job] => worker::run(program, kubeconfig, &serde_json::from_str(job)?).await,
        [role, program, kubeconfig, task] => {
            runtime::work(role, program, kubeconfig, serde_json::from_str(task)?).await
        }
        _ => bail!("usage: skeg-bench compare KUBECONFIG FILTER | ROLE PROGRAM KUBECONFIG JOB"),
    }
}
