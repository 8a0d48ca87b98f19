//! `library-server DATA_DIR`: the API and its controller. The folder gets a `kubeconfig` for kubectl.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::Context as _;
use skeg::prelude::*;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    tracing_subscriber::fmt::init();
    let folder = PathBuf::from(std::env::args_os().nth(1).context("usage: library-server DATA_DIR")?);
    let server = library_server::server()?.data_dir(&folder).listen((Ipv4Addr::LOCALHOST, 0)).start().await?;
    println!("Serving. The kubeconfig is {}", folder.join("kubeconfig").display());
    let ended = Manager::new(server.client()).add(library_server::controller()).run().await;
    server.shutdown().await;
    Ok(ended?)
}
