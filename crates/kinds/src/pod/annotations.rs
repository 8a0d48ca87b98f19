//! The annotations that have a meaning on a pod or a template.

use skeg_core::{Value, map};

use super::{each_container, each_container_mut};
use crate::engine::{Cursor, Seen, Walk};
use crate::formats::descending_path;

pub(super) const MIRROR: &str = "kubernetes.io/config.mirror";
pub(super) const APP_ARMOR: &str = "container.apparmor.security.beta.kubernetes.io/";
pub(super) const POD_SECCOMP: &str = "seccomp.security.alpha.kubernetes.io/pod";
pub(super) const CONTAINER_SECCOMP: &str = "container.seccomp.security.alpha.kubernetes.io/";
const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
const TOLERATIONS: &str = "scheduler.alpha.kubernetes.io/tolerations";

/// Init containers were once kept in annotations, which a kubelet of that time would still obey.
pub(super) fn drop_retired(pod: &mut Value) {
    let retired = |key: &str| {
        let name = key.strip_prefix("pod.beta.kubernetes.io/").or(key.strip_prefix("pod.alpha.kubernetes.io/"));
        matches!(name, Some("init-containers" | "init-container-statuses"))
    };
    if let Some(annotations) = pod.at_mut("metadata.annotations") {
        annotations.make_map().retain(|key, _| !retired(key));
        if annotations.is_zero() {
            pod.remove("metadata.annotations");
        }
    }
}

pub(super) fn check(annotations: &Cursor<'_>, spec: &Cursor<'_>) {
    let mut containers = None;
    for (key, annotation) in annotations.members() {
        if key == MIRROR {
            annotation.ensure(!spec.at("nodeName").is_zero(), "must set spec.nodeName if mirror pod annotation is set");
        } else if key == DELETION_COST {
            let plain = annotation.is("0") || !annotation.text().starts_with(['+', '0']);
            annotation.ensure(plain && annotation.text().parse::<i32>().is_ok(), "must be a 32bit integer");
        } else if key == TOLERATIONS && !annotation.is_zero() {
            check_tolerations(&annotation, annotations);
        } else if key == POD_SECCOMP || key.starts_with(CONTAINER_SECCOMP) {
            check_seccomp(&annotation.reported_at(annotations.path().field(key)));
        } else if let Some(name) = key.strip_prefix(APP_ARMOR) {
            if !containers.get_or_insert_with(|| container_names(spec.value())).contains(&name) {
                annotation.invalid_as(name, "container not found");
            }
            if !annotation.is_zero() && profile(annotation.text()).is_none() {
                annotation.invalid(format!("invalid AppArmor profile name: {:?}", annotation.text()));
            }
        }
    }
}

fn container_names(spec: &Value) -> Seen<&str> {
    super::CONTAINER_LISTS.iter().flat_map(|list| spec[*list].items()).map(|each| each["name"].text()).collect()
}

fn check_tolerations(annotation: &Cursor<'_>, annotations: &Cursor<'_>) {
    let Some(schema) = skeg_schema::builtin::kind("v1", "Pod") else { return };
    let parsed = serde_json::from_str::<Value>(annotation.text()).map_err(|error| error.to_string()).and_then(|list| {
        let mut pod = map! { "spec": map! { "tolerations": list } };
        skeg_schema::conform(&mut pod, &schema).map(|_| pod).map_err(|error| error.to_string())
    });
    match parsed {
        Err(error) => annotations.invalid_as(TOLERATIONS, error),
        Ok(pod) => {
            let findings = Walk::new(&schema, None).run(&pod, *annotations.path(), |pod| {
                pod.get("spec.tolerations").named(TOLERATIONS).validate();
            });
            findings.errors.into_iter().for_each(|error| annotations.report(error));
        }
    }
}

fn check_seccomp(annotation: &Cursor<'_>) {
    match annotation.text().strip_prefix("localhost/") {
        Some(file) => annotation.form_of(file, descending_path),
        None => annotation.ensure(seccomp_profile(annotation.text()).is_some(), "must be a valid seccomp profile"),
    }
}

/// The `type` and the `localhostProfile` that an annotation stands for.
pub(super) fn profile(annotation: &str) -> Option<(&'static str, &str)> {
    match annotation {
        "runtime/default" => Some(("RuntimeDefault", "")),
        "unconfined" => Some(("Unconfined", "")),
        _ => annotation.strip_prefix("localhost/").map(|name| ("Localhost", name)),
    }
}

fn seccomp_profile(annotation: &str) -> Option<(&'static str, &str)> {
    profile(if annotation == "docker/default" { "runtime/default" } else { annotation })
}

/// The same as [`profile`], from the field.
pub(super) fn declared_profile(field: &Value) -> Option<(&str, &str)> {
    (!field.is_null()).then(|| (field["type"].text(), field["localhostProfile"].text()))
}

/// Whether any key starts with `prefix`.
pub(super) fn any_under(annotations: &Value, prefix: &str) -> bool {
    annotations.members().keys().any(|key| key.starts_with(prefix))
}

/// The annotation under `prefix` for one container.
fn of_container<'a>(annotations: &'a Value, prefix: &str, container: &Value) -> Option<&'a str> {
    annotations[&*format!("{prefix}{}", container["name"].text())].as_str()
}

/// Where a profile is both annotated and in a field, the two agree.
pub(super) fn check_against_fields(annotations: &Value, spec: &Cursor<'_>) {
    if let Some(annotation) = annotations[POD_SECCOMP].as_str() {
        let field = spec.get("securityContext.seccompProfile");
        check_agreement(&field, seccomp_profile(annotation), "seccomp");
    }
    if any_under(annotations, CONTAINER_SECCOMP) {
        each_container(spec, |container| {
            if let Some(annotation) = of_container(annotations, CONTAINER_SECCOMP, container.value()) {
                check_agreement(
                    &container.get("securityContext.seccompProfile"),
                    seccomp_profile(annotation),
                    "seccomp",
                );
            }
        });
    }
    if any_under(annotations, APP_ARMOR) && spec.at("os.name") != "windows" {
        each_container(spec, |container| {
            if let Some(annotation) = of_container(annotations, APP_ARMOR, container.value()) {
                let field = container.get("securityContext.appArmorProfile");
                let field =
                    if field.is_set() { field } else { field.showing(spec.at("securityContext.appArmorProfile")) };
                check_agreement(&field, profile(annotation), "apparmor");
            }
        });
    }
}

fn check_agreement(field: &Cursor<'_>, annotated: Option<(&str, &str)>, noun: &str) {
    let Some(declared @ (sort @ ("Localhost" | "RuntimeDefault" | "Unconfined"), _)) = declared_profile(field.value())
    else {
        return;
    };
    if annotated.is_none_or(|(annotated, _)| annotated != sort) {
        field.get("type").forbidden(format!("{noun} type in annotation and field must match"));
    } else if sort == "Localhost" && annotated != Some(declared) {
        field.get("localhostProfile").forbidden(format!("{noun} profile in annotation and field must match"));
    }
}

/// Gives each container of a new pod the AppArmor profile that it is annotated with.
pub(super) fn copy_app_armor(pod: &mut Value) {
    if !any_under(pod.at("metadata.annotations"), APP_ARMOR) || pod.at("spec.os.name") == "windows" {
        return;
    }
    let (annotations, of_pod) =
        (pod.at("metadata.annotations").clone(), pod.at("spec.securityContext.appArmorProfile").clone());
    each_container_mut(pod.make_at("spec"), |container| {
        if let Some(annotated @ (sort, name)) = of_container(&annotations, APP_ARMOR, container).and_then(profile)
            && container.at("securityContext.appArmorProfile").is_null()
            && declared_profile(&of_pod) != Some(annotated)
            && (sort != "Localhost" || ((1..4096).contains(&name.len()) && name.trim() == name))
        {
            container.set("securityContext.appArmorProfile.type", sort);
            container
                .set("securityContext.appArmorProfile.localhostProfile", Some(name).filter(|name| !name.is_empty()));
        }
    });
}

/// The kubelet has acted on these, so they stay as they are.
pub(super) fn check_update(annotations: &Cursor<'_>) {
    let subject = |key: &str| match key {
        MIRROR => Some("mirror pod annotation"),
        _ => key.starts_with(APP_ARMOR).then_some("AppArmor annotations"),
    };
    let old = annotations.old();
    for (key, before) in old.members() {
        if let Some(subject) = subject(key).filter(|_| before.value() != &annotations.value()[key]) {
            before.forbidden(format!("may not remove or update {subject}"));
        }
    }
    for (key, annotation) in annotations.members() {
        if let Some(subject) = subject(key).filter(|_| old.value().get(key).is_none()) {
            annotation.forbidden(format!("may not add {subject}"));
        }
    }
}
