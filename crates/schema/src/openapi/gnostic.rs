//! Swagger 2.0 in the protobuf messages of gnostic's `OpenAPIv2.proto`. Each function writes one of those messages.

use skeg_core::Value;

use super::BEARER;

pub(super) fn document(
    paths: impl Iterator<Item = (String, Value)>,
    definitions: impl Iterator<Item = (String, Value)>,
) -> Vec<u8> {
    let mut out = Message::default();
    out.text(1, "2.0");
    out.nested(&[2], |out| out.scalars(&super::info(), &[(1, "title"), (2, "version")]));
    out.nested(&[8], |out| paths.for_each(|(url, item)| out.named(2, &url, |out| path_item(&item, out))));
    out.nested(&[9], |out| definitions.for_each(|(name, node)| out.named(1, &name, |out| schema(&node, out))));
    out.nested(&[12], |out| out.named(1, BEARER, |_| ()));
    let api_key = |out: &mut Message| out.scalars(&super::bearer(), &[(1, "type"), (2, "name"), (3, "in")]);
    out.nested(&[13], |out| out.named(1, BEARER, |out| out.nested(&[2], api_key)));
    out.0
}

fn path_item(item: &Value, out: &mut Message) {
    for (number, method) in [(2, "get"), (3, "put"), (4, "post"), (5, "delete"), (8, "patch")] {
        if let Some(node) = item.get(method) {
            out.nested(&[number], |out| operation(node, out));
        }
    }
    item["parameters"].items().iter().for_each(|node| out.nested(&[9, 1], |out| parameter(node, out)));
}

fn operation(node: &Value, out: &mut Message) {
    out.scalars(node, &[(1, "tags"), (5, "operationId"), (6, "produces"), (7, "consumes"), (10, "schemes")]);
    node["parameters"].items().iter().for_each(|node| out.nested(&[8, 1], |out| parameter(node, out)));
    out.nested(&[9], |out| {
        for (code, node) in node["responses"].members() {
            out.named(1, code, |out| out.nested(&[1], |out| response(node, out)));
        }
    });
    out.extensions(13, node);
}

fn response(node: &Value, out: &mut Message) {
    out.scalars(node, &[(1, "description")]);
    subschema(&node["schema"], &[2, 1], out);
}

fn parameter(node: &Value, out: &mut Message) {
    let common = [(1, "required"), (2, "in"), (4, "name")];
    match node["in"].text() {
        "body" => out.nested(&[1], |out| {
            out.scalars(node, &[(2, "name"), (3, "in"), (4, "required")]);
            subschema(&node["schema"], &[5], out);
        }),
        "query" => {
            out.nested(&[2, 3], |out| out.scalars(node, common.iter().chain(&[(6, "type"), (20, "uniqueItems")])))
        }
        _ => out.nested(&[2, 4], |out| out.scalars(node, common.iter().chain(&[(5, "type"), (19, "uniqueItems")]))),
    }
}

fn schema(node: &Value, out: &mut Message) {
    const SCALARS: [(u64, &str); 15] = [
        (1, "$ref"),
        (2, "format"),
        (3, "title"),
        (4, "description"),
        (8, "exclusiveMaximum"),
        (10, "exclusiveMinimum"),
        (11, "maxLength"),
        (12, "minLength"),
        (13, "pattern"),
        (14, "maxItems"),
        (15, "minItems"),
        (16, "uniqueItems"),
        (17, "maxProperties"),
        (18, "minProperties"),
        (19, "required"),
    ];
    out.scalars(node, &SCALARS);
    for (number, keyword) in [(6, "multipleOf"), (7, "maximum"), (9, "minimum")] {
        out.scalar(number, &node[keyword].as_f64().map_or(Value::Null, Value::Float));
    }
    node["enum"].items().iter().for_each(|choice| out.nested(&[20], |out| any(choice, out)));
    match &node["additionalProperties"] {
        allowed @ Value::Bool(_) => out.nested(&[21], |out| out.scalar(2, allowed)),
        others => subschema(others, &[21, 1], out),
    }
    if let Some(type_name) = node["type"].as_str() {
        out.nested(&[22], |out| out.text(1, type_name));
    }
    subschema(&node["items"], &[23, 1], out);
    if let Some(properties) = node["properties"].as_map() {
        out.nested(&[25], |out| properties.iter().for_each(|(name, node)| out.named(1, name, |out| schema(node, out))));
    }
    out.extensions(31, node);
}

fn subschema(node: &Value, numbers: &[u64], out: &mut Message) {
    if !node.is_null() {
        out.nested(numbers, |out| schema(node, out));
    }
}

/// Free-form values are carried as YAML, of which JSON is a part.
fn any(value: &Value, out: &mut Message) {
    out.text(2, &value.to_string());
}

#[derive(Default)]
struct Message(Vec<u8>);

impl Message {
    fn varint(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn bytes(&mut self, number: u64, bytes: &[u8]) {
        self.varint(number << 3 | 2);
        self.varint(bytes.len() as u64);
        self.0.extend(bytes);
    }

    fn text(&mut self, number: u64, text: &str) {
        self.bytes(number, text.as_bytes());
    }

    /// A list is a repeated field, and null is nothing.
    fn scalar(&mut self, number: u64, value: &Value) {
        match value {
            Value::String(text) => self.text(number, text),
            Value::List(items) => items.iter().for_each(|item| self.scalar(number, item)),
            Value::Bool(flag) => self.scalar(number, &Value::Int((*flag).into())),
            Value::Int(integer) => {
                self.varint(number << 3);
                self.varint(integer.cast_unsigned());
            }
            Value::Float(double) => {
                self.varint(number << 3 | 1);
                self.0.extend(double.to_le_bytes());
            }
            Value::Null | Value::Map(_) => {}
        }
    }

    fn scalars<'a>(&mut self, node: &Value, fields: impl IntoIterator<Item = &'a (u64, &'a str)>) {
        fields.into_iter().for_each(|&(number, keyword)| self.scalar(number, &node[keyword]));
    }

    /// A message inside messages that hold nothing else, with the outermost field's number first.
    fn nested(&mut self, numbers: &[u64], write: impl FnOnce(&mut Self)) {
        let Some((outermost, inner)) = numbers.split_first() else { return write(self) };
        let mut message = Self::default();
        message.nested(inner, write);
        self.bytes(*outermost, &message.0);
    }

    /// One member of a map, which gnostic has as a list of names and values.
    fn named(&mut self, number: u64, name: &str, write: impl FnOnce(&mut Self)) {
        self.nested(&[number], |out| {
            out.text(1, name);
            out.nested(&[2], write);
        });
    }

    fn extensions(&mut self, number: u64, node: &Value) {
        for (name, value) in node.members().iter().filter(|(name, _)| name.starts_with("x-")) {
            self.named(number, name, |out| any(value, out));
        }
    }
}
