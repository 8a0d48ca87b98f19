//! skeg as `kube-apiserver`: a server that keeps everything in memory.

use std::env;

use anyhow::{Result, anyhow};
use clap::{Args, Parser};
use skeg_server::{Config, Controllers, Server};
use skeg_store::{Limits, Store};
use skeg_transport::Authority;

use super::etcd::{self, Endpoint};
use super::{APISERVER, parse};
use crate::process::termination;
use crate::settings::Settings;
use crate::values;

const CONTROLLERS: &str = "SKEG_CONTROLLERS";

/// skeg, standing in for kube-apiserver in tests. Objects are kept in memory only.
///
/// Set SKEG_CONTROLLERS=all for garbage collection, namespace deletion, default ServiceAccounts and role aggregation.
#[derive(Parser)]
#[command(name = APISERVER, version = concat!("(skeg ", env!("CARGO_PKG_VERSION"), ")"), args_override_self = true)]
struct Flags {
    /// Only skeg's own stand-in for etcd is accepted. Nothing is stored there.
    #[arg(long, value_name = "URLS", value_delimiter = ',')]
    etcd_servers: Vec<String>,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    _inert: Inert,
}

/// Flags that change nothing that a client can see.
#[derive(Args)]
#[command(next_help_heading = "Accepted, and without effect")]
struct Inert {
    #[arg(long, value_name = "LEVELS")]
    vmodule: Option<String>,
    #[arg(long, value_name = "BOOL", num_args = 0..=1)]
    watch_cache: Option<Option<bool>>,
    #[arg(long, value_name = "SIZES")]
    watch_cache_sizes: Option<String>,
    #[arg(long, value_parser = ["false"])]
    profiling: Option<String>,
}

pub(crate) async fn run() -> Result<()> {
    let Flags { etcd_servers, settings, .. } = parse(APISERVER, env::args_os())?;
    settings.logging.start();
    let config = Config { controllers: controllers()?, ..settings.config()? };
    for url in &etcd_servers {
        let found = async { etcd::recognize(url.parse::<Endpoint>()?).await }.await;
        found.map_err(|why| {
            anyhow!("--etcd-servers is not skeg's stand-in for etcd: {why}. This server keeps objects in memory only")
        })?;
    }
    let credentials = settings.credentials(&Authority::generate("skeg-ca")?)?;
    let listener = settings.listen(&credentials)?;
    let address = listener.local_addr();

    let config = Config { secure_port: address.port(), ..config };
    let server = Server::start(Store::memory(Limits::default()), config).await?;
    let termination = termination()?;
    tracing::info!("skeg is serving https://{address} from memory");
    server.serve(listener, termination).await;
    Ok(())
}

fn controllers() -> Result<Controllers> {
    match env::var_os(CONTROLLERS).filter(|choice| !choice.is_empty()) {
        Some(choice) => values::controllers(&choice.to_string_lossy()).map_err(|why| anyhow!("{CONTROLLERS}: {why}")),
        None => Ok(Controllers::None),
    }
}
