//! PersistentVolume. The sources that a pod's volume has too have their rules in `pod/volume.rs`.

use skeg_core::field::Path;
use skeg_core::names::{dns_label, dns_subdomain};
use skeg_core::{Value, time};

use super::{
    VOLUME_MODES, check_access_modes, check_not_negative, check_positive, shown_access_modes, shown_class, shown_phase,
    warn_of_class_annotation,
};
use crate::Write;
use crate::amounts::round_to_milli;
use crate::engine::{Column, Cursor, Declarations, Kind, Rule, UNSET, types};
use crate::formats::{check_driver_name, no_backsteps};
use crate::pod::volume::check_one_source;
use crate::pod::warnings::{node_label_successor, warn_of_node_label};

/// In the order that decides which of two sources is the one too many.
const SOURCES: &[&str] = &[
    "hostPath",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "glusterfs",
    "flocker",
    "nfs",
    "rbd",
    "quobyte",
    "cephfs",
    "iscsi",
    "cinder",
    "fc",
    "flexVolume",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "scaleIO",
    "local",
    "storageos",
    "csi",
];

const WITHOUT_MOUNT_OPTIONS: &[&str] =
    &["hostPath", "flocker", "fc", "flexVolume", "portworxVolume", "scaleIO", "local", "storageos", "csi"];

const ACCESS_MODES: &[Rule] = &[Rule::Required, Rule::Check(check_access_modes)];
const NOT_INLINE: &str = "may not be specified in the context of inline volumes";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        prepare: stamp_phase,
        columns: &[
            Column::NAME,
            Column::computed("Capacity", "Its size.", |volume| volume.at("spec.capacity")["storage"].clone()),
            Column::computed("Access Modes", "How it can be mounted.", |volume| {
                shown_access_modes(volume.at("spec.accessModes"))
            }),
            Column::at("Reclaim Policy", "spec.persistentVolumeReclaimPolicy"),
            Column::computed("Status", "Its phase.", shown_phase),
            Column::computed("Claim", "The claim that it is bound to.", |volume| {
                let claim = volume.at("spec.claimRef");
                claim.as_map().map(|_| format!("{}/{}", claim["namespace"].text(), claim["name"].text())).into()
            }),
            Column::computed("StorageClass", "The class that it belongs to.", shown_class),
            Column::at("VolumeAttributesClass", "spec.volumeAttributesClassName").or(UNSET),
            Column::at("Reason", "status.reason"),
            Column::AGE,
            Column::at("VolumeMode", "spec.volumeMode").wide(),
        ],
        ..Kind::new("v1", "PersistentVolume")
    }],
    types: types! {
        "core.v1.PersistentVolume" {
            metadata.annotations: Check(warn_of_class_annotation), Check(check_mount_options);
            spec: Fill(default_spec), Unchecked, Check(check_spec), Check(warn), OnUpdate, Check(check_changes);
        }
        "core.v1.PersistentVolumeSpec" {
            capacity: Fill(round_to_milli);
        }
        "core.v1.PersistentVolumeStatus" {
            phase: Default(&"Pending");
        }
        "core.v1.VolumeNodeAffinity" {
            required: Needed("must specify required node constraints");
        }
        "core.v1.LocalVolumeSource" {
            path: Required, Form(no_backsteps);
        }
        "core.v1.CSIPersistentVolumeSource" {
            driver: Check(check_driver_name);
            volumeHandle: Required;
            controllerPublishSecretRef, controllerExpandSecretRef, nodePublishSecretRef, nodeExpandSecretRef:
                Check(|secret| {
                    secret.get("name").apply(&[Required, Form(dns_subdomain)]);
                    secret.get("namespace").apply(&[Required, Form(dns_label)]);
                });
        }
        "core.v1.CinderPersistentVolumeSource", "core.v1.StorageOSPersistentVolumeSource" {
            secretRef: Check(|secret| _ = secret.get("namespace").require(""));
        }
        "core.v1.ISCSIPersistentVolumeSource" {
            secretRef: Check(|secret| _ = secret.get("name").require(""));
            initiatorName: Check(check_portal_fits);
        }
        "core.v1.AzureFilePersistentVolumeSource" {
            secretNamespace: Check(|namespace| if namespace.is_zero() { namespace.required("") });
        }
        "core.v1.GlusterfsPersistentVolumeSource" {
            endpointsNamespace:
                Holds(|name| !name.is_zero(), "if the endpointnamespace is set, it must be a valid namespace name"),
                IfNotZero, Form(dns_label);
        }
    },
};

fn default_spec(spec: &mut Value) {
    spec.set_default("persistentVolumeReclaimPolicy", "Retain");
    spec.set_default("volumeMode", "Filesystem");
}

fn stamp_phase(volume: &mut Value, write: &Write<'_>) {
    const STAMP: &str = "status.lastPhaseTransitionTime";
    let old = write.old.unwrap_or_default();
    if volume.at("status.phase") == old.at("status.phase") {
        volume.set_default(STAMP, old.at(STAMP));
    } else if volume.at(STAMP).is_null() || volume.at(STAMP) == old.at(STAMP) {
        volume.set(STAMP, time::format(write.now));
    }
}

fn check_mount_options(annotations: &Cursor<'_>) {
    const KEY: &str = "volume.beta.kubernetes.io/mount-options";
    let options = annotations.member(KEY);
    if !options.value().is_null() {
        options.warn("deprecated since v1.31; use \"mountOptions\" attribute instead");
    }
    let spec = annotations.root().at("spec");
    if options.is_set() && SOURCES.iter().all(|source| spec[source].is_null() || WITHOUT_MOUNT_OPTIONS.contains(source))
    {
        options.named(KEY).forbidden("may not specify mount options for this volume type");
    }
}

fn check_portal_fits(initiator: &Cursor<'_>) {
    let (iscsi, volume) = (initiator.parent(), initiator.root().value());
    let portal = iscsi.get("targetPortal").named("targetportal");
    let detail = "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters \
                  if iscsi.initiatorName is specified.";
    portal.ensure(volume.name().len() + portal.text().len() < 64, detail);
}

fn check_source(spec: &Cursor<'_>) {
    // Kubernetes never counts a `flexVolume` as the one too many.
    let (late_flex, sources): (Vec<_>, Vec<_>) =
        spec.set_among(SOURCES).enumerate().partition(|(index, source)| *index > 0 && source.name() == "flexVolume");
    check_one_source(spec, sources.into_iter().map(|(_, source)| source));
    late_flex.iter().for_each(|(_, source)| source.validate());
}

fn check_attributes(spec: &Cursor<'_>) {
    let attributes = spec.get("volumeAttributesClassName");
    if attributes.is_set() {
        if attributes.is_zero() {
            attributes.required("an empty string is disallowed")
        } else {
            attributes.form(dns_subdomain)
        }
        spec.get("csi").require("has to be specified when using volumeAttributesClassName");
    }
}

fn check_spec(spec: &Cursor<'_>) {
    let [capacity, policy, affinity] =
        ["capacity", "persistentVolumeReclaimPolicy", "nodeAffinity"].map(|field| spec.get(field));
    spec.get("accessModes").apply(ACCESS_MODES);
    capacity.require("");
    if capacity.len() != 1 || !capacity.member("storage").is_set() {
        capacity.not_supported(&["storage"]);
    }
    capacity.apply(&[Rule::Each(&[Rule::Check(check_not_negative), Rule::Check(check_positive)])]);
    policy.one_of(&["Delete", "Recycle", "Retain"]);
    affinity.validate();
    check_source(spec);
    if spec.set_among(SOURCES).next().is_some_and(|source| source.name() == "local") {
        affinity.require("Local volume requires node affinity");
    }
    let host_path = spec.at("hostPath.path").text();
    if policy.is("Recycle")
        && host_path.starts_with('/')
        && host_path.split('/').all(|part| matches!(part, "" | "." | ".."))
    {
        policy.forbidden("may not be 'recycle' for a hostPath mount of '/'");
    }
    spec.get("storageClassName").apply(&[Rule::Form(dns_subdomain)]);
    spec.get("volumeMode").one_of(VOLUME_MODES);
    check_attributes(spec);
}

pub(super) fn check_inline_spec(spec: &Cursor<'_>) {
    for field in spec.set_among(&["claimRef", "capacity", "nodeAffinity", "storageClassName"]) {
        field.forbidden(NOT_INLINE);
    }
    spec.get("csi").require("has to be specified in the context of inline volumes");
    spec.get("accessModes").apply(ACCESS_MODES);
    check_source(spec);
    let (policy, mode) = (spec.get("persistentVolumeReclaimPolicy"), spec.get("volumeMode"));
    if !policy.is("Retain") {
        policy.forbid("may only be Retain in the context of inline volumes");
    }
    if !mode.is("Filesystem") {
        mode.forbid("may not specify volumeMode other than Filesystem in the context of inline volumes");
    }
}

fn check_changes(spec: &Cursor<'_>) {
    let mut allowed = spec.old().value().clone();
    if !allowed["csi"].is_null() {
        allowed.set_default("csi.controllerExpandSecretRef", spec.at("csi.controllerExpandSecretRef"));
    }
    if SOURCES.iter().any(|source| !spec.get(source).means(&allowed[source])) {
        spec.below("persistentvolumesource").forbidden("spec.persistentvolumesource is immutable after creation");
    }
    spec.get("volumeMode").reported_at(Path::Root.field("volumeMode")).immutable();
    let affinity = spec.get("nodeAffinity").reported_at(Path::Root.field("nodeAffinity"));
    if affinity.old().is_set() {
        let kept = affinity.means(&with_new_labels(affinity.old().value(), affinity.value()));
        affinity.ensure(kept, "field is immutable, except for updating from beta label to GA");
    }
    let attributes = spec.get("volumeAttributesClassName");
    if attributes.old().is_set() && !attributes.is_set() {
        attributes.forbidden("update from non-nil value to nil is forbidden");
    }
}

/// The `old` affinity, with each deprecated label replaced where the `new` one has its successor.
fn with_new_labels(old: &Value, new: &Value) -> Value {
    const TERMS: &str = "required.nodeSelectorTerms";
    let mut old = old.clone();
    for (term, new_term) in old.each_mut(TERMS).zip(new.at(TERMS).items()) {
        for (expression, new) in term.each_mut("matchExpressions").zip(new_term["matchExpressions"].items()) {
            if node_label_successor(expression["key"].text()).is_some_and(|(_, successor)| new["key"] == successor) {
                expression.set("key", &new["key"]);
            }
        }
    }
    old
}

fn warn(spec: &Cursor<'_>) {
    let policy = spec.get("persistentVolumeReclaimPolicy");
    if policy.is("Recycle") {
        policy.warn(
            "The Recycle reclaim policy is deprecated. Instead, \
             the recommended approach is to use dynamic provisioning.",
        );
    }
    for term in spec.get("nodeAffinity.required.nodeSelectorTerms").items() {
        term.get("matchExpressions").items().for_each(|expression| warn_of_node_label(&expression.get("key")));
    }
    for (source, name, since, until) in [
        ("cephfs", "cephfs", 28, 31),
        ("photonPersistentDisk", "photonPersistentDisk", 11, 16),
        ("scaleIO", "scaleIO", 16, 22),
        ("storageos", "storageOS", 22, 25),
        ("glusterfs", "glusterfs", 25, 26),
        ("rbd", "rbd", 28, 31),
    ] {
        if spec.get(source).is_set() {
            spec.below(name).warn(format_args!("deprecated in v1.{since}, non-functional in v1.{until}+"));
        }
    }
}
