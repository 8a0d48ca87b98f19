//! `/healthz`, `/livez` and `/readyz`.

use serde::Deserialize;
use skeg_core::Str;

use crate::cluster::Cluster;
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct HealthOptions {
    exclude: Vec<Str>,
    verbose: Option<Str>,
}

pub(super) fn answer(cluster: &Cluster, request: &Request, path: &str) -> Option<Reply> {
    let (probe, only) = path.split_once('/').unwrap_or((path, ""));
    let mut checks = vec![("ping", true), ("storage", cluster.store.health().is_ok())];
    match probe {
        "healthz" | "livez" => {}
        "readyz" => checks.push(("shutdown", !cluster.registry.is_retired())),
        _ => return None,
    }
    checks.retain(|(name, _)| only.is_empty() || *name == only);
    let options: HealthOptions = request.query().unwrap_or_default();
    let (mut report, mut is_healthy) = (String::new(), true);
    for (name, passes) in &checks {
        let is_excluded = options.exclude.iter().any(|excluded| excluded == name);
        is_healthy &= *passes || is_excluded;
        report += &match (is_excluded, passes) {
            (true, _) => format!("[+]{name} excluded: ok\n"),
            (false, true) => format!("[+]{name} ok\n"),
            (false, false) => format!("[-]{name} failed: reason withheld\n"),
        };
    }
    (!checks.is_empty()).then(|| match (is_healthy, options.verbose) {
        (true, None) => Reply::text("ok"),
        (true, Some(_)) => Reply::text(format!("{report}{probe} check passed\n")),
        (false, _) => Reply::text(format!("{report}{probe} check failed\n")).with_code(500),
    })
}
