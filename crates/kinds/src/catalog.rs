//! Every file that declares kinds or types.

use skeg_schema::builtin;

use crate::engine::{self, Declarations, Kind, Type};
use crate::{Resource, apiextensions, apps, batch, meta, pod};

static FILES: &[&Declarations] = &[
    // In order of their paths.
    &apiextensions::RULES,
    &apps::daemon_set::RULES,
    &apps::deployment::RULES,
    &apps::replica_set::RULES,
    &apps::revision::RULES,
    &apps::stateful_set::RULES,
    &batch::cron_job::RULES,
    &batch::job::RULES,
    &batch::policies::RULES,
    &batch::status::RULES,
    &meta::condition::RULES,
    &meta::selector::RULES,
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
