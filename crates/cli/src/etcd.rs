//! The flags that lead to etcd, under kube-apiserver's names.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::NonEmptyStringValueParser;
use skeg_store::Etcd;
use skeg_transport::{ClientTls, Identity};

use crate::access::load;
use crate::values::duration;

#[derive(Args)]
#[command(next_help_heading = "etcd")]
pub(crate) struct EtcdFlags {
    /// Keep objects in the etcd cluster with these client URLs, which any number of servers may share.
    #[arg(long, value_name = "URLS", value_delimiter = ',')]
    etcd_servers: Vec<String>,

    /// What the keys in etcd begin with. Nothing else may be kept there.
    #[arg(
        long,
        value_name = "PREFIX",
        requires = "etcd_servers",
        value_parser = NonEmptyStringValueParser::new(),
        default_value_t = Etcd::default().prefix
    )]
    etcd_prefix: String,

    /// The authorities of etcd's certificates [default: the system's].
    #[arg(long, value_name = "FILE", requires = "etcd_servers")]
    etcd_cafile: Option<PathBuf>,

    /// The client certificate to show to etcd.
    #[arg(long, value_name = "FILE", requires_all = ["etcd_servers", "etcd_keyfile"])]
    etcd_certfile: Option<PathBuf>,

    /// The key of --etcd-certfile.
    #[arg(long, value_name = "FILE", requires = "etcd_certfile")]
    etcd_keyfile: Option<PathBuf>,

    /// How much history etcd keeps, for all its users; 0 leaves compaction to someone else.
    #[arg(long, value_name = "DURATION", requires = "etcd_servers", default_value = "5m", value_parser = duration)]
    etcd_compaction_interval: Duration,
}

impl EtcdFlags {
    /// `None` if the objects are kept elsewhere.
    pub(crate) fn etcd(&self) -> Result<Option<Etcd>> {
        if self.etcd_servers.is_empty() {
            return Ok(None);
        }
        Ok(Some(Etcd {
            servers: self.etcd_servers.clone(),
            prefix: self.etcd_prefix.clone(),
            tls: (self.etcd_cafile.is_some() || self.etcd_certfile.is_some()).then(|| self.tls()).transpose()?,
            compaction_interval: Some(self.etcd_compaction_interval).filter(|interval| !interval.is_zero()),
        }))
    }

    fn tls(&self) -> Result<ClientTls> {
        let read = |what, path: &Option<PathBuf>| path.as_deref().map(|path| load(what, path, Ok)).transpose();
        let authorities = read("etcd CA", &self.etcd_cafile)?;
        let identity = read("etcd certificate", &self.etcd_certfile)?.zip(read("etcd key", &self.etcd_keyfile)?);
        let identity = identity.map(|(certificate, key)| Identity { certificate, key });
        ClientTls::new(authorities.as_deref().map(str::as_bytes), identity.as_ref())
            .context("cannot use the files of --etcd-cafile, --etcd-certfile and --etcd-keyfile")
    }
}
