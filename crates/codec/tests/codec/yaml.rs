use skeg_codec::{Decoded, Format, decode};
use skeg_core::{MAX_DEPTH, Value, value};
use skeg_schema::ANY;

use crate::samples::encoded;

fn read(text: &str) -> Result<Decoded, String> {
    decode(text.as_bytes(), Format::Yaml, &ANY).map_err(|error| error.to_string())
}

fn written(value: &Value) -> String {
    String::from_utf8(encoded(value, Format::Yaml, &ANY)).unwrap()
}

#[test]
fn documents_read_as_they_do_in_kubernetes() {
    for (text, value) in [
        ("[yes, No, on, OFF, y, n, True, yEs]", value!([true, false, true, false, true, false, true, "yEs"])),
        ("[0644, 0o17, 0X1F, -0x1f, 0b11, 1_000, +3, 08, -0]", value!([420, 15, 31, -31, 3, 1000, 3, 8, 0])),
        ("[1e3, 1., .5, -.5, .5_0, 09.5, 1e21]", value!([1000, 1, 0.5, -0.5, 0.5, 9.5, 1e21])),
        ("[1e, ._5, _1, 0x, 0x+1, +inf, 1e400]", value!(["1e", "._5", "_1", "0x", "0x+1", "+inf", "1e400"])),
        ("[1.2.3, 2001-01-01, 12:30, 'yes', =, <<]", value!(["1.2.3", "2001-01-01", "12:30", "yes", "=", "<<"])),
        ("- ~\n- Null\n-\n- ''", value!([null, null, null, ""])),
        ("[!!str 5, !!int '5', !!float 5, !!bool 'on', !other 5, ! 5]", value!(["5", 5, 5, true, "5", "5"])),
        ("!!binary aGk=", value!("hi")),
        ("{1: a, on: b, 0x10: c, 0.1234567891: d}", value!({"1": "a", "true": "b", "16": "c", "0.12345679": "d"})),
        ("a: |\n  x\n  y\nb: >-\n  x\n  y\nc: |\n  z", value!({"a": "x\ny\n", "b": "x y", "c": "z"})),
        ("a: &a {x: 1}\nb: *a\nc: {<<: *a, z: 2}", value!({"a": {"x": 1}, "b": {"x": 1}, "c": {"x": 1, "z": 2}})),
        ("{<<: [{a: 1}, {a: 2, b: 2}], b: 3}", value!({"a": 1, "b": 3})),
        ("{a: 1, <<: {a: 2}, '<<': 3}", value!({"a": 2, "<<": 3})),
        ("# comment\n---\na: 1\n---\n: [", value!({"a": 1})),
        ("\u{feff}a: |\r\n  x\r\nb: 1\r\n", value!({"a": "x\n", "b": 1})),
        ("a: [1,\n]\nb: \"x\ny\"", value!({"a": [1], "b": "x y"})),
        ("{\"a\": 1} # more than JSON", value!({"a": 1})),
        ("a: 1\u{85}b: 2", value!({"a": 1, "b": 2})),
        ("# nothing", Value::Null),
        ("", Value::Null),
    ] {
        assert_eq!(read(text).map(|decoded| decoded.value), Ok(value), "{text}");
    }
}

#[test]
fn an_error_names_its_line() {
    let documents =
        ["\tb: 1", "b: {c", "b: *c", "b: &b [*b]", "b: .inf", "b: !!int c", "~: 1", "[b]: 1", "<<: 1", "b: \x01"];
    for text in documents.map(|line| format!("a:\n{line}")) {
        let outcome = read(&text);
        assert!(outcome.as_ref().is_err_and(|error| error.starts_with("yaml: line 2: ")), "{text}: {outcome:?}");
    }
    assert_eq!(decode(b"a:\n\xff", Format::Yaml, &ANY).unwrap_err().to_string(), "yaml: line 2: invalid UTF-8");
}

#[test]
fn the_last_of_a_repeated_key_wins_and_is_reported() {
    for text in ["a: {x: 1}\na: {z: 2}", "{\"a\": {\"x\": 1},\n\"a\": {\"z\": 2}}", "<<: {a: 1}\na: {z: 2}"] {
        let duplicates = vec![r#"line 2: key "a" already set in map"#.into()];
        assert_eq!(read(text), Ok(Decoded { value: value!({"a": {"z": 2}}), duplicates }), "{text}");
    }
}

#[test]
fn aliases_may_multiply_a_document_but_not_explode_it() {
    let levels = |count: usize| {
        let level = |n: usize| format!("- &a{} [{}]\n", n + 1, format!("*a{n},").repeat(9));
        read(&format!("- &a0 word\n{}", String::from_iter((0..count).map(level))))
    };
    assert_eq!(levels(2).unwrap().value.items()[2].items().len(), 9);
    assert!(levels(9).unwrap_err().ends_with("excessive aliasing"));
    let long = format!("- &a {}\n{}", "x".repeat(100_000), "- *a\n".repeat(50));
    assert!(read(&long).unwrap_err().ends_with("excessive aliasing"));
}

#[test]
fn nesting_ends_at_the_limit_through_aliases_too() {
    for (open, close) in [("[", "]"), ("{a: ", "}"), ("- ", "")] {
        let nested = |depth: usize| read(&format!("{}1{}", open.repeat(depth), close.repeat(depth)));
        let deepest = nested(MAX_DEPTH).unwrap().value;
        assert_eq!(read(&written(&deepest)).unwrap().value.depth(), MAX_DEPTH);
        assert!(nested(MAX_DEPTH + 1).unwrap_err().contains("exceeded max depth"));
        assert!(nested(20_000).is_err());
    }
    let (open, close) = ("[".repeat(200), "]".repeat(200));
    assert!(read(&format!("- &a {open}{close}\n- {open}*a{close}")).unwrap_err().contains("exceeded max depth"));
}

#[test]
fn output_is_in_block_style() {
    let object = value!({"a": [{"b": [1, [2.5, 1e21]], "c": {}}, null], "d": {"e": "x\ny\n", "f": "500m", "g": []}});
    let lines = ["a:", "- b:", "  - 1", "  - - 2.5", "    - 1.0e+21", "  c: {}", "- null"];
    let more = ["d:", "  e: |", "    x", "    y", "  f: 500m", "  g: []", ""];
    assert_eq!(written(&object), [lines, more].concat().join("\n"));
}

#[test]
fn text_that_any_parser_could_take_for_something_else_is_quoted() {
    for text in ["", "no", "Y", "~", "010", "1.5", "1e400", "12:30", "2001-01-01T04:05:06Z", "0xFFFFFFFFFFFFFFFFF", "="]
    {
        assert_eq!(written(&text.into()), format!("\"{text}\"\n"));
    }
}
