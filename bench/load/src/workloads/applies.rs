//! Server-side apply.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::call::Call;
use crate::check::{self, contains, meta};
use crate::meter::Report;
use crate::objects::pod::deployment;
use crate::run::{IN_FLIGHT, Run, deployments_path};

/// Applies the next revision of each Deployment.
pub async fn apply(run: &Run) -> Result<Report> {
    let revision = (run.times("apply-create") + run.times("apply-update")) as u64;
    let sent: Vec<_> = (0..run.scaled(1000)).map(|index| deployment(run.seed, index, revision)).collect();
    let path = deployments_path(&run.namespace);
    let call = |object| Ok(Call::apply(&format!("{path}/{}", meta(object, "name")?), object));
    let (replies, report) = run.timed(sent.iter().map(call).collect::<Result<_>>()?, IN_FLIGHT).await?;

    let added = json!({"metadata": {"generation": revision}, "spec": {"strategy": {"type": "RollingUpdate"}}});
    let owner = json!({"operation": "Apply", "fieldsV1": {"f:spec": {"f:replicas": {}}}});
    for (reply, sent) in replies.iter().zip(&sent) {
        let got = reply.json(if revision == 1 { 201 } else { 200 })?;
        check::created(&got, sent, &added)?;
        contains(&got["metadata"]["managedFields"][0], &owner)?;
        let kept = got["metadata"]["annotations"].get("first-revision").is_some();
        ensure!(kept == (revision == 1), "apply kept a field that its manager dropped");
    }
    Ok(report)
}
