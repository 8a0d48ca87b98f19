//! What the output says.

use std::collections::BTreeSet;

use skeg_core::Value;

use crate::{SAMPLES, crd, module};

const QUANTITY: &str = r"{x-kubernetes-int-or-string: true, pattern: '^[0-9]+([KMGTPE]i|[numkMGTPE])?$'}";

/// The lines of the output that start with `start`, without it.
fn lines(properties: &str, start: &str) -> Vec<String> {
    let module = module(&[&crd(properties)]).unwrap();
    module.lines().filter_map(|line| line.trim_start().strip_prefix(start)).map(String::from).collect()
}

fn object(required: &str, properties: &str) -> String {
    format!("{{type: object, required: [{required}], properties: {{{properties}}}}}")
}

#[test]
fn the_compiled_samples_are_current() {
    assert!(module(&[SAMPLES]).unwrap().lines().eq(include_str!("samples.rs").lines()), "see samples.yaml");
}

#[test]
fn a_kubernetes_type_is_reused_only_if_it_loses_nothing() {
    let key = |name: &str| object("key", &format!("key: {{type: string}}, optional: {{type: boolean}}, name: {name}"));
    let usual = key("{type: string, default: ''}");
    let amounts = |each: &str| {
        let map = format!("{{type: object, additionalProperties: {each}}}");
        object("", &format!("limits: {map}, requests: {map}"))
    };
    let sleep = |seconds| object("seconds", &format!("seconds: {seconds}"));
    let grpc = |port| object("port", &format!("port: {port}, service: {{type: string}}"));
    let empty = object("", "postStart: {type: object}, preStop: {type: object}, stopSignal: {type: string}");
    let file =
        object("key, path, volumeName", "key: &s {type: string}, path: *s, volumeName: *s, optional: {type: boolean}");
    let pair = object("name, value", "name: {type: string}, value: {type: string}");
    for (name, schema, wanted) in [
        ("password", usual.clone(), Some("SecretKeySelector")),
        ("caConfigMap", usual.clone(), Some("ConfigMapKeySelector")),
        ("password", key("{type: string}"), None),
        ("password", key("{type: string, default: mine}"), None),
        ("password", key("{type: string, default: '', nullable: true}"), None),
        ("password", usual.replace("required", "x-kubernetes-preserve-unknown-fields: true, required"), None),
        ("password", usual.replace("optional:", "namespace: {type: string}, optional:"), None),
        ("resources", amounts(QUANTITY), Some("VolumeResourceRequirements")),
        ("resources", amounts("{x-kubernetes-int-or-string: true}"), None),
        ("sleep", sleep("{type: integer}"), Some("SleepAction")),
        ("sleep", sleep("{type: number}"), None),
        ("grpc", grpc("{type: integer, format: int32}").replace("[port]", "[port, service]"), Some("GRPCAction")),
        ("grpc", grpc("{type: integer}").replace("[port]", "[port, service]"), None),
        ("lifecycle", empty, None),
        // Kubernetes 1.33 lacks this type.
        ("fileKeyRef", file, None),
        ("sysctls", pair.clone(), Some("Sysctl")),
        ("parameter", pair, None),
    ] {
        let found = lines(&format!("{name}: {schema}"), "pub ");
        let found = found.iter().find_map(|line| line.split_once("Option<core_v1::")).map(|(_, rest)| rest);
        assert_eq!(found.map(|it| it.trim_end_matches([',', '>'])), wanted, "{name}: {schema}");
    }
}

#[test]
fn identical_shapes_are_one_type_named_as_most_fields_are() {
    let tls = |docs: &str| object("", &format!("ca: {{type: string, description: {docs}, maxLength: {}}}", docs.len()));
    let holder = |more| object(more, &format!("tls: {}, {more}: {{type: string}}", tls("One.")));
    let properties =
        format!("admin: {}, policies: {{type: array, items: {}}}, web: {}", tls("Other."), holder("a"), holder("b"));
    assert_eq!(lines(&properties, "pub struct "), ["Net {", "NetSpec {", "Tls {", "NetPolicy {", "NetWeb {"]);
    let docs = lines(&properties, "/// ");
    assert!(docs.windows(3).any(|it| it == ["One.", "*Or, where else this type is used:*", "Other."]), "{docs:?}");
}

#[test]
fn a_description_is_only_text() {
    for (description, wanted) in [
        ("Use `a<b>[0]` or snake_case.", &["Use `a<b>[0]` or snake_case."][..]),
        ("```\nboom\n```", &[r"\`\`\`", "boom", r"\`\`\`"]),
        ("~~~rust\nboom", &[r"\~\~\~rust", "boom"]),
        ("a\n\n    boom\n\n\tboom", &["a", "boom", "boom"]),
        ("*     boom\n>     boom", &["* boom", r"\> boom"]),
        ("# [a](b) <c> &lt; *.d", &[r"\# \[a\](b) \<c\> \&lt; \*.d"]),
        ("one ` tick\\", &[r"one \` tick\\"]),
        ("a\rb\u{202e}", &[r"a b\u{202e}"]),
    ] {
        let docs = lines(&format!("a: {{type: string, description: {}}}", Value::from(description)), "/// ");
        assert_eq!(docs[2..], *wanted);
    }
}

#[test]
fn any_names_give_distinct_identifiers() {
    let (mut random, pieces) =
        (fastrand::Rng::with_seed(1), ["a", "A", "2", "_", "-", "é", "\"", "\n", "self", "type"]);
    for _ in 0..50 {
        let name = |_| String::from_iter((0..random.u8(..4)).filter_map(|_| random.choice(pieces)));
        let names = BTreeSet::from_iter((0..30).map(name));
        let properties = Vec::from_iter(names.iter().map(|name| format!("{}: {{type: boolean}}", Value::from(name))));
        let fields = lines(&properties.join(", "), "pub ");
        let fields = BTreeSet::from_iter(fields.iter().filter_map(|line| line.strip_suffix(": Option<bool>,")));
        assert_eq!(fields.len(), names.len());
        for field in fields {
            let is_snake =
                field.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) && !field.contains("__");
            assert!(
                is_snake && !field.as_bytes()[0].is_ascii_digit() && !["_", "self", "type"].contains(&field),
                "{field}"
            );
        }
    }
}
