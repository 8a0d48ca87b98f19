//! Listing objects in another version than they were written in.

use anyhow::Result;
use serde_json::{Value, json};

use super::custom::group;
use crate::check::{self, elements};
use crate::hook::{Hook, MARK};
use crate::meter::Report;
use crate::objects::metadata;
use crate::objects::widget::{widget, widget_definition};
use crate::run::Run;

const COUNT: usize = 1000;

/// Autoscalers of autoscaling/v2, listed as v1.
pub async fn built_in(run: &Run) -> Result<Report> {
    let (namespace, mut rng) = (run.own_namespace("versions").await?, run.rng("autoscaler"));
    let path = |version| format!("/apis/autoscaling/{version}/namespaces/{namespace}/horizontalpodautoscalers");
    let in_both_versions = |index| {
        let (metadata, percent) = (metadata(&mut rng, index), 1 + rng.below(99));
        let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": metadata["name"]});
        let usage = json!({"type": "Utilization", "averageUtilization": percent});
        let metrics =
            ["cpu", "memory"].map(|it| json!({"type": "Resource", "resource": {"name": it, "target": usage}}));
        let v2 = json!({"scaleTargetRef": target, "maxReplicas": 9, "metrics": metrics});
        let v1 = json!({"scaleTargetRef": target, "maxReplicas": 9, "targetCPUUtilizationPercentage": percent});
        (json!({"metadata": metadata, "spec": v2}), json!({"metadata": metadata, "spec": v1}))
    };
    let (sent, expected): (Vec<_>, Vec<_>) = (0..run.scaled(COUNT)).map(in_both_versions).unzip();
    run.create_all(&path("v2"), &sent).await?;
    list(run, &path("v1"), &expected).await
}

pub async fn custom(run: &Run) -> Result<Report> {
    list_widgets(run, json!({"strategy": "None"}), |_| {}).await
}

pub async fn by_webhook(run: &Run) -> Result<Report> {
    let config = Hook::start().await?.client_config("/convert");
    let webhook = json!({"clientConfig": config, "conversionReviewVersions": ["v1"]});
    let mark = |widget: &mut Value| widget["metadata"]["annotations"][MARK] = widget["apiVersion"].clone();
    list_widgets(run, json!({"strategy": "Webhook", "webhook": webhook}), mark).await
}

/// Widgets of v1, listed as v2. `convert` does what the conversion does besides changing the version.
async fn list_widgets(run: &Run, conversion: Value, convert: fn(&mut Value)) -> Result<Report> {
    let group = group(run);
    let path = |version| format!("/apis/{group}/{version}/namespaces/{}/widgets", run.namespace);
    let mut definition = widget_definition(&group);
    let v1 = definition["spec"]["versions"][0].take();
    let v2 = json!({"name": "v2", "served": true, "storage": false, "schema": v1["schema"]});
    definition["spec"]["versions"] = json!([v1, v2]);
    definition["spec"]["conversion"] = conversion;
    run.define(&definition, &path("v1"), |index| widget(run.seed, &group, index)).await?;

    let mut widgets: Vec<_> = (0..run.scaled(COUNT)).map(|index| widget(run.seed, &group, index)).collect();
    run.create_all(&path("v1"), &widgets[1..]).await?;
    for widget in &mut widgets {
        widget["apiVersion"] = format!("{group}/v2").into();
        convert(widget);
    }
    list(run, &path("v2"), &widgets).await
}

async fn list(run: &Run, path: &str, expected: &[Value]) -> Result<Report> {
    let check = |body: &[u8]| check::listed(elements(&serde_json::from_slice::<Value>(body)?["items"]), expected);
    run.client.poll(&run.list(path), |reply| reply.body(200).and_then(check).is_ok()).await?;
    Ok(run.timed_read(run.list(path), 20, check).await?.sized(expected.len()))
}
