//! The built-in table reads as the types and resources of Kubernetes 1.34.

use std::collections::BTreeSet;

use skeg_core::value;
use skeg_schema::builtin::{self, Releases, Repetition, TypeId, WireType};
use skeg_schema::{Field, ListKind, Presence, Shape};

fn field(owner: &str, name: &str) -> &'static Field {
    builtin::named(owner).and_then(|id| id.definition().field(name)).expect("a built-in field")
}

#[test]
fn every_type_has_distinct_names_and_rising_numbers() {
    for id in TypeId::all() {
        assert_eq!(builtin::named(id.name()), Some(id));
        assert!(id.definition().fields.is_sorted_by(|a, b| a.name < b.name), "{id:?}");
        assert!(id.wire().is_sorted_by(|a, b| a.number < b.number), "{id:?}");
    }
}

#[test]
fn no_two_releases_give_a_number_or_a_name_to_different_fields() {
    let mut pending = Vec::from_iter([Releases::Any, Releases::Every].into_iter().flat_map(Releases::kinds));
    let mut seen = BTreeSet::new();
    while let Some(id) = pending.pop() {
        assert!(id.definition().fields.is_sorted_by(|a, b| a.name < b.name), "{id:?}");
        assert!(id.wire().is_sorted_by(|a, b| a.number < b.number), "{id:?}");
        for field in id.wire() {
            if let WireType::Message(inner) | WireType::Inline(inner) = field.value
                && seen.insert(inner)
            {
                pending.push(inner);
            }
        }
    }
}

#[test]
fn only_clients_see_the_kinds_that_are_not_served() {
    let seen = [Releases::Served, Releases::Any]
        .map(|releases| releases.kind("resource.k8s.io/v1beta2", "ResourceClaim").is_some());
    assert_eq!(seen, [false, true]);
}

#[test]
fn every_resource_and_subresource_has_a_schema() {
    assert_eq!(builtin::resources().len(), 63);
    for resource in builtin::resources() {
        for gvk in resource.subresources.iter().map(|subresource| &subresource.gvk).chain([&resource.gvk]) {
            assert!(builtin::kind(&gvk.api_version(), &gvk.kind).is_some(), "{gvk:?}");
        }
    }
}

#[test]
fn only_kinds_of_this_release_in_their_own_group_are_found() {
    assert!(builtin::kind("meta.k8s.io/v1", "PartialObjectMetadata").is_some());
    for (api_version, kind) in [
        ("v1", "PodSpec"),
        ("apps.example.com/v1", "Deployment"),
        ("admissionregistration.k8s.io/v1", "MutatingAdmissionPolicy"),
    ] {
        assert!(builtin::kind(api_version, kind).is_none(), "{kind}");
    }
    assert!(builtin::named("core.v1.PodSpec").unwrap().definition().field("workloadRef").is_none());
}

#[test]
fn presence_follows_pointers_and_omitempty() {
    for (owner, name, presence) in [
        ("apps.v1.DeploymentSpec", "replicas", Presence::WhenSet),
        ("apps.v1.DeploymentSpec", "paused", Presence::UnlessZero),
        ("apps.v1.DeploymentSpec", "strategy", Presence::Always),
        ("apps.v1.DeploymentSpec", "selector", Presence::AlwaysOrNull),
        ("core.v1.PodCondition", "lastProbeTime", Presence::Always),
        ("meta.v1.ObjectMeta", "creationTimestamp", Presence::UnlessZero),
    ] {
        assert_eq!(field(owner, name).presence, presence, "{name}");
    }
}

#[test]
fn inlined_fields_keep_their_merge_rules() {
    let ports = field("core.v1.EphemeralContainer", "ports");
    let Shape::List(list) = &ports.schema.shape else { panic!("ports are a list") };
    assert_eq!(list.kind, ListKind::Keyed(vec!["containerPort".into(), "protocol".into()]));
    assert_eq!((ports.patch.merge, ports.patch.merge_key), (true, Some("containerPort")));
    let protocol = list.items.member("protocol").unwrap();
    assert_eq!(protocol.default.as_deref(), Some(&value!("TCP")));
    assert_eq!(protocol.constraints.as_ref().unwrap().choices, ["SCTP", "TCP", "UDP"]);
}

#[test]
fn a_field_can_make_an_atomic_type_granular() {
    let atomic = |owner, name| field(owner, name).schema.as_struct().unwrap().atomic;
    assert!(atomic("core.v1.Event", "involvedObject"));
    assert!(!atomic("core.v1.PersistentVolumeSpec", "claimRef"));
}

#[test]
fn the_wire_keeps_inlined_structs_apart_and_has_no_kind() {
    let layout = |name| builtin::named(name).unwrap().wire().iter();
    let source = WireType::Inline(builtin::named("core.v1.VolumeSource").unwrap());
    let volume: Vec<_> = layout("core.v1.Volume").map(|field| (field.number, field.value, field.repetition)).collect();
    assert_eq!(volume, [(1, WireType::String, Repetition::Always), (2, source, Repetition::Always)]);
    assert_eq!(
        layout("core.v1.Pod").map(|field| field.json_key).collect::<String>(),
        r#","metadata":,"spec":,"status":"#
    );
}
