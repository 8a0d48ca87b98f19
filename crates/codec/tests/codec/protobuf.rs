use skeg_codec::protobuf::{WireError, watch_frame};
use skeg_codec::{DecodeError, Format, decode};
use skeg_core::{MAX_DEPTH, Value, value};
use skeg_schema::ANY;

use crate::samples::{encoded, schema};

fn varint(number: u64) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { [vec![number as u8 | 0x80], varint(number >> 7)].concat() }
}

fn int(number: u64, value: i64) -> Vec<u8> {
    [varint(number << 3), varint(value as u64)].concat()
}

pub(crate) fn bytes(number: u64, payload: impl AsRef<[u8]>) -> Vec<u8> {
    [&varint(number << 3 | 2), &varint(payload.as_ref().len() as u64), payload.as_ref()].concat()
}

pub(crate) fn message(number: u64, records: &[Vec<u8>]) -> Vec<u8> {
    bytes(number, records.concat())
}

pub(crate) fn envelope(api_version: &str, kind: &str, records: &[Vec<u8>]) -> Vec<u8> {
    let type_meta = message(1, &[bytes(1, api_version), bytes(2, kind)]);
    [b"k8s\0".into(), type_meta, message(2, records), bytes(3, ""), bytes(4, "")].concat()
}

fn read(name: &str, records: &[Vec<u8>]) -> Result<Value, DecodeError> {
    decode(&envelope("", "", records), Format::Protobuf, &schema(name)).map(|decoded| decoded.value)
}

#[test]
fn plain_fields_are_written_at_zero_and_pointers_only_when_set() {
    for (name, object, records) in [
        ("core.v1.Toleration", value!({}), vec![bytes(1, ""), bytes(2, ""), bytes(3, ""), bytes(4, "")]),
        (
            "core.v1.KeyToPath",
            value!({"key": "a", "path": "", "mode": 0}),
            vec![bytes(1, "a"), bytes(2, ""), int(3, 0)],
        ),
        ("core.v1.ConfigMapEnvSource", value!({"name": "a"}), vec![message(1, &[bytes(1, "a")])]),
        ("autoscaling.v1.ScaleSpec", value!({"replicas": -1}), vec![int(1, -1)]),
        (
            "core.v1.TCPSocketAction",
            value!({"port": "http"}),
            vec![message(1, &[int(1, 1), int(2, 0), bytes(3, "http")]), bytes(2, "")],
        ),
        (
            "coordination.v1.LeaseSpec",
            value!({"renewTime": "1969-12-31T23:59:59.250000Z"}),
            vec![message(4, &[int(1, -1), int(2, 250_000_000)])],
        ),
        (
            "core.v1.ContainerStateRunning",
            value!({"startedAt": "2001-09-09T01:46:40Z"}),
            vec![message(1, &[int(1, 1_000_000_000), int(2, 0)])],
        ),
    ] {
        assert_eq!(encoded(&object, Format::Protobuf, &schema(name)), envelope("", "", &records), "{name}");
        assert_eq!(read(name, &records).unwrap(), object);
    }
}

#[test]
fn missing_fields_read_as_go_marshals_their_zeros() {
    for (name, object) in [
        ("core.v1.Container", value!({"name": "", "resources": {}})),
        ("core.v1.TCPSocketAction", value!({"port": 0})),
        ("core.v1.ResourceFieldSelector", value!({"divisor": "0", "resource": ""})),
        ("core.v1.ContainerStateRunning", value!({"startedAt": null})),
        ("core.v1.NodeSelector", value!({"nodeSelectorTerms": null})),
    ] {
        assert_eq!(read(name, &[]).unwrap(), object);
    }
}

#[test]
fn other_encoders_may_reorder_repeat_pack_and_add_fields() {
    let label = |key: &str, value: &str| message(11, &[bytes(2, value), bytes(1, key)]);
    let records = [
        message(2, &[message(14, &[bytes(4, [1, 2]), int(2, 5), int(4, 3), int(2, 6)])]),
        int(99, 1),
        message(1, &[label("a", "first"), bytes(1, "first"), bytes(15, "retired"), label("b", "")]),
        vec![0xfd, 0x01, 0, 0, 0, 0],
        message(1, &[bytes(1, b"last\xff"), label("a", "last")]),
    ];
    let metadata = value!({"name": "last\u{fffd}", "labels": {"a": "last", "b": ""}});
    let spec = value!({"containers": null, "securityContext": {"runAsUser": 6, "supplementalGroups": [1, 2, 3]}});
    assert_eq!(read("core.v1.Pod", &records).unwrap(), value!({"metadata": metadata, "spec": spec, "status": {}}));
}

#[test]
fn the_envelope_names_the_type() {
    let options = envelope("v1", "DeleteOptions", &[int(1, 0)]);
    let decoded = decode(&options, Format::Protobuf, &schema("meta.v1.DeleteOptions")).unwrap();
    assert_eq!(decoded.value, value!({"apiVersion": "v1", "kind": "DeleteOptions", "gracePeriodSeconds": 0}));
}

#[test]
fn malformed_messages_say_what_is_wrong() {
    let (map, props) = (schema("core.v1.ConfigMap"), schema("apiextensions.v1.JSONSchemaProps"));
    for (body, schema, expected) in [
        (message(1, &[bytes(1, "a")]), &map, WireError::NoEnvelope),
        (envelope("", "", &[]), &ANY, WireError::NotBuiltin),
        (envelope("", "", &[b"\x0a\x03\x0a\x01".into()]), &map, WireError::Truncated),
        (envelope("", "", &[int(1, 1)]), &map, WireError::WrongType),
        (envelope("", "", &[message(1, &[message(8, &[int(1, i64::MAX)])])]), &map, WireError::TimeOutOfRange),
        (envelope("", "", &[vec![0x49], f64::NAN.to_le_bytes().into()]), &props, WireError::NotFinite),
    ] {
        let outcome = decode(&body, Format::Protobuf, schema);
        assert!(matches!(outcome, Err(DecodeError::Protobuf(error)) if error == expected), "{expected}: {outcome:?}");
    }
}

#[test]
fn embedded_json_must_be_one_whole_value() {
    let entry = |json: &str| read("meta.v1.ManagedFieldsEntry", &[message(7, &[bytes(1, json)])]);
    assert_eq!(entry(" {\"f:a\": {}}\n").unwrap(), value!({"fieldsV1": {"f:a": {}}}));
    for json in [r#"{},"manager":"other""#, "{", &["[".repeat(MAX_DEPTH), "]".repeat(MAX_DEPTH)].concat()] {
        assert!(matches!(entry(json), Err(DecodeError::Json(_))), "{json}");
    }
}

#[test]
fn a_recursive_type_ends_at_the_depth_limit_in_any_order() {
    let (name, not, items) = ("apiextensions.v1.JSONSchemaProps", &[28][..], &[1, 24][..]);
    for (wrappers, after) in [(not, vec![]), (items, vec![]), (not, bytes(1, "id")), (items, bytes(1, "id"))] {
        let wrap = |inner, _| wrappers.iter().fold(inner, |inner, number| bytes(*number, inner));
        let nested = |depth: usize| read(name, &[(1..depth).fold(Vec::new(), wrap), after.clone()]);
        let deepest = nested(MAX_DEPTH).unwrap();
        let again = decode(&encoded(&deepest, Format::Protobuf, &schema(name)), Format::Protobuf, &schema(name));
        assert_eq!(again.unwrap().value.depth(), MAX_DEPTH);
        for depth in [MAX_DEPTH + 1, 2000] {
            assert!(matches!(nested(depth), Err(DecodeError::Protobuf(WireError::TooDeep))));
        }
    }
}

#[test]
fn a_type_without_protobuf_travels_as_declared_json() {
    let body = encoded(&value!({"a": 1}), Format::Protobuf, &ANY);
    assert!(body.ends_with(&[bytes(2, r#"{"a":1}"#), bytes(3, ""), bytes(4, "application/json")].concat()));
}

#[test]
fn a_watch_frame_is_a_length_and_an_event() {
    let (object, mut frame) = (vec![7; 300], Vec::new());
    watch_frame("ADDED", &object, &mut frame);
    let event = [bytes(1, "ADDED"), message(2, &[bytes(1, object)])].concat();
    assert_eq!(frame, [&(event.len() as u32).to_be_bytes()[..], &event].concat());
}
