//! Creating Pods under webhooks and policies, which apply to one namespace.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::pods::{as_json, create_in};
use crate::call::Call;
use crate::hook::{Hook, MARK, REFUSED};
use crate::meter::Report;
use crate::model::Pod;
use crate::objects::pod::pod;
use crate::run::{IN_FLIGHT, Run, core_path};

const GROUP: &str = "/apis/admissionregistration.k8s.io/v1";
const POLICIES: usize = 10;

pub async fn mutating(run: &Run) -> Result<Report> {
    let (pods, report) = under_webhook(run, "mutatingwebhookconfigurations", "/mutate").await?;
    ensure!(pods.iter().all(|pod| pod.value()["metadata"]["labels"][MARK] == pod.name), "a Pod was not mutated");
    Ok(report)
}

pub async fn validating(run: &Run) -> Result<Report> {
    Ok(under_webhook(run, "validatingwebhookconfigurations", "/validate").await?.1)
}

async fn under_webhook(run: &Run, resource: &str, path: &str) -> Result<(Vec<Pod>, Report)> {
    let (namespace, hook) = (run.own_namespace("webhook").await?, Hook::start().await?);
    let webhook = json!({
        "name": "pods.kubeload.invalid",
        "clientConfig": hook.client_config(path),
        "rules": pod_creation(),
        "namespaceSelector": only(&namespace),
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        "timeoutSeconds": 30,
    });
    let configuration = json!({"metadata": {"name": namespace}, "webhooks": [webhook]});
    run.create_all(&format!("{GROUP}/{resource}"), &[configuration]).await?;
    await_refusal(run, &namespace, REFUSED).await?;

    let before = hook.calls();
    let (pods, report) = create_in(run, &namespace, run.scaled(1000), IN_FLIGHT, as_json).await?;
    ensure!(hook.calls() - before >= pods.len(), "the webhook did not see every Pod");
    Ok((pods, report))
}

/// Ten policies of four rules each.
pub async fn policies(run: &Run) -> Result<Report> {
    let namespace = run.own_namespace("policies").await?;
    let policy_and_binding = |index| {
        let rules = [
            "variables.containers.all(c, c.image.startsWith('registry.') && !c.image.endsWith(':latest'))",
            "variables.containers.all(c, has(c.resources.limits) && 'memory' in c.resources.limits)",
            "object.metadata.labels['tier'] in ['web', 'api', 'worker', 'cache']",
            &format!("object.metadata.name != '{REFUSED}-{index}'"),
        ];
        let policy = json!({
            "matchConstraints": {"resourceRules": pod_creation()},
            "variables": [{"name": "containers", "expression": "object.spec.containers"}],
            "validations": rules.map(|rule| json!({"expression": rule})),
        });
        let (name, scope) = (format!("{namespace}-{index}"), json!({"namespaceSelector": only(&namespace)}));
        let binding = json!({"policyName": name, "validationActions": ["Deny"], "matchResources": scope});
        [policy, binding].map(|spec| json!({"metadata": {"name": name}, "spec": spec})).into()
    };
    let (policies, bindings): (Vec<_>, Vec<_>) = (0..POLICIES).map(policy_and_binding).unzip();
    run.create_all(&format!("{GROUP}/validatingadmissionpolicies"), &policies).await?;
    run.create_all(&format!("{GROUP}/validatingadmissionpolicybindings"), &bindings).await?;
    for index in 0..POLICIES {
        await_refusal(run, &namespace, &format!("{REFUSED}-{index}")).await?;
    }
    Ok(create_in(run, &namespace, run.scaled(1000), IN_FLIGHT, as_json).await?.1)
}

fn pod_creation() -> Value {
    json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}])
}

fn only(namespace: &str) -> Value {
    json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}})
}

/// Waits until admission is in force, which shows in its refusing a Pod called `name`.
async fn await_refusal(run: &Run, namespace: &str, name: &str) -> Result<()> {
    let mut pod = pod(run.seed, 0);
    pod["metadata"]["name"] = name.into();
    let call = Call::post(&core_path(namespace, "pods"), &pod).dry_run();
    run.client.poll(&call, |reply| reply.status != 201).await?.body(422).map(drop)
}
