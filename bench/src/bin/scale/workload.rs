//! The requests that are timed.

use std::time::SystemTime;

use anyhow::Result;
use serde_json::json;
use skeg_client::{Patch, Request};

use crate::cluster::{AT_ONCE, Cluster, PODS_PER_TENANT};
use crate::objects;

#[derive(Clone, Copy)]
pub enum Workload {
    PatchPod,
    CreatePod,
    DeletePod,
    CreateWidget,
    ChangeSchema,
    ListNode,
}

/// Each with how many run at once, and for how many samples one is run. Together they leave the cluster at its size.
pub const ALL: [(&str, Workload, usize, usize); 7] = [
    ("Patch a Pod, 32 at a time", Workload::PatchPod, AT_ONCE, 1),
    ("Patch a Pod, one at a time", Workload::PatchPod, 1, 1),
    ("Create a Pod", Workload::CreatePod, AT_ONCE, 1),
    ("Delete a Pod", Workload::DeletePod, AT_ONCE, 1),
    ("Create and delete a custom object", Workload::CreateWidget, AT_ONCE, 1),
    ("Change a CRD's schema", Workload::ChangeSchema, 1, 5),
    ("List the Pods of a node", Workload::ListNode, 1, 20),
];

impl Workload {
    /// How many changes to a Pod one request makes. As in Kubernetes, a Pod is marked before it is deleted.
    pub fn pod_events(self) -> usize {
        match self {
            Self::PatchPod | Self::CreatePod => 1,
            Self::DeletePod => 2,
            _ => 0,
        }
    }

    /// `number` counts the requests of one tenant.
    pub async fn request(self, cluster: &Cluster, tenant: usize, number: usize) -> Result<()> {
        let (core, namespace) = (cluster.rest("v1")?, objects::namespace(tenant));
        let pod = |verb: Request, number| verb.namespace(&namespace).resource("pods").name(&objects::name(number));
        let fresh = format!("{number} at {:?}", SystemTime::now());
        let request = match self {
            Self::PatchPod => {
                let patch = json!({"metadata": {"annotations": {"example.com/touched": fresh}}});
                pod(core.patch(Patch::Merge(patch)), number % PODS_PER_TENANT)
            }
            Self::CreatePod => return cluster.create_pod(tenant, PODS_PER_TENANT + number).await,
            Self::DeletePod => pod(core.delete(), PODS_PER_TENANT + number).param("gracePeriodSeconds", "0"),
            Self::CreateWidget => {
                let rest = cluster.rest(&format!("{}/v1", objects::group(tenant)))?;
                let widgets = |verb: Request| verb.namespace(&namespace).resource(&objects::plural(tenant));
                widgets(rest.post()).body(&objects::widget(tenant, number)).send().await?;
                widgets(rest.delete()).name(&objects::name(number))
            }
            Self::ChangeSchema => {
                let patch = Patch::Merge(json!({"spec": {"versions": objects::versions(&fresh)}}));
                let request = cluster.rest("apiextensions.k8s.io/v1")?.patch(patch);
                request.resource("customresourcedefinitions").name(&objects::definition_name(tenant))
            }
            Self::ListNode => core.get().resource("pods").param("fieldSelector", &objects::on_node(tenant, number)),
        };
        request.send().await?;
        Ok(())
    }
}
