//! What is allowed in a pod or a template, and probably not meant.

use std::collections::BTreeMap;

use skeg_core::Value;
use skeg_core::names::{dns_label, label_value};

use super::annotations::{APP_ARMOR, CONTAINER_SECCOMP, POD_SECCOMP, any_under, declared_profile, profile};
use super::each_container;
use super::scheduling::{PREFERRED, REQUIRED};
use crate::address::warn_of_ip;
use crate::engine::{Cursor, Seen};

const RETIRED_ANNOTATIONS: [(&str, &str, &str); 3] = [
    ("scheduler.alpha.kubernetes.io/critical-pod", "v1.16", "priorityClassName"),
    ("security.alpha.kubernetes.io/sysctls", "v1.11", "sysctls"),
    ("security.alpha.kubernetes.io/unsafe-sysctls", "v1.11", "sysctls"),
];

const RETIRED_SOURCES: [(&str, &str); 9] = [
    ("photonPersistentDisk", "deprecated in v1.11, non-functional in v1.16+"),
    ("gitRepo", "deprecated in v1.11, and disabled by default in v1.33+"),
    ("scaleIO", "deprecated in v1.16, non-functional in v1.22+"),
    ("flocker", "deprecated in v1.22, non-functional in v1.25+"),
    ("storageos", "deprecated in v1.22, non-functional in v1.25+"),
    ("quobyte", "deprecated in v1.22, non-functional in v1.25+"),
    ("glusterfs", "deprecated in v1.25, non-functional in v1.26+"),
    ("cephfs", "deprecated in v1.28, non-functional in v1.31+"),
    ("rbd", "deprecated in v1.28, non-functional in v1.31+"),
];

/// How many earlier ports with the same number each port is compared with, so that warnings stay few.
const PORTS_COMPARED: usize = 8;

/// The release in which a beta node label was deprecated, and the label that took its place.
pub(crate) fn node_label_successor(key: &str) -> Option<(&'static str, &'static str)> {
    match key {
        "beta.kubernetes.io/arch" => Some(("v1.14", "kubernetes.io/arch")),
        "beta.kubernetes.io/os" => Some(("v1.14", "kubernetes.io/os")),
        "beta.kubernetes.io/instance-type" => Some(("v1.17", "node.kubernetes.io/instance-type")),
        "failure-domain.beta.kubernetes.io/region" => Some(("v1.17", "topology.kubernetes.io/region")),
        "failure-domain.beta.kubernetes.io/zone" => Some(("v1.17", "topology.kubernetes.io/zone")),
        _ => None,
    }
}

/// What to say of a node label that has been replaced.
pub(crate) fn replaced_node_label(key: &str) -> Option<String> {
    if key == "node-role.kubernetes.io/master" {
        return Some("use \"node-role.kubernetes.io/control-plane\" instead".into());
    }
    let (since, successor) = node_label_successor(key)?;
    Some(format!("deprecated since {since}; use {successor:?} instead"))
}

/// The object's name becomes part of what `used_in` says.
pub(crate) fn warn_of_name(object: &Cursor<'_>, used_in: &str) {
    let problems = dns_label(object.value().name());
    if !problems.is_empty() {
        object.get("metadata.name").warn(format_args!(
            "this is used in {used_in}, which can result in surprising behavior; a DNS label is recommended: [{}]",
            problems.join(" ")
        ));
    }
}

/// Takes a pod or a template.
pub(crate) fn warn_of_pod(pod: &Cursor<'_>) {
    let spec = pod.get("spec");
    warn_of_placement(&spec);
    warn_of_annotations(pod);
    for volume in spec.get("volumes").items() {
        for (source, warning) in RETIRED_SOURCES.into_iter().filter(|(source, _)| !volume.at(source).is_null()) {
            volume.below(if source == "storageos" { "storageOS" } else { source }).warn(warning);
        }
        if !volume.at("ephemeral").is_null() {
            warn_of_claim(&volume.get("ephemeral.volumeClaimTemplate.spec"));
        }
        super::overlaps::warn(&volume);
    }
    warn_of_repeats(&spec.get("hostAliases"), "ip");
    warn_of_fractions(&spec.get("overhead"));
    warn_of_repeats(&spec.get("imagePullSecrets"), "name");
    for secret in spec.get("imagePullSecrets").items().filter(|secret| secret.is_zero()) {
        secret.get("name").warn("invalid empty name \"\"");
    }
    let (mut numbers, mut names, mut ports_clash) = (Seen::default(), Seen::default(), false);
    for port in
        super::CONTAINER_LISTS.iter().flat_map(|list| spec.at(list).items()).flat_map(|each| each["ports"].items())
    {
        ports_clash |= !numbers.insert(port["containerPort"].int()) || port.get("hostIP").is_some();
        ports_clash |= port["name"].as_str().is_some_and(|name| !names.insert(name));
    }
    each_container(&spec, |container| {
        container.get("resources").set_among(&["limits", "requests"]).for_each(|side| warn_of_fractions(&side));
        warn_of_hidden_variables(&container.get("env"));
    });
    if ports_clash {
        warn_of_ports(&spec);
    }
    if spec.at("terminationGracePeriodSeconds").int() < 0 {
        spec.get("terminationGracePeriodSeconds")
            .warn("must be >= 0; negative values are invalid and will be treated as 1");
    }
    spec.get("dnsConfig.nameservers").items().for_each(|server| warn_of_ip(&server));
    spec.get("hostAliases").items().for_each(|alias| warn_of_ip(&alias.get("ip")));
}

fn warn_of_fractions(amounts: &Cursor<'_>) {
    ["memory", "ephemeral-storage"].iter().for_each(|name| warn_of_fraction(&amounts.member(name)));
}

/// Takes an amount of bytes, which may be missing.
pub(crate) fn warn_of_fraction(bytes: &Cursor<'_>) {
    if !bytes.text().ends_with('i') && bytes.is_set() && bytes.quantity().to_milli() % 1000 != 0 {
        bytes.warn(format_args!("fractional byte value {:?} is invalid, must be an integer", bytes.text()));
    }
}

/// Takes a claim's spec.
pub(crate) fn warn_of_claim(spec: &Cursor<'_>) {
    for side in spec.get("resources").set_among(&["requests", "limits"]) {
        warn_of_fraction(&side.member("storage"));
    }
}

pub(crate) fn warn_of_node_label(key: &Cursor<'_>) {
    if let Some(warning) = replaced_node_label(key.text()) {
        key.warn(format_args!("{} is {warning}", key.text()));
    }
}

fn warn_of_null_selector(term: &Cursor<'_>) {
    if term.at("labelSelector").is_null() {
        term.get("labelSelector").warn("a null labelSelector results in matching no pod");
    }
}

fn warn_of_placement(spec: &Cursor<'_>) {
    for (key, label) in spec.get("nodeSelector").members() {
        replaced_node_label(key).into_iter().for_each(|warning| label.warn(warning));
    }
    for spread in spec.get("topologySpreadConstraints").items() {
        warn_of_node_label(&spread.get("topologyKey"));
        warn_of_null_selector(&spread);
    }
    let affinity = spec.get("affinity");
    if affinity.is_zero() {
        return;
    }
    let nodes = affinity.get("nodeAffinity");
    for term in nodes.get(REQUIRED).get("nodeSelectorTerms").items() {
        term.get("matchExpressions").items().for_each(|requirement| warn_of_node_label(&requirement.get("key")));
    }
    for term in nodes.get(PREFERRED).items() {
        for requirement in term.get("preference.matchExpressions").items() {
            warn_of_node_label(&requirement.get("key"));
            for value in requirement.get("values").items() {
                let problems = label_value(value.text());
                problems.iter().for_each(|problem| value.warn(format_args!("{} is invalid, {problem}", value.text())));
            }
        }
    }
    for pods in affinity.set_among(&["podAffinity", "podAntiAffinity"]) {
        pods.get(REQUIRED).items().for_each(|term| warn_of_null_selector(&term));
        pods.get(PREFERRED).items().for_each(|term| warn_of_null_selector(&term.get("podAffinityTerm")));
    }
}

fn warn_of_annotations(pod: &Cursor<'_>) {
    const SECCOMP: &str = "non-functional in v1.27+; use the \"seccompProfile\" field instead";
    let (annotations, spec) = (pod.get("metadata.annotations"), pod.get("spec"));
    let all = annotations.value();
    for (key, since, field) in RETIRED_ANNOTATIONS.into_iter().filter(|(key, ..)| all.get(key).is_some()) {
        annotations.member(key).warn(format_args!("non-functional in {since}+; use the {field:?} field instead"));
    }
    if all.get(POD_SECCOMP).is_some() && spec.at("securityContext.seccompProfile").is_null() {
        annotations.member(POD_SECCOMP).warn(SECCOMP);
    }
    warn_of_container_annotations(pod, CONTAINER_SECCOMP, SECCOMP, |container, _| {
        container.at("securityContext.seccompProfile").is_null()
    });
    // By now a pod's annotations have been copied to its fields.
    if !pod.is_root() {
        warn_of_app_armor(pod);
    }
}

/// Of each annotation that says more than the fields do.
pub(super) fn warn_of_app_armor(pod: &Cursor<'_>) {
    let of_pod = declared_profile(pod.at("spec.securityContext.appArmorProfile"));
    let warning = "deprecated since v1.30; use the \"appArmorProfile\" field instead";
    warn_of_container_annotations(pod, APP_ARMOR, warning, |container, annotation| {
        container.at("securityContext.appArmorProfile").is_null() && (of_pod.is_none() || profile(annotation) != of_pod)
    });
}

fn warn_of_container_annotations(
    pod: &Cursor<'_>,
    prefix: &str,
    warning: &str,
    applies: impl Fn(&Cursor<'_>, &str) -> bool,
) {
    let annotations = pod.get("metadata.annotations");
    if any_under(annotations.value(), prefix) {
        each_container(&pod.get("spec"), |container| {
            let key = format!("{prefix}{}", container.at("name").text());
            let annotation = annotations.member(&key);
            if annotation.value().as_str().is_some_and(|text| applies(container, text)) {
                annotation.warn(warning);
            }
        });
    }
}

fn warn_of_repeats(list: &Cursor<'_>, key: &str) {
    let mut seen = Seen::default();
    for item in list.items().filter(|item| !seen.insert(item.at(key).text())) {
        item.get(key).warn(format_args!("duplicate {key} {:?}", item.at(key).text()));
    }
}

/// A variable may be defined again in order to extend it, as in `$(PATH):/bin`.
fn warn_of_hidden_variables(variables: &Cursor<'_>) {
    let mut names = Seen::default();
    for variable in variables.items().filter(|variable| !names.insert(variable.at("name").text())) {
        let (name, value) = (variable.at("name").text(), variable.at("value").text());
        let reference = format!("$({name})");
        if value == reference || !value.contains(&reference) {
            variable.warn(format_args!("hides previous definition of {name:?}, which may be dropped when using apply"));
        }
    }
}

fn warn_of_ports(spec: &Cursor<'_>) {
    let mut by_number = BTreeMap::<_, Vec<(String, Value)>>::new();
    let mut by_name = BTreeMap::new();
    each_container(spec, |container| {
        for port in container.get("ports").items() {
            let (address, number) = (port.at("hostIP"), port.at("hostPort"));
            if !address.is_null() && number.is_null() {
                port.warn(format_args!("hostIP set without hostPort: {}", port.value()));
            }
            let earlier =
                by_number.entry((port.at("containerPort").int(), port.at("protocol").to_string())).or_default();
            for (path, other) in earlier.iter().take(PORTS_COMPARED) {
                let clash = match (*number == other["hostPort"], *address == other["hostIP"]) {
                    (true, true) => "duplicate",
                    _ if number.is_null() || other["hostPort"].is_null() => "overlapping",
                    (true, false) if address.is_null() || other["hostIP"].is_null() => "dangerously ambiguous",
                    _ => continue,
                };
                port.warn(format_args!("{clash} port definition with {path}"));
            }
            earlier.push((port.path().to_string(), port.value().clone()));
            if let Some(name) = port.at("name").as_str() {
                by_name
                    .entry(name.to_owned())
                    .and_modify(|first| {
                        port.warn(format_args!(
                            "duplicate port name {name:?} with {first}, \
                         services and probes that select ports by name will use {first}"
                        ));
                    })
                    .or_insert_with(|| port.path().to_string());
            }
        }
    });
}
