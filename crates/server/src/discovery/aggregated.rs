//! Aggregated discovery: every group and resource in one document.

use std::sync::{Arc, OnceLock};

use skeg_core::{GroupVersionKind, Value, map};

use super::{digest, omitting, unless_cached};
use crate::registry::{Group, GroupVersion, Served, Tagged};
use crate::reply::{Content, Kept, Reply};
use crate::request::Request;

const MEDIA_TYPE: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

pub(super) fn reply(request: &Request, groups: &[Arc<Group>], kept: &OnceLock<Tagged>) -> Reply {
    let (body, digest) = kept.get_or_init(|| encode(groups));
    unless_cached(request, *digest, || Reply::new(MEDIA_TYPE, Content::Kept(body.clone())))
}

fn encode(groups: &[Arc<Group>]) -> Tagged {
    let document = map! {
        "apiVersion": "apidiscovery.k8s.io/v2",
        "items": Value::from_iter(groups.iter().map(Arc::as_ref).map(group)),
        "kind": "APIGroupDiscoveryList",
        "metadata": map! {},
    };
    let body = document.to_string();
    let digest = digest(&body);
    (Kept::new(body.into()), digest)
}

fn group(group: &Group) -> Value {
    let version = |served: &GroupVersion| {
        let resources = Value::from_iter(served.resources.iter().map(resource));
        map! {"freshness": "Current", "resources": resources, "version": &served.version}
    };
    let metadata = omitting(map! {"name": &group.name}, &["name"]);
    map! {"metadata": metadata, "versions": Value::from_iter(group.versions.iter().map(version))}
}

fn resource(served: &Served) -> Value {
    let api = &served.api;
    // A built-in resource leaves out the group and version of kinds that share its own.
    let kind = |gvk: &GroupVersionKind| match !served.is_custom() && gvk.api_version() == served.api_version() {
        true => map! {"group": "", "kind": &gvk.kind, "version": ""},
        false => map! {"group": &gvk.group, "kind": &gvk.kind, "version": &gvk.version},
    };
    let subresources = api.subresources.iter().map(|below| {
        map! {"responseKind": kind(&below.gvk), "subresource": &below.name, "verbs": below.verbs.clone()}
    });
    let entry = map! {
        "categories": Value::from_iter(&api.categories),
        "resource": &api.plural,
        "responseKind": kind(&api.gvk),
        "scope": if api.namespaced { "Namespaced" } else { "Cluster" },
        "shortNames": Value::from_iter(&api.short_names),
        "singularResource": &api.singular,
        "subresources": Value::from_iter(subresources),
        "verbs": api.verbs.clone(),
    };
    omitting(entry, &["categories", "shortNames", "subresources"])
}
