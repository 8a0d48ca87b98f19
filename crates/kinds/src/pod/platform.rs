//! What a pod may ask for on each operating system, as a host process, and in a user namespace of its own.

use skeg_core::names::dns_label;

use super::each_container;
use crate::engine::Cursor;
use crate::formats::complaints;

const LINUX_POD_FIELDS: &[&str] = &[
    "securityContext.appArmorProfile",
    "securityContext.seLinuxOptions",
    "hostUsers",
    "hostPID",
    "hostIPC",
    "securityContext.seccompProfile",
    "securityContext.fsGroup",
    "securityContext.fsGroupChangePolicy",
    "securityContext.sysctls",
    "shareProcessNamespace",
    "securityContext.runAsUser",
    "securityContext.runAsGroup",
    "securityContext.supplementalGroups",
    "securityContext.supplementalGroupsPolicy",
    "securityContext.seLinuxChangePolicy",
];

const LINUX_CONTAINER_FIELDS: &[&str] = &[
    "appArmorProfile",
    "seLinuxOptions",
    "seccompProfile",
    "capabilities",
    "readOnlyRootFilesystem",
    "privileged",
    "allowPrivilegeEscalation",
    "procMount",
    "runAsUser",
    "runAsGroup",
];

pub(super) fn check_os(os: &Cursor<'_>) {
    let (pod_fields, container_fields, detail) = match os.at("name").text() {
        "windows" => (LINUX_POD_FIELDS, LINUX_CONTAINER_FIELDS, "cannot be set for a windows pod"),
        "linux" => {
            let detail = "windows options cannot be set for a linux pod";
            (&["securityContext.windowsOptions"][..], &["windowsOptions"][..], detail)
        }
        "" => return os.get("name").required(""),
        _ => return os.get("name").named("").not_supported(&["linux", "windows"]),
    };
    let spec = os.parent();
    spec.set_among(pod_fields).for_each(|field| field.forbidden(detail));
    each_container(&spec, |container| {
        container.get("securityContext").set_among(container_fields).for_each(|field| field.forbidden(detail));
    });
}

pub(super) fn check_user_namespace(spec: &Cursor<'_>) {
    const DETAIL: &str = "when `hostUsers` is false";
    if spec.at("hostUsers").as_bool() == Some(false) {
        for (field, shown) in [("hostNetwork", "hostNetwork"), ("hostPID", "HostPID"), ("hostIPC", "HostIPC")] {
            spec.get(field).named(shown).forbid(DETAIL);
        }
        each_container(spec, |container| container.get("volumeDevices").forbid(DETAIL));
    }
}

/// A Windows pod runs all of its containers as host processes, or none.
pub(super) fn check_host_processes(spec: &Cursor<'_>) {
    let flag = |holder: &Cursor<'_>| holder.value()["securityContext"]["windowsOptions"]["hostProcess"].as_bool();
    let (of_pod, mut any, mut all) = (flag(spec), false, true);
    each_container(spec, |container| {
        let own = flag(container);
        if let Some((own, of_pod)) = own.zip(of_pod).filter(|(own, of_pod)| own != of_pod) {
            container.get("securityContext.windowsOptions.hostProcess").invalid_as(
                own,
                format!("pod hostProcess value must be identical if both are specified, was {of_pod}"),
            );
        }
        let host_process = own.or(of_pod) == Some(true);
        (any, all) = (any || host_process, all && host_process);
    });
    if !any {
        return;
    }
    if !all {
        spec.invalid_as(
            "",
            "If pod contains any hostProcess containers then all containers must be HostProcess containers",
        );
    }
    let network = spec.get("hostNetwork");
    network.ensure(network.is_true(), "hostNetwork must be true if pod contains any hostProcess containers");
    if !spec.walk().allow_privileged {
        spec.forbidden("hostProcess containers are disallowed by cluster policy");
    }
}

/// `user` or `domain\user`.
pub(super) fn windows_user(text: &str) -> Vec<String> {
    let (domain, user) = text.split_once('\\').map_or((None, text), |(domain, user)| (Some(domain), user));
    let fatal = complaints([
        (text.is_empty(), "runAsUserName cannot be an empty string"),
        (text.contains(|sign: char| sign.is_ascii_control()), "runAsUserName cannot contain control characters"),
        (user.contains('\\'), "runAsUserName cannot contain more than one backslash"),
    ]);
    if !fatal.is_empty() {
        return fatal;
    }
    let is_net_bios = |domain: &str| {
        (1..=15).contains(&domain.chars().count())
            && !domain.starts_with('.')
            && !domain.contains(|sign| r#"/:*?"<>|"#.contains(sign))
    };
    let is_dns = |domain: &str| domain.split('.').all(|label| dns_label(&label.to_ascii_lowercase()).is_empty());
    complaints([
        (
            domain.is_some_and(|domain| domain.len() >= 256),
            "runAsUserName's Domain length must be under 256 characters",
        ),
        (
            domain.is_some_and(|domain| !is_net_bios(domain) && !is_dns(domain)),
            "runAsUserName's Domain doesn't match the NetBios nor the DNS format",
        ),
        (user.is_empty(), "runAsUserName's User cannot be empty"),
        (user.len() > 104, "runAsUserName's User length must not be longer than 104 characters"),
        (
            !user.is_empty() && user.trim_matches(['.', ' ']).is_empty(),
            "runAsUserName's User cannot contain only periods or spaces",
        ),
        (
            user.contains(|sign| r#""/:;|=,+*?<>@[]"#.contains(sign)),
            r#"runAsUserName's User cannot contain the following characters: "/\:;|=,+*?<>@[]"#,
        ),
    ])
}
