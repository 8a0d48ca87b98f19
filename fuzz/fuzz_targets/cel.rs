//! An expression about `self`.

#![no_main]

use std::sync::LazyLock;

use skeg_core::{Value, value};
use skeg_rules::{Budget, Datum, Environment, Program, Type};
use skeg_schema::Schema;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    skeg_schema::from_openapi_part(&value!({"type": "object", "properties": {
        "i": {"type": "integer"},
        "d": {"type": "number"},
        "s": {"type": "string", "maxLength": 20},
        "absent": {"type": "string"},
        "time": {"type": "string", "format": "date-time"},
        "l": {"type": "array", "maxItems": 10, "items": {"type": "integer"}},
        "set": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
        "m": {"type": "object", "additionalProperties": {"type": "integer"}},
    }}))
});

static OBJECT: LazyLock<Value> = LazyLock::new(
    || value!({"i": 7, "d": 2, "s": "héllo", "time": "2020-02-29T10:20:30Z", "l": [3, 0], "set": ["b", "a"], "m": {"a": 1}}),
);

libfuzzer_sys::fuzz_target!(|source: &str| {
    let compile = |declared| Environment::default().with_bindings().with("self", declared).compile(source).ok();
    let Some(typed) = compile(Type::of_schema(&SCHEMA)) else { return };
    let Some(result) = run(&typed) else { return };
    // CEL's checker takes what is dynamic or null on trust.
    if !["dyn", "null"].iter().any(|word| source.contains(word)) {
        assert!(has_type(&result, typed.result_type()), "{result:?} is no {}", typed.result_type());
    }
    if let Some(untyped) = compile(Type::Dyn)
        && let Some(other) = run(&untyped)
    {
        // As text, since NaN differs from itself.
        assert_eq!(format!("{other:?}"), format!("{result:?}"), "types do not change a result");
    }
});

fn run(program: &Program) -> Option<Datum<'_>> {
    program.evaluate(&[Datum::of(&OBJECT, &SCHEMA)], &mut Budget::default()).ok()
}

fn has_type(result: &Datum<'_>, declared: &Type) -> bool {
    match declared {
        Type::Dyn => true,
        Type::List(_) => matches!(result, Datum::List(_)),
        Type::Map(_) | Type::Object(_) => matches!(result, Datum::Map(_)),
        Type::Optional(_) => matches!(result, Datum::Optional(_)),
        Type::Meta(_) => matches!(result, Datum::Type(_)),
        Type::Duration => matches!(result, Datum::Duration(_)),
        Type::Timestamp => matches!(result, Datum::Timestamp(_)),
        named => named.to_string() == result.type_name(),
    }
}
