//! Plain discovery: one document for each group, and one for each of its versions.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_core::{Value, map};
use skeg_schema::Subresource;

use super::{digest, omitting};
use crate::registry::{Group, GroupVersion, Served};
use crate::request::Request;

pub(super) fn core_versions(request: &Request) -> Value {
    map! {
        "kind": "APIVersions",
        "serverAddressByClientCIDRs": vec![map! {"clientCIDR": "0.0.0.0/0", "serverAddress": request.host()}],
        "versions": vec!["v1"],
    }
}

pub(super) fn list(groups: &[Arc<Group>]) -> Value {
    map! {"apiVersion": "v1", "groups": Value::from_iter(groups.iter().map(Arc::as_ref).map(entry)), "kind": "APIGroupList"}
}

pub(super) fn group(group: &Group) -> Value {
    let mut document = entry(group);
    document.set("apiVersion", "v1");
    document.set("kind", "APIGroup");
    document
}

fn entry(group: &Group) -> Value {
    let version = |served: &GroupVersion| map! {"groupVersion": &served.api_version, "version": &served.version};
    let versions = Value::from_iter(group.versions.iter().map(version));
    map! {"name": &group.name, "preferredVersion": versions.items().first(), "versions": versions}
}

pub(super) fn resources(served: &GroupVersion) -> Value {
    let entries = served.resources.iter().flat_map(|served| {
        [resource(served)].into_iter().chain(served.api.subresources.iter().map(|below| subresource(served, below)))
    });
    let mut list =
        map! {"groupVersion": &served.api_version, "kind": "APIResourceList", "resources": Value::from_iter(entries)};
    list.set("apiVersion", served.api_version.contains('/').then_some("v1"));
    list
}

fn resource(served: &Served) -> Value {
    let (api, stored) = (&served.api, &served.stored().api.gvk);
    let storage_hash = api.verbs.contains(&"watch").then(|| BASE64_STANDARD.encode(digest(stored).to_be_bytes()));
    let entry = map! {
        "categories": Value::from_iter(&api.categories),
        "kind": &api.gvk.kind,
        "name": &api.plural,
        "namespaced": api.namespaced,
        "shortNames": Value::from_iter(&api.short_names),
        "singularName": &api.singular,
        "storageVersionHash": storage_hash,
        "verbs": api.verbs.clone(),
    };
    omitting(entry, &["categories", "shortNames", "storageVersionHash"])
}

fn subresource(served: &Served, below: &Subresource) -> Value {
    let mut entry = map! {
        "kind": &below.gvk.kind,
        "name": format!("{}/{}", served.api.plural, below.name),
        "namespaced": served.api.namespaced,
        "singularName": "",
        "verbs": below.verbs.clone(),
    };
    if below.gvk.api_version() != served.api_version() {
        entry.set("group", &below.gvk.group);
        entry.set("version", &below.gvk.version);
    }
    entry
}
