use skeg_codec::{Format, decode, json};
use skeg_core::{MAX_DEPTH, Value, value};
use skeg_schema::ANY;

use crate::samples::{self, encoded, schema};

fn read(bytes: impl AsRef<[u8]>) -> Result<Value, String> {
    decode(bytes.as_ref(), Format::Json, &ANY).map(|decoded| decoded.value).map_err(|error| error.to_string())
}

#[test]
fn malformed_json_is_refused() {
    for text in ["", "{", r#"{"a":1,}"#, "{} x", "a: 1", "[01]", "1e999", r#""\ud800"#, "\"\n\"", r#""\x""#] {
        assert!(read(text).unwrap_err().starts_with("json parse error: "), "{text}");
    }
}

#[test]
fn what_is_not_unicode_is_replaced() {
    assert_eq!(read(b"\xef\xbb\xbf\"a\xffb\""), Ok("a\u{fffd}b".into()));
    assert_eq!(read(r#""\ud800 \udc00 \ud83d\ude00 \\ud800""#), Ok("\u{fffd} \u{fffd} 😀 \\ud800".into()));
}

#[test]
fn whole_numbers_are_integers_if_they_fit() {
    let numbers = read("[1.0, 1e3, -0, 0.5, 9223372036854775807, 9223372036854775808]").unwrap();
    let integers: Vec<_> = numbers.items().iter().map(Value::as_i64).collect();
    assert_eq!(integers, [Some(1), Some(1000), Some(0), None, Some(i64::MAX), None]);
}

#[test]
fn a_builtin_integer_refuses_a_point_in_json_but_not_in_yaml() {
    let schema = schema("apps.v1.DeploymentSpec");
    for (number, format, fits) in
        [("1.0", Format::Json, false), ("-0", Format::Json, true), ("1.0", Format::Yaml, true)]
    {
        let mut spec = decode(format!(r#"{{"replicas": {number}}}"#).as_bytes(), format, &schema).unwrap().value;
        assert_eq!(skeg_schema::conform(&mut spec, &schema).is_ok(), fits, "{number} in {format:?}");
    }
}

#[test]
fn repeated_keys_of_a_builtin_type_merge_as_in_go() {
    for (members, merged, paths) in [
        (r#""hostname":"a","hostname":"b","hostname":null"#, value!({"hostname": "b"}), &["hostname"][..]),
        (r#""priority":1,"priority":null"#, value!({"priority": null}), &["priority"]),
        (r#""overhead":{"a":1,"b":1},"overhead":{"b":2}"#, value!({"overhead": {"a": 1, "b": 2}}), &["overhead"]),
        (r#""overhead":{"a":1},"overhead":null,"overhead":{"b":2}"#, value!({"overhead": {"b": 2}}), &["overhead"]),
        (r#""overhead":{"a":1,"a":null}"#, value!({"overhead": {"a": null}}), &["overhead.a"]),
        (
            r#""containers":[{"name":"a"},{"name":"b"}],"containers":[{"tty":false,"tty":true}]"#,
            value!({"containers": [{"name": "a", "tty": true}]}),
            &["containers[0].tty", "containers"],
        ),
    ] {
        let decoded = decode(format!("{{{members}}}").as_bytes(), Format::Json, &schema("core.v1.PodSpec"));
        let (value, duplicates) = decoded.map(|decoded| (decoded.value, decoded.duplicates)).unwrap();
        assert_eq!(duplicates, Vec::from_iter(paths.iter().map(|path| format!("duplicate field {path:?}"))));
        assert_eq!(value, merged, "{members}");
    }
}

#[test]
fn an_unknown_field_is_not_also_a_duplicate() {
    let decoded = decode(br#"{"x":1,"x":{"a":1,"a":2}}"#, Format::Json, &schema("core.v1.PodSpec")).unwrap();
    assert_eq!(decoded.duplicates, [""; 0]);
}

#[test]
fn without_a_builtin_type_the_last_of_a_repeated_key_wins() {
    let decoded = decode(br#"{"spec":{"a":{"x":1},"a":{"y":2}}}"#, Format::Json, &ANY).unwrap();
    assert_eq!(decoded.value, value!({"spec": {"a": {"y": 2}}}));
    assert_eq!(decoded.duplicates, [r#"duplicate field "spec.a""#]);
}

#[test]
fn many_repeats_merge_and_a_hundred_are_reported() {
    let members: Vec<_> = (0..20_000).map(|key| format!(r#""data":{{"{key}":"a","{key}":"b"}}"#)).collect();
    let body = format!("{{{}}}", members.join(","));
    let decoded = decode(body.as_bytes(), Format::Json, &schema("core.v1.ConfigMap")).unwrap();
    assert_eq!((decoded.value["data"].members().len(), decoded.duplicates.len()), (20_000, 100));
}

#[test]
fn nesting_ends_at_the_limit() {
    for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
        let nested = |depth: usize| read(format!("{}1{}", open.repeat(depth), close.repeat(depth)));
        assert_eq!(nested(MAX_DEPTH).unwrap().depth(), MAX_DEPTH);
        assert!(nested(MAX_DEPTH + 1).unwrap_err().contains("exceeded max depth"));
    }
}

#[test]
fn pretty_json_is_indented_by_two_outside_of_strings() {
    let mut object = samples::pod();
    object.set("odd", value!(["a,b:{[\\", "\"]}", [], {}, [[1.5]]]));
    let mut pretty = Vec::new();
    json::prettify(&encoded(&object, Format::Json, &ANY), &mut pretty);
    assert_eq!(String::from_utf8(pretty).unwrap(), serde_json::to_string_pretty(&object).unwrap());
}
