//! The cluster grows by tenants. Each has a namespace, a CRD, a ReplicaSet that owns its Pods, and nodes of its own.
//!
//! Its Pods are watched by a kubelet on each node, an operator in its namespace, and one that selects them by label in
//! all namespaces. So at any size a write to a Pod concerns three watchers.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use serde_json::Value;
use skeg_client::{RestClient, WatchEvent};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::objects;
use crate::server::Server;
use crate::workload::Workload;

pub const PODS_PER_TENANT: usize = 200;
pub const NODES_PER_TENANT: usize = 2;
pub const WATCHERS_PER_TENANT: usize = NODES_PER_TENANT + 2;
pub const AT_ONCE: usize = 32;
const WATCHERS_PER_POD: usize = 3;
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Cluster {
    pub server: Server,
    pub tenants: usize,
    /// The uid of each tenant's ReplicaSet.
    owners: Vec<String>,
    /// How many changes have reached the watchers.
    events: watch::Sender<usize>,
}

impl Cluster {
    pub fn new(server: Server, tenants: usize) -> Self {
        Self { server, tenants, owners: Vec::new(), events: watch::Sender::new(0) }
    }

    pub fn rest(&self, api_version: &str) -> Result<RestClient> {
        Ok(self.server.client.rest(api_version)?)
    }

    pub async fn grow(&mut self, tenants: usize) -> Result<()> {
        let new = std::mem::replace(&mut self.tenants, tenants)..tenants;
        for tenant in new.clone() {
            self.owners.push(self.add_tenant(tenant).await?);
        }
        let fill = async |tenant| {
            let accounts = self.server.client.core_v1().service_accounts(&objects::namespace(tenant));
            let has_account = async {
                while accounts.get("default").await.is_err() {
                    sleep(Duration::from_millis(5)).await;
                }
            };
            timeout(PATIENCE, has_account).await.context("a namespace gets no service account")?;
            in_parallel(0..PODS_PER_TENANT, 1, async |number| self.create_pod(tenant, number).await).await?;
            self.watch_as(tenant).await
        };
        in_parallel(new, AT_ONCE, fill).await
    }

    async fn add_tenant(&self, tenant: usize) -> Result<String> {
        let namespace = objects::namespace(tenant);
        self.rest("v1")?.post().resource("namespaces").body(&objects::named(&namespace)).send().await?;
        let definitions = self.rest("apiextensions.k8s.io/v1")?.post().resource("customresourcedefinitions");
        definitions.body(&objects::definition(tenant)).send().await?;
        let sets = self.rest("apps/v1")?.post().namespace(&namespace).resource("replicasets");
        let owner: Value = sets.body(&objects::replica_set(tenant)).send().await?.decode()?;
        Ok(owner["metadata"]["uid"].as_str().context("the ReplicaSet has no uid")?.into())
    }

    pub async fn create_pod(&self, tenant: usize, number: usize) -> Result<()> {
        let pods = self.rest("v1")?.post().namespace(&objects::namespace(tenant)).resource("pods");
        pods.body(&objects::pod(tenant, number, &self.owners[tenant])).send().await?;
        Ok(())
    }

    pub async fn watch_as(&self, tenant: usize) -> Result<()> {
        self.watch(Some(&objects::namespace(tenant)), "", "", PODS_PER_TENANT).await?;
        self.watch(None, &format!("app=web,tenant={tenant}"), "", PODS_PER_TENANT).await?;
        for number in 0..NODES_PER_TENANT {
            self.watch(None, "", &objects::on_node(tenant, number), PODS_PER_TENANT / NODES_PER_TENANT).await?;
        }
        Ok(())
    }

    /// Starts as an informer does, and returns once the `pods` that it expects have come.
    async fn watch(&self, namespace: Option<&str>, labels: &str, fields: &str, pods: usize) -> Result<()> {
        let client = self.server.connect().await?;
        let api = namespace.map_or_else(|| client.api_all::<Pod>(), |namespace| client.api(namespace));
        let mut events = api.watch().labels(labels).fields(fields).initial_events().raw().await?;
        let mut initial = 0;
        while let Some(WatchEvent::Added(_)) = events.try_next().await? {
            initial += 1;
        }
        ensure!(initial == pods, "a watch began with {initial} Pods, not {pods}");
        let count = self.events.clone();
        tokio::spawn(async move {
            let _connection = client;
            while let Ok(Some(event)) = events.try_next().await {
                count.send_modify(|count| *count += usize::from(!matches!(event, WatchEvent::Bookmark { .. })));
            }
        });
        Ok(())
    }

    /// Spreads requests over the tenants, and waits for the events that they must cause.
    pub async fn perform(&self, workload: Workload, count: usize, at_once: usize) -> Result<()> {
        let mut events = self.events.subscribe();
        let expected = *events.borrow() + count * workload.pod_events() * WATCHERS_PER_POD;
        let request = async |index| workload.request(self, index % self.tenants, index / self.tenants).await;
        in_parallel(0..count, at_once, request).await?;
        let arrived = timeout(PATIENCE, events.wait_for(|events| *events == expected)).await.is_ok();
        ensure!(arrived, "the watchers got {} events, not {expected}", *events.borrow());
        Ok(())
    }
}

pub async fn in_parallel(indexes: Range<usize>, at_once: usize, work: impl AsyncFn(usize) -> Result<()>) -> Result<()> {
    stream::iter(indexes).map(|index| work(index)).buffer_unordered(at_once).try_collect().await
}
