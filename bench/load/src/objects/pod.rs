//! A Pod of 3 KB, and a Deployment of such Pods.

use serde_json::{Value, json};

use super::metadata;
use crate::random::Rng;

fn container(rng: &mut Rng, name: &str, port: u16, variables: usize) -> Value {
    let mut env: Vec<_> = (0..variables)
        .map(|i| json!({"name": format!("{}_{i}", rng.word(10).to_uppercase()), "value": rng.word(24)}))
        .collect();
    env.push(json!({"name": "POD_NAME", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}));
    json!({
        "name": name,
        "image": format!("registry.invalid/{}/{name}:v1.{}", rng.word(8), rng.below(100)),
        "args": [format!("--port={port}"), format!("--log-level={}", rng.pick(&["debug", "info", "warn"]))],
        "ports": [{"name": name, "containerPort": port}],
        "env": env,
        "resources": {
            "requests": {"cpu": format!("{}m", 50 + rng.below(400)), "memory": format!("{}Mi", 64 + rng.below(192))},
            "limits": {"cpu": "1", "memory": "512Mi"},
        },
        "livenessProbe": {"httpGet": {"path": "/healthz", "port": port}, "initialDelaySeconds": 1 + rng.below(30)},
        "readinessProbe": {"tcpSocket": {"port": name}, "periodSeconds": 1 + rng.below(10)},
        "volumeMounts": [
            {"name": "config", "mountPath": "/etc/app", "readOnly": true},
            {"name": "credentials", "mountPath": "/run/credentials", "readOnly": true},
            {"name": "scratch", "mountPath": "/scratch"},
        ],
        "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
    })
}

fn pod_spec(rng: &mut Rng) -> Value {
    json!({
        "schedulerName": "kubeload-none", // so that no scheduler acts on the pod
        "automountServiceAccountToken": false,
        "securityContext": {"runAsNonRoot": true, "runAsUser": 1000 + rng.below(1000)},
        "containers": [container(rng, "app", 8080, 10), container(rng, "sidecar", 9090, 4)],
        "volumes": [
            {"name": "config", "configMap": {"name": rng.word(12)}},
            {"name": "credentials", "secret": {"secretName": rng.word(12)}},
            {"name": "scratch", "emptyDir": {"sizeLimit": "1Gi"}},
        ],
    })
}

pub fn pod(seed: u64, index: usize) -> Value {
    let rng = &mut Rng::new(seed, "pod", index);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata(rng, index), "spec": pod_spec(rng)})
}

/// Some of what the server must add to every pod.
pub fn pod_defaults() -> Value {
    let container = json!({
        "imagePullPolicy": "IfNotPresent",
        "ports": [{"protocol": "TCP"}],
        "livenessProbe": {"failureThreshold": 3},
    });
    json!({
        "spec": {"restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "containers": [container, container]},
        "status": {"phase": "Pending", "qosClass": "Burstable"},
    })
}

/// Revision 2 changes the image and the replicas, and drops an annotation.
pub fn deployment(seed: u64, index: usize, revision: u64) -> Value {
    let rng = &mut Rng::new(seed, "deployment", index);
    let (mut metadata, mut spec) = (metadata(rng, index), pod_spec(rng));
    spec["containers"][0]["image"] = format!("registry.invalid/{}:r{revision}", rng.word(8)).into();
    if revision == 1 {
        metadata["annotations"]["first-revision"] = "true".into();
    }
    json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": metadata,
        "spec": {
            "paused": true, // so that no controller rolls it out
            "replicas": revision + rng.below(5),
            "selector": {"matchLabels": metadata["labels"]},
            "template": {"metadata": {"labels": metadata["labels"]}, "spec": spec},
        },
    })
}
