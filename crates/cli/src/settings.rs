//! The flags that `skeg serve` shares with kube-apiserver.

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::Args;
use skeg_server::{AdmissionPlugins, Config, Credentials};
use skeg_transport::{Authority, Listener};

use crate::access::Access;
use crate::capacity::CapacityFlags;
use crate::logging::Logging;
use crate::values::{Boolean, positive_duration};

#[derive(Args)]
pub(crate) struct Settings {
    /// The address to listen on.
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    bind_address: IpAddr,

    /// The port to listen on; 0 picks a free one.
    #[arg(long, value_name = "PORT", default_value_t = Config::default().secure_port)]
    secure_port: u16,

    /// Where Services get their addresses: one CIDR, or one of each family with a comma between.
    #[arg(long, value_name = "CIDR", default_value_t = Config::default().service_cluster_ip_range)]
    service_cluster_ip_range: String,

    /// Whether containers may be privileged.
    #[arg(long, boolean = Config::default().allow_privileged)]
    allow_privileged: bool,

    /// How long an Event is kept after its last change.
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = positive_duration)]
    event_ttl: Duration,

    /// Admission plugins to run besides the default ones, with commas between.
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    enable_admission_plugins: Vec<String>,

    /// Default admission plugins not to run, with commas between.
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    disable_admission_plugins: Vec<String>,

    #[command(flatten)]
    access: Access,

    #[command(flatten)]
    capacity: CapacityFlags,

    #[command(flatten)]
    pub logging: Logging,
}

impl Settings {
    /// The default settings, with these flags applied.
    pub(crate) fn config(&self) -> Result<Config> {
        Ok(Config {
            service_cluster_ip_range: self.service_cluster_ip_range.clone(),
            allow_privileged: self.allow_privileged,
            event_ttl: self.event_ttl,
            capacity: self.capacity.capacity(),
            admission_plugins: AdmissionPlugins::new(&self.enable_admission_plugins, &self.disable_admission_plugins)?,
            ..self.access.config()?
        })
    }

    /// The server's certificates. `authority` issues those that no flag gives.
    pub(crate) fn credentials(&self, authority: &Authority) -> Result<Credentials> {
        self.access.credentials(authority, self.bind_address)
    }

    pub(crate) fn listen(&self, credentials: &Credentials) -> Result<Listener> {
        // Each HTTP/1.1 watch holds a file descriptor, and the usual soft limit is 1024 or less.
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            tracing::warn!("cannot raise the limit on open files: {error}");
        }
        let address = SocketAddr::new(self.bind_address, self.secure_port);
        let listener = Listener::bind(address, credentials.tls.clone());
        listener.map(|listener| listener.max_connections(self.capacity.max_connections)).map_err(|error| {
            let advice = match error.kind() {
                ErrorKind::AddrInUse => {
                    "stop what is listening there, or pass another --secure-port (0 picks a free one)"
                }
                ErrorKind::PermissionDenied => "pass a --secure-port above 1023",
                _ => "pass a --bind-address that this machine has",
            };
            anyhow!("cannot listen on {address}: {error}; {advice}")
        })
    }
}
