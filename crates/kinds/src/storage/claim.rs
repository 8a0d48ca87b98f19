//! PersistentVolumeClaim.

use skeg_core::Value;
use skeg_core::field::Path;
use skeg_core::names::{dns_label, dns_subdomain, qualified_name};

use super::{
    CLASS_ANNOTATION, VOLUME_MODES, check_access_modes, check_not_negative, check_positive, shown_access_modes,
    shown_class, shown_phase, warn_of_class_annotation,
};
use crate::Write;
use crate::amounts::{is_native, round_to_milli};
use crate::engine::{Column, Cursor, Declarations, Kind, Rule, UNSET, types};
use crate::pod::warnings::warn_of_claim;

const RESIZE_STATES: &[&str] = &[
    "ControllerResizeInProgress",
    "ControllerResizeInfeasible",
    "NodeResizeInProgress",
    "NodeResizeInfeasible",
    "NodeResizePending",
];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        prepare: align_sources,
        columns: &[
            Column::NAME,
            Column::computed("Status", "Its phase.", shown_phase),
            Column::at("Volume", "spec.volumeName"),
            Column::computed("Capacity", "The size of its volume.", |claim| {
                of_volume(claim, claim.at("status.capacity")["storage"].as_str().unwrap_or("0").into())
            }),
            Column::computed("Access Modes", "How its volume can be mounted.", |claim| {
                of_volume(claim, shown_access_modes(claim.at("status.accessModes")))
            }),
            Column::computed("StorageClass", "The class that it asks for.", shown_class),
            Column::computed("VolumeAttributesClass", "The attributes that it asks for.", |claim| {
                claim.at("spec.volumeAttributesClassName").as_str().unwrap_or(UNSET).into()
            }),
            Column::AGE,
            Column::at("VolumeMode", "spec.volumeMode").wide(),
        ],
        ..Kind::new("v1", "PersistentVolumeClaim")
    }],
    types: types! {
        "core.v1.PersistentVolumeClaim" {
            metadata.annotations: Check(warn_of_class_annotation);
            spec: Nested, Check(warn_of_claim), OnUpdate, Check(check_changes);
        }
        "core.v1.PersistentVolumeClaimSpec" {
            accessModes: Needed("at least 1 access mode is required"), Check(check_access_modes);
            selector: Nested;
            resources: Check(check_size);
            storageClassName: IfNotZero, Form(dns_subdomain);
            volumeMode: Default(&"Filesystem"), OneOf(VOLUME_MODES);
            dataSource, dataSourceRef: Check(check_source);
            dataSourceRef.namespace: IfNotZero, Form(dns_label);
            self: Check(check_sources_agree);
            volumeAttributesClassName: IfNotZero, Form(dns_subdomain);
        }
        "core.v1.VolumeResourceRequirements" {
            limits, requests: Fill(round_to_milli);
        }
        "core.v1.PersistentVolumeClaimStatus" {
            phase: Default(&"Pending");
            capacity: Fill(round_to_milli), Each(&[Check(check_not_negative)]);
            allocatedResources: Fill(round_to_milli), Each(&[When(has_known_name), Check(check_not_negative)]);
            allocatedResourceStatuses: Each(&[Check(check_resize_state)]);
        }
    },
};

fn of_volume(claim: &Cursor<'_>, cell: Value) -> Value {
    if claim.get("spec.volumeName").is_set() { cell } else { Value::Null }
}

/// `dataSource` is the older field, which ignored what it did not know. Either one is copied to the other.
fn align_sources(claim: &mut Value, write: &Write<'_>) {
    let had_source = write.old.is_some_and(|old| !old.at("spec.dataSourceRef").is_null());
    let spec = claim.make_at("spec");
    if !had_source {
        if !spec.at("dataSourceRef.namespace").is_zero() {
            spec.remove("dataSourceRef");
        }
        let source = (spec.at("dataSource.apiGroup").text(), spec.at("dataSource.kind").text());
        let known = matches!(source, ("", "PersistentVolumeClaim") | ("snapshot.storage.k8s.io", "VolumeSnapshot"));
        if !known && spec["dataSourceRef"].is_null() {
            spec.remove("dataSource");
        }
    }
    if spec["dataSourceRef"].is_null() {
        spec.set("dataSourceRef", spec["dataSource"].clone());
    } else if spec["dataSource"].is_null() && spec.at("dataSourceRef.namespace").is_zero() {
        spec.set("dataSource", spec["dataSourceRef"].clone());
        spec.remove("dataSource.namespace");
    }
}

fn check_size(resources: &Cursor<'_>) {
    let requests = resources.get("requests").named("");
    requests.member("storage").apply(&[Rule::Required, Rule::Check(check_positive)]);
}

fn check_source(source: &Cursor<'_>) {
    source.get("name").require("");
    source.get("kind").require("");
    let (group, kind) = (source.get("apiGroup"), source.at("kind"));
    if !group.is_zero() && !group.old().is_set() {
        group.form(dns_subdomain);
    } else if group.is_zero() && kind != "PersistentVolumeClaim" {
        source.invalid_as(kind, "must be 'PersistentVolumeClaim' when referencing the default apiGroup");
    }
}

fn check_sources_agree(spec: &Cursor<'_>) {
    let (source, reference) = (spec.at("dataSource"), spec.at("dataSourceRef"));
    if source.is_null() || reference.is_null() {
        return;
    }
    if !reference["namespace"].is_zero() {
        spec.invalid_as(skeg_core::map! {}, "may not be specified when dataSourceRef.namespace is specified");
    } else if ["apiGroup", "kind", "name"].iter().any(|field| source[field] != reference[field]) {
        spec.invalid_as(skeg_core::map! {}, "must match dataSourceRef");
    }
}

fn has_known_name(member: &Cursor<'_>) -> bool {
    let (name, list) = (member.name(), member.named(""));
    member.passes(|| {
        if member.passes(|| list.form_of(name, qualified_name)) && is_native(name) {
            list.showing(&name.into()).one_of(&["storage"]);
        }
    })
}

fn check_resize_state(state: &Cursor<'_>) {
    has_known_name(state);
    if !state.is_any(RESIZE_STATES) {
        state.named("").showing(&state.name().into()).not_supported(RESIZE_STATES);
    }
}

fn check_changes(spec: &Cursor<'_>) {
    let claim = spec.root();
    let (new, mut allowed) = (spec.value(), spec.old().value().clone());
    if allowed["volumeName"].is_zero() {
        allowed.set("volumeName", &new["volumeName"]);
    }
    if check_class_change(&claim) {
        allowed.set("storageClassName", &new["storageClassName"]);
    }
    if claim.get("status.phase").is("Bound") {
        allowed.set("resources.requests.storage", new.at("resources.requests.storage"));
        allowed.set("volumeAttributesClassName", &new["volumeAttributesClassName"]);
    }
    if !spec.means(&allowed) || new.at("resources.requests").is_zero() {
        spec.forbidden(
            "spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims",
        );
    }
    let (requests, capacity) = (spec.get("resources.requests"), claim.get("status.capacity"));
    let size = requests.member("storage").named("storage");
    if size.quantity() < size.old().quantity() && size.quantity() <= capacity.member("storage").quantity() {
        size.forbidden("field can not be less than status.capacity");
    }
    spec.get("volumeMode").reported_at(Path::Root.field("volumeMode")).immutable();
    let attributes = spec.get("volumeAttributesClassName");
    if attributes.changed() && attributes.is_zero() && claim.get("status.currentVolumeAttributesClassName").is_set() {
        let target = if attributes.is_set() { "empty string" } else { "nil" };
        attributes.forbidden(format!(
            "update to {target} is forbidden when status.currentVolumeAttributesClassName is not nil"
        ));
    }
}

/// Returns whether the class may be set now: it was not before, and no annotation named another one.
fn check_class_change(claim: &Cursor<'_>) -> bool {
    let (class, annotations) = (claim.get("spec.storageClassName"), claim.get("metadata.annotations"));
    let annotation = annotations.member(CLASS_ANNOTATION).named(CLASS_ANNOTATION);
    let before = annotation.old();
    let settable = !class.old().is_set() && (before.value().is_null() || before.value() == class.value());
    let moved_to_field = settable && annotation.value().is_null();
    annotation.ensure(moved_to_field || annotation.is(before.text()), "field is immutable");
    settable
}
