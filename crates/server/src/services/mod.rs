//! The addresses and node ports of Services.
//!
//! Each claim is a key of its own, written in the same transaction as its Service. So two Services never share one,
//! none leaks, and a restart has nothing to rebuild.

mod addresses;
mod families;
mod ports;
mod ranges;

use skeg_core::field::FieldError;
use skeg_core::{Status, Value};
use skeg_store::{Guard, Key, Store, Transaction};

pub(crate) use ranges::ServiceRanges;

use crate::Result;
use crate::cluster::Cluster;

/// Fills in what `service` needs and lacks, claims what is new in it, and gives up what only `old` has.
pub(crate) fn allocate(
    cluster: &Cluster,
    service: &mut Value,
    old: Option<&Value>,
    dry_run: bool,
    transaction: &mut Transaction,
) -> Result<()> {
    let old = old.unwrap_or_default();
    if service["spec"] == old["spec"] {
        return Ok(());
    }
    let mut claims = Claims { store: &cluster.store, transaction, dry_run };
    let mut errors = skeg_kinds::validate_service_addresses(service);
    if errors.is_empty() {
        errors = families::settle(&cluster.service_ranges, service, old);
    }
    if errors.is_empty() {
        errors.extend(addresses::allocate(cluster, service, old, &mut claims)?);
    }
    if errors.is_empty() {
        errors.extend(ports::allocate(service, old, &mut claims)?);
    }
    if !errors.is_empty() {
        return Err(Status::invalid("", "Service", service.name(), &errors));
    }
    release_unused(cluster, old, service, &mut claims);
    Ok(())
}

/// Gives up everything that a Service has.
pub(crate) fn release(cluster: &Cluster, service: &Value, transaction: &mut Transaction) {
    release_unused(cluster, service, &Value::Null, &mut Claims { store: &cluster.store, transaction, dry_run: false });
}

fn release_unused(cluster: &Cluster, old: &Value, new: &Value, claims: &mut Claims<'_>) {
    addresses::release(cluster, old, new, claims);
    ports::release(old, new, claims);
}

/// A mistake in the Service, or a failure to serve a sound one.
type Allocation = Result<Option<FieldError>>;

struct Claims<'a> {
    store: &'a Store,
    transaction: &'a mut Transaction,
    dry_run: bool,
}

impl Claims<'_> {
    /// Claims `key` if it is free, and says whether it was.
    fn take(&mut self, key: Key, content: impl FnOnce() -> Vec<u8>) -> bool {
        let is_free = self.store.get(&key).is_none() && self.transaction.writes.iter().all(|(taken, _)| *taken != key);
        if is_free {
            self.transaction.guards.push(Guard::Absent(key.clone()));
            self.transaction.writes.push((key, Some(content())));
        }
        is_free
    }

    fn give_up(&mut self, key: Key, is_own: impl FnOnce(&[u8]) -> bool) {
        if let Some(record) = self.store.get(&key).filter(|record| is_own(record.bytes())) {
            self.transaction.guards.push(Guard::At(key.clone(), record.revision()));
            self.transaction.writes.push((key, None));
        }
    }
}

/// The offsets below `size`, from a random start. The lowest `reserved` come last, since people pick those by hand.
fn candidates(size: u64, reserved: u64) -> impl Iterator<Item = u64> {
    let reserved = if reserved < size { reserved } else { 0 };
    let start = fastrand::u64(reserved..size.max(1));
    (start..size).chain(reserved..start).chain(0..reserved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_offset_is_tried_once_and_the_reserved_ones_last() {
        for (size, reserved) in [(0, 16), (1, 16), (14, 16), (254, 16)] {
            let mut offsets = Vec::from_iter(candidates(size, reserved));
            assert!(size <= reserved || offsets.ends_with(&Vec::from_iter(0..reserved)));
            offsets.sort_unstable();
            assert_eq!(offsets, Vec::from_iter(0..size));
        }
    }
}
