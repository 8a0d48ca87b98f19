//! Runs the operator, or prints what installs it.

use std::env;

use anyhow::{Context as _, bail};
use skeg::prelude::*;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    match env::args().nth(1).as_deref() {
        None => run().await?,
        Some("crd") => print!("{}", widget_operator::crd()?),
        Some("manifests") => print!("{}", widget_operator::manifests()?),
        Some(_) => bail!("usage: widget-operator [crd | manifests]"),
    }
    Ok(())
}

/// Finds its cluster as kubectl does, and runs until it gets a signal.
async fn run() -> anyhow::Result<()> {
    tracing_subscriber::fmt::init();
    let mut manager = Manager::new(Client::infer().await?)
        .leader_election("widget-operator")
        .add(widget_operator::controller());
    if let Ok(address) = env::var("HEALTH_ADDRESS") {
        manager = manager.health(address.parse().context("HEALTH_ADDRESS")?);
    }
    Ok(manager.run().await?)
}
