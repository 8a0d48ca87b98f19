//! The objects that a new cluster has.

use futures_util::future::{try_join, try_join_all, try_join3};
use skeg_core::time::{self, Timestamp};
use skeg_core::{Reason, Value, value};

use super::{ensure, unless_gone};
use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{DEFINITIONS, NAMESPACES, PRIORITY_CLASSES, SERVICE_CIDRS, SERVICES};
use crate::request::DeleteOptions;
use crate::write::{Change, Write};
use crate::{access, write};

const OWN_NAME: &str = "kubernetes";

/// Objects that do not wait for one another are written together, and so share an fsync.
pub(super) async fn create_first_objects(cluster: &Cluster) -> Result<()> {
    let namespaces = ["default", "kube-node-lease", "kube-public", "kube-system"];
    let namespaces = namespaces.map(|name| (NAMESPACES, value!({"metadata": {"name": name}})));
    let classes = [
        ("system-cluster-critical", 2_000_000_000, "For critical pods that must run somewhere in the cluster."),
        ("system-node-critical", 2_000_001_000, "For critical pods that must stay on their node."),
    ];
    let classes = classes.map(|(name, priority, description)| {
        (PRIORITY_CLASSES, value!({"metadata": {"name": name}, "value": priority, "description": description}))
    });
    let classes = classes.iter().filter(|_| cluster.config.workloads);
    let independent =
        try_join_all(namespaces.iter().chain(classes).map(|(kind, object)| ensure(cluster, *kind, object)));
    // The roles are worked out while the namespaces wait for the disk.
    let roles = async { access::default_policy(cluster) };
    if !cluster.config.workloads {
        return try_join(independent, roles).await?.1.install(cluster).await;
    }
    let (_, (), roles) = try_join3(independent, service_range(cluster), roles).await?;
    try_join3(own_service(cluster), mark_range_ready(cluster), roles.install(cluster)).await.map(drop)
}

/// Brings the CRD of one of the program's own kinds up to its code.
pub(super) async fn define(cluster: &Cluster, crd: &Value) -> Result<()> {
    let served = cluster.registry.known(DEFINITIONS);
    if cluster.store.get(&served.collection.key("", crd.name())).is_none() {
        return ensure(cluster, DEFINITIONS, crd).await;
    }
    let update = |stored: &mut Value| {
        ["metadata.annotations", "metadata.labels", "spec"].into_iter().for_each(|path| stored.set(path, crd.at(path)));
        Ok(())
    };
    Write::own(cluster, served, "", crd.name()).run(Change::Edit(&update)).await.map(drop)
}

/// A range cannot be edited, so one from an earlier start with another setting is replaced.
async fn service_range(cluster: &Cluster) -> Result<()> {
    let served = cluster.registry.known(SERVICE_CIDRS);
    let (key, cidrs) = (served.collection.key("", OWN_NAME), cluster.service_ranges.to_value());
    if let Some(record) = cluster.store.get(&key)
        && let range = served.unpack(&record.into())?
        && *range.at("spec.cidrs") != cidrs
    {
        let mut options = DeleteOptions::default();
        options.preconditions.uid = Some(range.uid().into());
        // Another server may be replacing it too.
        unless_gone(write::delete(cluster, served, &key, &options, None).await)
            .or_else(|status| if status.is(Reason::Conflict) { Ok(()) } else { Err(status) })?;
    }
    ensure(cluster, SERVICE_CIDRS, &value!({"metadata": {"name": OWN_NAME}, "spec": {"cidrs": cidrs}})).await
}

async fn mark_range_ready(cluster: &Cluster) -> Result<()> {
    let mark = |range: &mut Value| {
        if range.at("status.conditions").is_null() {
            let (now, message) = (time::format(Timestamp::now()), "Kubernetes default Service CIDR is ready");
            let ready = value!({"type": "Ready", "status": "True", "lastTransitionTime": now, "reason": "", "message": message});
            range.set("status.conditions", vec![ready]);
        }
        Ok(())
    };
    let served = cluster.registry.known(SERVICE_CIDRS);
    write::modify(cluster, served, &served.collection.key("", OWN_NAME), false, mark).await
}

async fn own_service(cluster: &Cluster) -> Result<()> {
    let ports = value!([{"name": "https", "protocol": "TCP", "port": 443, "targetPort": cluster.config.secure_port}]);
    let service = value!({
        "metadata": {"name": OWN_NAME, "namespace": "default", "labels": {"component": "apiserver", "provider": "kubernetes"}},
        "spec": {"clusterIP": cluster.service_ranges.first_address().to_string(), "ports": ports},
    });
    match ensure(cluster, SERVICES, &service).await {
        // Its address was taken while it was deleted. That is no reason to keep users from their data.
        Err(status) if status.code == 422 => {
            tracing::warn!(error = ?status.message, "cannot create the kubernetes Service");
            return Ok(());
        }
        other => other?,
    }
    let served = cluster.registry.known(SERVICES);
    let point_at_this_server = |service: &mut Value| {
        service.set("spec.ports", &ports);
        Ok(())
    };
    write::modify(cluster, served, &served.collection.key("default", OWN_NAME), false, point_at_this_server).await
}
