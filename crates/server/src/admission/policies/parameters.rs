//! The objects that a binding hands its policy as `params`.

use skeg_core::field::FieldError;
use skeg_core::{Status, Str, User, Value, split_api_version};
use skeg_store::{Page, Record, Scope};

use super::{BINDINGS, POLICIES};
use crate::Result;
use crate::access::{self, Action, ResourceAction};
use crate::admission::Attributes;
use crate::admission::matching::Selector;
use crate::cluster::Cluster;
use crate::registry::{Object, Served};

/// A `paramRef`.
pub(super) struct Reference {
    name: Option<Str>,
    namespace: Option<Str>,
    selector: Selector,
    is_required: bool,
}

/// The resource that a `paramKind` names, if there is a `paramKind`.
pub(super) fn source(cluster: &Cluster, kind: &Value) -> Result<Option<Served>> {
    if kind.is_null() {
        return Ok(None);
    }
    let ((group, version), name) = (split_api_version(kind.api_version()), kind.kind());
    let catalog = cluster.registry.catalog();
    let found =
        catalog.group_version(group, version).and_then(|it| it.resources.iter().find(|it| it.api.gvk.kind == name));
    let missing = || format!("failed to find resource referenced by paramKind: '{group}/{version}, Kind={name}'");
    found.cloned().map(Some).ok_or_else(|| Status::unexplained(missing()))
}

impl Reference {
    pub(super) fn new(reference: &Value) -> Self {
        Self {
            name: reference["name"].as_str().map(Str::from),
            namespace: reference["namespace"].as_str().map(Str::from),
            selector: Selector::new(&reference["selector"]),
            is_required: reference["parameterNotFoundAction"] != "Allow",
        }
    }

    pub(super) async fn resolve(&self, source: &Served, attributes: &Attributes<'_>) -> Result<Vec<Value>> {
        let namespace = self.namespace(source, attributes).map_err(Status::unexplained)?;
        let (scope, selector) =
            (Scope { name: self.name.clone(), ..source.collection.scope(namespace) }, self.selector.get()?);
        let is_selected = |record: &Record| selector.matches(|key| source.peek(record.bytes()).label(key));
        let listing = attributes.cluster.store.list(&scope, Page::default(), is_selected).map_err(Status::internal)?;
        if listing.records.is_empty() && self.is_required {
            return Err(Status::unexplained("no params found for policy binding with `Deny` parameterNotFoundAction"));
        }
        source.read_all(&Vec::from_iter(listing.records.into_iter().map(Object::from))).await
    }

    fn namespace<'a>(&'a self, source: &Served, attributes: &'a Attributes<'_>) -> Result<&'a str, &'static str> {
        match (source.api.namespaced, self.namespace.as_deref(), attributes.stated_namespace()) {
            (false, None, _) => Ok(""),
            (false, Some(_), _) => Err("paramRef.namespace must not be provided for a cluster-scoped `paramKind`"),
            (true, None, "") => {
                Err("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
            }
            (true, Some(namespace), _) | (true, None, namespace) => Ok(namespace),
        }
    }
}

/// A policy's messages can quote its parameters, so whoever chooses those must be allowed to read them.
pub(crate) fn check_parameter_access(
    cluster: &Cluster,
    served: &Served,
    user: &User,
    object: &Value,
    old: &Value,
) -> Option<FieldError> {
    let is_new = |path| object.at(path) != old.at(path);
    // What cannot be resolved now may become anything later.
    let may_get = |kind: Option<&Value>, namespace, name| {
        let source = kind.and_then(|kind| source(cluster, kind).ok().flatten());
        let group = kind.map_or("*", |kind| split_api_version(kind.api_version()).0);
        let resource = source.as_ref().map_or("*", |source| &source.api.plural);
        let action = ResourceAction { verb: "get", group, resource, subresource: "", namespace, name };
        access::allows(cluster, user, &Action::Resource(action))
    };
    let (path, refusal) = if served.is(POLICIES) && is_new("spec.paramKind") {
        let kind = object["spec"].get("paramKind").filter(|kind| !may_get(Some(kind), "*", "*"))?;
        let kind = format!("kind={}, apiVersion={}", kind.kind(), kind.api_version());
        ("spec.paramKind", format!("must have \"get\" permission on all objects of the referenced paramKind ({kind})"))
    } else if served.is(BINDINGS) && (is_new("spec.paramRef") || is_new("spec.policyName")) {
        let (reference, policies) = (object["spec"].get("paramRef")?, cluster.registry.known(POLICIES));
        let policy = cluster.store.get(&policies.collection.key("", object.at("spec.policyName").text()));
        let kind = policy.and_then(|policy| policies.peek(policy.bytes()).member("spec.paramKind"));
        if may_get(kind.as_ref(), reference["namespace"].text(), reference["name"].text()) {
            return None;
        }
        ("spec.paramRef", "does not have \"get\" permission on the object referenced by paramRef".into())
    } else {
        return None;
    };
    Some(FieldError::forbidden(path, format!("user {:?} {refusal}", user.name)))
}
