//! The `skeg-history` command.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use fastrand::Rng;
use skeg_history::{Action, Answer, Cluster, History, Tally, Topology, Violation, check, record};
use tokio::signal::unix::{SignalKind, signal};

/// Kills and pauses skeg servers under concurrent clients, and checks what the clients saw.
#[derive(Parser)]
struct Flags {
    /// The skeg binary.
    skeg: PathBuf,

    /// Where the servers keep their objects.
    #[arg(long, default_value = "disk")]
    store: Topology,

    /// How many runs to make, each with a new cluster and the next seed.
    #[arg(long, value_name = "COUNT", default_value_t = 1)]
    runs: u64,

    /// The seed of the first run.
    #[arg(long, value_name = "NUMBER", default_value_t = 1)]
    seed: u64,

    /// Each run goes on until so many requests have been answered.
    #[arg(long, value_name = "COUNT", default_value_t = 600)]
    answers: usize,
}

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
    let mut total = Tally::default();
    for seed in (flags.seed..).take(flags.runs as usize) {
        let folder = tempfile::Builder::new().prefix("skeg-history-").tempdir()?;
        let counts = run(&flags, seed, folder.path()).await;
        let counts = counts.with_context(|| format!("seed {seed} failed; see {}", folder.keep().display()))?;
        println!("seed {seed}: {counts}");
        total.merge(counts);
    }
    println!("no violation in {} runs: {total}", flags.runs);
    Ok(())
}

async fn run(flags: &Flags, seed: u64, folder: &Path) -> Result<Tally> {
    let (mut cluster, servers) = Cluster::start(&flags.skeg, flags.store, folder).await?;
    let (mut rng, mut counts) = (Rng::with_seed(seed), Tally::default());
    let mut clients = rng.fork();
    let faults = async {
        counts = cluster.disturb(&servers, &mut rng, flags.answers).await?;
        Ok(())
    };
    let history = record(&servers, &mut clients, faults).await;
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

fn count(history: &History, counts: &mut Tally) {
    for operation in &history.operations {
        let what = match (operation.action, &operation.answer) {
            (Action::Write(..), Answer::Unknown) => "writes unanswered",
            (Action::Write(..), Answer::Absent | Answer::Conflict) => "writes refused",
            (Action::Write(..), _) => "writes acknowledged",
            (_, Answer::Unknown) => "reads unanswered",
            _ => "reads answered",
        };
        counts.add(what, 1);
    }
    for watch in &history.watches {
        counts.add("watch events", watch.events.len());
        counts.add("watch requests", watch.connections);
        counts.add("watches expired", watch.expiry.iter().len());
    }
}
