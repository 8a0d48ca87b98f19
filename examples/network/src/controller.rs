//! Keeps a ConfigMap and a `Ready` condition for each Network.

use std::sync::Arc;

use anyhow::Result;
use ipnet::IpNet;
use k8s_openapi::api::core::v1::ConfigMap;
use skeg::prelude::*;
use skeg::scheme::Version;

use crate::v1::Network;

/// The controller. It reads `v1`, which every cluster with the CRD serves.
pub fn controller() -> Controller {
    Controller::builder::<Network>("network")
        .owns::<ConfigMap>()
        .watches(|changed: &Network, networks| {
            let neighbours = networks.within(&changed.namespace().unwrap_or_default());
            Vec::from_iter(neighbours.filter(|other| overlap(changed, other)).map(|other| Key::of(&other.metadata)))
        })
        .finalizer("samplecrd.k8s.io/release", release)
        .build(reconcile)
}

async fn reconcile(network: Arc<Network>, cx: Context<Network>) -> Result<Action> {
    let ranges = ranges(&network);
    let cidr = Vec::from_iter(ranges.iter().map(IpNet::to_string)).join(",");
    if let Some(first) = ranges.first() {
        let address = first.hosts().find(|host| *host != first.network()).unwrap_or(first.network());
        let gateway = network.spec.gateway.clone().unwrap_or(address.to_string());
        let metadata = ObjectMeta { name: network.metadata.name.clone(), ..ObjectMeta::default() };
        let data = Some([("cidr".into(), cidr.clone()), ("gateway".into(), gateway)].into());
        cx.apply_owned(&ConfigMap { metadata, data, ..ConfigMap::default() }).await?;
    }
    let (ready, reason, message) = match cx.list::<Network>().await?.find(|other| overlap(&network, other)) {
        Some(other) => (false, "Overlap", format!("It shares addresses with {}", other.name_any())),
        None if ranges.is_empty() => (false, "InvalidRange", "A range is not in canonical form".into()),
        None => (true, "Configured", format!("The ConfigMap has {cidr}")),
    };
    let mut status = network.status.clone().unwrap_or_default();
    if conditions::set(&mut status.conditions, conditions::observed(&*network, "Ready", ready, reason, &message)) {
        cx.set_status(status).await?;
        if ready { cx.event(reason, &message) } else { cx.warning(reason, &message) }
    }
    Ok(Action::done())
}

/// Withdraws the ConfigMap before the Network goes, so that nothing is left using a range that is free again.
async fn release(network: Arc<Network>, cx: Context<Network>) -> Result<Action> {
    for map in cx.owned::<ConfigMap>().await? {
        cx.delete(&map).await?;
    }
    cx.event("Released", &format!("{} is free again", network.spec.cidr));
    Ok(Action::done())
}

/// All ranges, with those that only `v2` shows; or none if one is malformed.
fn ranges(network: &Network) -> Vec<IpNet> {
    let ranges = network.clone().into_hub().map(|hub| hub.spec.ranges).unwrap_or_default();
    ranges.iter().map(|range| range.parse()).collect::<Result<_, _>>().unwrap_or_default()
}

fn overlap(one: &Network, other: &Network) -> bool {
    let (ours, theirs) = (ranges(one), ranges(other));
    one.metadata.name != other.metadata.name
        && ours.iter().any(|a| theirs.iter().any(|b| a.contains(b) || b.contains(a)))
}
