//! The ownership of an object's replica count, as its `Scale` shows it.

use skeg_core::Value;

use crate::entries::{self, Entry, MANAGED_FIELDS};
use crate::fields::FieldSet;

const SCALE_VERSION: &str = "autoscaling/v1";
const SCALE_REPLICAS: &str = "spec.replicas";

/// The `managedFields` of `parent`'s Scale: the owners of the dotted `replicas_path`, or null if it has none.
pub fn scale_owners(parent: &Value, replicas_path: &str) -> Value {
    let mut owners = entries::from_stored(parent.at(MANAGED_FIELDS).clone());
    owners.retain(|entry| entry.fields.node().contains(replicas_path));
    entries::into_value(owners.into_iter().map(|entry| owning(entry, SCALE_VERSION, SCALE_REPLICAS)).collect())
}

/// Makes the owners of the replica count in `scale` the owners of `replicas_path` in `parent`.
pub fn restore_scale_owners(parent: &mut Value, scale: &Value, replicas_path: &str) {
    let mut entries = entries::from_stored(parent.remove(MANAGED_FIELDS).unwrap_or_default());
    let mut owners = entries::from_stored(scale.at(MANAGED_FIELDS).clone());
    owners.retain(|owner| owner.fields.node().contains(SCALE_REPLICAS));
    // Kubernetes gives no time to an entry that comes from a Scale.
    let in_parent = |owner| Entry { time: "".into(), ..owning(owner, parent.api_version(), replicas_path) };
    let mut owners: Vec<_> = owners.into_iter().map(in_parent).collect();
    let replicas = FieldSet::of_path(replicas_path);
    entries.retain_mut(|entry| {
        if entry.fields.node().contains(replicas_path) && entries::remove(&mut owners, entry).is_none() {
            entry.fields.subtract(replicas.node());
        }
        !entry.fields.is_empty()
    });
    for owner in owners {
        entries::add(&mut entries, owner);
    }
    parent.set(MANAGED_FIELDS, entries::into_value(entries));
}

fn owning(entry: Entry, api_version: &str, path: &str) -> Entry {
    Entry { api_version: api_version.into(), fields: FieldSet::of_path(path), ..entry }
}
