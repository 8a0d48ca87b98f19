//! PodSecurity: the Pod Security Standards that a namespace's labels ask for.

mod baseline;
mod policy;
mod restricted;
mod subject;

use std::collections::BTreeMap;

use skeg_core::{Status, Value};

use self::policy::{Mode, Policy};
use super::containers;
use crate::Result;
use crate::admission::{Attributes, Plugin};
use crate::registry::{NAMESPACES, PODS};

/// How many of a namespace's Pods are looked at when it gets a new level.
const MAX_REVIEWED: usize = 3000;

pub(crate) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| {
        !attributes.is_delete() && (attributes.is(NAMESPACES, "") || template_path(attributes).is_some())
    },
    mutate: None,
    validate: Some(|attributes, object, _| match template_path(attributes) {
        Some("") => check_pod(attributes, object, true),
        Some(path) => check_pod(attributes, object.at(path), false),
        None => check_namespace(attributes, object),
    }),
};

/// Where the Pod, or the template for one, is in the object.
fn template_path(attributes: &Attributes<'_>) -> Option<&'static str> {
    let api = &attributes.served.api;
    match (api.gvk.group.as_str(), api.plural.as_str(), attributes.subresource) {
        ("", "pods", "" | "ephemeralcontainers") => Some(""),
        ("", "podtemplates", "") => Some("template"),
        ("batch", "cronjobs", "") => Some("spec.jobTemplate.spec.template"),
        ("", "replicationcontrollers", "") | ("batch", "jobs", "") => Some("spec.template"),
        ("apps", "daemonsets" | "deployments" | "replicasets" | "statefulsets", "") => Some("spec.template"),
        _ => None,
    }
}

/// A template is only warned about: the Pods that are made from it are refused.
fn check_pod(attributes: &Attributes<'_>, pod: &Value, is_enforced: bool) -> Result<()> {
    let namespaces = attributes.cluster.registry.known(NAMESPACES);
    let namespace = attributes.namespace_record()?;
    let policy = |mode| Policy::of(mode, |key| namespaces.peek(namespace.bytes()).label(key));
    let images = |pod| containers(pod).map(|container| &container["image"]);
    // Nothing else that may change in a Pod bears on its security, and a Pod from before the policy must stay editable.
    if is_enforced && !attributes.is_create() && images(&pod["spec"]).eq(images(&attributes.old["spec"])) {
        return Ok(());
    }
    let breach = |mode| {
        let policy = policy(mode);
        let violations =
            Vec::from_iter(policy.violations(pod).iter().map(|(reason, detail)| format!("{reason} ({detail})")));
        (!violations.is_empty()).then(|| format!("PodSecurity \"{policy}\": {}", violations.join(", ")))
    };
    if let Some(breach) = breach(Mode::Audit) {
        attributes.caller.annotate("pod-security.kubernetes.io/audit-violations", &format!("would violate {breach}"));
    }
    if let Some(breach) = is_enforced.then(|| breach(Mode::Enforce)).flatten() {
        return Err(attributes.forbidden(pod, format!("violates {breach}")));
    }
    attributes.caller.warn(breach(Mode::Warn).map(|breach| format!("would violate {breach}")));
    Ok(())
}

fn check_namespace(attributes: &Attributes<'_>, namespace: &Value) -> Result<()> {
    let errors = policy::label_errors(namespace);
    if !errors.is_empty() && errors != policy::label_errors(attributes.old) {
        return Err(Status::invalid("", "Namespace", namespace.name(), &errors));
    }
    let [before, now] =
        [attributes.old, namespace].map(|namespace| Policy::of(Mode::Enforce, |key| namespace.label(key)));
    if attributes.is_create() || !now.is_stricter_than(before) {
        return Ok(());
    }
    let mut pods_by_reasons = BTreeMap::<_, Vec<_>>::new();
    let pods = attributes.cluster.registry.known(PODS);
    let page = skeg_store::Page { limit: Some(MAX_REVIEWED), ..Default::default() };
    for record in attributes
        .cluster
        .store
        .list(&pods.collection.scope(namespace.name()), page, |_| true)
        .map_err(Status::internal)?
        .records
    {
        let pod = pods.unpack(&record.into())?;
        let reasons = Vec::from_iter(now.violations(&pod).into_iter().map(|(reason, _)| reason)).join(", ");
        pods_by_reasons.entry(reasons).or_default().push(pod.name().to_owned());
    }
    pods_by_reasons.remove("");
    let mut warnings = Vec::from_iter(pods_by_reasons.iter().map(|(reasons, pods)| match pods.len() - 1 {
        0 => format!("{}: {reasons}", pods[0]),
        1 => format!("{} (and 1 other pod): {reasons}", pods[0]),
        others => format!("{} (and {others} other pods): {reasons}", pods[0]),
    }));
    warnings.sort();
    let heading = format!(
        "existing pods in namespace {:?} violate the new PodSecurity enforce level \"{now}\"",
        namespace.name()
    );
    attributes.caller.warn((!warnings.is_empty()).then_some(heading).into_iter().chain(warnings));
    Ok(())
}
