//! Changing Pods, in each way but apply.

use anyhow::Result;
use serde_json::{Value, json};

use crate::call::Call;
use crate::meter::Report;
use crate::run::{IN_FLIGHT, Run};

/// For each of the `targets`, a change of a label and an annotation, and the merge patch that makes it.
pub fn merge_patches(run: &Run, targets: &[usize]) -> (Vec<Value>, Vec<Call>) {
    let mut rng = run.rng("patch");
    let patch = |&index: &usize| {
        let change = json!({"metadata": {"labels": {"step": rng.word(12)}, "annotations": {"note": rng.word(32)}}});
        let call = Call::merge_patch(&run.pod_path(index), &change);
        (change, call)
    };
    targets.iter().map(patch).unzip()
}

pub async fn merge(run: &mut Run) -> Result<Report> {
    let targets: Vec<_> = (0..run.scaled(2000).min(run.pods.len())).collect();
    let (changes, calls) = merge_patches(run, &targets);
    change_first(run, &changes, calls).await
}

pub async fn strategic(run: &mut Run) -> Result<Report> {
    change_images(run, |path, pod| {
        let spec = json!({
            "$setElementOrder/containers": [{"name": "app"}, {"name": "sidecar"}],
            "containers": [{"name": "sidecar", "image": pod["spec"]["containers"][1]["image"]}],
        });
        let labels = json!({"step": pod["metadata"]["labels"]["step"]});
        Call::strategic_patch(path, &json!({"metadata": {"labels": labels}, "spec": spec}))
    })
    .await
}

pub async fn json(run: &mut Run) -> Result<Report> {
    change_images(run, |path, pod| {
        let step = |op, path| json!({"op": op, "path": path, "value": pod.pointer(path)});
        let steps = [
            step("test", "/spec/containers/1/name"),
            step("replace", "/spec/containers/1/image"),
            step("add", "/metadata/labels/step"),
        ];
        Call::json_patch(path, &steps.into())
    })
    .await
}

pub async fn update(run: &mut Run) -> Result<Report> {
    change_images(run, Call::put).await
}

/// Changes an image and a label. `call` is given the path, and the Pod as it is to be.
async fn change_images(run: &mut Run, call: fn(&str, &Value) -> Call) -> Result<Report> {
    let mut rng = run.rng("image");
    let change = |index: usize| {
        let (mut pod, word) = (run.pods[index].value(), rng.word(12));
        pod["spec"]["containers"][1]["image"] = format!("registry.invalid/{word}:v2").into();
        pod["metadata"]["labels"]["step"] = word.into();
        let change = json!({"metadata": {"labels": pod["metadata"]["labels"]}, "spec": pod["spec"]});
        (change, call(&run.pod_path(index), &pod))
    };
    let (changes, calls): (Vec<_>, _) = (0..run.scaled(1000).min(run.pods.len())).map(change).unzip();
    change_first(run, &changes, calls).await
}

/// Times the calls that make `changes` to the first Pods.
async fn change_first(run: &mut Run, changes: &[Value], calls: Vec<Call>) -> Result<Report> {
    let (replies, report) = run.timed(calls, IN_FLIGHT).await?;
    for ((pod, change), reply) in run.pods.iter_mut().zip(changes).zip(&replies) {
        pod.changed(change, reply)?;
    }
    Ok(report)
}
