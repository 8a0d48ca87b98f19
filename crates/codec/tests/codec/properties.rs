use fastrand::Rng;
use skeg_codec::{Decoded, Format, Header, Layout, Packed, decode, json, pack};
use skeg_schema::ANY;

use crate::packed::transcoded;
use crate::samples::{self, encoded};

const FORMATS: [Format; 3] = [Format::Json, Format::Yaml, Format::Protobuf];

#[test]
fn any_value_survives_the_text_formats() {
    let mut random = Rng::with_seed(1);
    for _ in 0..2000 {
        let expected = Decoded { value: samples::json(3, &mut random), duplicates: Vec::new() };
        for format in [Format::Json, Format::Yaml] {
            let text = String::from_utf8(encoded(&expected.value, format, &ANY)).unwrap();
            assert_eq!(decode(text.as_bytes(), format, &ANY).as_ref().ok(), Some(&expected), "{text}");
        }
    }
}

#[test]
fn every_kind_survives_every_format_and_packing() {
    let mut random = Rng::with_seed(2);
    for (type_meta, schema) in samples::kinds() {
        for _ in 0..10 {
            let object = samples::object(&type_meta, &schema, &mut random);
            for format in FORMATS {
                let decoded = decode(&encoded(&object, format, &schema), format, &schema);
                assert_eq!(decoded.unwrap().value, object, "{format:?}");
            }
            let (bytes, mut spliced) = (pack(&object, Layout::Builtin(&schema), ""), Vec::new());
            let packed = Packed::new(&bytes, Layout::Builtin(&schema));
            let header = Header { type_meta: Some((object.api_version(), object.kind())), revision: 7 };
            let mut served = object.clone();
            for claim in served.each_mut("spec.volumeClaimTemplates") {
                claim.set("apiVersion", "v1");
                claim.set("kind", "PersistentVolumeClaim");
            }
            assert_eq!([&packed.unpack(header).unwrap(), &transcoded(packed, header)], [&served; 2]);
            packed.write_protobuf(header, &mut spliced).unwrap();
            assert_eq!(spliced, encoded(&object, Format::Protobuf, &schema));
        }
    }
}

#[test]
fn every_kind_survives_the_rewriting_of_a_disordered_message() {
    use crate::protobuf::{bytes, envelope};

    let mut random = Rng::with_seed(3);
    for (type_meta, schema) in samples::kinds() {
        for _ in 0..5 {
            let (object, mut message) = (samples::object(&type_meta, &schema, &mut random), Vec::new());
            let packed = pack(&object, Layout::Builtin(&schema), "");
            let header = Header { type_meta: None, revision: 7 };
            Packed::new(&packed, Layout::Builtin(&schema)).write_protobuf(header, &mut message).unwrap();
            let body = envelope(object.api_version(), object.kind(), &[bytes(999, "first"), message]);
            assert_eq!(decode(&body, Format::Protobuf, &schema).unwrap().value, object);
        }
    }
}

fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.u8(1..3) {
        let at = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, random.u8(..)),
            2 | 3 => bytes[at] = bytes[random.usize(..bytes.len())],
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

#[test]
fn a_damaged_body_is_refused_or_is_stored_as_sound_json() {
    let (mut random, mut outcomes) = (Rng::with_seed(4), [0; 2]);
    for (type_meta, schema) in samples::kinds() {
        let object = samples::object(&type_meta, &schema, &mut random);
        for format in FORMATS {
            let body = encoded(&object, format, &schema);
            for _ in 0..10 {
                let outcome = decode(&damaged(&body, &mut random), format, &schema);
                outcomes[usize::from(outcome.is_ok())] += 1;
                let Ok(Decoded { value, .. }) = outcome else { continue };
                let bytes = pack(&value, Layout::Builtin(&schema), "");
                let packed = Packed::new(&bytes, Layout::Builtin(&schema));
                assert_eq!(transcoded(packed, Header::default()), packed.unpack(Header::default()).unwrap());
            }
        }
    }
    assert!(outcomes.iter().all(|count| *count > 200), "{outcomes:?}");
}

#[test]
fn damaged_packed_bytes_never_cause_a_panic() {
    let (mut random, schema, mut refused) = (Rng::with_seed(5), samples::schema("core.v1.Pod"), 0);
    for layout in [Layout::Builtin(&schema), Layout::Custom] {
        let sound = pack(&samples::pod(), layout, "stamp");
        for _ in 0..2000 {
            let (bytes, mut out) = (damaged(&sound, &mut random), Vec::new());
            let packed = Packed::new(&bytes, layout);
            let _ = (packed.label("tier"), packed.scalar("status.phase"), packed.stamp());
            let _ = (packed.write_json(Header::default(), &mut out), packed.write_item(1, &mut out));
            json::prettify(&out, &mut Vec::new());
            refused += usize::from(packed.unpack(Header::default()).is_err());
        }
    }
    assert!(refused > 1000, "{refused}");
}
