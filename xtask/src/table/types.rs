//! The table's `package` and `type` sections.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use skeg_core::Value;

use super::go::{Field, Release};
use super::reference::Reference;
use super::{RELEASES, SERVED, list_fact};

/// The packages that `k8s-openapi` has and the reference does not serve: their names, API groups and versions.
const UNSERVED: [(&str, &str, &[&str]); 10] = [
    ("admissionregistration", "admissionregistration.k8s.io", &["v1alpha1", "v1beta1"]),
    ("apiserverinternal", "internal.apiserver.k8s.io", &["v1alpha1"]),
    ("certificates", "certificates.k8s.io", &["v1alpha1", "v1beta1"]),
    ("coordination", "coordination.k8s.io", &["v1alpha2", "v1beta1"]),
    ("lifecycle", "lifecycle.k8s.io", &["v1alpha1"]),
    ("networking", "networking.k8s.io", &["v1beta1"]),
    ("resource", "resource.k8s.io", &["v1alpha3", "v1beta1", "v1beta2"]),
    ("scheduling", "scheduling.k8s.io", &["v1alpha1", "v1alpha2", "v1alpha3", "v1beta1"]),
    ("storage", "storage.k8s.io", &["v1alpha1", "v1beta1"]),
    ("storagemigration", "storagemigration.k8s.io", &["v1", "v1alpha1", "v1beta1"]),
];

/// A struct across releases.
#[derive(Default)]
struct History<'a> {
    releases: Vec<u8>,
    /// A field whose tags changed is there once for each form.
    fields: BTreeMap<&'a Field, Vec<u8>>,
}

impl History<'_> {
    fn sort(&mut self) {
        self.fields.values_mut().chain([&mut self.releases]).for_each(|releases| releases.sort_unstable());
    }
}

pub(super) fn rows(releases: &[Release], reference: &Reference) -> Result<Vec<String>> {
    let mut histories = BTreeMap::new();
    for release in releases {
        trace(release, reference, |package| reference.packages.contains_key(package), &mut histories)?;
    }
    let served: BTreeSet<&str> = histories.keys().copied().collect();
    let unserved = unserved_packages();
    for release in releases {
        trace(release, reference, |package| unserved.contains_key(package), &mut histories)?;
    }
    histories.values_mut().for_each(History::sort);
    let packages = reference.packages.iter();
    let mut rows: Vec<_> =
        packages.map(|(name, package)| format!("package {name} {} {}", package.api_version, package.prefix)).collect();
    rows.extend(unserved.iter().map(|(name, api_version)| format!("package {name} {api_version} io.k8s.api")));
    for (name, history) in &histories {
        let unserved = if served.contains(name) { "" } else { " unserved" };
        let kind = if history.fields.keys().any(|field| field.is_type_meta()) { " kind" } else { "" };
        let own = reference.schemas.get(*name).unwrap_or_default();
        let atomic = if own["x-kubernetes-map-type"] == "atomic" { " atomic" } else { "" };
        rows.push(format!(
            "type {name}{kind}{atomic}{unserved}{}",
            span(&history.releases, &Vec::from_iter(RELEASES))?
        ));
        let schema = published(name, &histories, reference).unwrap_or_default();
        for (field, releases) in &history.fields {
            let facts = if releases.contains(&SERVED) { openapi_facts(&field.name, schema) } else { String::new() };
            let span = span(releases, &history.releases).with_context(|| format!("{name}.{}", field.name))?;
            rows.push(format!("{}{facts}{span}", go_facts(field)));
        }
    }
    Ok(rows)
}

/// Each package's name, with its `apiVersion`.
fn unserved_packages() -> BTreeMap<String, String> {
    let each = UNSERVED.into_iter().flat_map(|(name, group, versions)| {
        versions.iter().map(move |version| (format!("{name}.{version}"), format!("{group}/{version}")))
    });
    each.collect()
}

/// Records every struct that the release's kinds reach, from the packages that are `wanted`.
fn trace<'a>(
    release: &'a Release,
    reference: &Reference,
    wanted: impl Fn(&str) -> bool,
    into: &mut BTreeMap<&'a str, History<'a>>,
) -> Result<()> {
    let is_root = |name: &str, fields: &[Field]| {
        let is_wanted = name.rsplit_once('.').is_some_and(|(package, _)| wanted(package));
        let has_protobuf = fields.iter().all(|field| field.number != 0 || field.is_type_meta());
        reference.schemas.contains_key(name) && name.ends_with(".WatchEvent")
            || is_wanted && has_protobuf && fields.iter().any(Field::is_type_meta)
    };
    let roots = release.structs.iter().filter(|(name, fields)| is_root(name, fields));
    let mut pending: Vec<&str> = roots.map(|(name, _)| name.as_str()).collect();
    while let Some(name) = pending.pop() {
        let history = into.entry(name).or_default();
        if history.releases.contains(&release.minor) {
            continue;
        }
        history.releases.push(release.minor);
        for field in release.structs.get(name).with_context(|| format!("{name} is not an exported struct"))? {
            ensure!(field.number != 0 || field.is_type_meta(), "{name}.{} has no protobuf number", field.name);
            history.fields.entry(field).or_default().push(release.minor);
            pending.extend(field.target());
        }
    }
    Ok(())
}

/// The schema that has a struct's fields: its own, or that of a struct which inlines it.
fn published<'a>(name: &str, histories: &BTreeMap<&str, History<'_>>, reference: &'a Reference) -> Option<&'a Value> {
    reference.schemas.get(name).or_else(|| {
        let inlines = |field: &&Field| field.name.is_empty() && field.r#type == name;
        let mut parents = histories.iter().filter(|(_, history)| history.fields.keys().any(inlines));
        parents.find_map(|(parent, _)| published(parent, histories, reference))
    })
}

fn go_facts(field: &Field) -> String {
    let name = if field.name.is_empty() { "-" } else { &field.name };
    format!(" {name} {} {} {}", field.number, field.r#type, field.omit).trim_end().to_owned()
}

fn openapi_facts(name: &str, parent: &Value) -> String {
    let property = &parent["properties"][name];
    let mut facts = String::new();
    if parent["required"].items().iter().any(|required| required == name) {
        facts += " required";
    }
    for (key, extension) in [("list", "list-type"), ("map", "map-type"), ("patch", "patch-strategy")] {
        facts.extend(property[&format!("x-kubernetes-{extension}")].as_str().map(|text| format!(" {key}={text}")));
    }
    facts += &list_fact("keys", &property["x-kubernetes-list-map-keys"]);
    facts.extend(property["x-kubernetes-patch-merge-key"].as_str().map(|key| format!(" by={key}")));
    facts.extend(property.get("default").map(|default| format!(" default={default}")));
    for holder in [property, &property["items"], &property["additionalProperties"]] {
        facts += &list_fact("enum", &holder["enum"]);
    }
    facts
}

/// ` since=35` and ` until=36`, where `releases` begins later or ends sooner than what encloses it.
fn span(releases: &[u8], enclosing: &[u8]) -> Result<String> {
    ensure!(enclosing.windows(releases.len()).any(|run| run == releases), "it went and came back");
    let ends = [("since", releases.first(), enclosing.first()), ("until", releases.last(), enclosing.last())];
    let differing = ends.into_iter().filter(|(_, own, outer)| own != outer);
    Ok(differing.filter_map(|(key, own, _)| Some(format!(" {key}={}", own?))).collect())
}
