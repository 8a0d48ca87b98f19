//! Grows one server on disk to 100,000 Pods, 2,000 watchers and 500 CRDs, and prints what its work costs at several
//! sizes. Times are the server's CPU time for one request, with the events that it causes. It needs Linux.
//!
//! ```sh
//! cargo run --release --manifest-path bench/Cargo.toml --bin scale -- SKEG_BINARY [PODS [SAMPLES]]
//! ```

mod cluster;
mod objects;
mod server;
mod workload;

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::cluster::{AT_ONCE, Cluster, PODS_PER_TENANT, WATCHERS_PER_TENANT, in_parallel};
use crate::server::Server;
use crate::workload::Workload;

const USAGE: &str = "usage: scale SKEG_BINARY [PODS [SAMPLES]], with 5000 Pods and 100 samples or more";
/// The small case, which every size is compared with.
const FEW_TENANTS: usize = 5;

type Column = Vec<(String, f64)>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let binary = arguments.next().context(USAGE)?;
    let mut number = |default| arguments.next().map_or(Ok(default), |text| text.parse::<usize>()).context(USAGE);
    let (tenants, samples) = (number(100_000)? / PODS_PER_TENANT, number(5000)?);
    ensure!(tenants >= 5 * FEW_TENANTS && samples >= 100, USAGE);

    let folder = tempfile::tempdir()?;
    let mut cluster = Cluster::new(Server::start(&binary, folder.path()).await?, 0);
    let mut columns = Vec::new();
    for size in [FEW_TENANTS, tenants / 4, tenants / 2, tenants] {
        eprintln!("growing to {} Pods", size * PODS_PER_TENANT);
        cluster.grow(size).await?;
        columns.push(measure(&cluster, samples).await?);
    }
    print(&columns);
    cluster.server.kill().await?;
    restart(&binary, folder.path(), tenants).await
}

async fn measure(cluster: &Cluster, samples: usize) -> Result<Column> {
    let sizes = [("Pods", PODS_PER_TENANT), ("Watchers", WATCHERS_PER_TENANT), ("CRDs", 1)];
    let mut column = Column::from(sizes.map(|(name, each)| (name.into(), (each * cluster.tenants) as f64)));
    for (name, workload, at_once, rarity) in workload::ALL {
        let (count, before) = (samples / rarity, cluster.server.cpu_seconds()?);
        cluster.perform(workload, count, at_once).await.context(name)?;
        column.push((format!("{name}, µs"), (cluster.server.cpu_seconds()? - before) * 1e6 / count as f64));
    }
    column.push(("Resident memory, MiB".into(), cluster.server.resident_mebibytes()?));
    Ok(column)
}

fn print(columns: &[Column]) {
    for (row, (name, smallest)) in columns[0].iter().enumerate() {
        let cells = String::from_iter(columns.iter().map(|column| format!(" {:.0} |", column[row].1)));
        match row {
            0 => println!("| {name} |{cells} Largest to smallest |\n| --- |{}", " ---: |".repeat(columns.len() + 1)),
            _ => println!("| {name} |{cells} {:.2} |", columns[columns.len() - 1][row].1 / smallest),
        }
    }
}

async fn restart(binary: &str, folder: &Path, tenants: usize) -> Result<()> {
    let began = Instant::now();
    let cluster = Cluster::new(Server::start(binary, folder).await?, tenants);
    println!("\nAfter SIGKILL: ready in {:.2?}", began.elapsed());
    cluster.perform(Workload::CreateWidget, tenants, AT_ONCE).await?;
    println!("Every CRD written to at {:.2?}", began.elapsed());
    in_parallel(0..tenants, AT_ONCE, async |tenant| cluster.watch_as(tenant).await).await?;
    println!("Every watcher back at {:.2?}", began.elapsed());
    let (seconds, mebibytes) = (cluster.server.cpu_seconds()?, cluster.server.resident_mebibytes()?);
    println!("That took {seconds:.2} s of CPU and {mebibytes:.0} MiB");
    Ok(())
}
