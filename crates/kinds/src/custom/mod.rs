//! The resources that CRDs define.

mod columns;
mod conditions;
mod embedded;
mod rules;
mod scale;
#[cfg(test)]
mod tests;

pub(crate) use conditions::set_condition;
pub use conditions::{CLEANUP_FINALIZER, awaits_cleanup, is_established, settle_status};
pub(crate) use embedded::{check_embedded, check_resource};
use skeg_core::{GroupVersionKind, Str, Value, compare_versions};
use skeg_schema::{ApiResource, Subresource, from_openapi};

use crate::{Policy, Resource};

/// The resource that `crd` defines at `version`, served or not, under the names that have been accepted for it.
pub fn resource(crd: &Value, version: &str) -> Resource {
    let version = crd.at("spec.versions").items().iter().find(|each| each["name"] == version).unwrap_or_default();
    let (api, schema) = (api(crd, version), from_openapi(version.at("schema.openAPIV3Schema")));
    let policy = Policy {
        update_needs_version: true,
        scale: scale::paths(version.at("subresources.scale")),
        deprecation: version["deprecated"].is_true().then(|| deprecation(crd, version)),
        ..Policy::default()
    };
    let rules = Box::new(rules::Custom::new(version, &api, &schema));
    Resource { api, schema, policy, rules }
}

fn api(crd: &Value, version: &Value) -> ApiResource {
    let names = crd.at("status.acceptedNames");
    let name = |field: &str| Str::from(names[field].text());
    let list = |field: &str| names[field].items().iter().map(|name| name.text().into()).collect();
    let group = crd.at("spec.group").text().into();
    let gvk = GroupVersionKind { group, version: version["name"].text().into(), kind: name("kind") };
    let subresources = [("status", gvk.clone()), ("scale", GroupVersionKind::new("autoscaling/v1", "Scale"))]
        .into_iter()
        .filter(|(name, _)| !version["subresources"][name].is_null())
        .map(|(name, gvk)| Subresource { name: name.into(), gvk, verbs: vec!["get", "patch", "update"] });
    ApiResource {
        gvk,
        list_kind: name("listKind"),
        plural: name("plural"),
        singular: name("singular"),
        short_names: list("shortNames"),
        categories: list("categories"),
        namespaced: crd.at("spec.scope") == "Namespaced",
        verbs: vec!["delete", "deletecollection", "get", "list", "patch", "create", "update", "watch"],
        subresources: subresources.collect(),
    }
}

/// The CRD's own warning, or one that points to the best version that is newer.
fn deprecation(crd: &Value, version: &Value) -> String {
    if let Some(warning) = version["deprecationWarning"].as_str() {
        return warning.into();
    }
    let (group, kind, name) = (crd.at("spec.group").text(), crd.at("spec.names.kind").text(), version["name"].text());
    let versions = crd.at("spec.versions").items().iter();
    let current = versions.filter(|each| each["served"].is_true() && !each["deprecated"].is_true());
    let best = current.map(|each| each["name"].text()).min_by(|a, b| compare_versions(a, b));
    let advice =
        best.filter(|best| compare_versions(best, name).is_lt()).map(|best| format!("; use {group}/{best} {kind}"));
    format!("{group}/{name} {kind} is deprecated{}", advice.unwrap_or_default())
}
