//! What CSI drivers publish: CSIDriver, CSINode, CSIStorageCapacity and VolumeAttachment.

use std::collections::BTreeMap;

use skeg_core::Value;
use skeg_core::field::FieldError;
use skeg_core::names::{dns_subdomain, qualified_name};

use super::volume::check_inline_spec;
use crate::Write;
use crate::engine::{Column, Cursor, Declarations, Kind, NONE, Seen, Subresource, UNSET, joined, types};
use crate::formats::check_driver_name;
use crate::pod::warnings::{replaced_node_label, warn_of_node_label};

const ONE_SOURCE: &str = "must specify exactly one of inlineVolumeSpec and persistentVolumeName";

const fn kind(name: &'static str) -> Kind {
    Kind { update_needs_version: true, delete_returns_object: true, ..Kind::new("storage.k8s.io/v1", name) }
}

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            prepare: count_changes,
            columns: &[
                Column::NAME,
                Column::at("AttachRequired", "spec.attachRequired"),
                Column::at("PodInfoOnMount", "spec.podInfoOnMount"),
                Column::at("StorageCapacity", "spec.storageCapacity"),
                Column::computed("TokenRequests", "The audiences of the tokens that it gets.", |driver| {
                    let requests = driver.at("spec.tokenRequests").as_list();
                    requests.map_or(UNSET.into(), |all| joined(all.iter().map(|each| each["audience"].text())).into())
                }),
                Column::at("RequiresRepublish", "spec.requiresRepublish"),
                Column::computed("Modes", "The kinds of volume that it serves.", |driver| {
                    joined(driver.at("spec.volumeLifecycleModes").items().iter().map(Value::text)).into()
                })
                .or(NONE),
                Column::AGE,
            ],
            ..kind("CSIDriver")
        },
        Kind { columns: &[Column::NAME, Column::count("Drivers", "spec.drivers"), Column::AGE], ..kind("CSINode") },
        Kind { delete_returns_object: false, ..kind("CSIStorageCapacity") },
        Kind {
            subresources: &[Subresource { resets: &["metadata", "spec"], ..Subresource::STATUS }],
            columns: &[
                Column::NAME,
                Column::at("Attacher", "spec.attacher").naming(),
                Column::at("PV", "spec.source.persistentVolumeName"),
                Column::at("Node", "spec.nodeName"),
                Column::at("Attached", "status.attached"),
                Column::AGE,
            ],
            ..kind("VolumeAttachment")
        },
    ],
    types: types! {
        "storage.v1.CSIDriverSpec" {
            self: Fill(|spec| spec.set_default("volumeLifecycleModes", vec!["Persistent"]));
            nodeAllocatableUpdatePeriodSeconds: Dropped;
            attachRequired: Default(&true), Named("attachedRequired"), Immutable;
            podInfoOnMount, storageCapacity, requiresRepublish, seLinuxMount: Default(&false);
            fsGroupPolicy: Default(&"ReadWriteOnceWithFSType"), OneOf(&["File", "None", "ReadWriteOnceWithFSType"]);
            tokenRequests: Unique("audience");
            volumeLifecycleModes: Each(&[Named(""), OneOf(&["Persistent", "Ephemeral"])]), Immutable;
        }
        "storage.v1.TokenRequest" {
            expirationSeconds:
                Holds(|seconds| seconds.int() >= 600, "may not specify a duration less than 10 minutes"),
                Holds(|seconds| seconds.int() <= 1 << 32, "may not specify a duration larger than 2^32 seconds");
        }
        "storage.v1.CSINodeSpec" {
            drivers: Nested, Unique("name"), OnUpdate, Check(keeps_drivers);
        }
        "storage.v1.CSINodeDriver" {
            name: Check(check_driver_name);
            nodeID: Required, Holds(|id| id.text().len() <= 256, "must be 256 characters or less");
            allocatable.count: NonNegative;
            topologyKeys: Named(""), Check(check_topology_keys);
        }
        "storage.v1.CSIStorageCapacity" {
            nodeTopology: Nested, Immutable, Check(warn_of_labels);
            storageClassName: Form(dns_subdomain), Immutable;
            capacity: NonNegative;
        }
        "storage.v1.VolumeAttachment" {
            spec: Nested, Immutable;
        }
        "storage.v1.VolumeAttachmentSpec" {
            attacher: Required;
            source: Nested;
            nodeName: Form(dns_subdomain);
            attacher: OnCreate, Check(check_driver_name);
        }
        "storage.v1.VolumeAttachmentSource" {
            inlineVolumeSpec: Unchecked;
            self: Check(check_source);
            persistentVolumeName: OnCreate, Form(dns_subdomain);
        }
        "storage.v1.VolumeAttachmentStatus" {
            attachmentMetadata: Check(check_metadata_size);
        }
        "storage.v1.VolumeError" {
            errorCode: Dropped;
            message: Check(check_error_size);
        }
    },
};

/// A driver starts without a generation, and gets one with its first change.
fn count_changes(driver: &mut Value, write: &Write<'_>) {
    if let Some(old) = write.old.filter(|old| old["spec"] != driver["spec"]) {
        driver.set("metadata.generation", old.generation().saturating_add(1));
    }
}

fn keeps_drivers(drivers: &Cursor<'_>) {
    let old: BTreeMap<_, _> = drivers.old().value().items().iter().map(|old| (old["name"].text(), old)).collect();
    for driver in drivers.items() {
        let kept = old.get(driver.at("name").text()).is_none_or(|old| driver.means(old));
        driver.named("").ensure(kept, "field is immutable");
    }
}

fn check_topology_keys(keys: &Cursor<'_>) {
    let mut seen = Seen::default();
    for key in keys.items().map(|key| key.named("")) {
        key.require("");
        if !seen.insert(key.text()) {
            key.duplicate();
        }
        key.form(qualified_name);
    }
}

fn warn_of_labels(selector: &Cursor<'_>) {
    selector.get("matchExpressions").items().for_each(|expression| warn_of_node_label(&expression.get("key")));
    for (key, label) in selector.get("matchLabels").members() {
        if let Some(advice) = replaced_node_label(key) {
            label.named(key).warn(advice);
        }
    }
}

fn check_source(source: &Cursor<'_>) {
    let (inline, name) = (source.get("inlineVolumeSpec"), source.get("persistentVolumeName"));
    match (inline.is_set(), name.is_set()) {
        (false, false) => source.required(ONE_SOURCE),
        (true, true) => source.forbidden(ONE_SOURCE),
        (true, false) => check_inline_spec(&inline),
        (false, true) if name.is_zero() => name.required("must specify non empty persistentVolumeName"),
        (false, true) => {}
    }
}

const MAX_METADATA: usize = 256 << 10;

fn check_metadata_size(metadata: &Cursor<'_>) {
    if metadata.members().map(|(key, value)| key.len() + value.text().len()).sum::<usize>() > MAX_METADATA {
        metadata.report(FieldError::too_long(metadata.path(), MAX_METADATA));
    }
}

/// Kubernetes enforces one limit and names another.
fn check_error_size(message: &Cursor<'_>) {
    if message.text().len() > 1024 {
        message.report(FieldError::too_long(message.path(), MAX_METADATA));
    }
}
