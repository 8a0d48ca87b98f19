//! An enveloped message of a built-in kind. A seed is an object as JSON, and stands for its message.

#![no_main]

use std::borrow::Cow;

use skeg_codec::protobuf::{self, framing};
use skeg_codec::{Format, Header, Layout, Packed, decode, encode, pack};
use skeg_core::Value;
use skeg_schema::{Schema, builtin, conform};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    skeg_fuzz::mutate(data, size, max_size, seed, |input| protobuf::read_any(&message(input)).ok(), write)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let bytes = message(input);
    let Some((object, schema)) = as_the_server_reads(&bytes) else { return };
    let canonical = write(object.clone()).expect("what was conformed conforms");
    assert_eq!(as_the_server_reads(&canonical).map(|(again, _)| again).as_ref(), Some(&object));
    managed_fields_are_cut_out(&canonical);
    if builtin::resources().iter().any(|resource| resource.gvk.kind == object.kind()) {
        stored_bytes_read_alike(&object, &schema);
    }
});

fn message(input: &[u8]) -> Cow<'_, [u8]> {
    skeg_fuzz::json(input).and_then(write).map_or(input.into(), Cow::Owned)
}

fn write(mut object: Value) -> Option<Vec<u8>> {
    let (schema, mut bytes) = (builtin::kind(object.api_version(), object.kind())?, Vec::new());
    conform(&mut object, &schema).ok()?;
    encode(&object, Format::Protobuf, &schema, &mut bytes);
    Some(bytes)
}

fn as_the_server_reads(bytes: &[u8]) -> Option<(Value, Schema)> {
    let (id, _) = framing::open(bytes, None).ok()?;
    let (tree, typed) = (protobuf::read_any(bytes), protobuf::from_slice::<Value>(bytes, id));
    let tree = tree.ok()?;
    if let Ok(typed) = typed {
        assert_eq!(typed, tree, "serde sees what the tree has");
    }
    let schema = builtin::kind(tree.api_version(), tree.kind())?;
    let mut object = decode(bytes, Format::Protobuf, &schema).ok()?.value;
    conform(&mut object, &schema).ok()?;
    Some((object, schema))
}

fn managed_fields_are_cut_out(canonical: &[u8]) {
    let (id, message) = framing::open(canonical, None).expect("an envelope");
    let Ok(mut expected) = protobuf::from_message::<Value>(message, id) else { return };
    if expected.remove("metadata.managedFields").is_some() {
        let shorter = framing::without_managed_fields(message).expect("a sound message");
        assert_eq!(protobuf::from_message::<Value>(&shorter, id).expect("a sound message"), expected);
    }
}

fn stored_bytes_read_alike(object: &Value, schema: &Schema) {
    let bytes = pack(object, Layout::Builtin(schema), "");
    let (packed, mut json) = (Packed::new(&bytes, Layout::Builtin(schema)), Vec::new());
    let unpacked = packed.unpack(Header::default()).expect("what was packed unpacks");
    packed.write_json(Header::default(), &mut json).expect("what was packed transcodes");
    assert_eq!(skeg_fuzz::json(&json).as_ref(), Some(&unpacked));
    assert_eq!(unpacked.at("metadata.labels"), object.at("metadata.labels"));
    for (key, value) in object.at("metadata.labels").members() {
        assert_eq!(packed.label(key), value.as_str());
    }
    for path in ["metadata.name", "metadata.ownerReferences", "spec.nodeName", "status.phase"] {
        assert_eq!(packed.member(path).unwrap_or_default(), *unpacked.at(path), "{path}");
    }
}
