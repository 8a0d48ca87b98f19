//! One kind of a scheme, as the server sees it.

use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::WebhookClientConfig;
use serde::Serialize;
use skeg_core::field::{FieldError, Problem};
use skeg_core::{GroupVersionKind, Status, Value};
use skeg_scheme::{CrdError, Error, Registrable, Scheme};
use skeg_server::{OwnKind, OwnSubresource};

pub(crate) type Validator =
    Arc<dyn Fn(&Scheme, &Value, Option<&Value>) -> Result<Vec<FieldError>, Error> + Send + Sync>;

/// The functions that have been given for a kind.
#[derive(Clone, Default)]
pub(crate) struct Functions {
    pub(crate) validators: Vec<Validator>,
    pub(crate) subresources: Vec<OwnSubresource>,
}

pub(crate) struct Kind {
    scheme: Scheme,
    definition: Value,
    functions: Functions,
}

impl Kind {
    pub(crate) fn new(scheme: &Scheme, hub: &GroupVersionKind, functions: Functions) -> Result<Self, CrdError> {
        // Versions may differ in shape, as with a webhook, but this converts between them itself.
        let mut crd = scheme.crd_of(hub).webhook(WebhookClientConfig::default()).build()?;
        crd.spec.conversion = None;
        Ok(Self { scheme: scheme.clone(), definition: tree(&crd).map_err(CrdError::new)?, functions })
    }

    fn check(&self, object: &Value, old: Option<&Value>) -> Result<Vec<FieldError>, Error> {
        // What one version cannot hold would break every list in that version.
        for version in self.definition.at("spec.versions").items().iter().filter(|it| it["served"].is_true()) {
            let api_version = format!("{}/{}", self.definition.at("spec.group").text(), version["name"].text());
            self.scheme.decode_value(self.scheme.convert_value(object, &api_version)?)?;
        }
        let findings = self.functions.validators.iter().map(|validate| validate(&self.scheme, object, old));
        Ok(findings.collect::<Result<Vec<_>, _>>()?.concat())
    }
}

impl OwnKind for Kind {
    fn definition(&self) -> &Value {
        &self.definition
    }

    fn default(&self, object: &mut Value) {
        if self.scheme.has_defaults(&GroupVersionKind::new(object.api_version(), object.kind()))
            && let Ok(filled) = self.scheme.decode_value(object.clone())
        {
            *object = filled.into_value();
        }
    }

    fn validate(&self, object: &Value, old: Option<&Value>) -> Vec<FieldError> {
        self.check(object, old).unwrap_or_else(|error| match error {
            Error::Invalid { field, problem } => vec![FieldError::new(Problem::Invalid, field, problem)],
            other => vec![FieldError::new(Problem::Invalid, "spec", other.to_string())],
        })
    }

    fn convert(&self, object: &Value, api_version: &str) -> Result<Value, Status> {
        self.scheme.convert_value(object, api_version).map_err(Status::internal)
    }

    fn subresources(&self) -> &[OwnSubresource] {
        &self.functions.subresources
    }
}

/// An object of any version of the kind of `K`.
pub(crate) fn typed<K: Registrable>(scheme: &Scheme, object: &Value) -> Result<K, Error> {
    scheme.decode_value(scheme.convert_value(object, &K::api_version(&()))?)?.deserialize()
}

pub(crate) fn tree(typed: &impl Serialize) -> serde_json::Result<Value> {
    serde_json::to_value(typed).map(Value::from)
}
