use skeg_codec::{Format, Header, Layout, Packed, decode, pack, protobuf};
use skeg_core::{MAX_DEPTH, Value, value};
use skeg_schema::ANY;

use crate::samples::{encoded, pod, schema};

const POD: Header<'_> = Header { type_meta: Some(("v1", "Pod")), revision: 7 };

pub(crate) fn transcoded(packed: Packed<'_>, header: Header<'_>) -> Value {
    let mut json = Vec::new();
    packed.write_json(header, &mut json).unwrap();
    let decoded = decode(&json, Format::Json, &ANY).unwrap();
    assert_eq!(decoded.duplicates, [""; 0]);
    decoded.value
}

/// Runs `check` on the sample Pod, packed as itself and as a custom object.
fn in_each_layout(check: impl Fn(Packed<'_>)) {
    for layout in [Layout::Builtin(&schema("core.v1.Pod")), Layout::Custom] {
        check(Packed::new(&pack(&pod(), layout, "stamp"), layout));
    }
}

#[test]
fn the_type_and_revision_come_from_the_header_alone() {
    let mut bare = pod();
    ["apiVersion", "kind", "metadata.resourceVersion"].into_iter().for_each(|path| bare.set(path, Value::Null));
    for layout in [Layout::Builtin(&schema("core.v1.Pod")), Layout::Custom] {
        assert_eq!(pack(&bare, layout, ""), pack(&pod(), layout, ""));
    }
    in_each_layout(|packed| {
        for (header, object) in [(POD, &pod()), (Header::default(), &bare)] {
            assert_eq!([&packed.unpack(header).unwrap(), &transcoded(packed, header)], [object; 2]);
        }
    });
}

#[test]
fn fields_can_be_left_packed_at_any_depth() {
    let (schema, mut outline) = (schema("core.v1.Pod"), pod());
    let layout = Layout::Builtin(&schema);
    let bytes = pack(&outline, layout, "");
    assert!(outline.remove("metadata.managedFields").is_some());
    assert!(outline.make_at("spec.containers").items_mut()[0].remove("resources").is_some());
    assert_eq!(Packed::new(&bytes, layout).unpack_except(POD, &["managedFields", "resources"]).unwrap(), outline);
}

#[test]
fn json_has_the_member_order_of_kubernetes() {
    let object = value!({"data": {"a": "1"}, "metadata": {"generation": 2, "name": "a", "uid": "u"}});
    let (schema, mut json) = (schema("core.v1.ConfigMap"), b"[".to_vec());
    let layout = Layout::Builtin(&schema);
    let header = Header { type_meta: Some(("v1", "ConfigMap")), revision: 7 };
    Packed::new(&pack(&object, layout, ""), layout).write_json(header, &mut json).unwrap();
    let metadata = r#"{"name":"a","uid":"u","resourceVersion":"7","generation":2}"#;
    let expected = format!(r#"[{{"kind":"ConfigMap","apiVersion":"v1","metadata":{metadata},"data":{{"a":"1"}}}}"#);
    assert_eq!(String::from_utf8(json).unwrap(), expected);
}

#[test]
fn a_tree_without_zero_values_gains_them() {
    let schema = schema("core.v1.Pod");
    let full = value!({"metadata": {}, "spec": {"containers": null}, "status": {}});
    for (layout, object) in [(Layout::Builtin(&schema), full), (Layout::Custom, value!({"metadata": {}}))] {
        assert_eq!(transcoded(Packed::new(&pack(&value!({}), layout, ""), layout), Header::default()), object);
    }
}

#[test]
fn metadata_alone_is_available_in_every_format() {
    let header = Header { type_meta: Some(("meta.k8s.io/v1", "PartialObjectMetadata")), revision: 7 };
    let partial =
        value!({"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": pod().metadata()});
    in_each_layout(|packed| {
        let (packed, mut body) = (packed.metadata_only(), Vec::new());
        assert_eq!([&packed.unpack(header).unwrap(), &transcoded(packed, header)], [&partial; 2]);
        packed.write_protobuf(header, &mut body).unwrap();
        assert_eq!(body, encoded(&partial, Format::Protobuf, &schema("meta.v1.PartialObjectMetadata")));
    });
}

#[test]
fn a_custom_object_keeps_its_stamp_and_has_no_protobuf() {
    let (custom, schema) = (pack(&pod(), Layout::Custom, "stamp"), schema("core.v1.Pod"));
    assert_eq!(Packed::new(&custom, Layout::Custom).stamp(), "stamp");
    assert!(Packed::new(&custom, Layout::Custom).write_protobuf(POD, &mut Vec::new()).is_err());
    assert_eq!(Packed::new(&pack(&pod(), Layout::Builtin(&schema), "stamp"), Layout::Builtin(&schema)).stamp(), "");
}

#[test]
fn labels_are_found_by_their_whole_key() {
    in_each_layout(|packed| {
        let labels = ["app", "empty", "tier", "ap", "zone", ""].map(|key| packed.label(key));
        assert_eq!(labels, [Some("web"), Some(""), Some("front"), None, None, None]);
    });
}

#[test]
fn scalars_read_as_json_shows_them() {
    in_each_layout(|packed| {
        for (path, text) in [
            ("metadata.name", Some("web")),
            ("metadata.creationTimestamp", Some("2001-02-03T04:05:06Z")),
            ("metadata.deletionTimestamp", None),
            ("spec.nodeName", Some("node-1")),
            ("spec.hostNetwork", Some("true")),
            ("spec.hostPID", None),
            ("spec.priority", Some("0")),
            ("spec.nodeSelector.disk", Some("fast")),
            ("spec.nodeName.deeper", None),
            ("spec.containers", None),
            ("status.phase", Some("Running")),
            ("status", None),
        ] {
            assert_eq!(packed.scalar(path).as_deref(), text, "{path}");
        }
    });
}

#[test]
fn a_streamed_list_is_the_list_encoded_whole() {
    let (pod_schema, mut body) = (schema("core.v1.Pod"), Vec::new());
    let list_meta = value!({"resourceVersion": "9", "continue": "next", "remainingItemCount": 3});
    let bytes = pack(&pod(), Layout::Builtin(&pod_schema), "");
    let packed = Packed::new(&bytes, Layout::Builtin(&pod_schema));
    protobuf::list_start("v1", "PodList", &list_meta, 2 * packed.item_len(7).unwrap(), &mut body);
    (0..2).for_each(|_| packed.write_item(7, &mut body).unwrap());
    protobuf::list_end(&mut body);
    let list = value!({"apiVersion": "v1", "kind": "PodList", "metadata": list_meta, "items": [pod(), pod()]});
    assert_eq!(body, encoded(&list, Format::Protobuf, &schema("core.v1.PodList")));
}

#[test]
fn an_object_that_grew_deeper_than_a_request_may_be_stays_readable() {
    let deep = (0..MAX_DEPTH + 100).fold(value!({}), |inner, _| skeg_core::map! {"not": inner});
    let version = skeg_core::map! {"schema": skeg_core::map! {"openAPIV3Schema": deep}};
    let object = skeg_core::map! {"spec": skeg_core::map! {"versions": vec![version]}};
    for layout in [Layout::Builtin(&schema("apiextensions.v1.CustomResourceDefinition")), Layout::Custom] {
        let bytes = pack(&object, layout, "");
        assert_eq!(Packed::new(&bytes, layout).unpack(POD).unwrap().depth(), object.depth());
        Packed::new(&bytes, layout).write_json(POD, &mut Vec::new()).unwrap();
    }
}

#[test]
fn cut_bytes_are_an_error_that_leaves_no_output() {
    let schema = schema("core.v1.Pod");
    let (bytes, mut out) = (pack(&pod(), Layout::Builtin(&schema), ""), b"[".to_vec());
    let packed = Packed::new(&bytes[..bytes.len() - 1], Layout::Builtin(&schema));
    assert!(packed.unpack(POD).is_err() && packed.write_json(POD, &mut out).is_err());
    assert_eq!(out, b"[");
}
