//! The server at rest and after a restart, and the end of a namespace.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::pods;
use crate::call::Call;
use crate::check::{self, elements};
use crate::meter::{self, Report};
use crate::objects::config_map;
use crate::objects::pod::{deployment, pod};
use crate::run::{Run, core_path, deployments_path};

pub async fn rest(run: &Run) -> Result<Report> {
    let pause = async {
        sleep(Duration::from_secs_f64((5.0 * run.options.scale).clamp(0.5, 5.0))).await;
        Ok(())
    };
    Ok(run.measure(pause).await?.1.report_whole())
}

/// For a server that has just started on the data of `create`: all its CPU time until it can list the Pods.
pub async fn restart(run: &Run) -> Result<Report> {
    let nothing = run.list(&run.pods_path()).query("labelSelector", "absent");
    let (_, mut usage) = run.measure(run.client.poll(&nothing, |reply| reply.status == 200)).await?;
    usage.server_cpu = meter::cpu_time(&run.options.pids)?;

    // Other workloads may have changed the images.
    let metadata = |index| json!({"metadata": pod(run.seed, index)["metadata"]});
    let expected: Vec<_> = (0..run.scaled(pods::COUNT)).map(metadata).collect();
    let stored = run.client.send(&run.list(&run.pods_path())).await?.json(200)?;
    check::listed(elements(&stored["items"]), &expected)?;
    Ok(usage.report_whole().sized(expected.len()))
}

/// A namespace of 10,000 objects, until it is gone.
pub async fn delete_namespace(run: &Run) -> Result<Report> {
    let namespace = run.own_namespace("doomed").await?;
    let many = |count, object: &dyn Fn(usize) -> Value| Vec::from_iter((0..run.scaled(count)).map(object));
    let contents = [
        (core_path(&namespace, "configmaps"), many(7000, &|index| config_map(run.seed, index, 4, 200))),
        (core_path(&namespace, "pods"), many(2000, &|index| pod(run.seed, index))),
        (deployments_path(&namespace), many(1000, &|index| deployment(run.seed, index, 1))),
    ];
    for (path, objects) in &contents {
        run.create_all(path, objects).await?;
    }

    let path = format!("/api/v1/namespaces/{namespace}");
    let work = async {
        run.client.send(&Call::delete(&path)).await?.body(200)?;
        run.client.poll(&Call::get(&path), |reply| reply.status == 404).await
    };
    let (_, usage) = run.measure(work).await?;
    for (path, _) in &contents {
        let left = run.client.send(&Call::get(path)).await?.json(200)?;
        ensure!(elements(&left["items"]).count() == 0, "{path} outlived its namespace");
    }
    Ok(usage.report_whole().sized(contents.iter().map(|(_, objects)| objects.len()).sum()))
}
