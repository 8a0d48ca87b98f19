//! Values made up from an OpenAPI schema. Most fit it; the caller leaves out those that do not.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};
use skeg_core::{Map, Value, value};

/// Text in the forms that conversions tend to parse.
const TEXTS: [&str; 16] = [
    "",
    "a",
    "web-1",
    "Two Words",
    "a,b",
    "é\"\n",
    "7",
    "500m",
    "30s",
    "10.0.0.1",
    "fd00::1",
    "10.0.0.0/24",
    "192.168.0.0/16",
    "fd00::/64",
    "example.com:443",
    "https://example.com/a",
];

pub(super) struct Generator {
    random: Rng,
    /// The chance that an optional field is set.
    fullness: f32,
}

impl Generator {
    pub(super) fn new() -> Self {
        Self { random: Rng::with_seed(1), fullness: 0.0 }
    }

    pub(super) fn object(&mut self, schema: &Value) -> Value {
        self.fullness = self.random.f32() * 1.2;
        self.value(schema)
    }

    fn value(&mut self, schema: &Value) -> Value {
        if let Some(narrower) = self.narrow(schema) {
            return self.value(&narrower);
        }
        if let Some(choice) = self.random.choice(schema["enum"].items()) {
            return choice.clone();
        }
        let stated = ["default", "example"].into_iter().filter_map(|key| schema.get(key));
        if let Some(stated) = stated.into_iter().find(|_| self.random.u8(..4) == 0) {
            return stated.clone();
        }
        match schema["type"].text() {
            "boolean" => self.random.bool().into(),
            "integer" => self.integer(schema).into(),
            "number" => (self.integer(schema) as f64 + if self.random.bool() { 0.5 } else { 0.0 }).into(),
            "string" => self.text(schema).into(),
            "array" => (0..self.count(schema, "minItems", "maxItems")).map(|_| self.value(&schema["items"])).collect(),
            "object" => self.members(schema).into(),
            _ if schema["x-kubernetes-int-or-string"].is_true() && self.random.bool() => self.integer(schema).into(),
            _ if schema["x-kubernetes-int-or-string"].is_true() => self.text(schema).into(),
            _ => value!({"any": [self.text(schema)]}),
        }
    }

    /// The schema with one junctor resolved: all of its parts hold, or one of them at random.
    fn narrow(&mut self, schema: &Value) -> Option<Value> {
        let junctor = ["allOf", "oneOf", "anyOf"].into_iter().find(|junctor| schema.get(junctor).is_some())?;
        let mut narrower = schema.clone();
        let parts = narrower.remove(junctor)?;
        if junctor == "allOf" {
            parts.items().iter().for_each(|part| overlay(&mut narrower, part));
        } else if let Some(chosen) = self.random.choice(parts.items()) {
            overlay(&mut narrower, chosen);
            // In a union, each alternative requires fields that the others must not have.
            let others = parts.items().iter().flat_map(|other| other["required"].items());
            for name in others.filter(|name| !chosen["required"].items().contains(name)) {
                narrower.make_at("properties").make_map().remove(name.text());
            }
        }
        Some(narrower)
    }

    fn members(&mut self, schema: &Value) -> Map {
        let mut members = Map::new();
        for (name, property) in schema["properties"].members() {
            let is_required = schema["required"].items().iter().any(|required| required == name.as_str());
            if is_required || self.random.f32() < self.fullness {
                members.insert(name.clone(), self.value(property));
            }
        }
        if let values @ Value::Map(_) = &schema["additionalProperties"] {
            for index in 0..self.count(schema, "minProperties", "maxProperties") {
                members.insert(format!("key{index}"), self.value(values));
            }
        } else if schema["x-kubernetes-preserve-unknown-fields"].is_true() && self.random.bool() {
            members.insert("unknown", "kept");
        }
        members
    }

    fn count(&mut self, schema: &Value, least: &str, most: &str) -> i64 {
        (schema[least].int() + self.random.i64(0..4)).min(schema[most].as_i64().unwrap_or(i64::MAX))
    }

    fn integer(&mut self, schema: &Value) -> i64 {
        let bound = |key, unbounded: i32| schema[key].as_f64().unwrap_or(unbounded.into()) as i64;
        let exclusive = |key| i64::from(schema[key].is_true());
        let least = bound("minimum", i32::MIN).saturating_add(exclusive("exclusiveMinimum"));
        let most = bound("maximum", i32::MAX).saturating_sub(exclusive("exclusiveMaximum")).max(least);
        let picks = [least, most, 0, 1, self.random.i64(-100..1000), self.random.i64(least..=most)];
        let number = picks[self.random.usize(..picks.len())].clamp(least, most);
        number - number.checked_rem(schema["multipleOf"].int()).unwrap_or(0)
    }

    fn text(&mut self, schema: &Value) -> String {
        if let Some(pattern) = schema["pattern"].as_str().and_then(|pattern| regex_syntax::parse(pattern).ok()) {
            let mut text = String::new();
            self.write_match(&pattern, &mut text);
            return text;
        }
        let examples: &[&str] = match schema["format"].text() {
            "date-time" | "datetime" => &["2001-02-03T04:05:06Z", "1999-12-31T23:59:59Z"],
            "date" => &["2001-02-03"],
            "byte" => &["", "AP8="],
            "email" => &["someone@example.com"],
            "mac" => &["02:00:00:00:00:01"],
            "uuid" | "uuid4" => &["3f2b8a1c-5d4e-4f6a-9b7c-0123456789ab"],
            _ => &TEXTS,
        };
        let fitting = examples.iter().filter(|text| skeg_schema::has_format(schema["format"].text(), text));
        let text = self.random.choice(Vec::from_iter(fitting)).map_or("", |text| text);
        let length = (text.chars().count() as i64).max(schema["minLength"].int());
        let length = length.min(schema["maxLength"].as_i64().unwrap_or(length));
        text.chars().chain(std::iter::repeat('x')).take(length.max(0) as usize).collect()
    }

    fn write_match(&mut self, pattern: &Hir, out: &mut String) {
        match pattern.kind() {
            HirKind::Literal(literal) => out.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                let has = |letter: &char| class.iter().any(|range| (range.start()..=range.end()).contains(letter));
                let printable = Vec::from_iter((' '..='~').filter(has));
                out.extend(self.random.choice(printable).or_else(|| class.iter().next().map(|range| range.start())));
            }
            HirKind::Repetition(repetition) => {
                let count = (repetition.min + self.random.u32(..3)).min(repetition.max.unwrap_or(u32::MAX));
                (0..count).for_each(|_| self.write_match(&repetition.sub, out));
            }
            HirKind::Capture(capture) => self.write_match(&capture.sub, out),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write_match(part, out)),
            HirKind::Alternation(parts) => {
                self.random.choice(parts).into_iter().for_each(|part| self.write_match(part, out))
            }
            HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        }
    }
}

fn overlay(schema: &mut Value, part: &Value) {
    for (keyword, value) in part.members() {
        let own = schema.make_map().entry(keyword);
        match value {
            Value::Map(_) => overlay(own, value),
            Value::List(items) if matches!(keyword.as_str(), "allOf" | "required") => {
                own.make_list().extend_from_slice(items)
            }
            _ => own.clone_from(value),
        }
    }
}
