//! `/openapi/v2` and `/openapi/v3`. A document is built when it is first asked for.

use std::sync::{Arc, OnceLock};

use http::header;
use serde::Deserialize;
use skeg_core::{Map, Str, Value, map};
use skeg_schema::openapi::{self, Published};

use super::{digest, unless_cached};
use crate::cluster::Cluster;
use crate::registry::{Catalog, DEFINITIONS, GroupVersion, Served};
use crate::reply::{Content, Kept, Reply};
use crate::request::Request;

struct Flavour {
    name: &'static str,
    media_type: &'static str,
    build: fn(&[Published<'_>]) -> Vec<u8>,
}

const V2: Flavour = Flavour { name: "v2", media_type: "application/json", build: openapi::v2 };
const V2_PROTOBUF: Flavour = Flavour {
    name: "v2 protobuf",
    media_type: "application/com.github.proto-openapi.spec.v2.v1.0+protobuf",
    build: openapi::v2_protobuf,
};
const V3: Flavour = Flavour { name: "v3", build: openapi::v3, ..V2 };

pub(super) fn answer(cluster: &Cluster, catalog: &Catalog, request: &Request, path: &[&str]) -> Option<Reply> {
    match *path {
        ["v2"] => {
            let served = Vec::from_iter(catalog.group_versions().flat_map(|served| served.resources.iter().cloned()));
            // Clients spell this media type with a dot or with an at sign.
            Some(match request.header(header::ACCEPT).is_some_and(|accept| accept.contains("proto-openapi.spec.v2")) {
                true => document(cluster, request, &served, &V2_PROTOBUF, &catalog.documents.openapi_protobuf),
                false => document(cluster, request, &served, &V2, &catalog.documents.openapi_json),
            })
        }
        ["v3"] => {
            let entry = |served: &GroupVersion| (served.path(), map! {"serverRelativeURL": address(served)});
            // Kubernetes sends this JSON as plain text.
            Some(Reply::text(map! {"paths": Map::from_iter(catalog.group_versions().map(entry))}.to_string()))
        }
        ["v3", "api", version] => Some(v3(cluster, request, catalog.group_version("", version)?)),
        ["v3", "apis", group, version] => Some(v3(cluster, request, catalog.group_version(group, version)?)),
        _ => None,
    }
}

/// An address with the hash of its content, which a client may cache for ever.
fn address(served: &GroupVersion) -> String {
    format!("/openapi/v3/{}?hash={:016X}", served.path(), fingerprint(&served.resources, &V3))
}

fn v3(cluster: &Cluster, request: &Request, served: &GroupVersion) -> Reply {
    #[derive(Default, Deserialize)]
    struct Cached {
        hash: Option<Str>,
    }
    let full = || document(cluster, request, &served.resources, &V3, &served.openapi);
    match request.query::<Cached>().unwrap_or_default().hash {
        None => full(),
        Some(hash) if address(served).ends_with(&format!("={hash}")) => {
            full().with_header(header::CACHE_CONTROL, "public, immutable, max-age=31536000")
        }
        Some(_) => Reply::text("").with_code(301).with_header(header::LOCATION, &address(served)),
    }
}

fn fingerprint(resources: &[Served], flavour: &Flavour) -> u64 {
    let identities = resources.iter().map(|served| {
        (&served.api.gvk, &served.api.plural, served.collection.definition.as_ref().map(|definition| &definition.stamp))
    });
    digest((flavour.name, Vec::from_iter(identities)))
}

fn document(
    cluster: &Cluster,
    request: &Request,
    resources: &[Served],
    flavour: &Flavour,
    kept: &OnceLock<Arc<Kept>>,
) -> Reply {
    let build = || {
        let schemas = Vec::from_iter(resources.iter().map(|served| custom_schema(cluster, served)));
        let published = resources
            .iter()
            .zip(&schemas)
            .map(|(served, schema)| Published { api: &served.api, custom: schema.as_ref() });
        Kept::new((flavour.build)(&Vec::from_iter(published)))
    };
    let full = || Reply::new(flavour.media_type, Content::Kept(kept.get_or_init(build).clone()));
    unless_cached(request, fingerprint(resources, flavour), full)
}

/// The schema as its CRD has it. The compiled one has lost the descriptions.
fn custom_schema(cluster: &Cluster, served: &Served) -> Option<Value> {
    let (name, definitions) = (&served.collection.definition.as_ref()?.name, cluster.registry.known(DEFINITIONS));
    let schema = || {
        let mut crd = definitions.unpack(&cluster.store.get(&definitions.collection.key("", name))?.into()).ok()?;
        let mut versions = crd.at_mut("spec.versions")?.items_mut().iter_mut();
        versions.find(|version| version["name"] == served.api.gvk.version.as_str())?.remove("schema.openAPIV3Schema")
    };
    Some(schema().unwrap_or_else(|| map! {"type": "object"}))
}
