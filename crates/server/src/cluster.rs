use skeg_core::User;
use skeg_store::Store;

use crate::Config;
use crate::access::{MASTERS, Rbac};
use crate::accounts::Issuer;
use crate::admission::Chain;
use crate::cache::Cache;
use crate::load::Load;
use crate::metrics::Metrics;
use crate::read::{Conversions, FrameKey};
use crate::registry::Registry;
use crate::services::ServiceRanges;

const FRAME_BUDGET: usize = 4 << 20;

/// The state that all requests and controllers share.
pub(crate) struct Cluster {
    pub(crate) store: Store,
    pub(crate) registry: Registry,
    pub(crate) config: Config,
    pub(crate) admission: Chain,
    pub(crate) service_ranges: ServiceRanges,
    pub(crate) rbac: Rbac,
    pub(crate) issuer: Issuer,
    pub(crate) load: Load,
    pub(crate) metrics: Metrics,
    /// Who the server's own writes come from.
    pub(crate) own_user: User,
    /// Watch events as sent, so that each is encoded once however many watch it.
    pub(crate) frames: Cache<FrameKey>,
    pub(crate) conversions: Conversions,
}

impl Cluster {
    pub(crate) fn new(store: Store, config: Config, service_ranges: ServiceRanges) -> Self {
        let registry = Registry::new(config.workloads);
        Self {
            store,
            admission: Chain::new(&registry),
            registry,
            rbac: Rbac::default(),
            issuer: Issuer::new(config.service_accounts.clone()),
            load: Load::new(config.capacity),
            metrics: Metrics::new(),
            config,
            service_ranges,
            own_user: User { name: "system:apiserver".into(), groups: vec![MASTERS.into()], ..User::default() },
            frames: Cache::new(FRAME_BUDGET),
            conversions: Conversions::new(),
        }
    }
}
