//! A cluster that grows by tenants. Each has a namespace, a CRD, a ReplicaSet that owns its Pods, and nodes of its own.
//!
//! Its Pods are watched by a kubelet on each node, an operator in its namespace, and one that selects them by label in
//! all namespaces. So at any size a write to a Pod concerns three watchers, each on a connection of its own.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::call::Call;
use crate::check::{all_have, contains, elements, meta};
use crate::client::PATIENCE;
use crate::meter::{self, Report};
use crate::objects::DEFINITIONS;
use crate::objects::gadget::Gadget;
use crate::objects::pod::pod;
use crate::run::{IN_FLIGHT, Run, core_path};
use crate::watch::Watcher;

/// How many tenants there are after each `grow`.
const SIZES: [usize; 4] = [5, 125, 250, 500];
const PODS: usize = 200;
const NODES: usize = 2;
const WATCHERS_PER_POD: usize = 3;
const SAMPLES: usize = 5000;
const ALL_PODS: &str = "/api/v1/pods";

#[derive(Default)]
pub struct Tenants {
    all: Vec<Tenant>,
    /// How many changes have reached the watchers.
    events: watch::Sender<usize>,
}

struct Tenant {
    namespace: String,
    gadget: Gadget,
    /// The uid of its ReplicaSet.
    owner: String,
}

impl Tenant {
    fn new(run: &Run, index: usize) -> Self {
        let gadget = Gadget { seed: run.seed, index };
        Self { namespace: format!("{}-tenant-{index}", run.namespace), gadget, owner: String::new() }
    }

    fn node(&self, number: usize) -> String {
        format!("{}-node-{}", self.namespace, number % NODES)
    }

    fn on_node(&self, number: usize) -> Call {
        Call::get(ALL_PODS).query("fieldSelector", &format!("spec.nodeName={}", self.node(number)))
    }

    fn pod_path(&self, number: usize) -> String {
        core_path(&self.namespace, &format!("pods/web-{number}"))
    }

    fn create_pod(&self, number: usize) -> Call {
        let mut pod = pod(self.gadget.seed, number);
        pod["metadata"]["name"] = format!("web-{number}").into();
        pod["metadata"]["labels"]["app"] = "web".into();
        pod["metadata"]["labels"]["tenant"] = self.namespace.as_str().into();
        pod["metadata"]["ownerReferences"] = json!([{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": self.owner, "controller": true}]);
        pod["spec"]["nodeName"] = self.node(number).into();
        Call::post(&core_path(&self.namespace, "pods"), &pod)
    }

    async fn move_in(mut self, run: &Run) -> Result<Self> {
        run.create_namespace(&self.namespace).await?;
        run.client.send(&Call::post(DEFINITIONS, &self.gadget.definition())).await?.body(201)?;
        let labels = json!({"tenant": self.namespace});
        let template = json!({"metadata": {"labels": labels}, "spec": pod(run.seed, 0)["spec"]});
        let set =
            json!({"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": labels}, "template": template}});
        let path = format!("/apis/apps/v1/namespaces/{}/replicasets", self.namespace);
        self.owner = meta(&run.client.send(&Call::post(&path, &set)).await?.json(201)?, "uid")?.into();
        let pods = (0..PODS).map(|number| self.create_pod(number)).collect();
        all_have(&run.client.send_all(pods, IN_FLIGHT).await?, 201)?;
        self.watch(run).await.map(|()| self)
    }

    /// Starts its watchers as informers do, and returns once they have their Pods.
    async fn watch(&self, run: &Run) -> Result<()> {
        let by_label = Call::get(ALL_PODS).query("labelSelector", &format!("app=web,tenant={}", self.namespace));
        let operators = [(Call::get(&core_path(&self.namespace, "pods")), PODS), (by_label, PODS)];
        for (list, pods) in (0..NODES).map(|node| (self.on_node(node), PODS / NODES)).chain(operators) {
            let mut watcher = Watcher::open(run.client.another().await?, list, "").await?;
            for _ in 0..pods {
                let event = timeout(PATIENCE, watcher.next()).await.context("a watch lacks Pods")??;
                ensure!(event.starts_with(br#"{"type":"ADDED""#), "a watch begins with other events");
            }
            let events = run.tenants.events.clone();
            tokio::spawn(async move {
                while watcher.next().await.is_ok() {
                    events.send_modify(|count| *count += 1);
                }
            });
        }
        Ok(())
    }
}

/// Grows to the next size. The report's size is the number of Pods.
pub async fn grow(run: &mut Run) -> Result<Report> {
    let size = SIZES.get(run.times("grow") - 1).context("the cluster has its full size")?;
    let work = async {
        let mut tenants = Vec::new();
        for index in run.tenants.all.len()..run.scaled(*size) {
            tenants.push(Tenant::new(run, index).move_in(run).await?);
        }
        Ok(tenants)
    };
    let (tenants, usage) = run.measure(work).await?;
    run.tenants.all.extend(tenants);
    Ok(usage.report_whole().sized(run.tenants.all.len() * PODS))
}

/// For a server that has just started on the data of the full size: all its CPU time until every CRD is in use and
/// every watcher has its Pods.
pub async fn restart(run: &Run) -> Result<Report> {
    let count = run.scaled(SIZES[SIZES.len() - 1]);
    let work = async {
        for tenant in (0..count).map(|index| Tenant::new(run, index)) {
            let create = Call::post(&tenant.gadget.path(&tenant.namespace), &tenant.gadget.object(0));
            run.client.send(&create).await?.body(201)?;
            tenant.watch(run).await?;
        }
        Ok(())
    };
    let ((), mut usage) = run.measure(work).await?;
    usage.server_cpu = meter::cpu_time(&run.options.pids)?;
    Ok(usage.report_whole().sized(count * PODS))
}

pub async fn patch(run: &Run, in_flight: usize) -> Result<Report> {
    let change = |number| json!({"metadata": {"annotations": {"touched": run.unique(&format!("{number}"))}}});
    let calls =
        spread(run, SAMPLES, |tenant, number| Call::merge_patch(&tenant.pod_path(number % PODS), &change(number)));
    write_pods(run, calls, in_flight, 200, 1).await
}

pub async fn create(run: &Run) -> Result<Report> {
    write_pods(run, spread(run, SAMPLES, |tenant, number| tenant.create_pod(PODS + number)), IN_FLIGHT, 201, 1).await
}

/// Deletes what [`create`] made. A Pod on a node is marked before it goes, which makes two events.
pub async fn delete(run: &Run) -> Result<Report> {
    let call = |tenant: &Tenant, number| Call::delete(&tenant.pod_path(PODS + number)).query("gracePeriodSeconds", "0");
    write_pods(run, spread(run, SAMPLES, call), IN_FLIGHT, 200, 2).await
}

/// One operation is one request: the creates come first, and then the deletes.
pub async fn create_and_delete_custom(run: &Run) -> Result<Report> {
    let path = |tenant: &Tenant| tenant.gadget.path(&tenant.namespace);
    let creates = spread(run, SAMPLES, |tenant, number| Call::post(&path(tenant), &tenant.gadget.object(number)));
    let deletes = spread(run, SAMPLES, |tenant, number| {
        Ok(Call::delete(&format!("{}/{}", path(tenant), meta(&tenant.gadget.object(number), "name")?)))
    });
    let deletes = deletes.into_iter().collect::<Result<_>>()?;
    let work =
        async { Ok((run.client.send_all(creates, IN_FLIGHT).await?, run.client.send_all(deletes, IN_FLIGHT).await?)) };
    let ((created, deleted), usage) = run.measure(work).await?;
    all_have(&created, 201).and(all_have(&deleted, 200))?;
    Ok(usage.report_replies(created.iter().chain(&deleted)))
}

pub async fn redefine(run: &Run) -> Result<Report> {
    let mut rng = run.rng("change");
    let (replies, report) = run.timed(spread(run, 1000, |tenant, _| tenant.gadget.redefine(&rng.word(12))), 1).await?;
    all_have(&replies, 200).map(|()| report)
}

pub async fn list_node(run: &Run) -> Result<Report> {
    let (replies, report) = run.timed(spread(run, 250, Tenant::on_node), 1).await?;
    for (reply, node) in replies.iter().zip(spread(run, 250, Tenant::node)) {
        let list: Value = reply.json(200)?;
        ensure!(elements(&list["items"]).count() == PODS / NODES, "the list of {node} lacks Pods, or has too many");
        elements(&list["items"]).try_for_each(|pod| contains(pod, &json!({"spec": {"nodeName": node}})))?;
    }
    Ok(report)
}

/// Deals `count` requests out to the tenants. `make` is given a tenant, and how many it has had.
fn spread<T>(run: &Run, count: usize, mut make: impl FnMut(&Tenant, usize) -> T) -> Vec<T> {
    let tenants = &run.tenants.all;
    (0..run.scaled(count)).map(|at| make(&tenants[at % tenants.len()], at / tenants.len())).collect()
}

/// Times calls that each make `changes` to a Pod, until the watchers have the events.
async fn write_pods(run: &Run, calls: Vec<Call>, in_flight: usize, status: u16, changes: usize) -> Result<Report> {
    let mut events = run.tenants.events.subscribe();
    let expected = *events.borrow() + calls.len() * changes * WATCHERS_PER_POD;
    let work = async {
        let replies = run.client.send_all(calls, in_flight).await?;
        all_have(&replies, status)?;
        let arrived = timeout(PATIENCE, events.wait_for(|count| *count >= expected)).await.is_ok();
        ensure!(arrived && *events.borrow() == expected, "{} events came, not {expected}", *events.borrow());
        Ok(replies)
    };
    let (replies, usage) = run.measure(work).await?;
    Ok(usage.report_replies(&replies))
}
