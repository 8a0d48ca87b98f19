use std::time::Duration;

use crate::{AdmissionPlugins, Tokens};

/// What a [`Server`](crate::Server) can be told. The defaults are those of `skeg serve`.
#[derive(Clone, Debug)]
pub struct Config {
    /// The bearer tokens that are accepted besides client certificates.
    pub tokens: Tokens,
    /// The port that the server listens on, which the `kubernetes` Service points at.
    pub secure_port: u16,
    /// Where Services get their addresses: one CIDR, or one of each family with a comma between.
    pub service_cluster_ip_range: String,
    /// Whether containers may be privileged.
    pub allow_privileged: bool,
    /// How long an Event is kept after its last change.
    pub event_ttl: Duration,
    /// Which controllers run inside the server.
    pub controllers: Controllers,
    /// Which admission plugins run.
    pub admission_plugins: AdmissionPlugins,
}

/// The controllers that are otherwise kube-controller-manager's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Controllers {
    /// Garbage collection, namespace deletion, the default ServiceAccount and role aggregation.
    #[default]
    All,
    /// None, as in kube-apiserver.
    None,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            tokens: Tokens::default(),
            secure_port: 6443,
            service_cluster_ip_range: "10.0.0.0/24".into(),
            allow_privileged: true,
            event_ttl: Duration::from_secs(3600),
            controllers: Controllers::All,
            admission_plugins: AdmissionPlugins::default(),
        }
    }
}
