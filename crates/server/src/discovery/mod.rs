//! What the server says about itself: its version, groups, resources and OpenAPI.

mod aggregated;
mod groups;
mod openapi;

use std::hash::{DefaultHasher, Hash, Hasher};

use http::header;
use skeg_codec::{Format, View};
use skeg_core::{Value, map};

use crate::cluster::Cluster;
use crate::registry::Catalog;
use crate::reply::Reply;
use crate::request::Request;
use crate::{Result, accounts};

/// The release of Kubernetes whose API is served.
pub const KUBERNETES_VERSION: &str = "1.34.3";

/// Nothing comes back for a path that is none of these.
pub(crate) fn answer(cluster: &Cluster, request: &Request, path: &str) -> Option<Result<Reply>> {
    let catalog = cluster.registry.catalog();
    let ((core, named), kept) = (catalog.groups.split_at(1), &catalog.documents);
    let wants_aggregated = || {
        let accepted = request.negotiate(|accepted| match accepted.view {
            View::Discovery => accepted.format == Format::Json,
            view => view == View::Object,
        });
        accepted.is_some_and(|accepted| accepted.view == View::Discovery)
    };
    let document = match Vec::from_iter(path.split('/'))[..] {
        [""] => paths(&catalog),
        ["version"] => version(),
        [".well-known", "openid-configuration"] => return accounts::openid_configuration(&cluster.issuer, request),
        ["openid", "v1", "jwks"] => return accounts::key_set(&cluster.issuer),
        ["api"] if wants_aggregated() => return Some(Ok(aggregated::reply(request, core, &kept.core_discovery))),
        ["apis"] if wants_aggregated() => return Some(Ok(aggregated::reply(request, named, &kept.named_discovery))),
        ["api"] => groups::core_versions(request),
        ["apis"] => groups::list(named),
        ["apis", group] => groups::group(catalog.group(group)?),
        ["api", version] => groups::resources(catalog.group_version("", version)?),
        ["apis", group, version] if !group.is_empty() => groups::resources(catalog.group_version(group, version)?),
        ["openapi", ref rest @ ..] => return openapi::answer(cluster, &catalog, request, rest).map(Ok),
        _ => return None,
    };
    Some(Ok(Reply::document(&document, request)))
}

pub(crate) fn version() -> Value {
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    map! {
        "buildDate": "",
        "compiler": "rustc",
        "emulationMajor": "1",
        "emulationMinor": "34",
        "gitCommit": "",
        "gitTreeState": "",
        "gitVersion": format!("v{KUBERNETES_VERSION}+skeg.{}", env!("CARGO_PKG_VERSION")),
        "goVersion": "",
        "major": "1",
        "minCompatibilityMajor": "1",
        "minCompatibilityMinor": "33",
        "minor": "34",
        "platform": format!("{}/{architecture}", std::env::consts::OS),
    }
}

fn paths(catalog: &Catalog) -> Value {
    let fixed = ["api", "apis", "healthz", "livez", "metrics", "openapi/v2", "openapi/v3", "readyz", "version"]
        .map(String::from);
    let mut paths = Vec::from_iter(fixed.into_iter().chain(catalog.group_versions().map(|served| served.path())));
    paths.sort();
    map! {"paths": Value::from_iter(paths.iter().map(|path| format!("/{path}")))}
}

/// A digest that is the same in every process of one build.
fn digest(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), content).hash(&mut hasher);
    hasher.finish()
}

/// Answers with 304 if the client has the version with this digest, and otherwise with `full`.
fn unless_cached(request: &Request, digest: u64, full: impl FnOnce() -> Reply) -> Reply {
    let tag = format!("\"{digest:016X}\"");
    let reply = if request.header(header::IF_NONE_MATCH) == Some(&tag) { Reply::not_modified() } else { full() };
    reply.with_header(header::ETAG, &tag).with_header(header::VARY, "Accept")
}

/// Leaves out the members that Kubernetes omits when they are empty.
fn omitting(mut entry: Value, optional: &[&str]) -> Value {
    entry.make_map().retain(|key, value| !(value.is_zero() && optional.contains(&key.as_str())));
    entry
}
