//! Asking a server for its resources: in two requests if it aggregates them, and otherwise in one for each version.

use futures_util::{StreamExt, future, stream};
use skeg_core::{GroupVersionKind, Str, Value};

use super::{Catalog, Served};
use crate::{Client, ResourceType, Result};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
const CONCURRENT_VERSIONS: usize = 16;

pub(super) async fn catalog(client: &Client) -> Result<Catalog> {
    let (core, named) = future::try_join(root(client, "/api"), root(client, "/apis")).await?;
    let mut catalog = Catalog::default();
    for root in [core, named] {
        if root.kind() == "APIGroupDiscoveryList" {
            root["items"].items().iter().for_each(|group| add_group(&mut catalog, group));
            continue;
        }
        let lists = stream::iter(api_versions(&root)).map(|api_version| resource_list(client, api_version));
        for (api_version, list) in lists.buffered(CONCURRENT_VERSIONS).collect::<Vec<_>>().await {
            match list {
                Ok(list) => add_resource_list(&mut catalog, &api_version, list["resources"].items()),
                Err(_) => catalog.unavailable.push(api_version),
            }
        }
    }
    Ok(catalog)
}

/// A server of only custom resources may lack one of the two roots.
async fn root(client: &Client, path: &str) -> Result<Value> {
    match client.rest("v1")?.get().absolute_path(path).header("accept", AGGREGATED).send().await {
        Err(error) if error.is_not_found() && path == "/api" => Ok(Value::Null),
        reply => reply?.decode(),
    }
}

fn add_group(catalog: &mut Catalog, group: &Value) {
    for version in group["versions"].items() {
        let gvk = |kind: &str| GroupVersionKind {
            group: group.name().into(),
            version: version["version"].text().into(),
            kind: kind.into(),
        };
        if version["freshness"] == "Stale" {
            catalog.unavailable.push(gvk("").api_version());
            continue;
        }
        // An entry without a kind stands only for its subresources.
        let resources = version["resources"].items().iter().filter(|it| !it.at("responseKind.kind").is_zero());
        catalog.resources.extend(resources.map(|entry| {
            let (gvk, plural) = (gvk(entry.at("responseKind.kind").text()), entry["resource"].text().into());
            let subresources = entry["subresources"].items().iter().map(|it| it["subresource"].text());
            let resource = ResourceType { gvk, plural, namespaced: entry["scope"] == "Namespaced" };
            served(resource, entry, "singularResource", subresources)
        }));
    }
}

/// The API versions in an `APIVersions` or an `APIGroupList`, the preferred one of each group first.
fn api_versions(root: &Value) -> Vec<Str> {
    let mut api_versions = texts(&root["versions"]);
    for group in root["groups"].items() {
        let mut versions =
            Vec::from_iter(group["versions"].items().iter().map(|it| Str::from(it["groupVersion"].text())));
        versions.sort_by_key(|version| version != group.at("preferredVersion.groupVersion").text());
        api_versions.extend(versions);
    }
    api_versions
}

async fn resource_list(client: &Client, api_version: Str) -> (Str, Result<Value>) {
    let list = async { client.rest(&api_version)?.get().retries(0).send().await?.decode() }.await;
    (api_version, list)
}

fn add_resource_list(catalog: &mut Catalog, api_version: &str, entries: &[Value]) {
    let below = Vec::from_iter(entries.iter().filter_map(|entry| entry["name"].text().split_once('/')));
    catalog.resources.extend(entries.iter().filter(|entry| !entry["name"].text().contains('/')).map(|entry| {
        let (gvk, plural) = (GroupVersionKind::new(api_version, entry.kind()), entry["name"].text());
        let subresources = below.iter().filter(|(parent, _)| *parent == plural).map(|(_, name)| *name);
        let resource = ResourceType { gvk, plural: plural.into(), namespaced: entry["namespaced"].is_true() };
        served(resource, entry, "singularName", subresources)
    }));
}

fn served<'a>(resource: ResourceType, entry: &Value, singular: &str, below: impl Iterator<Item = &'a str>) -> Served {
    Served {
        resource,
        singular: entry[singular].text().into(),
        short_names: texts(&entry["shortNames"]),
        categories: texts(&entry["categories"]),
        verbs: texts(&entry["verbs"]),
        subresources: below.map(Str::from).collect(),
    }
}

fn texts(list: &Value) -> Vec<Str> {
    list.items().iter().map(|text| text.text().into()).collect()
}
