use std::collections::BTreeMap;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use skeg_codec::protobuf::{fits, from_message, from_slice, to_vec};
use skeg_codec::{Format, decode};
use skeg_core::{Value, value};
use skeg_schema::builtin::{Releases, TypeId};

use crate::samples::{encoded, kinds, object, pod};

fn pod_type() -> TypeId {
    Releases::Any.kind("v1", "Pod").unwrap()
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Pod<Spec> {
    kind: String,
    spec: Spec,
    status: Option<Status>,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Status {
    phase: Phase,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
enum Phase {
    Pending,
    Running,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec<Volume> {
    node_selector: BTreeMap<String, String>,
    volumes: Vec<Volume>,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Volume<Source> {
    config_map: Option<Box<Source>>,
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Named<Name> {
    name: Name,
}

type Slim<Source> = Pod<Spec<Volume<Source>>>;

#[test]
fn any_object_reads_and_writes_as_its_tree_does() {
    let mut random = Rng::with_seed(5);
    for (type_meta, schema) in kinds() {
        let id = Releases::Served.kind(type_meta.api_version(), type_meta.kind()).unwrap();
        for _ in 0..8 {
            let object = object(&type_meta, &schema, &mut random);
            assert_eq!(from_slice::<Value>(&encoded(&object, Format::Protobuf, &schema), id).unwrap(), object);
            assert_eq!(decode(&to_vec(&object, id).unwrap(), Format::Protobuf, &schema).unwrap().value, object);
        }
    }
}

#[test]
fn a_slim_struct_gets_what_it_would_from_json() {
    let slim: Slim<Named<String>> = from_slice(&to_vec(&pod(), pod_type()).unwrap(), pod_type()).unwrap();
    assert_eq!(slim, serde_json::from_str(&pod().to_string()).unwrap());
    assert_eq!(from_slice::<Slim<Named<String>>>(&to_vec(&slim, pod_type()).unwrap(), pod_type()).unwrap(), slim);
}

#[test]
fn a_bare_message_gets_its_kind_and_may_be_in_any_order() {
    let status_then_metadata = b"\x1a\x09\x0a\x07Pending\x0a\x03\x0a\x01a";
    let read: Value = from_message(status_then_metadata, pod_type()).unwrap();
    assert_eq!((read.kind(), read.name(), read.at("status.phase").text()), ("Pod", "a", "Pending"));
}

#[test]
fn only_closed_types_whose_fields_are_all_in_the_table_fit() {
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "only its fields' names matter")]
    struct Novel {
        novel: Option<bool>,
    }
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "only its fields' names matter")]
    struct Open {
        #[serde(flatten)]
        rest: BTreeMap<String, Value>,
    }
    let id = pod_type();
    assert!(fits::<Slim<Named<String>>>(id) && fits::<Slim<Named<Value>>>(id));
    let misfits =
        [fits::<Slim<Novel>>, fits::<Slim<Open>>, fits::<Slim<Value>>, fits::<Slim<Named<bool>>>, fits::<Value>];
    assert_eq!(misfits.map(|fits| fits(id)), [false; 5]);
}

#[test]
fn reading_names_the_field_that_does_not_fit() {
    let error = from_slice::<Slim<Named<bool>>>(&to_vec(&pod(), pod_type()).unwrap(), pod_type()).unwrap_err();
    assert_eq!(error.field(), "spec.volumes[0].configMap.name");
}

#[test]
fn writing_refuses_what_would_be_lost() {
    for (spec, complaint) in [
        (value!({"containers": [{}, {"novel": 1}]}), "spec.containers[1].novel: core.v1.Container has no such field"),
        (value!({"priority": 1_i64 << 31}), "spec.priority: expected Int32"),
        (value!({"nodeName": 1}), "spec.nodeName: expected String"),
        (value!({"nodeSelector": ["a"]}), "spec.nodeSelector: expected a map"),
        (value!({"volumes": {}}), "spec.volumes: expected a list"),
        (value!({"tolerations": "a"}), "spec.tolerations: expected a list"),
    ] {
        let error = to_vec(&value!({"spec": spec}), pod_type()).unwrap_err().to_string();
        assert!(error.starts_with(complaint), "{error}");
    }
}

#[test]
fn a_field_that_an_older_cluster_lacks_is_refused_only_when_set() {
    let write = |releases: Releases, name: Value| {
        to_vec(&value!({"spec": {"hostnameOverride": name}}), releases.kind("v1", "Pod").unwrap()).is_ok()
    };
    assert!(write(Releases::Any, "a".into()) && write(Releases::Every, Value::Null));
    assert!(!write(Releases::Every, "a".into()));
}

#[test]
fn damaged_bytes_read_as_they_do_into_a_tree_or_not_at_all() {
    let (mut random, sound) = (Rng::with_seed(6), to_vec(&pod(), pod_type()).unwrap());
    for _ in 0..2000 {
        let mut bytes = sound.clone();
        let place = random.usize(..bytes.len());
        bytes[place] = random.u8(..);
        if let Ok(read) = from_slice::<Value>(&bytes, pod_type()) {
            assert_eq!(read, decode(&bytes, Format::Protobuf, &pod_type().into()).unwrap().value);
        }
    }
}
