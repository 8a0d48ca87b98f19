//! The `skeg-history` command.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use fastrand::Rng;
use skeg_history::{Action, Answer, Cluster, History, Topology, Violation, check, record};
use tokio::signal::unix::{SignalKind, signal};

/// A run that got fewer answers under its faults goes on without them until it has these.
const LEAST_ANSWERS: usize = 200;

/// Kills and pauses skeg servers under concurrent clients, and checks what the clients saw.
#[derive(Parser)]
struct Flags {
    /// The skeg binary.
    skeg: PathBuf,

    /// Run three servers on three members of this etcd binary, in place of one server on disk.
    #[arg(long, value_name = "FILE")]
    etcd: Option<PathBuf>,

    /// How many runs to make, each with a new cluster and the next seed.
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    runs: u64,

    /// The seed of the first run.
    #[arg(long, value_name = "NUMBER", default_value_t = 1)]
    seed: u64,

    /// How long each run's faults go on.
    #[arg(long, value_name = "SECONDS", default_value_t = 3)]
    seconds: u64,
}

type Counts = BTreeMap<&'static str, usize>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let flags = Flags::parse();
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Dropping a run kills its processes, even those that are paused.
    tokio::select! {
        outcome = run_all(flags) => outcome,
        _ = interrupt.recv() => bail!("interrupted"),
        _ = terminate.recv() => bail!("terminated"),
    }
}

async fn run_all(flags: Flags) -> Result<()> {
    let (topology, mut total) = (flags.etcd.clone().map_or(Topology::Disk, Topology::Etcd), Counts::new());
    for seed in (flags.seed..).take(flags.runs as usize) {
        let folder = tempfile::Builder::new().prefix("skeg-history-").tempdir()?;
        let counts = run(&flags, &topology, seed, folder.path()).await;
        let counts = counts.with_context(|| format!("seed {seed} failed; see {}", folder.keep().display()))?;
        println!("seed {seed}: {}", describe(&counts));
        counts.into_iter().for_each(|(what, count)| *total.entry(what).or_default() += count);
    }
    println!("no violation in {} runs: {}", flags.runs, describe(&total));
    Ok(())
}

async fn run(flags: &Flags, topology: &Topology, seed: u64, folder: &Path) -> Result<Counts> {
    let (mut cluster, servers) = Cluster::start(&flags.skeg, topology, folder).await?;
    let (mut rng, mut counts) = (Rng::with_seed(seed), Counts::new());
    let mut clients = rng.fork();
    let faults = async {
        counts = cluster.disturb(&servers, &mut rng, Duration::from_secs(flags.seconds)).await?;
        Ok(())
    };
    let history = record(&servers, &mut clients, LEAST_ANSWERS, faults).await;
    cluster.check()?;
    drop(cluster);

    let history = history?;
    let violations = check(&history);
    for violation in &violations {
        println!("violation: {violation}");
        if let Violation::NotLinearizable { html } = violation {
            fs::write(folder.join("history.html"), html)?;
        }
    }
    if !violations.is_empty() {
        fs::write(folder.join("history.json"), serde_json::to_vec(&history)?)?;
    }
    ensure!(violations.is_empty(), "the history has violations");
    count(&history, &mut counts);
    Ok(counts)
}

fn count(history: &History, counts: &mut Counts) {
    let mut add = |what, count| *counts.entry(what).or_default() += count;
    for operation in &history.operations {
        let what = match (operation.action, &operation.answer) {
            (Action::Write(..), Answer::Unknown) => "writes unanswered",
            (Action::Write(..), Answer::Absent | Answer::Conflict) => "writes refused",
            (Action::Write(..), _) => "writes acknowledged",
            (_, Answer::Unknown) => "reads unanswered",
            _ => "reads answered",
        };
        add(what, 1);
    }
    for watch in &history.watches {
        add("watch events", watch.events.len());
        add("watch requests", watch.connections);
        add("watches expired", watch.expiry.iter().len());
    }
}

fn describe(counts: &Counts) -> String {
    Vec::from_iter(counts.iter().map(|(what, count)| format!("{count} {what}"))).join(", ")
}
