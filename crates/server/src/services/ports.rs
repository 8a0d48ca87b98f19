//! Node ports. The claim on one is an empty record that no resource serves.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use skeg_core::field::FieldError;
use skeg_core::{Status, Value};
use skeg_store::Key;

use super::{Allocation, Claims, candidates};
use crate::Result;

const COLLECTION: &str = "skeg/nodeports";
const RANGE: RangeInclusive<i64> = 30000..=32767;
/// Kubernetes leaves the lowest 32nd of the range for last.
const RESERVED: u64 = 86;
/// A dry run reserves nothing, so it answers with ports that no Service can have.
const FIRST_MADE_UP: i64 = 32769;
const HEALTH_CHECK: &str = "spec.healthCheckNodePort";

pub(super) fn allocate(service: &mut Value, old: &Value, claims: &mut Claims<'_>) -> Allocation {
    let is_balanced = service.at("spec.type") == "LoadBalancer";
    if !is_balanced && service.at("spec.type") != "NodePort" {
        return Ok(None);
    }
    let mut held = ports_of(old);
    let asked = service.at("spec.ports").items().iter().enumerate();
    let asked = asked.map(|(index, port)| (format!("spec.ports[{index}].nodePort"), port["nodePort"].int()));
    let needs_health_check = is_balanced && service.at("spec.externalTrafficPolicy") == "Local";
    let health_check = needs_health_check.then(|| (HEALTH_CHECK.into(), service.at(HEALTH_CHECK).int()));
    // Ports of different protocols may share a number, but none may share it with the health check.
    let asked = asked.filter(|(_, port)| held.insert(*port));
    let health_check = health_check.filter(|(_, port)| *port != old.at(HEALTH_CHECK).int());
    for (field, port) in asked.chain(health_check).filter(|(_, port)| *port != 0) {
        // In a dry run Kubernetes only asks whether the port is taken.
        if !RANGE.contains(&port) && !claims.dry_run {
            let (first, last) = RANGE.into_inner();
            let detail = format!("provided port is not in the valid range. The range of valid ports is {first}-{last}");
            return Ok(Some(FieldError::invalid(field, port, detail)));
        } else if !claims.take(key(port), Vec::new) {
            return Ok(Some(FieldError::invalid(field, port, "provided port is already allocated")));
        }
    }

    if !is_balanced || service.at("spec.allocateLoadBalancerNodePorts").is_true() {
        fill(service.at_mut("spec.ports").map_or(&mut [], Value::items_mut), claims)?;
    }
    if needs_health_check && service.at(HEALTH_CHECK).is_null() {
        service.set(HEALTH_CHECK, pick(claims)?);
    }
    Ok(None)
}

/// Ports with one number, such as TCP and UDP 53, share a node port.
fn fill(ports: &mut [Value], claims: &mut Claims<'_>) -> Result<()> {
    let mut by_number: HashMap<_, _> =
        ports.iter().filter_map(|port| Some((port["port"].int(), port["nodePort"].as_i64()?))).collect();
    for port in ports.iter_mut().filter(|port| port["nodePort"].is_null()) {
        let node_port = by_number.get(&port["port"].int()).copied().map_or_else(|| pick(claims), Ok)?;
        by_number.insert(port["port"].int(), node_port);
        port.set("nodePort", node_port);
    }
    Ok(())
}

fn pick(claims: &mut Claims<'_>) -> Result<i64> {
    let mut real = candidates(RANGE.count() as u64, RESERVED).map(|offset| RANGE.start() + offset as i64);
    let mut made_up = (FIRST_MADE_UP..).take(RANGE.count());
    let dry_run = claims.dry_run;
    let take = |port: &i64| claims.take(key(*port), Vec::new);
    let port = if dry_run { made_up.find(take) } else { real.find(take) };
    port.ok_or_else(|| Status::internal("failed to allocate a nodePort: range is full"))
}

pub(super) fn release(old: &Value, new: &Value, claims: &mut Claims<'_>) {
    // The Service's own guard covers these claims, and etcd takes only so many guards.
    claims.transaction.writes.extend(ports_of(old).difference(&ports_of(new)).map(|port| (key(*port), None)));
}

fn ports_of(service: &Value) -> HashSet<i64> {
    let ports = service.at("spec.ports").items().iter().map(|port| &port["nodePort"]);
    ports.chain([service.at(HEALTH_CHECK)]).filter_map(Value::as_i64).collect()
}

fn key(port: i64) -> Key {
    Key::new(COLLECTION, "", &port.to_string())
}
