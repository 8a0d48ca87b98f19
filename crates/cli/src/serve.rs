//! `skeg serve`. Whatever can refuse to start is tried before any existing file is replaced.

use std::io::{self, Write};
use std::path::{self, Path};

use anyhow::Result;
use skeg_server::{Config, Home, Server};
use skeg_store::{Snapshot, Store};

use crate::flags::Serve;
use crate::process::termination;

pub(crate) async fn run(flags: Serve) -> Result<()> {
    flags.settings.logging.start();
    let mut config = flags.settings.config()?;
    let (options, etcd) = (flags.storage.options()?, flags.etcd.etcd()?);
    let home = Home::open(&flags.storage.data_dir)?;
    let (authority, signing_key) = home.keys()?;
    config.service_accounts.signing_key.get_or_insert(signing_key);
    let credentials = flags.settings.credentials(&authority)?;
    let listener = flags.settings.listen(&credentials)?;
    let secure_port = listener.local_addr().port();

    let store = match (&etcd, &flags.from_snapshot) {
        (Some(etcd), _) => Store::etcd(etcd, options).await?,
        (_, Some(path)) => Store::memory_from(&mut Snapshot::open(path)?, options)?,
        _ if flags.in_memory => Store::memory(options),
        _ => Store::disk(&home.store(), options)?,
    };
    let server = Server::start(store.clone(), Config { secure_port, controllers: flags.controllers, ..config }).await?;
    let termination = termination()?;

    let kubeconfig = credentials.kubeconfig(secure_port);
    let path = path::absolute(flags.write_kubeconfig.unwrap_or_else(|| home.kubeconfig()))?;
    home.publish(&authority)?;
    kubeconfig.write(&path)?;
    announce(&kubeconfig.server, &path)?;

    server.serve(listener, termination).await;
    store.close().await;
    Ok(())
}

fn announce(url: &str, kubeconfig: &Path) -> Result<()> {
    let path = kubeconfig.to_string_lossy();
    let quoted = shlex::try_quote(&path)?;
    // The server is of use even if nobody reads its output.
    writeln!(io::stdout(), "Serving {url}. To point kubectl at it:\nexport KUBECONFIG={quoted}").ok();
    Ok(())
}
