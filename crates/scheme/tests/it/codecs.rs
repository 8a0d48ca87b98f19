use skeg_scheme::{Codecs, Error, Format};

use crate::network::{builder, v2};

const SERVICE: &str = "\
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports:
  - port: 80
    targetPort: http
";

const NETWORK: &str = "\
apiVersion: example.com/v1
kind: Network
metadata: {name: office}
spec:
  cidr: 10.0.0.0/24
";

fn codecs() -> Codecs {
    builder().builtins().build().unwrap().codecs()
}

#[test]
fn every_format_is_written_by_media_type_and_recognised_again() {
    let service = codecs().decode(SERVICE).unwrap();
    for (media_type, start) in [
        ("application/json; charset=utf-8", "{\"api"),
        ("application/json;pretty=1", "{\n  \"api"),
        ("text/html, application/yaml", "apiVersion"),
        ("application/vnd.kubernetes.protobuf", "k8s\0"),
    ] {
        let chosen = codecs().media_type(media_type).unwrap();
        let bytes = chosen.encode(&service).unwrap();
        assert!(bytes.starts_with(start.as_bytes()), "{media_type}");
        assert_eq!([chosen.decode(&bytes), codecs().decode(&bytes)], [Ok(service.clone()), Ok(service.clone())]);
    }
    assert_eq!(codecs().media_type("text/html").unwrap_err(), Error::MediaType("text/html".into()));
    assert!(codecs().format(Format::Json).decode(SERVICE).is_err());
}

#[test]
fn a_manifest_of_mixed_kinds_is_read_converted_and_written() {
    let objects = codecs().decode_all(format!("{SERVICE}---\n{NETWORK}")).unwrap();
    let networks = Vec::from_iter(objects.iter().filter_map(|object| object.convert::<v2::Network>().unwrap()));
    assert_eq!(Vec::from_iter(networks.iter().flat_map(|network| &network.spec.ranges)), ["10.0.0.0/24"]);
    for format in [Format::Json, Format::Yaml] {
        assert_eq!(codecs().decode_all(codecs().format(format).encode_all(&objects).unwrap()).unwrap(), objects);
    }
    assert_eq!(codecs().decode(format!("{SERVICE}---\n{NETWORK}")), Err(Error::NotOne(2)));
}

#[test]
fn a_wanted_version_applies_to_its_group_in_both_directions() {
    let (objects, to_hub) = (format!("{SERVICE}---\n{NETWORK}"), codecs().version("example.com/v2"));
    let decoded = to_hub.decode_all(&objects).unwrap();
    assert_eq!(Vec::from_iter(decoded.iter().map(|object| object.as_value().api_version())), ["v1", "example.com/v2"]);
    assert_eq!(to_hub.encode_all(&codecs().decode_all(&objects).unwrap()), codecs().encode_all(&decoded));
}

#[test]
fn a_custom_kind_has_no_protobuf() {
    let error = codecs().format(Format::Protobuf).encode(&codecs().decode(NETWORK).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "only built-in types have this format; use JSON");
}

#[test]
fn errors_give_document_line_and_field() {
    for (manifest, start) in [
        (format!("{NETWORK}---\n{SERVICE}  - port: x"), "document 2, line 14: spec.ports[1].port: "),
        (
            format!("{SERVICE}---\n{NETWORK}  routes:\n  - to: 1"),
            "document 2, line 15: spec.routes[0].to: invalid type",
        ),
        (format!("{NETWORK}  routes:\n  - {{}}"), "document 1, line 7: spec.routes[0]: missing field `to`"),
        (NETWORK.replace("v1", "v9"), r#"document 1, line 2: kind: no kind "Network" is registered for version"#),
    ] {
        let error = codecs().decode_all(manifest).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn only_strict_codecs_refuse_unknown_and_repeated_fields() {
    for (manifest, complaint) in [
        (format!("{SERVICE}    nodeport: 1"), "document 1, line 8: spec.ports[0].nodeport: unknown field"),
        (format!("{NETWORK}  gatway: a"), "document 1, line 6: spec.gatway: unknown field"),
        (NETWORK.replace("office", "a, lables: {}"), "document 1, line 3: metadata.lables: unknown field"),
        (format!("{NETWORK}  cidr: a"), "document 1, line 6: spec.cidr: duplicate field"),
    ] {
        assert!(codecs().decode(&manifest).is_ok());
        assert_eq!(codecs().strict().decode(&manifest).unwrap_err().to_string(), complaint);
    }
    assert_eq!(codecs().strict().decode_all(format!("{SERVICE}---\n{NETWORK}")).unwrap().len(), 2);
}

#[test]
fn values_stay_out_of_errors_and_debug() {
    let secret = "apiVersion: v1\nkind: Secret\n";
    for manifest in [
        format!("{secret}stringData: {{a: hunter2}}"),
        format!("{secret}stringData: hunter2"),
        format!("{secret}data: {{a: hunter2}}"),
        format!("{NETWORK}  routes: hunter2"),
    ] {
        let outcome = codecs().decode(&manifest);
        assert!(!format!("{outcome:?}").contains("hunter2"), "{outcome:?}");
    }
}
