//! The operator. It finds its cluster as kubectl does, and opens a port only if a variable gives it an address.

use std::env;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context as _, bail};
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum_server::tls_rustls::RustlsConfig;
use kube::Client;
use kube_lease_manager::LeaseManagerBuilder;
use network_operator::metrics::Metrics;
use network_operator::{controller, conversion};
use prometheus_client::encoding::text;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt::init();
    let client = Client::try_default().await?;
    let mut registry = Registry::default();
    let metrics = Metrics::register(&mut registry);
    if let Ok(address) = env::var("HEALTH_ADDRESS") {
        let probes = Router::new().route("/healthz", get("ok")).route("/readyz", get("ok"));
        let routes = probes.route("/metrics", get(scrape)).with_state(Arc::new(registry));
        tokio::spawn(axum::serve(TcpListener::bind(address).await.context("HEALTH_ADDRESS")?, routes).into_future());
    }
    if let Ok(address) = env::var("WEBHOOK_ADDRESS") {
        let folder = env::var("WEBHOOK_CERTIFICATES").context("WEBHOOK_CERTIFICATES")?;
        let tls = RustlsConfig::from_pem_file(format!("{folder}/tls.crt"), format!("{folder}/tls.key")).await?;
        let server = axum_server::bind_rustls(address.parse::<SocketAddr>().context("WEBHOOK_ADDRESS")?, tls);
        tokio::spawn(server.serve(Router::new().route("/convert", post(conversion::review)).into_make_service()));
    }

    let lease =
        LeaseManagerBuilder::new(client.clone(), "network-controller").with_namespace(client.default_namespace());
    let (mut leading, election) = lease.build().await?.watch().await;
    leading.wait_for(|leads| *leads).await?;
    tokio::select! {
        () = controller::run(client, metrics) => {}
        _ = leading.wait_for(|leads| !leads) => bail!("lost the lead"),
    }
    // Closing the channel releases the lease.
    drop(leading);
    election.await??;
    Ok(())
}

async fn scrape(State(registry): State<Arc<Registry>>) -> Result<String, StatusCode> {
    let mut page = String::new();
    text::encode(&mut page, &registry).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok(page)
}
