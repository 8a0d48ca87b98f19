//! The status of a ResourceClaim: its devices, and who uses them.

use std::collections::HashSet;

use skeg_core::Value;
use skeg_core::names::dns_label;

use super::claim::check_request_reference;
use super::{check_opaque, check_pool_name};
use crate::Write;
use crate::block::check_interface_address;
use crate::engine::{Cursor, Declarations, types};
use crate::formats::check_driver_name;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "resource.v1.ResourceClaimStatus" {
            reservedFor: Nested, Unique("uid"), MaxItems(256), Check(check_reservable);
            devices: Nested, Check(check_devices);
            allocation: Check(never_changes), When(|allocation| !allocation.old().is_set());
        }
        "resource.v1.ResourceClaimConsumerReference" {
            resource, name, uid: Required;
        }
        "resource.v1.AllocationResult" {
            allocationTimestamp: Dropped;
        }
        "resource.v1.DeviceAllocationResult" {
            results: MaxItems(32);
            config: MaxItems(64);
        }
        "resource.v1.DeviceRequestAllocationResult" {
            bindingConditions, bindingFailureConditions, consumedCapacity: Dropped;
            request: Check(check_request_reference);
            tolerations: Unchecked;
        }
        "resource.v1.DeviceRequestAllocationResult", "resource.v1.AllocatedDeviceStatus" {
            shareID: Dropped;
            driver: Check(check_driver_name);
            pool: Check(check_pool_name);
            device: Form(dns_label);
        }
        "resource.v1.DeviceAllocationConfiguration" {
            source: Required, OneOf(&["FromClaim", "FromClass"]);
        }
        "resource.v1.AllocatedDeviceStatus" {
            conditions: MaxItems(8), Unique("type");
            data: Check(check_opaque);
        }
        "resource.v1.NetworkDeviceData" {
            interfaceName: MaxBytes(256);
            hardwareAddress: MaxBytes(128);
            ips: Each(&[Check(check_interface_address)]), Unique(""), MaxItems(16);
        }
    },
};

fn identity(device: &Value) -> [&str; 3] {
    ["driver", "pool", "device"].map(|field| device[field].text())
}

fn allocated(status: &Value) -> HashSet<[&str; 3]> {
    status.at("allocation.devices.results").items().iter().map(identity).collect()
}

/// Whoever releases a device need not know that its driver has reported on it.
pub(super) fn forget_released_devices(claim: &mut Value, write: &Write<'_>) {
    let Some(old) = write.old else { return };
    let (before, after) = (allocated(&old["status"]), allocated(&claim["status"]));
    let is_released = |device: &Value| before.contains(&identity(device)) && !after.contains(&identity(device));
    let kept: Vec<_> =
        claim.at("status.devices").items().iter().filter(|device| !is_released(device)).cloned().collect();
    claim.set("status.devices", Some(kept).filter(|kept| !kept.is_empty()));
}

fn never_changes(allocation: &Cursor<'_>) {
    if allocation.old().is_set() {
        allocation.immutable();
    }
}

fn check_reservable(consumers: &Cursor<'_>) {
    let before: HashSet<_> = consumers.old().value().items().iter().collect();
    let grows = consumers.items().any(|consumer| !before.contains(consumer.value()));
    if !consumers.parent().get("allocation").is_set() {
        consumers.forbidden("may not be specified when `allocated` is not set");
    } else if grows && consumers.root().value().is_terminating() {
        consumers
            .forbidden("new entries may not be added while `deallocationRequested` or `deletionTimestamp` are set");
    }
}

fn check_devices(devices: &Cursor<'_>) {
    let (allocated, mut seen) = (allocated(devices.parent().value()), HashSet::new());
    for (device, value) in devices.items().zip(devices.value().items()) {
        device.ensure(allocated.contains(&identity(value)), "must be an allocated device in the claim");
        if !seen.insert(identity(value)) {
            device.below("deviceID").duplicate();
        }
    }
}
