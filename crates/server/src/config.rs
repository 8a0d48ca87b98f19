use std::time::Duration;

use crate::{AdmissionPlugins, Audit, Capacity, Extensions, ServiceAccounts, Tokens};

/// What a [`Server`](crate::Server) can be told. The defaults are those of `skeg serve`.
#[derive(Clone, Debug)]
pub struct Config {
    /// The bearer tokens that are accepted besides client certificates.
    pub tokens: Tokens,
    /// How the tokens of service accounts are issued and checked.
    pub service_accounts: ServiceAccounts,
    /// Whether a request without credentials goes on as `system:anonymous`. It never does under
    /// [`Authorization::AlwaysAllow`].
    pub anonymous_auth: bool,
    /// What users outside `system:masters` may do.
    pub authorization: Authorization,
    /// Which requests are recorded, and where.
    pub audit: Option<Audit>,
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
    /// How much is done at once, and for how long.
    pub capacity: Capacity,
    /// Which admission plugins run.
    pub admission_plugins: AdmissionPlugins,
    /// Whether Pods, Services, Nodes, volumes and all that goes with running containers are served.
    pub workloads: bool,
    /// What the program that embeds the server adds to it.
    pub extensions: Extensions,
}

/// How requests are authorized. Each mode allows all that the one before it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authorization {
    /// Nothing is allowed.
    AlwaysDeny,
    /// Roles and their bindings decide.
    #[default]
    Rbac,
    /// Everything is allowed.
    AlwaysAllow,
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
            service_accounts: ServiceAccounts::default(),
            anonymous_auth: true,
            authorization: Authorization::Rbac,
            audit: None,
            secure_port: 6443,
            service_cluster_ip_range: "10.0.0.0/24".into(),
            allow_privileged: true,
            event_ttl: Duration::from_secs(3600),
            controllers: Controllers::All,
            capacity: Capacity::default(),
            admission_plugins: AdmissionPlugins::default(),
            workloads: true,
            extensions: Extensions::default(),
        }
    }
}
