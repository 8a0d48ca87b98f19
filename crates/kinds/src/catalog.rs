//! Every file that declares kinds or types.

use skeg_schema::builtin;

use crate::engine::{self, Declarations, Kind, Type};
use crate::{
    Resource, admission, apiextensions, apps, autoscaling, batch, certificates, coordination, core_v1, devices, events,
    meta, networking, pod, policy, rbac, scheduling, service, storage,
};

static FILES: &[&Declarations] = &[
    // In order of their paths.
    &admission::matching::RULES,
    &admission::policy::RULES,
    &admission::webhook::RULES,
    &apiextensions::RULES,
    &apps::daemon_set::RULES,
    &apps::deployment::RULES,
    &apps::replica_set::RULES,
    &apps::revision::RULES,
    &apps::stateful_set::RULES,
    &autoscaling::RULES,
    &batch::cron_job::RULES,
    &batch::job::RULES,
    &batch::policies::RULES,
    &batch::status::RULES,
    &certificates::RULES,
    &coordination::RULES,
    &core_v1::config::RULES,
    &core_v1::limit_range::RULES,
    &core_v1::namespace::RULES,
    &core_v1::node::RULES,
    &core_v1::quota::RULES,
    &core_v1::service_account::RULES,
    &devices::allocation::RULES,
    &devices::claim::RULES,
    &devices::class::RULES,
    &devices::slice::RULES,
    &events::RULES,
    &meta::condition::RULES,
    &meta::selector::RULES,
    &networking::allocation::RULES,
    &networking::ingress::RULES,
    &networking::policy::RULES,
    &pod::RULES,
    &pod::container::RULES,
    &pod::environment::RULES,
    &pod::files::RULES,
    &pod::probe::RULES,
    &pod::scheduling::RULES,
    &pod::security::RULES,
    &pod::spec::RULES,
    &pod::status::RULES,
    &pod::template::RULES,
    &pod::volume::RULES,
    &policy::RULES,
    &rbac::RULES,
    &scheduling::RULES,
    &service::endpoints::RULES,
    &service::load_balancer::RULES,
    &service::spec::RULES,
    &storage::claim::RULES,
    &storage::class::RULES,
    &storage::csi::RULES,
    &storage::volume::RULES,
];

pub(crate) fn kinds() -> impl Iterator<Item = &'static Kind> {
    FILES.iter().flat_map(|file| file.kinds)
}

pub(crate) fn types() -> impl Iterator<Item = &'static Type> {
    FILES.iter().flat_map(|file| file.types)
}

/// The built-in resources, in the order of discovery. Their rules are bound on first use.
pub fn builtin() -> Vec<Resource> {
    static UNDECLARED: Kind = Kind::new("", "");
    let resources = builtin::resources().iter().filter_map(|api| {
        let api_version = api.gvk.api_version();
        let kind = kinds().find(|kind| kind.kind == api.gvk.kind && kind.api_version == api_version);
        Some(engine::resource(kind.unwrap_or(&UNDECLARED), api, builtin::kind(&api_version, &api.gvk.kind)?))
    });
    resources.collect()
}
