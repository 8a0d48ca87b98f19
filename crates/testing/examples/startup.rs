//! Times `TestCluster::start` with the CRDs of a file or folder, and then forks of it: `startup PATH`.
//!
//! Only the first start is like that of a test with a process of its own, so that is the figure to compare.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use skeg_testing::TestCluster;

const ROUNDS: usize = 21;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let crds = std::env::args_os().nth(1).context("usage: startup CRD_FILE_OR_FOLDER")?;
    let start = async || {
        let cluster = TestCluster::in_process().await?;
        cluster.apply_path(&crds).await?;
        Ok(cluster)
    };
    let first = time(start).await?;
    let (later, prepared) = (median(start).await?, start().await?);
    let fork = median(async || Ok(prepared.fork().await?)).await?;
    let [first, later, fork] = [first, later, fork].map(|time| time.as_secs_f64() * 1e3);
    println!("first {first:.1} ms, later {later:.1} ms, fork {fork:.1} ms");
    Ok(())
}

/// From nothing to nothing: the stop counts too.
async fn time(start: impl AsyncFn() -> Result<TestCluster>) -> Result<Duration> {
    let began = Instant::now();
    drop(start().await?);
    Ok(began.elapsed())
}

async fn median(start: impl AsyncFn() -> Result<TestCluster>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        times.push(time(&start).await?);
    }
    times.sort();
    Ok(times[ROUNDS / 2])
}
