//! The OpenAPI documents that describe resources to clients such as kubectl.

mod custom;
mod definitions;
mod descriptions;
mod gnostic;
mod operation;
mod paths;

use std::collections::BTreeMap;

use skeg_core::{Map, Value, map, value};

use crate::ApiResource;

/// A resource to describe.
#[derive(Clone, Copy, Debug)]
pub struct Published<'a> {
    /// Its names, verbs and subresources.
    pub api: &'a ApiResource,
    /// The `openAPIV3Schema` of a CRD's version. A built-in resource has none.
    pub custom: Option<&'a Value>,
}

/// The OpenAPI 3.0 document of one group version, as JSON.
pub fn v3(resources: &[Published<'_>]) -> Vec<u8> {
    let mut json = format!(r#"{{"openapi":"3.0.0","info":{},"paths":"#, info()).into_bytes();
    write_members(paths::all(resources, Dialect::V3), &mut json);
    json.extend(br#","components":{"schemas":"#);
    write_members(schemas(resources, Dialect::V3), &mut json);
    json.extend(format!(r#","securitySchemes":{{"{BEARER}":{}}}}}}}"#, bearer()).bytes());
    json
}

/// The Swagger 2.0 document, as JSON.
pub fn v2(resources: &[Published<'_>]) -> Vec<u8> {
    let mut json = format!(r#"{{"swagger":"2.0","info":{},"paths":"#, info()).into_bytes();
    write_members(paths::all(resources, Dialect::V2), &mut json);
    json.extend(br#","definitions":"#);
    write_members(schemas(resources, Dialect::V2), &mut json);
    json.extend(
        format!(r#","securityDefinitions":{{"{BEARER}":{}}},"security":[{{"{BEARER}":[]}}]}}"#, bearer()).bytes(),
    );
    json
}

/// The Swagger 2.0 document, in the protobuf form that client-go asks for.
pub fn v2_protobuf(resources: &[Published<'_>]) -> Vec<u8> {
    gnostic::document(paths::all(resources, Dialect::V2), schemas(resources, Dialect::V2))
}

/// The name of the one security scheme.
const BEARER: &str = "BearerToken";

fn bearer() -> Value {
    value!({"type": "apiKey", "name": "authorization", "in": "header"})
}

fn info() -> Value {
    value!({"title": "Kubernetes", "version": "1.34"})
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    V2,
    V3,
}

impl Dialect {
    fn reference(self, name: &str) -> Value {
        let section = if self == Self::V2 { "#/definitions/" } else { "#/components/schemas/" };
        map!("$ref": [section, name].concat())
    }

    /// A reference that other keywords can join. In version 3 they would be ignored beside `$ref`.
    fn open_reference(self, name: &str) -> Value {
        if self == Self::V2 { self.reference(name) } else { map!("allOf": vec![self.reference(name)]) }
    }
}

/// The schemas are built one at a time, so that only their encoded form adds up in memory.
fn schemas<'a>(resources: &[Published<'a>], dialect: Dialect) -> impl Iterator<Item = (String, Value)> + use<'a> {
    let built_in = definitions::reachable(resources.iter().flat_map(paths::builtin_types));
    let mut custom = BTreeMap::new();
    for resource in resources {
        let Some(schema) = resource.custom else { continue };
        custom.insert(custom::name(resource.api, &resource.api.gvk.kind), (resource.api, Some(schema)));
        custom.insert(custom::name(resource.api, &resource.api.list_kind), (resource.api, None));
    }
    custom.retain(|name, _| !built_in.contains_key(name));
    let custom = custom.into_iter().map(move |(name, (api, schema))| {
        (name, schema.map_or_else(|| custom::list(api, dialect), |schema| custom::object(api, schema, dialect)))
    });
    custom.chain(built_in.into_iter().map(move |(name, definition)| (name, definition.schema(dialect))))
}

fn write_members(members: impl Iterator<Item = (String, Value)>, json: &mut Vec<u8>) {
    serde::Serializer::collect_map(&mut serde_json::Serializer::new(json), members)
        .expect("values with text keys can be written to memory");
}

fn gvk_extension(gvk: &skeg_core::GroupVersionKind) -> Value {
    map!("group": &gvk.group, "version": &gvk.version, "kind": &gvk.kind)
}

/// The members that are not null.
fn present<'a>(members: impl IntoIterator<Item = (&'a str, Value)>) -> Map {
    members.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
