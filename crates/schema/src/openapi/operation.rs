//! What one method of one URL takes and answers.

use skeg_core::{Map, Value, map};

use super::definitions::{self, Definition};
use super::paths::{Route, Target};
use super::{Dialect, gvk_extension, present};
use crate::builtin;

const OBJECT_TYPES: [&str; 3] = ["application/json", "application/yaml", "application/vnd.kubernetes.protobuf"];
const STREAM_TYPES: [&str; 2] = ["application/json;stream=watch", "application/vnd.kubernetes.protobuf;stream=watch"];
const PATCH_TYPES: [&str; 4] = [
    "application/json-patch+json",
    "application/merge-patch+json",
    "application/strategic-merge-patch+json",
    "application/apply-patch+yaml",
];

/// The members of option types that cannot be given in a query, or that only an alpha feature acts on.
const NOT_IN_QUERY: [&str; 4] =
    ["apiVersion", "kind", "preconditions", "ignoreStoreReadErrorWithClusterBreakingPotential"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Get,
    List,
    Watch,
    WatchList,
    Create,
    Update,
    Patch,
    Delete,
    DeleteCollection,
}

/// The ways in which an action is named.
struct Words {
    verb: &'static str,
    method: &'static str,
    extension: &'static str,
    in_id: &'static str,
}

impl Action {
    fn words(self) -> Words {
        let (verb, method, extension, in_id) = match self {
            Self::Get => ("get", "get", "get", "read"),
            Self::List => ("list", "get", "list", "list"),
            Self::Watch => ("watch", "get", "watch", "watch"),
            Self::WatchList => ("watch", "get", "watchlist", "watch"),
            Self::Create => ("create", "post", "post", "create"),
            Self::Update => ("update", "put", "put", "replace"),
            Self::Patch => ("patch", "patch", "patch", "patch"),
            Self::Delete => ("delete", "delete", "delete", "delete"),
            Self::DeleteCollection => ("deletecollection", "delete", "deletecollection", "delete"),
        };
        Words { verb, method, extension, in_id }
    }

    /// Its name in discovery.
    pub(super) fn verb(self) -> &'static str {
        self.words().verb
    }

    pub(super) fn method(self) -> &'static str {
        self.words().method
    }

    /// What it takes, or for a watch gives, in place of an object.
    pub(super) fn meta_type(self) -> Option<Definition> {
        match self {
            Self::Watch | Self::WatchList => Some(Definition::meta("WatchEvent")),
            Self::Patch => Some(Definition::PATCH),
            Self::Delete | Self::DeleteCollection => Some(Definition::meta("DeleteOptions")),
            Self::Get | Self::List | Self::Create | Self::Update => None,
        }
    }

    /// The types whose members are its query parameters.
    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Get => &[],
            Self::List | Self::Watch | Self::WatchList => &["meta.v1.ListOptions"],
            Self::Create => &["meta.v1.CreateOptions"],
            Self::Update => &["meta.v1.UpdateOptions"],
            Self::Patch => &["meta.v1.PatchOptions"],
            Self::Delete => &["meta.v1.DeleteOptions"],
            Self::DeleteCollection => &["meta.v1.ListOptions", "meta.v1.DeleteOptions"],
        }
    }

    fn successes(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Create => &[("200", "OK"), ("201", "Created"), ("202", "Accepted")],
            Self::Update | Self::Patch => &[("200", "OK"), ("201", "Created")],
            Self::Delete => &[("200", "OK"), ("202", "Accepted")],
            _ => &[("200", "OK")],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Path,
    Query,
}

pub(super) fn parameter(name: &str, place: Place, type_name: &str, dialect: Dialect) -> Value {
    let mut parameter = match dialect {
        Dialect::V2 => map!("type": type_name, "uniqueItems": true),
        Dialect::V3 => map!("schema": map!("type": type_name, "uniqueItems": true)),
    };
    parameter.set("name", name);
    parameter.set("in", if place == Place::Path { "path" } else { "query" });
    parameter.set("required", (place == Place::Path).then_some(true));
    parameter
}

pub(super) struct Operation<'a> {
    pub(super) route: Route<'a>,
    pub(super) action: Action,
    pub(super) dialect: Dialect,
}

impl Operation<'_> {
    pub(super) fn describe(&self) -> Value {
        let gvk = if self.is_custom() { &self.route.resource.api.gvk } else { self.route.gvk() };
        let mut operation = map!(
            "tags": vec![format!("{}_{}", self.group_word(), self.route.resource.api.gvk.version)],
            "operationId": self.id(),
            "responses": self.responses(),
            "x-kubernetes-action": self.action.words().extension,
            "x-kubernetes-group-version-kind": gvk_extension(gvk),
        );
        let mut parameters = self.query();
        let (body, required) = (self.body(), (self.action.method() != "delete").then_some(true));
        if self.dialect == Dialect::V2 {
            operation.set("consumes", self.consumes());
            operation.set("produces", self.produces());
            operation.set("schemes", vec!["https"]);
            if let Some(schema) = body {
                parameters.insert(0, map!("name": "body", "in": "body", "schema": schema));
                parameters[0].set("required", required);
            }
        } else if let Some(schema) = body {
            let members = [("content", content(&self.consumes(), &schema)), ("required", required.into())];
            operation.set("requestBody", present(members));
        }
        operation.set("parameters", Some(parameters).filter(|parameters| !parameters.is_empty()));
        operation
    }

    fn is_custom(&self) -> bool {
        self.route.resource.custom.is_some()
    }

    /// Such as `rbacAuthorization`.
    fn group_word(&self) -> String {
        let group = self.route.resource.api.gvk.group.as_str();
        let group = if self.is_custom() { group } else { group.trim_end_matches(".k8s.io") };
        let mut labels = group.split(['.', '-']).filter(|label| !label.is_empty());
        labels.next().unwrap_or("core").to_owned() + &labels.map(capitalized).collect::<String>()
    }

    /// Such as `readAppsV1NamespacedDeploymentScale`, from which generated clients name their methods.
    fn id(&self) -> String {
        let gvk = &self.route.resource.api.gvk;
        let word_if = |condition, word| if condition { word } else { "" };
        let ending = match self.route.target {
            Target::AllNamespaces => "ForAllNamespaces",
            Target::Subresource(subresource) => &subresource.name,
            Target::Collection | Target::Object => "",
        };
        let words = [
            &self.group_word(),
            gvk.version.as_str(),
            word_if(self.action == Action::DeleteCollection, "Collection"),
            word_if(self.route.in_namespace(), "Namespaced"),
            &gvk.kind,
            word_if(self.action == Action::WatchList, "List"),
            ending,
        ];
        self.action.words().in_id.to_owned() + &words.map(capitalized).concat()
    }

    fn query(&self) -> Vec<Value> {
        let mut members: Vec<_> = self.action.options().iter().flat_map(|id| builtin::listed(id).members()).collect();
        let watches = |name| self.action == Action::DeleteCollection && matches!(name, "watch" | "allowWatchBookmarks");
        members.retain(|member| !NOT_IN_QUERY.contains(&member.name) && !watches(member.name));
        members.sort_by_key(|member| member.name);
        let typed = members.iter().filter_map(|member| Some((member.name, definitions::plain(member.value)?.0)));
        typed.map(|(name, type_name)| parameter(name, Place::Query, type_name, self.dialect)).collect()
    }

    fn object(&self) -> String {
        self.action.meta_type().map_or_else(|| self.route.schema_name(&self.route.gvk().kind), Definition::name)
    }

    fn body(&self) -> Option<Value> {
        (self.action.method() != "get").then(|| self.dialect.reference(&self.object()))
    }

    fn responses(&self) -> Map {
        let schema = self.dialect.reference(&match self.action {
            Action::List => self.route.schema_name(&self.route.resource.api.list_kind),
            Action::Watch | Action::WatchList => self.object(),
            Action::Delete | Action::DeleteCollection => Definition::meta("Status").name(),
            _ => self.route.schema_name(&self.route.gvk().kind),
        });
        let success = |&(code, description)| match self.dialect {
            Dialect::V2 => (code, map!("description": description, "schema": &schema)),
            Dialect::V3 => (code, map!("description": description, "content": content(&self.produces(), &schema))),
        };
        self.action.successes().iter().map(success).chain([("401", map!("description": "Unauthorized"))]).collect()
    }

    fn consumes(&self) -> Vec<&'static str> {
        let applies = |media_type: &&str| !self.is_custom() || !media_type.contains("strategic");
        match self.action {
            Action::Patch => PATCH_TYPES.into_iter().filter(applies).collect(),
            _ if self.is_custom() => self.produces(),
            _ => vec!["*/*"],
        }
    }

    fn produces(&self) -> Vec<&'static str> {
        match self.action {
            _ if self.is_custom() => OBJECT_TYPES[..2].to_vec(),
            Action::List | Action::Watch | Action::WatchList => [&OBJECT_TYPES[..], &STREAM_TYPES].concat(),
            _ => OBJECT_TYPES.to_vec(),
        }
    }
}

fn content(media_types: &[&str], schema: &Value) -> Value {
    Value::Map(media_types.iter().map(|media_type| (*media_type, map!("schema": schema))).collect())
}

fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
