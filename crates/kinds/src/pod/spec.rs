//! `PodSpec`, and the small types that only it holds.

use skeg_core::Value;
use skeg_core::names::{self, dns_label, dns_subdomain, qualified_name};

use super::{
    CONTAINER_LISTS, container, each_container_mut, is_sidecar, mounts, platform, resources, scheduling, security,
    volume,
};
use crate::address::check_ip;
use crate::amounts::round_to_milli;
use crate::engine::{Cursor, Declarations, Empty, Seen, types};
use crate::formats::is_word;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.PodSpec" {
            self: Fill(alias_service_account), Fill(drop_image_volumes), Fill(drop_restart_policies);
            hostnameOverride: Dropped;
            schedulerName: Default(&"default-scheduler");
            terminationGracePeriodSeconds: Default(&30);
            volumes, containers, initContainers, ephemeralContainers, resources, securityContext: Unchecked;
            self: Check(check_contents);
            resourceClaims: Check(check_claims);
            resources: Check(resources::check_pod_level);
            hostNetwork: IfNotZero, Check(|flag| container::check_host_network(&flag.parent()));
            restartPolicy: Default(&"Always"), OneOf(&["Always", "OnFailure", "Never"]);
            dnsPolicy: Default(&"ClusterFirst"), OneOf(&["ClusterFirstWithHostNet", "ClusterFirst", "Default", "None"]);
            nodeSelector: Labels;
            securityContext: Default(&Empty), Nested, Check(security::check_sharing);
            affinity: Nested;
            dnsConfig: EvenAbsent, Check(check_own_dns);
            readinessGates: Nested;
            schedulingGates: Check(scheduling::check_gates);
            topologySpreadConstraints: Check(scheduling::check_spreads_differ);
            self: Check(platform::check_host_processes), Check(platform::check_user_namespace);
            serviceAccountName, nodeName: Form(dns_subdomain);
            activeDeadlineSeconds: Between(1, i32::MAX as i64);
            hostname, subdomain: Form(dns_label);
            tolerations, hostAliases: Nested;
            priorityClassName, runtimeClassName: Form(dns_subdomain);
            preemptionPolicy: Check(check_preemption_policy);
            overhead: Fill(round_to_milli), Check(resources::check_overhead);
            os: Check(platform::check_os);
        }
        "core.v1.PodDNSConfig" {
            nameservers: Holds(|list| list.items().len() <= 3, "must not have more than 3 nameservers");
            nameservers: Each(&[Check(check_ip)]);
            searches: Holds(|list| list.items().len() <= 32, "must not have more than 32 search paths");
            searches: Holds(
                |list| list.items().iter().map(|path| path.text().len() + 1).sum::<usize>() <= 2049,
                "must not have more than 2048 characters (including spaces) in the search list"
            );
            searches: Each(&[Check(check_search_path)]);
        }
        "core.v1.PodDNSConfigOption" {
            name: Named(""), Needed("must not be empty");
        }
        "core.v1.HostAlias" {
            ip: Check(check_ip);
            hostnames: Each(&[Form(dns_subdomain)]);
        }
        "core.v1.PodReadinessGate" {
            conditionType: Form(qualified_name);
        }
        "core.v1.PodResourceClaim" {
            resourceClaimName, resourceClaimTemplateName: Form(dns_subdomain);
        }
    },
};

/// `serviceAccount` is the old name of `serviceAccountName`, which wins.
fn alias_service_account(spec: &mut Value) {
    let (name, alias) = (&spec["serviceAccountName"], &spec["serviceAccount"]);
    if name != alias {
        let name = if name.is_zero() { alias } else { name }.clone();
        spec.set("serviceAccount", &name);
        spec.set("serviceAccountName", name);
    }
}

/// Image volumes are behind a feature gate, and take their mounts with them.
fn drop_image_volumes(spec: &mut Value) {
    let images = spec["volumes"].items().iter().filter(|volume| !volume["image"].is_null());
    let names: std::collections::BTreeSet<_> = images.map(|volume| volume["name"].text().to_owned()).collect();
    if names.is_empty() {
        return;
    }
    let remove = |holder: &mut Value, list: &str, unwanted: &dyn Fn(&Value) -> bool| {
        let kept: Value = holder[list].items().iter().filter(|item| !unwanted(item)).collect();
        holder.set(list, Some(kept).filter(|kept| !kept.is_zero()));
    };
    remove(spec, "volumes", &|volume| !volume["image"].is_null());
    each_container_mut(spec, |container| {
        remove(container, "volumeMounts", &|mount| names.contains(mount["name"].text()));
    });
}

/// A container's own restart policy is behind a feature gate, except where it makes a sidecar.
fn drop_restart_policies(spec: &mut Value) {
    for list in CONTAINER_LISTS {
        for container in spec.each_mut(list).filter(|container| list != "initContainers" || !is_sidecar(container)) {
            container.make_map().remove("restartPolicy");
        }
    }
}

/// The volumes and the containers, which may refer only to valid volumes and declared claims.
fn check_contents(spec: &Cursor<'_>) {
    let volumes = volume::check_all(&spec.get("volumes"));
    let claims: Seen<_> = spec.at("resourceClaims").items().iter().map(|claim| claim["name"].text()).collect();
    spec.get("containers").require("");
    let mut names = Seen::default();
    for list in ["containers", "initContainers", "ephemeralContainers"] {
        let targets = (list == "ephemeralContainers" && !spec.at(list).is_null()).then(|| names.clone());
        let containers = spec.get(list);
        for (container, value) in containers.items().zip(spec.at(list).items()) {
            container.validate();
            mounts::check(&container, &volumes);
            resources::check_claims(&container.get("resources"), &claims);
            if !names.insert(value["name"].text()) {
                container.get("name").duplicate();
            }
            if let Some(targets) = &targets
                && let target = container.get("targetContainerName")
                && target.is_set()
                && !targets.contains(&target.text())
            {
                target.not_found();
            }
        }
    }
    container::check_host_ports(spec.get("containers").items());
    // Init containers run one at a time, so each may use the same ports.
    spec.get("initContainers").items().for_each(|container| container::check_host_ports([container]));
}

fn check_claims(claims: &Cursor<'_>) {
    let mut names = Seen::default();
    for claim in claims.items() {
        let name = claim.get("name");
        if name.require("") {
            if names.contains(&name.text()) {
                name.duplicate();
            } else if name.passes(|| name.form(dns_label)) {
                names.insert(claim.at("name").text());
            }
        }
        match claim.set_among(&["resourceClaimName", "resourceClaimTemplateName"]).count() {
            0 => claim.invalid("must specify one of: `resourceClaimName`, `resourceClaimTemplateName`"),
            1 => {}
            _ => claim.invalid("at most one of `resourceClaimName` or `resourceClaimTemplateName` may be specified"),
        }
    }
}

/// Also the rule of a PriorityClass.
pub(crate) fn check_preemption_policy(policy: &Cursor<'_>) {
    if policy.is_zero() { policy.required("") } else { policy.one_of(&["PreemptLowerPriority", "Never"]) }
}

fn check_own_dns(config: &Cursor<'_>) {
    if config.parent().at("dnsPolicy") == "None" && config.require("must provide `dnsConfig` when `dnsPolicy` is None")
    {
        config.get("nameservers").require("must provide at least one DNS nameserver when `dnsPolicy` is None");
    }
}

fn check_search_path(path: &Cursor<'_>) {
    if !path.is(".") {
        path.form_of(path.text().strip_suffix('.').unwrap_or(path.text()), subdomain_with_underscores);
    }
}

fn subdomain_with_underscores(text: &str) -> Vec<String> {
    const LABEL: &str = "_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?";
    let is_label =
        |label: &str| is_word(label, b"-_") && !label.starts_with(['-', '_']) && !label.ends_with(['-', '_']);
    let mut problems = names::length(text, 253);
    if text.bytes().any(|byte| byte.is_ascii_uppercase())
        || !text.split('.').all(|label| is_label(label.strip_prefix('_').unwrap_or(label)))
    {
        let rule = "a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, \
                    '_', '-' or '.', and must start and end with an alphanumeric character";
        problems.push(names::mismatch(rule, &["example.com"], &format!("{LABEL}(\\.{LABEL})*")));
    }
    problems
}
