//! One version of a CRD, checked as far as its types depend on it.

use std::fmt::Display;

use skeg_codec::{MAX_TYPED_DEPTH, ManifestError, Origin};
use skeg_core::field::Path;
use skeg_core::{Str, Value};

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];

#[derive(Debug, PartialEq)]
pub(super) struct Version {
    pub(super) group: Str,
    pub(super) name: Str,
    pub(super) kind: Str,
    pub(super) plural: Str,
    pub(super) is_namespaced: bool,
    pub(super) openapi: Value,
}

impl Version {
    pub(super) fn all(mut crd: Value, origin: &Origin) -> Result<Vec<Self>, ManifestError> {
        if crd.api_version() != "apiextensions.k8s.io/v1" {
            return Err(origin.error("apiVersion", "must be apiextensions.k8s.io/v1"));
        }
        let text = |value: &Value, field: &str| match value.text() {
            "" => Err(origin.error(field, "Required value: must be a string")),
            text => Ok(Str::from(text)),
        };
        let own = |field| text(crd.at(field), field);
        let (group, kind, plural) = (own("spec.group")?, own("spec.names.kind")?, own("spec.names.plural")?);
        let is_namespaced = match crd.at("spec.scope").text() {
            "Namespaced" => true,
            "Cluster" => false,
            _ => return Err(origin.error("spec.scope", "must be Namespaced or Cluster")),
        };
        if crd.at("spec.versions").items().is_empty() {
            return Err(origin.error("spec.versions", "Required value: must be a list of at least one version"));
        }
        let read = |(index, version): (usize, &mut Value)| {
            let name = text(&version["name"], &format!("spec.versions[{index}].name"))?;
            let openapi = version.remove("schema.openAPIV3Schema").unwrap_or_default();
            let field = format!("spec.versions[{index}].schema.openAPIV3Schema");
            check(&openapi, 0, &Path::Root.field(&field), origin)?;
            if !matches!(openapi["type"].text(), "object" | "") {
                return Err(origin.error(&format!("{field}.type"), "must be object"));
            }
            Ok(Self { group: group.clone(), name, kind: kind.clone(), plural: plural.clone(), is_namespaced, openapi })
        };
        crd.each_mut("spec.versions").enumerate().map(read).collect()
    }
}

/// Refuses a schema that does not give the type of each value, as a server does.
fn check(node: &Value, depth: usize, at: &Path<'_>, origin: &Origin) -> Result<(), ManifestError> {
    let refuse = |at: &Path<'_>, problem: &dyn Display| Err(origin.error(&at.to_string(), problem));
    let may_be_untyped =
        node["x-kubernetes-int-or-string"].is_true() || node["x-kubernetes-preserve-unknown-fields"].is_true();
    if node.as_map().is_none() {
        return refuse(at, &format_args!("expected a schema, found {}", node.type_name()));
    } else if depth > MAX_TYPED_DEPTH {
        return refuse(at, &format_args!("maps and lists may nest at most {MAX_TYPED_DEPTH} deep in a Rust type"));
    } else if node.get("$ref").is_some() {
        return refuse(&at.field("$ref"), &"a CRD cannot have references");
    } else if !(TYPES.contains(&node["type"].text()) || may_be_untyped && node["type"].is_zero()) {
        return refuse(&at.field("type"), &format_args!("must be one of {}", TYPES.join(", ")));
    } else if node["properties"].as_map().is_none() && !node["properties"].is_null() {
        return refuse(&at.field("properties"), &"must be a map of schemas");
    }
    if let Some(keyword) =
        ["enum", "required"].into_iter().find(|it| node[it].as_list().is_none() && !node[it].is_null())
    {
        return refuse(&at.field(keyword), &"must be a list");
    }
    for (name, property) in node["properties"].members() {
        check(property, depth + 1, &at.field("properties").field(name), origin)?;
    }
    if node["type"] == "array" || !node["items"].is_null() {
        check(&node["items"], depth + 1, &at.field("items"), origin)?;
    }
    match &node["additionalProperties"] {
        Value::Null | Value::Bool(_) => Ok(()),
        values => check(values, depth + 1, &at.field("additionalProperties"), origin),
    }
}
