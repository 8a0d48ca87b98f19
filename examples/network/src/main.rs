//! The operator. It finds its cluster as kubectl does, and opens a port only if a variable gives it an address.

use std::env;

use anyhow::Context as _;
use skeg::prelude::*;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt::init();
    let client = Client::infer().await?;
    let mut manager = Manager::new(client).leader_election("network-controller").add(network_operator::controller());
    if let Ok(address) = env::var("HEALTH_ADDRESS") {
        manager = manager.health(address.parse().context("HEALTH_ADDRESS")?);
    }
    if let Ok(address) = env::var("WEBHOOK_ADDRESS") {
        let folder = env::var("WEBHOOK_CERTIFICATES").context("WEBHOOK_CERTIFICATES")?;
        let certificate = ServingCertificate::from_files(format!("{folder}/tls.crt"), format!("{folder}/tls.key"))?;
        let webhooks = Webhooks::new().convert("/convert", network_operator::scheme()?);
        manager = manager.webhooks(webhooks.bind(address.parse().context("WEBHOOK_ADDRESS")?, certificate)?);
    }
    Ok(manager.run().await?)
}
