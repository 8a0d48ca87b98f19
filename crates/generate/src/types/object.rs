//! The source of the type for whole objects, and of the traits that make it a kind.

use super::names::Names;
use super::shapes::{Field, Object, Presence};
use super::source::indented;
use super::version::Version;
use super::{docs, items};
use crate::identifier::Scope;

/// A field, with its name in Rust.
type Member<'a> = (&'a Field, String);

pub(super) fn definition(name: &str, object: &Object<'_>, names: &Names) -> String {
    let mut scope = Scope::default();
    scope.claim(&[], "metadata".into());
    let members = Vec::from_iter(object.fields.iter().zip(items::field_names(&object.fields, scope)));
    let part = |wanted| object.fields.iter().find(|field| field.name == wanted);
    let parts = [
        Some(declaration(name, &members, object.version, names)),
        part("spec").map(|spec| with_spec(name, spec, names)),
        part("status").map(|status| with_status(name, status, names)),
        Some(resource(name, object.version)),
        Some(serialize(name, &members)),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("\n")
}

fn declaration(name: &str, members: &[Member<'_>], version: &Version, names: &Names) -> String {
    let places = [&version.openapi];
    let mut body = String::from(
        "/// The name, namespace, labels and other metadata.\n#[serde(default)]\npub metadata: meta_v1::ObjectMeta,\n",
    );
    for (field, name) in members {
        if field.presence == Presence::Flattened {
            body += "#[serde(deserialize_with = \"skeg::custom::generated::other_fields\")]\n";
        }
        body += &items::member(field, name, &places, names);
    }
    docs::of_type(&places) + &items::structure(name, "Deserialize", &body)
}

fn with_spec(name: &str, spec: &Field, names: &Names) -> String {
    let (value, is_required) = (items::spelled(&spec.value, names), spec.presence == Presence::Required);
    let initializer = if is_required { "spec" } else { "spec: Some(spec)" };
    let constructor = format!(
        "\
impl {name} {{
    /// An object with only a name and a spec.
    pub fn new(name: &str, spec: {value}) -> Self {{
        let mut object = Self {{ {initializer}, ..Self::default() }};
        object.metadata.name = Some(name.into());
        object
    }}
}}
"
    );
    if !is_required {
        return constructor;
    }
    format!(
        "\
{constructor}
impl skeg::custom::HasSpec for {name} {{
    type Spec = {value};

    fn spec(&self) -> &Self::Spec {{
        &self.spec
    }}

    fn spec_mut(&mut self) -> &mut Self::Spec {{
        &mut self.spec
    }}
}}
"
    )
}

fn with_status(name: &str, status: &Field, names: &Names) -> String {
    let value = items::spelled(&status.value, names);
    format!(
        "\
impl skeg::custom::HasStatus for {name} {{
    type Status = {value};

    fn status(&self) -> Option<&Self::Status> {{
        self.status.as_ref()
    }}

    fn status_mut(&mut self) -> &mut Option<Self::Status> {{
        &mut self.status
    }}
}}
"
    )
}

/// With these two traits a type has `kube-core`'s `Resource`, as the built-in kinds do.
fn resource(name: &str, version: &Version) -> String {
    let Version { group, name: version, kind, plural, is_namespaced, .. } = version;
    let (api_version, scope) = (format!("{group}/{version}"), if *is_namespaced { "Namespace" } else { "Cluster" });
    format!(
        "\
impl k8s_openapi::Resource for {name} {{
    const API_VERSION: &'static str = {api_version:?};
    const GROUP: &'static str = {group:?};
    const KIND: &'static str = {kind:?};
    const VERSION: &'static str = {version:?};
    const URL_PATH_SEGMENT: &'static str = {plural:?};
    type Scope = k8s_openapi::{scope}ResourceScope;
}}

impl k8s_openapi::Metadata for {name} {{
    type Ty = meta_v1::ObjectMeta;

    fn metadata(&self) -> &Self::Ty {{
        &self.metadata
    }}

    fn metadata_mut(&mut self) -> &mut Self::Ty {{
        &mut self.metadata
    }}
}}
"
    )
}

/// Serde cannot derive the `apiVersion` and `kind`, for which the struct has no fields.
fn serialize(name: &str, members: &[Member<'_>]) -> String {
    let entry = |(Field { name: json, presence, .. }, name): &Member<'_>| match presence {
        Presence::Required => format!("map.serialize_entry({json:?}, &self.{name})?;\n"),
        Presence::Optional => {
            format!("if let Some(value) = &self.{name} {{\n    map.serialize_entry({json:?}, value)?;\n}}\n")
        }
        Presence::Flattened => {
            format!("for (name, value) in &self.{name} {{\n    map.serialize_entry(name, value)?;\n}}\n")
        }
    };
    let entries = indented(&indented(&String::from_iter(members.iter().map(entry))));
    format!(
        r#"impl Serialize for {name} {{
    fn serialize<S: serde::Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {{
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("apiVersion", <Self as k8s_openapi::Resource>::API_VERSION)?;
        map.serialize_entry("kind", <Self as k8s_openapi::Resource>::KIND)?;
        map.serialize_entry("metadata", &self.metadata)?;
{entries}        map.end()
    }}
}}
"#
    )
}
