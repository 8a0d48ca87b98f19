//! A request as a webhook or a policy sees it: in the version that its rules name.

use std::borrow::Cow;

use skeg_core::{GroupVersionKind, Status, Value, map};

use super::{Attributes, Operation};
use crate::registry::Served;
use crate::request::WriteOptions;
use crate::{Result, access};

pub(super) struct View<'a> {
    pub(super) attributes: &'a Attributes<'a>,
    version: Served,
    pub(super) object: Cow<'a, Value>,
    pub(super) old: Cow<'a, Value>,
    /// The AdmissionRequest, but for its uid and its objects.
    pub(super) request: Value,
}

impl<'a> View<'a> {
    pub(super) async fn new(attributes: &'a Attributes<'a>, object: &'a Value, version: Served) -> Result<Self> {
        Ok(Self {
            attributes,
            object: convert(attributes, Cow::Borrowed(object), &version).await?,
            old: convert(attributes, Cow::Borrowed(attributes.old), &version).await?,
            request: describe(attributes, &version),
            version,
        })
    }

    /// Prunes and defaults an edited copy of the object, and returns it in the request's version.
    pub(super) async fn accept(&self, mut edited: Value) -> Result<Value> {
        let (api_version, kind) = (self.object.api_version(), self.object.kind());
        edited.set_default("apiVersion", api_version);
        edited.set_default("kind", kind);
        if edited.api_version() != api_version || edited.kind() != kind {
            return Err(Status::unexplained(format!(
                "a webhook's patch must leave the object a {kind} of {api_version}"
            )));
        }
        if has_own_kind(self.attributes) {
            skeg_schema::conform(&mut edited, &self.version.schema).map_err(Status::internal)?;
            self.version.rules.default(&mut edited);
        } else if let Some(schema) = skeg_schema::builtin::kind(api_version, kind) {
            skeg_schema::conform(&mut edited, &schema).map_err(Status::internal)?;
        }
        convert(self.attributes, Cow::Owned(edited), self.attributes.served).await.map(Cow::into_owned)
    }
}

/// The type that is sent to `served`, or to its subresource.
fn kind<'a>(served: &'a Served, subresource: &str) -> &'a GroupVersionKind {
    served.api.subresources.iter().find(|it| it.name == subresource).map_or(&served.api.gvk, |it| &it.gvk)
}

/// A Scale or an Eviction is the same in every version of its parent.
fn has_own_kind(attributes: &Attributes<'_>) -> bool {
    *kind(attributes.served, attributes.subresource) == attributes.served.api.gvk
}

async fn convert<'a>(attributes: &Attributes<'_>, object: Cow<'a, Value>, to: &Served) -> Result<Cow<'a, Value>> {
    if object.is_null() || object.api_version() == to.api_version() || !has_own_kind(attributes) {
        return Ok(object);
    }
    let mut converted = Box::pin(to.collection.convert(vec![object.into_owned()], to.api_version())).await?;
    Ok(Cow::Owned(converted.pop().unwrap_or_default()))
}

fn describe(attributes: &Attributes<'_>, version: &Served) -> Value {
    let Attributes { served, subresource, .. } = *attributes;
    let kind_of = |served| {
        let GroupVersionKind { group, version, kind } = kind(served, subresource);
        map! {"group": group, "kind": kind, "version": version}
    };
    let resource_of = |served: &Served| {
        map! {"group": &served.api.gvk.group, "resource": &served.api.plural, "version": &served.api.gvk.version}
    };
    let mut request = map! {
        "dryRun": attributes.dry_run,
        "kind": kind_of(version),
        "name": &attributes.name,
        "namespace": attributes.stated_namespace(),
        "operation": attributes.operation.name(),
        "options": options(attributes),
        "requestKind": kind_of(served),
        "requestResource": resource_of(served),
        "requestSubResource": subresource,
        "resource": resource_of(version),
        "subResource": subresource,
        "userInfo": access::user_info(attributes.caller.user),
    };
    request.make_map().retain(|_, value| *value != "");
    request
}

fn options(attributes: &Attributes<'_>) -> Value {
    let sent = || attributes.caller.request.map(WriteOptions::as_sent).unwrap_or_default();
    let (mut options, kind) = match attributes.operation {
        Operation::Create => (sent(), "CreateOptions"),
        Operation::Update => (sent(), "UpdateOptions"),
        Operation::Delete(options) => (options.to_value(), "DeleteOptions"),
    };
    options.set("apiVersion", "meta.k8s.io/v1");
    options.set("dryRun", attributes.dry_run.then(|| vec![Value::from("All")]));
    options.set("kind", kind);
    options
}
