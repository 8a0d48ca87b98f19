//! ServiceAccount: a Pod runs as an account that exists, and gets its token and pull secrets.

use skeg_core::{Value, map, value};

use super::containers;
use crate::admission::{Attributes, Plugin};
use crate::registry::{PODS, SERVICE_ACCOUNTS};
use crate::write::generate_name;
use crate::{Controllers, Result};

const VOLUME_PREFIX: &str = "kube-api-access-";
const MOUNT_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(crate) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| attributes.creates_pod() || attributes.updates(PODS, "ephemeralcontainers"),
    mutate: Some(equip),
    validate: Some(|attributes, pod, _| {
        let problem = if is_mirror(pod) {
            mirror_problem(&pod["spec"])
        } else {
            secret_problem(&account(attributes, pod)?, &pod["spec"])
        };
        attributes.refuse_any(pod, problem.as_slice())
    }),
};

/// A kubelet's copy of a Pod that it runs from a file.
fn is_mirror(pod: &Value) -> bool {
    pod.annotation("kubernetes.io/config.mirror").is_some()
}

fn account(attributes: &Attributes<'_>, pod: &Value) -> Result<Value> {
    let name = pod.at("spec.serviceAccountName").text();
    // The controller is about to create it, or to create it again.
    let is_coming = name == "default" && attributes.cluster.config.controllers == Controllers::All;
    attributes.find(SERVICE_ACCOUNTS, name)?.or(is_coming.then_some(Value::Null)).ok_or_else(|| {
        let namespace = attributes.namespace;
        attributes.forbidden(
            pod,
            format!("error looking up service account {namespace}/{name}: serviceaccount {name:?} not found"),
        )
    })
}

fn equip(attributes: &Attributes<'_>, pod: &mut Value) -> Result<()> {
    if is_mirror(pod) || !attributes.is_create() {
        return Ok(());
    }
    if pod.at("spec.serviceAccountName").is_null() {
        pod.set("spec.serviceAccountName", "default");
        pod.set("spec.serviceAccount", "default");
    }
    let (account, spec) = (account(attributes, pod)?, pod.make_at("spec"));
    if [&*spec, &account].iter().find_map(|holder| holder["automountServiceAccountToken"].as_bool()).unwrap_or(true) {
        mount_token(spec);
    }
    if spec["imagePullSecrets"].is_null() {
        spec.set("imagePullSecrets", &account["imagePullSecrets"]);
    }
    Ok(())
}

fn mount_token(spec: &mut Value) {
    let existing = spec["volumes"]
        .items()
        .iter()
        .map(|volume| &volume["name"])
        .find(|name| name.text().starts_with(VOLUME_PREFIX));
    let (has_volume, name) =
        (existing.is_some(), existing.cloned().unwrap_or_else(|| generate_name(VOLUME_PREFIX).into()));
    let mut is_mounted = false;
    for list in ["initContainers", "containers"] {
        for container in spec.each_mut(list) {
            if container["volumeMounts"].items().iter().all(|mount| mount["mountPath"] != MOUNT_PATH) {
                container
                    .make_at("volumeMounts")
                    .make_list()
                    .push(map! {"mountPath": MOUNT_PATH, "name": &name, "readOnly": true});
                is_mounted = true;
            }
        }
    }
    if is_mounted && !has_volume {
        let namespace =
            value!({"path": "namespace", "fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.namespace"}});
        let sources = value!([
            {"serviceAccountToken": {"path": "token", "expirationSeconds": 3607}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [namespace]}},
        ]);
        spec.make_at("volumes")
            .make_list()
            .push(map! {"name": name, "projected": map! {"defaultMode": 0o644, "sources": sources}});
    }
}

/// The Secrets that volumes and environment variables name.
fn secrets(spec: &Value) -> impl Iterator<Item = &str> {
    let volumes = spec["volumes"].items().iter().map(|volume| volume.at("secret.secretName"));
    let variables = containers(spec).flat_map(|container| {
        let single = container["env"].items().iter().map(|variable| variable.at("valueFrom.secretKeyRef.name"));
        single.chain(container["envFrom"].items().iter().map(|source| source.at("secretRef.name")))
    });
    volumes.chain(variables).filter_map(Value::as_str)
}

fn mirror_problem(spec: &Value) -> Option<String> {
    let projects = |source| {
        let mut sources = spec["volumes"].items().iter().flat_map(|volume| volume.at("projected.sources").items());
        sources.any(|projected| !projected[source].is_null())
    };
    let offence = match () {
        () if !spec["serviceAccountName"].is_null() => "reference service accounts",
        () if secrets(spec).next().is_some() || projects("secret") || !spec["imagePullSecrets"].is_null() => {
            "reference secrets"
        }
        () if projects("serviceAccountToken") => "use ServiceAccountToken volume projections",
        () => return None,
    };
    Some(format!("a mirror pod may not {offence}"))
}

/// An account can confine its Pods to the Secrets that it lists.
fn secret_problem(account: &Value, spec: &Value) -> Option<String> {
    let flag = account.annotation("kubernetes.io/enforce-mountable-secrets")?;
    let lists = |list, name: &str| account[list].items().iter().any(|listed| listed["name"] == name);
    let mut pulled = spec["imagePullSecrets"].items().iter().map(|secret| secret["name"].text());
    let stray = secrets(spec)
        .find(|name| !lists("secrets", name))
        .or_else(|| pulled.find(|name| !lists("imagePullSecrets", name)))?;
    matches!(flag, "1" | "t" | "T" | "true" | "True" | "TRUE").then(|| {
        format!(
            "secret {stray:?} is not allowed because service account {} does not reference that secret",
            account.name()
        )
    })
}
