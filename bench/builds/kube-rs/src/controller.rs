//! Keeps a ConfigMap and a `Ready` condition for each Network.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use ipnet::IpNet;
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::api::{DeleteParams, ObjectMeta, Patch, PatchParams};
use kube::runtime::controller::Action;
use kube::runtime::events::{Event, EventType, Recorder};
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::{Controller, finalizer, watcher};
use kube::{Api, Client, Resource, ResourceExt, Result};
use serde_json::json;

use crate::metrics::Metrics;
use crate::v1::Network;
use crate::v2;

/// What each reconcile needs.
pub struct Context {
    client: Client,
    networks: Store<Network>,
    recorder: Recorder,
    metrics: Metrics,
}

impl Context {
    /// Writes through `client`, and looks for overlaps in `networks`.
    pub fn new(client: Client, networks: Store<Network>, metrics: Metrics) -> Arc<Self> {
        Arc::new(Self { recorder: Recorder::new(client.clone(), "network".into()), client, networks, metrics })
    }

    async fn publish(&self, network: &Network, type_: EventType, reason: &str, note: String) -> Result<()> {
        let event =
            Event { type_, reason: reason.into(), note: Some(note), action: "Reconcile".into(), secondary: None };
        self.recorder.publish(&event, &network.object_ref(&())).await
    }
}

/// Runs the controller until a signal comes.
pub async fn run(client: Client, metrics: Metrics) {
    let controller = Controller::new(Api::all(client.clone()), watcher::Config::default());
    let (networks, context) = (controller.store(), Context::new(client.clone(), controller.store(), metrics));
    controller
        .owns(Api::<ConfigMap>::all(client.clone()), watcher::Config::default())
        .watches(Api::all(client), watcher::Config::default(), move |changed: Network| {
            let neighbours = networks.state().into_iter().filter(move |other| overlap(&changed, other));
            neighbours.map(|other| ObjectRef::from_obj(&*other))
        })
        .shutdown_on_signal()
        .run(reconcile, |_, _, _| Action::requeue(Duration::from_secs(5)), context)
        .for_each(async |outcome| {
            if let Err(error) = outcome {
                tracing::warn!(%error, "a reconcile failed");
            }
        })
        .await;
}

/// Brings one Network's ConfigMap and status up to date, or releases it.
pub async fn reconcile(network: Arc<Network>, cx: Arc<Context>) -> Result<Action, finalizer::Error<kube::Error>> {
    let (start, namespace) = (Instant::now(), network.namespace().unwrap_or_default());
    let (networks, maps) =
        (Api::namespaced(cx.client.clone(), &namespace), Api::namespaced(cx.client.clone(), &namespace));
    let outcome = finalizer(&networks, "samplecrd.k8s.io/release", network, |event| async {
        match event {
            finalizer::Event::Apply(network) => apply(&network, &networks, &maps, &cx).await,
            finalizer::Event::Cleanup(network) => release(&network, &maps, &cx).await,
        }
    })
    .await;
    cx.metrics.seconds.observe(start.elapsed().as_secs_f64());
    cx.metrics.reconciles.get_or_create(&[("result", if outcome.is_ok() { "success" } else { "error" })]).inc();
    outcome
}

async fn apply(network: &Network, networks: &Api<Network>, maps: &Api<ConfigMap>, cx: &Context) -> Result<Action> {
    let (name, ranges) = (network.name_any(), ranges(network));
    let cidr = Vec::from_iter(ranges.iter().map(IpNet::to_string)).join(",");
    if let Some(first) = ranges.first() {
        let address = first.hosts().find(|host| *host != first.network()).unwrap_or(first.network());
        let gateway = network.spec.gateway.clone().unwrap_or(address.to_string());
        let owner_references = network.controller_owner_ref(&()).map(|owner| vec![owner]);
        let metadata = ObjectMeta { name: Some(name.clone()), owner_references, ..ObjectMeta::default() };
        let data = Some([("cidr".into(), cidr.clone()), ("gateway".into(), gateway)].into());
        let map = ConfigMap { metadata, data, ..ConfigMap::default() };
        maps.patch(&name, &PatchParams::apply("network").force(), &Patch::Apply(map)).await?;
    }
    let (ready, reason, message) = match cx.networks.find(|other| overlap(network, other)) {
        Some(other) => (false, "Overlap", format!("It shares addresses with {}", other.name_any())),
        None if ranges.is_empty() => (false, "InvalidRange", "A range is not in canonical form".into()),
        None => (true, "Configured", format!("The ConfigMap has {cidr}")),
    };
    let mut conditions = network.status.iter().flat_map(|status| &status.conditions);
    let old = conditions.find(|condition| condition.type_ == "Ready");
    let status = if ready { "True" } else { "False" };
    let since = old.filter(|old| old.status == status).map(|old| old.last_transition_time.clone());
    let new = Condition {
        type_: "Ready".into(),
        status: status.into(),
        reason: reason.into(),
        message: message.clone(),
        observed_generation: network.metadata.generation,
        last_transition_time: since.unwrap_or_else(|| Time(Timestamp::now())),
    };
    if old != Some(&new) {
        let patch = Patch::Merge(json!({"status": {"conditions": [new]}}));
        networks.patch_status(&name, &PatchParams::default(), &patch).await?;
        cx.publish(network, if ready { EventType::Normal } else { EventType::Warning }, reason, message).await?;
    }
    Ok(Action::await_change())
}

/// Withdraws the ConfigMap before the Network goes, so that nothing is left using a range that is free again.
async fn release(network: &Network, maps: &Api<ConfigMap>, cx: &Context) -> Result<Action> {
    match maps.delete(&network.name_any(), &DeleteParams::default()).await {
        Err(kube::Error::Api(status)) if status.is_not_found() => {}
        outcome => drop(outcome?),
    }
    cx.publish(network, EventType::Normal, "Released", format!("{} is free again", network.spec.cidr)).await?;
    Ok(Action::await_change())
}

/// All ranges, with those that only `v2` shows; or none if one is malformed.
fn ranges(network: &Network) -> Vec<IpNet> {
    let ranges = v2::Network::from(network.clone()).spec.ranges;
    ranges.iter().map(|range| range.parse()).collect::<Result<_, _>>().unwrap_or_default()
}

fn overlap(one: &Network, other: &Network) -> bool {
    let (ours, theirs) = (ranges(one), ranges(other));
    one.metadata.namespace == other.metadata.namespace
        && one.metadata.name != other.metadata.name
        && ours.iter().any(|a| theirs.iter().any(|b| a.contains(b) || b.contains(a)))
}
