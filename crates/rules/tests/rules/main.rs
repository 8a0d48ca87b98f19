//! CEL through its public interface. Expected answers and costs are those of kube-apiserver 1.34.

#![cfg(test)]

mod costs;
mod language;
mod libraries;
mod limits;
mod validation;

use std::sync::LazyLock;

use skeg_core::{Value, value};
use skeg_rules::{Budget, CompileError, Datum, Environment, Program, Type};
use skeg_schema::Schema;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let int = serde_json::json!({"type": "integer"});
    let pair = serde_json::json!({"type": "object", "properties": {"k": {"type": "string", "maxLength": 8}, "v": int}});
    skeg_schema::from_openapi_part(&value!({"type": "object", "properties": {
        "i": int, "zero": int, "absent": int, "a-b": int, "if": int, "pair": pair,
        "whole": {"type": "number"},
        "s": {"type": "string", "maxLength": 20},
        "long": {"type": "string"},
        "unset": {"type": "string", "nullable": true},
        "bytes": {"type": "string", "format": "byte"},
        "time": {"type": "string", "format": "date-time"},
        "day": {"type": "string", "format": "date"},
        "span": {"type": "string", "format": "duration"},
        "either": {"x-kubernetes-int-or-string": true},
        "untyped": {"x-kubernetes-preserve-unknown-fields": true},
        "ints": {"type": "array", "maxItems": 10, "items": int},
        "words": {"type": "array", "maxItems": 7, "items": {"type": "string", "maxLength": 12}},
        "counts": {"type": "object", "maxProperties": 5, "additionalProperties": int},
        "set": {"type": "array", "items": int, "x-kubernetes-list-type": "set"},
        "keyed": {"type": "array", "maxItems": 6, "items": pair,
                  "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["k"]},
    }}))
});

static OBJECT: LazyLock<Value> = LazyLock::new(|| {
    value!({
        "i": 7, "zero": 0, "a-b": 1, "if": 2, "pair": {"k": "a", "v": 1}, "whole": 2, "s": "héllo wörld",
        "unset": null, "bytes": "aGk=", "either": "5%",
        "time": "2020-02-29T10:20:30.5+02:00", "day": "2020-03-01", "span": "1h30m",
        "ints": [3, 1, 2], "words": ["a", "b", "a"], "counts": {"a": 1, "b": 2}, "set": [1, 2, 3],
        "keyed": [{"k": "a", "v": 1}, {"k": "b", "v": 2}],
    })
});

fn compile(source: &str) -> Result<Program, CompileError> {
    Environment::default().with("self", Type::of_schema(&SCHEMA)).compile(source)
}

/// Whether `source` is true of the sample object, or the first line of the complaint.
fn verdict(source: &str) -> Result<bool, String> {
    let program =
        compile(source).map_err(|error| error.to_string().lines().next().unwrap().replace("ERROR: <input>:", ""))?;
    let result = program.evaluate(&[Datum::of(&OBJECT, &SCHEMA)], &mut Budget::default());
    result.map(|result| result == Datum::Bool(true)).map_err(|error| error.to_string())
}

/// Each line is an expression that is true, or one and its complaint with ` => ` between.
#[track_caller]
fn assert_table(table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (source, expected) =
            line.split_once(" => ").map_or((line, Ok(true)), |(source, why)| (source, Err(why.into())));
        assert_eq!(verdict(source), expected, "{source}");
    }
}
