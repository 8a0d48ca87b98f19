//! The table's `resource` sections.

use skeg_core::{GroupVersionKind, Value};

use super::list_fact;
use super::reference::Reference;

/// Nothing in skeg would act on objects of these groups, so it does not offer them.
const UNSERVED_GROUPS: [&str; 2] = ["apiregistration.k8s.io/", "flowcontrol.apiserver.k8s.io/"];

pub(super) fn rows(reference: &Reference) -> Vec<String> {
    let mut rows = Vec::new();
    for list in &reference.resource_lists {
        let api_version = list["groupVersion"].text();
        if !UNSERVED_GROUPS.iter().any(|group| api_version.starts_with(group)) {
            rows.extend(list["resources"].items().iter().map(|resource| row(api_version, resource)));
        }
    }
    rows
}

/// Discovery lists each subresource after its parent, which is where the table wants it.
fn row(api_version: &str, resource: &Value) -> String {
    let (name, kind) = (resource["name"].text(), resource["kind"].text());
    let verbs = list_fact("verbs", &resource["verbs"]);
    if let Some((_, subresource)) = name.split_once('/') {
        let mut gvk = GroupVersionKind::new(api_version, kind);
        if let Some(version) = resource["version"].as_str() {
            (gvk.group, gvk.version) = (resource["group"].text().into(), version.into());
        }
        return format!(" {subresource} {} {kind}{verbs}", gvk.api_version());
    }
    format!(
        "resource {name} {api_version} {kind} singular={}{}{verbs}{}{}",
        resource["singularName"].text(),
        if resource["namespaced"].is_true() { " namespaced" } else { "" },
        list_fact("short", &resource["shortNames"]),
        list_fact("categories", &resource["categories"]),
    )
}
