//! The source of structs and enums.

use std::collections::BTreeSet;

use heck::ToLowerCamelCase;
use skeg_core::{Str, Value};

use super::names::Names;
use super::shapes::{Definition, Field, Presence, Shared, Type};
use super::source::indented;
use super::{builtin, docs};
use crate::identifier::{self, Scope};

const SERDE: &str = "Serialize, Deserialize, JsonSchema";

pub(super) fn definition(name: &str, shared: &Shared<'_>, names: &Names) -> String {
    let item = match &shared.definition {
        Definition::Struct(fields) => {
            let members = fields.iter().zip(field_names(fields, Scope::default()));
            let members = members.map(|(field, name)| member(field, &name, &shared.places, names));
            structure(name, SERDE, &String::from_iter(members))
        }
        Definition::Choice(fields) => choice(name, fields, &shared.places, names),
        Definition::Text(values) => text(name, values),
    };
    docs::of_type(&shared.places) + &item
}

pub(super) fn structure(name: &str, serde: &str, members: &str) -> String {
    let derive = format!("#[derive(Clone, Debug, Default, PartialEq, {serde})]");
    if members.is_empty() {
        return format!("{derive}\npub struct {name} {{}}\n");
    }
    format!("{derive}\n#[serde(rename_all = \"camelCase\")]\npub struct {name} {{\n{}}}\n", indented(members))
}

/// The Rust names of some fields. Of two that want one name, it goes to that which needs no renaming.
pub(super) fn field_names(fields: &[Field], mut scope: Scope) -> Vec<String> {
    let mut names = Vec::from_iter(fields.iter().map(|field| identifier::snake(&field.name)));
    let mut claims = Vec::from_iter(fields.iter().zip(&mut names));
    claims.sort_by_cached_key(|(field, name)| (field.presence == Presence::Flattened, is_renamed(field, name)));
    claims.into_iter().for_each(|(_, name)| *name = scope.claim(&[], name.clone()));
    names
}

fn is_renamed(field: &Field, name: &str) -> bool {
    name.to_lower_camel_case() != field.name
}

pub(super) fn member(field: &Field, name: &str, places: &[&Value], names: &Names) -> String {
    let value = spelled(&field.value, names);
    let mut options = Vec::from_iter(is_renamed(field, name).then(|| format!("rename = {:?}", field.name)));
    let value = match field.presence {
        Presence::Flattened => return format!("#[serde(flatten)]\npub {name}: {value},\n"),
        Presence::Required => value,
        Presence::Optional => {
            if matches!(field.value, Type::Nullable(_)) {
                options.push(r#"default, deserialize_with = "skeg::custom::generated::present""#.into());
            }
            options.push(r#"skip_serializing_if = "Option::is_none""#.into());
            format!("Option<{value}>")
        }
    };
    let attribute = if options.is_empty() { String::new() } else { format!("#[serde({})]\n", options.join(", ")) };
    format!("{}{attribute}pub {name}: {value},\n", docs::of_field(&field.name, places))
}

pub(super) fn spelled(value: &Type, names: &Names) -> String {
    match value {
        Type::Plain(name) => (*name).into(),
        Type::Builtin(id) => builtin::path(*id),
        Type::Own(id) => names.of(*id).into(),
        Type::List(items) => format!("Vec<{}>", spelled(items, names)),
        Type::Map(values) => format!("BTreeMap<String, {}>", spelled(values, names)),
        Type::Nullable(value) => format!("Option<{}>", spelled(value, names)),
    }
}

fn text(name: &str, values: &BTreeSet<Str>) -> String {
    let variants = values.iter().map(|value| Variant { json: value, docs: String::new(), content: String::new() });
    enumeration(name, "PartialEq, Eq, Hash", variants, "String", "A value that the CRD did not list.")
}

fn choice(name: &str, fields: &[Field], places: &[&Value], names: &Names) -> String {
    let variants = fields.iter().map(|field| Variant {
        json: &field.name,
        docs: docs::of_field(&field.name, places),
        content: format!("({})", spelled(&field.value, names)),
    });
    let other = "Anything but exactly one of the fields above.";
    enumeration(name, "PartialEq", variants, "BTreeMap<String, serde_json::Value>", other)
}

struct Variant<'a> {
    json: &'a str,
    docs: String,
    content: String,
}

/// An enum with a last variant for any `other` value. An empty one is its default, since no choice is a safe guess.
fn enumeration<'a>(
    name: &str,
    comparisons: &str,
    variants: impl Iterator<Item = Variant<'a>>,
    other: &str,
    other_docs: &str,
) -> String {
    let (mut scope, mut body) = (Scope::default(), String::new());
    // Capitals sort first, so `Drop` has its name before `drop` asks for it.
    for Variant { json, docs, content } in variants {
        let plain = identifier::camel(json);
        let lowercase = json.bytes().all(|byte| byte.is_ascii_lowercase()).then(|| format!("{plain}Lowercase"));
        let variant = scope.claim(&Vec::from_iter([plain.clone()].into_iter().chain(lowercase)), plain);
        let rename = if variant == json { String::new() } else { format!("#[serde(rename = {json:?})]\n") };
        body += &format!("{docs}{rename}{variant}{content},\n");
    }
    let fallback = scope.claim(&["Other".into()], "Unlisted".into());
    let body =
        indented(&format!("{body}/// {other_docs}\n#[serde(untagged)]\n#[schemars(skip)]\n{fallback}({other}),\n"));
    format!(
        "\
#[derive(Clone, Debug, {comparisons}, {SERDE})]
pub enum {name} {{
{body}}}

impl Default for {name} {{
    fn default() -> Self {{
        Self::{fallback}(Default::default())
    }}
}}
"
    )
}
