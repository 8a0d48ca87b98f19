//! What the restricted level adds: the usual hardening must be switched on.

use skeg_core::Value;

use super::baseline::{added_capabilities, unconfined_seccomp};
use super::policy::{Check, Violation};
use super::subject::{Subject, distinct, joined, listed, uses};

pub(super) const CHECKS: &[Check] = &[escalation, capabilities, volume_types, non_root, user, seccomp];

const SAFE_VOLUME_MEMBERS: [&str; 10] = [
    "name",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

fn escalation(pod: &Subject<'_>) -> Option<Violation> {
    let allows = |container: &Value| container.at("securityContext.allowPrivilegeEscalation").as_bool() != Some(false);
    let who = pod.containers_where(allows).filter(|_| pod.needs_linux_settings(8))?;
    Some((
        "allowPrivilegeEscalation != false",
        format!("{who} must set securityContext.allowPrivilegeEscalation=false"),
    ))
}

fn capabilities(pod: &Subject<'_>) -> Option<Violation> {
    let keeps = pod.containers_where(|container| {
        !container.at("securityContext.capabilities.drop").items().contains(&"ALL".into())
    });
    let keeps = keeps.map(|who| format!(r#"{who} must set securityContext.capabilities.drop=["ALL"]"#));
    let detail = joined("; ", [keeps, added_capabilities(pod, &["NET_BIND_SERVICE"])])
        .filter(|_| pod.needs_linux_settings(22))?;
    Some(("unrestricted capabilities", detail))
}

fn volume_types(pod: &Subject<'_>) -> Option<Violation> {
    let source = |volume: &Value| {
        volume.members().keys().find(|key| !SAFE_VOLUME_MEMBERS.contains(&key.as_str())).map(Value::from)
    };
    let (names, sources): (Vec<_>, Vec<_>) =
        pod.spec()["volumes"].items().iter().filter_map(|volume| Some((&volume["name"], source(volume)?))).unzip();
    let which = listed("volume", names)?;
    Some((
        "restricted volume types",
        format!("{which} {} {}", uses(&which), listed("restricted volume type", distinct(&sources))?),
    ))
}

/// The containers that neither have the setting at `path` nor inherit it.
fn without(pod: &Subject<'_>, path: &str) -> Option<String> {
    let lacks = |holder: &Value| holder["securityContext"].at(path).is_null();
    pod.containers_where(lacks).filter(|_| lacks(pod.spec()))
}

fn non_root(pod: &Subject<'_>) -> Option<Violation> {
    let refusing = pod.setters("runAsNonRoot", |flag| flag.as_bool() == Some(false));
    let silent =
        || Some(format!("pod or {} must set securityContext.runAsNonRoot=true", without(pod, "runAsNonRoot")?));
    Some((
        "runAsNonRoot != true",
        refusing.map(|who| format!("{who} must not set securityContext.runAsNonRoot=false")).or_else(silent)?,
    ))
}

fn user(pod: &Subject<'_>) -> Option<Violation> {
    let who = pod.setters("runAsUser", |user| *user == 0).filter(|_| pod.version >= 23)?;
    Some(("runAsUser=0", format!("{who} must not set runAsUser=0")))
}

fn seccomp(pod: &Subject<'_>) -> Option<Violation> {
    let silent = || {
        let who = without(pod, "seccompProfile")?;
        Some((
            "seccompProfile",
            format!(r#"pod or {who} must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost""#),
        ))
    };
    unconfined_seccomp(pod).or_else(silent).filter(|_| pod.needs_linux_settings(19))
}
