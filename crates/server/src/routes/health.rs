//! `/healthz`, `/livez` and `/readyz`.

use serde::Deserialize;
use skeg_core::Str;

use crate::cluster::Cluster;
use crate::reply::Reply;
use crate::request::Request;

struct Check {
    /// Its own, and any that it has in probes written for kube-apiserver.
    names: &'static [&'static str],
    /// Why it fails, if it does.
    fault: fn(&Cluster) -> Option<String>,
}

const CHECKS: [Check; 3] = [
    Check { names: &["ping"], fault: |_| None },
    Check {
        names: &["storage", "etcd", "etcd-readiness"],
        fault: |cluster| cluster.store.health().err().map(|error| error.to_string()),
    },
    Check { names: &["shutdown"], fault: |cluster| cluster.registry.is_retired().then(|| "shutting down".into()) },
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct HealthOptions {
    exclude: Vec<Str>,
    verbose: Option<Str>,
}

pub(crate) fn is_probe(path: &str) -> bool {
    checks(path.split('/').next().unwrap_or(path)).is_some()
}

fn checks(probe: &str) -> Option<&'static [Check]> {
    match probe {
        // A restart would neither free a disk nor bring etcd back.
        "livez" => Some(&CHECKS[..1]),
        "healthz" => Some(&CHECKS[..2]),
        "readyz" => Some(&CHECKS),
        _ => None,
    }
}

pub(super) fn answer(cluster: &Cluster, request: &Request, path: &str) -> Option<Reply> {
    let Some((probe, name)) = path.split_once('/') else {
        return Some(report(cluster, path, checks(path)?, request.query().unwrap_or_default()));
    };
    // Reading one check takes more rights than reading the report, so it gives the reason.
    let check = CHECKS.iter().find(|check| is_probe(probe) && check.names.contains(&name))?;
    Some(match (check.fault)(cluster) {
        None => Reply::text("ok"),
        Some(fault) => Reply::text(format!("internal server error: {fault}\n")).with_code(500),
    })
}

fn report(cluster: &Cluster, probe: &str, checks: &[Check], mut options: HealthOptions) -> Reply {
    let (mut report, mut is_healthy) = (String::new(), true);
    for Check { names, fault } in checks {
        let name = names[0];
        report += &if options.exclude.extract_if(.., |excluded| names.contains(&excluded.as_str())).count() > 0 {
            format!("[+]{name} excluded: ok\n")
        } else if fault(cluster).is_none() {
            format!("[+]{name} ok\n")
        } else {
            is_healthy = false;
            format!("[-]{name} failed: reason withheld\n")
        };
    }
    if !options.exclude.is_empty() {
        let unknown = Vec::from_iter(options.exclude.iter().map(|name| format!("{name:?}"))).join(",");
        report += &format!("warn: some health checks cannot be excluded: no matches for {unknown}\n");
    }
    match (is_healthy, options.verbose) {
        (true, None) => Reply::text("ok"),
        (true, Some(_)) => Reply::text(format!("{report}{probe} check passed\n")),
        (false, _) => Reply::text(format!("{report}{probe} check failed\n")).with_code(500),
    }
}
