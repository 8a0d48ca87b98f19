//! `skeg serve`. Whatever can refuse to start is tried before any existing file is replaced.

use std::io::{self, ErrorKind, Write};
use std::net::SocketAddr;
use std::path::{self, Path};

use anyhow::{Context, Result, anyhow};
use skeg_server::{AdmissionPlugins, Config, Home, Server};
use skeg_store::{Limits, Store};
use skeg_transport::{Listener, ServerTls};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};

use crate::flags::Serve;

pub(crate) fn run(flags: Serve) -> Result<()> {
    // Each HTTP/1.1 watch holds a file descriptor, and the usual soft limit is 1024 or less.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!("cannot raise the limit on open files: {error}");
    }
    let runtime = Runtime::new().context("cannot start threads")?;
    let outcome = runtime.block_on(serve(flags));
    // The store is closed, so work that is still going on has nothing to save.
    runtime.shutdown_background();
    outcome
}

async fn serve(flags: Serve) -> Result<()> {
    let admission_plugins = AdmissionPlugins::new(&flags.enable_admission_plugins, &flags.disable_admission_plugins)?;
    let mut config = flags.access.config()?;
    let home = Home::open(&flags.data_dir)?;
    let (authority, signing_key) = home.keys()?;
    config.service_accounts.signing_key.get_or_insert(signing_key);
    let credentials = flags.access.credentials(&authority, flags.bind_address)?;
    let listener = listen(SocketAddr::new(flags.bind_address, flags.secure_port), credentials.tls.clone())?;
    let secure_port = listener.local_addr().port();

    let limits = Limits::default();
    let store = if flags.in_memory { Store::memory(limits) } else { Store::disk(&home.store(), limits)? };
    let Serve { service_cluster_ip_range, allow_privileged, event_ttl, controllers, .. } = flags;
    let config = Config {
        secure_port,
        service_cluster_ip_range,
        allow_privileged,
        event_ttl,
        controllers,
        admission_plugins,
        ..config
    };
    let server = Server::start(store.clone(), config).await?;
    let termination = termination().context("cannot listen for signals")?;

    let kubeconfig = credentials.kubeconfig(secure_port);
    let path = path::absolute(flags.write_kubeconfig.unwrap_or_else(|| home.kubeconfig()))?;
    home.publish(&authority)?;
    kubeconfig.write(&path)?;
    announce(&kubeconfig.server, &path)?;

    server.serve(listener, termination).await;
    store.close().await;
    Ok(())
}

fn listen(address: SocketAddr, tls: ServerTls) -> Result<Listener> {
    Listener::bind(address, tls).map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::AddrInUse => "stop what is listening there, or pass another --secure-port (0 picks a free one)",
            ErrorKind::PermissionDenied => "pass a --secure-port above 1023",
            _ => "pass a --bind-address that this machine has",
        };
        anyhow!("cannot listen on {address}: {error}; {advice}")
    })
}

/// Completes at SIGTERM or SIGINT, which are caught from this call on.
fn termination() -> io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

fn announce(url: &str, kubeconfig: &Path) -> Result<()> {
    let path = kubeconfig.to_string_lossy();
    let quoted = shlex::try_quote(&path)?;
    // The server is of use even if nobody reads its output.
    writeln!(io::stdout(), "Serving {url}. To point kubectl at it:\nexport KUBECONFIG={quoted}").ok();
    Ok(())
}
