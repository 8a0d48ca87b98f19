//! Cluster IPs. The claim on one is the IPAddress object of that name.

use std::net::IpAddr;

use ipnet::IpNet;
use skeg_core::field::FieldError;
use skeg_core::time::{self, Timestamp};
use skeg_core::{Status, Value, value};
use skeg_store::Page;

use super::ranges::{address_at, family, is_usable, usable};
use super::{Allocation, Claims, candidates};
use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{Known, SERVICE_CIDRS};

const IP_ADDRESSES: Known = Known("networking.k8s.io/v1", "ipaddresses");

pub(super) fn allocate(cluster: &Cluster, service: &mut Value, old: &Value, claims: &mut Claims<'_>) -> Allocation {
    if service.at("spec.type") == "ExternalName" || service.at("spec.clusterIP") == "None" {
        return Ok(None);
    }
    let (ranges, mut addresses) = (ranges(cluster)?, service.at("spec.clusterIPs").items().to_vec());
    let mut claim = |address| claim(cluster, service, address, claims);
    // An address that the Service has cannot change, which validation reports.
    for (index, wanted) in service.at("spec.ipFamilies").items().iter().enumerate().skip(addresses_of(old).count()) {
        let mut ranges = ranges.iter().filter(|range| *wanted == family(range.addr())).peekable();
        if ranges.peek().is_none() {
            return Ok(None);
        }
        let Some(asked) = addresses.get(index) else {
            let mut all = ranges.flat_map(|range| {
                candidates(usable(range), (usable(range) / 16).clamp(16, 256)).map(|offset| address_at(range, offset))
            });
            let free = all.find(|address| claim(*address));
            addresses.push(
                free.ok_or_else(|| Status::internal("failed to allocate a serviceIP: range is full"))?
                    .to_string()
                    .into(),
            );
            continue;
        };
        let problem = match asked.text().parse::<IpAddr>() {
            Ok(address) if *wanted != family(address) => return Ok(None),
            Ok(address) if !ranges.any(|range| is_usable(range, address)) => {
                "the provided network does not match the current range"
            }
            Ok(address) if !claim(address) => "provided IP is already allocated",
            Ok(_) => continue,
            Err(_) => "it is not an address in canonical form",
        };
        let detail = format!("failed to allocate IP {}: {problem}", asked.text());
        return Ok(Some(FieldError::invalid("spec.clusterIPs", service.at("spec.clusterIPs"), detail)));
    }
    service.set("spec.clusterIP", addresses.first());
    service.set("spec.clusterIPs", addresses);
    Ok(None)
}

pub(super) fn release(cluster: &Cluster, old: &Value, new: &Value, claims: &mut Claims<'_>) {
    let served = cluster.registry.known(IP_ADDRESSES);
    let is_own = |bytes: &[u8]| {
        let parent = |field| served.peek(bytes).scalar(field).unwrap_or_default();
        parent("spec.parentRef.namespace") == old.namespace() && parent("spec.parentRef.name") == old.name()
    };
    for address in addresses_of(old).filter(|address| !addresses_of(new).any(|kept| kept == *address)) {
        claims.give_up(served.collection.key("", &address.to_string()), is_own);
    }
}

fn addresses_of(service: &Value) -> impl Iterator<Item = IpAddr> {
    service.at("spec.clusterIPs").items().iter().filter_map(|address| address.text().parse().ok())
}

/// The configured ranges, and those that users have added as ServiceCIDR objects.
fn ranges(cluster: &Cluster) -> Result<Vec<IpNet>> {
    let served = cluster.registry.known(SERVICE_CIDRS);
    let added = cluster.store.list(&served.collection.scope(""), Page::default(), |record| {
        record.name() != "kubernetes" && !served.is_terminating(record.bytes())
    });
    let mut ranges = cluster.service_ranges.ranges().to_vec();
    for record in added.map_err(Status::internal)?.records {
        let object = served.unpack(&record.into())?;
        ranges.extend(object.at("spec.cidrs").items().iter().filter_map(|range| range.text().parse::<IpNet>().ok()));
    }
    Ok(ranges)
}

fn claim(cluster: &Cluster, service: &Value, address: IpAddr, claims: &mut Claims<'_>) -> bool {
    let (served, name) = (cluster.registry.known(IP_ADDRESSES), address.to_string());
    claims.take(served.collection.key("", &name), || {
        let object = value!({
            "metadata": {
                "name": name,
                "uid": uuid::Uuid::new_v4().to_string(),
                "creationTimestamp": time::format(Timestamp::now()),
                "labels": {
                    "ipaddress.kubernetes.io/ip-family": family(address),
                    "ipaddress.kubernetes.io/managed-by": "ipallocator.k8s.io",
                },
            },
            "spec": {"parentRef": {"resource": "services", "namespace": service.namespace(), "name": service.name()}},
        });
        skeg_codec::pack(&object, served.layout(), "")
    })
}
