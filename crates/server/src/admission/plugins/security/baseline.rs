//! The baseline level: nothing that is known to reach the host.

use skeg_core::Value;

use super::policy::{Check, Violation};
use super::subject::{Subject, distinct, joined, listed, quoted, uses};

pub(super) const CHECKS: &[Check] = &[
    app_armor,
    capabilities,
    host_namespaces,
    host_paths,
    host_ports,
    probe_hosts,
    privileged,
    proc_mount,
    se_linux,
    seccomp,
    sysctls,
    host_process,
];

const DEFAULT_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each with the release that allowed it.
const SAFE_SYSCTLS: [(&str, u32); 12] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

fn is_unconfined(profile_type: &Value) -> bool {
    !matches!(profile_type.as_str(), None | Some("RuntimeDefault" | "Localhost"))
}

/// The annotations whose value is neither a local profile nor one of `defaults`.
fn unconfining_annotations(pod: &Subject<'_>, is_key: impl Fn(&str) -> bool, defaults: &[&str]) -> Vec<Value> {
    let annotations = pod.pod.at("metadata.annotations").members().iter().filter(|(key, _)| is_key(key));
    let unconfining =
        annotations.filter(|(_, value)| !defaults.contains(&value.text()) && !value.text().starts_with("localhost/"));
    unconfining.map(|(key, value)| format!("{key}={}", value.text()).into()).collect()
}

fn app_armor(pod: &Subject<'_>) -> Option<Violation> {
    let is_key = |key: &str| key.starts_with("container.apparmor.security.beta.kubernetes.io/");
    let annotations = unconfining_annotations(pod, is_key, &["", "runtime/default"]);
    let annotated = (!annotations.is_empty()).then(|| "annotation".into());
    let who = joined(" and ", [pod.setters("appArmorProfile.type", is_unconfined), annotated])?;
    let types = pod.contexts().map(|context| context.at("appArmorProfile.type")).filter(|kind| is_unconfined(kind));
    Some((
        "forbidden AppArmor profile",
        format!("{who} must not set AppArmor profile type to {}", quoted(types.chain(&annotations))),
    ))
}

/// The containers that add a capability beyond `allowed`.
pub(super) fn added_capabilities(pod: &Subject<'_>, allowed: &[&str]) -> Option<String> {
    fn added<'a>(container: &'a Value, allowed: &[&str]) -> Vec<&'a Value> {
        container
            .at("securityContext.capabilities.add")
            .items()
            .iter()
            .filter(|name| !allowed.contains(&name.text()))
            .collect()
    }
    let who = pod.containers_where(|container| !added(container, allowed).is_empty())?;
    let names = quoted(pod.containers().flat_map(|container| added(container, allowed)));
    Some(format!("{who} must not include {names} in securityContext.capabilities.add"))
}

fn capabilities(pod: &Subject<'_>) -> Option<Violation> {
    let is_replaced = pod.is_restricted && pod.version >= 22;
    Some(("non-default capabilities", added_capabilities(pod, &DEFAULT_CAPABILITIES).filter(|_| !is_replaced)?))
}

fn host_namespaces(pod: &Subject<'_>) -> Option<Violation> {
    let shared =
        ["hostNetwork", "hostPID", "hostIPC"].map(|field| pod.spec()[field].is_true().then(|| format!("{field}=true")));
    Some(("host namespaces", joined(", ", shared)?))
}

fn host_paths(pod: &Subject<'_>) -> Option<Violation> {
    let volumes =
        pod.spec()["volumes"].items().iter().filter(|volume| !volume["hostPath"].is_null() && !pod.is_restricted);
    Some(("hostPath volumes", listed("volume", volumes.map(|volume| &volume["name"]))?))
}

fn host_ports(pod: &Subject<'_>) -> Option<Violation> {
    fn ports(container: &Value) -> impl Iterator<Item = &Value> {
        container["ports"].items().iter().filter_map(|port| port.get("hostPort"))
    }
    let who = pod.containers_where(|container| ports(container).next().is_some())?;
    Some((
        "hostPort",
        format!("{who} {} {}", uses(&who), listed("hostPort", distinct(pod.containers().flat_map(ports)))?),
    ))
}

fn probe_hosts(pod: &Subject<'_>) -> Option<Violation> {
    fn hosts(container: &Value) -> impl Iterator<Item = &Value> {
        let handlers = ["livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop"];
        handlers
            .into_iter()
            .flat_map(|path| ["httpGet", "tcpSocket"].map(|action| container.at(path)[action].get("host")))
            .flatten()
    }
    let who = pod.containers_where(|container| pod.version >= 34 && hosts(container).next().is_some())?;
    let hosts = listed("probe or lifecycle host", distinct(pod.containers().flat_map(hosts)))?;
    Some(("probe or lifecycle host", format!("{who} {} {hosts}", uses(&who))))
}

fn privileged(pod: &Subject<'_>) -> Option<Violation> {
    Some((
        "privileged",
        format!("{} must not set securityContext.privileged=true", pod.setters("privileged", Value::is_true)?),
    ))
}

/// The settings at `path` in any security context that `offends`, with whoever has them.
fn forbidden_settings(pod: &Subject<'_>, path: &str, offends: fn(&Value) -> bool) -> Option<String> {
    let (who, values) =
        (pod.setters(path, offends)?, pod.contexts().map(|context| context.at(path)).filter(|value| offends(value)));
    Some(format!("{who} must not set securityContext.{path} to {}", quoted(values)))
}

fn proc_mount(pod: &Subject<'_>) -> Option<Violation> {
    Some(("procMount", forbidden_settings(pod, "procMount", |mount| !mount.is_null() && *mount != "Default")?))
}

fn se_linux(pod: &Subject<'_>) -> Option<Violation> {
    let is_forbidden = |kind: &Value| match kind.text() {
        "" | "container_t" | "container_init_t" | "container_kvm_t" => false,
        other => other != "container_engine_t" || pod.version < 31,
    };
    let who = pod.setters("seLinuxOptions", |set| {
        is_forbidden(&set["type"]) || !set["user"].is_null() || !set["role"].is_null()
    })?;
    let all = |field| pod.contexts().filter_map(move |context| context["seLinuxOptions"].get(field));
    let fixed = ["user", "role"].map(|field| all(field).next().map(|_| format!("{field} may not be set")));
    let what = joined(
        "; ",
        [listed("type", distinct(all("type").filter(|kind| is_forbidden(kind))))].into_iter().chain(fixed),
    )?;
    Some(("seLinuxOptions", format!("{who} set forbidden securityContext.seLinuxOptions: {what}")))
}

pub(super) fn unconfined_seccomp(pod: &Subject<'_>) -> Option<Violation> {
    Some(("seccompProfile", forbidden_settings(pod, "seccompProfile.type", is_unconfined)?))
}

fn seccomp(pod: &Subject<'_>) -> Option<Violation> {
    if pod.version >= 19 {
        return unconfined_seccomp(pod).filter(|_| !pod.is_restricted);
    }
    let is_key = |key: &str| key.trim_start_matches("container.").starts_with("seccomp.security.alpha.kubernetes.io/");
    Some((
        "seccompProfile",
        listed("forbidden annotation", &unconfining_annotations(pod, is_key, &["runtime/default", "docker/default"]))?,
    ))
}

fn sysctls(pod: &Subject<'_>) -> Option<Violation> {
    let is_safe = |name: &str| SAFE_SYSCTLS.iter().any(|(safe, since)| *safe == name && pod.version >= *since);
    let names = pod.spec().at("securityContext.sysctls").items().iter().map(|sysctl| sysctl["name"].text());
    Some(("forbidden sysctls", joined(", ", names.map(|name| (!is_safe(name)).then(|| name.into())))?))
}

fn host_process(pod: &Subject<'_>) -> Option<Violation> {
    let who = pod.setters("windowsOptions.hostProcess", Value::is_true)?;
    Some(("hostProcess", format!("{who} must not set securityContext.windowsOptions.hostProcess=true")))
}
