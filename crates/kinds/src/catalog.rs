//! Every file that declares kinds or types.

use skeg_schema::builtin;

use crate::engine::{self, Declarations, Kind, Type};
use crate::{Resource, meta};

static FILES: &[&Declarations] = &[
    // In order of their paths.
    &meta::condition::RULES,
    &meta::selector::RULES,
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
