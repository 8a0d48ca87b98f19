//! Which operations each URL of a resource offers.

use skeg_core::{GroupVersionKind, Map, Value};

use super::definitions::Definition;
use super::operation::{Action, Operation, Place, parameter};
use super::{Dialect, Published, custom};
use crate::{Subresource, builtin};

/// The path items of all resources.
pub(super) fn all(resources: &[Published<'_>], dialect: Dialect) -> impl Iterator<Item = (String, Value)> {
    resources.iter().flat_map(routes).filter_map(move |route| route.item(dialect))
}

/// The built-in types that a resource's operations and schemas refer to.
pub(super) fn builtin_types(resource: &Published<'_>) -> impl Iterator<Item = Definition> + use<> {
    let api = resource.api;
    let mut types = Vec::new();
    for route in routes(resource) {
        for action in route.actions() {
            let kind = if action == Action::List { &api.list_kind } else { &route.gvk().kind };
            types.extend(route.builtin_type(kind).into_iter().chain(action.meta_type()));
            types.extend((action.method() == "delete").then(|| Definition::meta("Status")));
        }
    }
    types.extend(resource.custom.iter().flat_map(|_| ["ObjectMeta", "ListMeta"].map(Definition::meta)));
    types.into_iter()
}

/// One URL.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub(super) resource: Published<'a>,
    pub(super) target: Target<'a>,
    /// Whether it is under `/watch/`, the older way to ask for a watch.
    watch: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    AllNamespaces,
    Collection,
    Object,
    Subresource(&'a Subresource),
}

fn routes<'a>(&resource: &Published<'a>) -> impl Iterator<Item = Route<'a>> + use<'a> {
    let all_namespaces = resource.api.namespaced.then_some(Target::AllNamespaces);
    let targets = [Target::Collection, Target::Object].into_iter().chain(all_namespaces);
    let watches = targets.clone().filter(move |_| resource.custom.is_none());
    let subresources = resource.api.subresources.iter().filter(|subresource| !needs_kubelet(subresource));
    let plain = targets.chain(subresources.map(Target::Subresource)).map(|target| (target, false));
    plain.chain(watches.map(|target| (target, true))).map(move |(target, watch)| Route { resource, target, watch })
}

/// These carry streams from a node rather than objects, and there is no node to get them from.
fn needs_kubelet(subresource: &Subresource) -> bool {
    matches!(subresource.name.as_str(), "attach" | "exec" | "log" | "portforward" | "proxy")
}

impl<'a> Route<'a> {
    fn actions(self) -> impl Iterator<Item = Action> {
        use Action::{Create, Delete, DeleteCollection, Get, List, Patch, Update, Watch, WatchList};
        let (verbs, actions): (_, &[Action]) = match (self.target, self.watch) {
            (Target::Subresource(subresource), _) => (&subresource.verbs, &[Get, Create, Update, Patch]),
            (Target::Object, true) => (&self.resource.api.verbs, &[Watch]),
            (Target::Object, false) => (&self.resource.api.verbs, &[Get, Update, Delete, Patch]),
            (_, true) => (&self.resource.api.verbs, &[WatchList]),
            (Target::Collection, false) => (&self.resource.api.verbs, &[List, Create, DeleteCollection]),
            (Target::AllNamespaces, false) => (&self.resource.api.verbs, &[List]),
        };
        actions.iter().copied().filter(|action| verbs.contains(&action.verb()))
    }

    pub(super) fn gvk(self) -> &'a GroupVersionKind {
        if let Target::Subresource(subresource) = self.target { &subresource.gvk } else { &self.resource.api.gvk }
    }

    pub(super) fn in_namespace(self) -> bool {
        self.resource.api.namespaced && !matches!(self.target, Target::AllNamespaces)
    }

    fn builtin_type(self, kind: &str) -> Option<Definition> {
        let is_custom = self.resource.custom.is_some() && self.gvk().group == self.resource.api.gvk.group;
        builtin::Releases::Served.kind(&self.gvk().api_version(), kind).filter(|_| !is_custom).map(Definition::Struct)
    }

    /// The name of the schema of a kind in this route's group version.
    pub(super) fn schema_name(self, kind: &str) -> String {
        self.builtin_type(kind).map_or_else(|| custom::name(self.resource.api, kind), Definition::name)
    }

    fn url(self) -> String {
        let api = self.resource.api;
        let root = if api.gvk.group.is_empty() { "api" } else { "apis" };
        let watch = if self.watch { "/watch" } else { "" };
        let namespace = if self.in_namespace() { "/namespaces/{namespace}" } else { "" };
        let collection = format!("/{root}/{}{watch}{namespace}/{}", api.gvk.api_version(), api.plural);
        match self.target {
            Target::AllNamespaces | Target::Collection => collection,
            Target::Object => collection + "/{name}",
            Target::Subresource(subresource) => collection + "/{name}/" + &subresource.name,
        }
    }

    fn item(self, dialect: Dialect) -> Option<(String, Value)> {
        let describe = |action: Action| (action.method(), Operation { route: self, action, dialect }.describe());
        let mut item = Some(self.actions().map(describe).collect::<Map>()).filter(|item| !item.is_empty())?;
        let url = self.url();
        let variables = url.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
        let parameters = variables.map(|name| (name, Place::Path)).chain([("pretty", Place::Query)]);
        item.insert(
            "parameters",
            Value::from_iter(parameters.map(|(name, at)| parameter(name, at, "string", dialect))),
        );
        Some((url, item.into()))
    }
}
