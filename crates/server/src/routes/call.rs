use std::sync::Arc;

use skeg_core::{User, Value, value};

use super::no_such_resource;
use crate::Result;
use crate::admission::{self, Attributes, Caller, Operation};
use crate::cluster::Cluster;
use crate::registry::Served;
use crate::reply::Reply;
use crate::request::{Request, Target, WriteOptions};
use crate::write::{Form, match_namespace};

/// A request for a resource that is served, with a verb that the resource has.
pub(crate) struct Call<'a> {
    pub(crate) cluster: &'a Arc<Cluster>,
    pub(crate) request: &'a Request,
    pub(crate) user: &'a User,
    pub(crate) served: &'a Served,
    pub(crate) target: Target<'a>,
}

impl Call<'_> {
    pub(crate) fn caller(&self) -> Caller<'_> {
        Caller { user: self.user, request: Some(self.request) }
    }

    /// Puts a body that is acted on rather than stored through admission, as a create.
    pub(crate) async fn admit(&self, body: &mut Value, dry_run: bool) -> Result<()> {
        let Self { cluster, served, ref target, .. } = *self;
        let attributes = Attributes {
            cluster,
            served,
            subresource: target.subresource,
            namespace: target.namespace,
            name: if target.name.is_empty() { body.name() } else { target.name }.into(),
            operation: Operation::Create,
            old: &Value::Null,
            dry_run,
            caller: self.caller(),
        };
        admission::admit(&attributes, body).await.map(drop)
    }

    /// Reads a body of a built-in type that is acted on rather than stored, such as an Eviction.
    pub(crate) fn transient_body(&self, api_version: &str, kind: &str) -> Result<(Value, WriteOptions)> {
        let Self { request, target, .. } = self;
        let options = WriteOptions::of(request, "CreateOptions", false)?;
        let schema = skeg_schema::builtin::kind(api_version, kind).ok_or_else(no_such_resource)?;
        let form = Form::transient(api_version, kind, &schema);
        let format = request.format(|_| true)?;
        let mut body = form.decode(&request.body, format, options.validation, Some(&request.warnings))?;
        match_namespace(target.namespace, &mut body)?;
        Ok((body, options))
    }

    /// The answer to an action that leaves no object to show.
    pub(crate) fn done(&self) -> Reply {
        let status = value!({"apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Success", "code": 201});
        Reply::status(&status, self.request).with_code(201)
    }
}
