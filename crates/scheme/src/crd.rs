//! One CRD for all versions of a kind.

use std::fmt::Display;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, CustomResourceDefinition, CustomResourceDefinitionVersion, ServiceReference,
    WebhookClientConfig, WebhookConversion,
};
use skeg_core::field::Path;
use skeg_core::{GroupVersionKind, Str, Value};

use crate::registration::Registration;
use crate::{Registrable, Scheme, tree};

/// A kind that a CRD defines. `#[derive(CustomResource)]` gives it, and the types of kube-derive have it already.
pub trait CustomResource: Registrable {
    /// The CRD with this version alone. [`Scheme::crd`] gives the one with all versions.
    fn crd() -> Result<CustomResourceDefinition, CrdError>;
}

impl<K: Registrable + kube_core::CustomResourceExt> CustomResource for K {
    fn crd() -> Result<CustomResourceDefinition, CrdError> {
        Ok(<K as kube_core::CustomResourceExt>::crd())
    }
}

/// Why Rust types do not make a valid CRD.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct CrdError(String);

impl CrdError {
    /// An error that says what is wrong, and where.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string())
    }
}

/// The choices in making one CRD from all versions of a kind. It comes from [`Scheme::crd`].
#[derive(Clone, Debug)]
#[must_use]
pub struct CrdBuilder {
    scheme: Scheme,
    gvk: GroupVersionKind,
    storage: Option<Str>,
    webhook: Option<WebhookClientConfig>,
}

impl Scheme {
    /// Begins the CRD of the kind that `K` is any version of.
    pub fn crd<K: CustomResource>(&self) -> CrdBuilder {
        self.crd_of(&K::gvk())
    }

    /// Like [`crd`](Self::crd), for one of [`kinds`](Self::kinds).
    pub fn crd_of(&self, gvk: &GroupVersionKind) -> CrdBuilder {
        CrdBuilder { scheme: self.clone(), gvk: gvk.clone(), storage: None, webhook: None }
    }
}

impl CrdBuilder {
    /// Stores objects in this version, such as `v1`, instead of the hub.
    pub fn storage(self, version: &str) -> Self {
        Self { storage: Some(version.into()), ..self }
    }

    /// Names the webhook that converts between versions.
    pub fn webhook(self, client_config: WebhookClientConfig) -> Self {
        Self { webhook: Some(client_config), ..self }
    }

    /// Names a webhook behind port 443 of a Service. Its `caBundle` is left for whatever issues its certificate.
    pub fn webhook_service(self, namespace: &str, name: &str, path: &str) -> Self {
        let service =
            ServiceReference { namespace: namespace.into(), name: name.into(), path: Some(path.into()), port: None };
        self.webhook(WebhookClientConfig { service: Some(service), ..WebhookClientConfig::default() })
    }

    /// The hub's CRD, with every version by priority.
    ///
    /// Without a webhook a server only changes `apiVersion` and prunes, so versions of different shapes are refused.
    pub fn build(self) -> Result<CustomResourceDefinition, CrdError> {
        let GroupVersionKind { group, kind, .. } = &self.gvk;
        let refuse = |problem: String| CrdError(format!("{kind}.{group}: {problem}"));
        let hub = self.scheme.siblings(group, kind).find(|entry| entry.is_hub());
        let hub = hub.ok_or_else(|| refuse("no version is registered with `hub`".into()))?;
        let (mut crd, hub_version) = definition(hub)?;
        let storage = self.storage.as_ref().unwrap_or(&hub.gvk.version);
        for entry in self.scheme.siblings(group, kind) {
            let (other, mut version) = definition(entry)?;
            let pair = format!("{} and {}", version.name, hub_version.name);
            if (&other.spec.scope, &other.spec.names.plural) != (&crd.spec.scope, &crd.spec.names.plural) {
                return Err(refuse(format!("{pair} must have the same scope and plural")));
            }
            if self.webhook.is_none()
                && let Some(field) = difference(&openapi(&version)?, &openapi(&hub_version)?, &Path::Root)
            {
                let advice = "a server would lose data between them: name a conversion webhook, or leave one out";
                return Err(refuse(format!("{pair} differ at {field}, and {advice}")));
            }
            version.storage = version.name == *storage;
            crd.spec.versions.push(version);
        }
        if !crd.spec.versions.iter().any(|version| version.storage) {
            return Err(refuse(format!("the storage version {storage} is not registered")));
        }
        crd.spec.conversion = self.webhook.map(|client_config| CustomResourceConversion {
            strategy: "Webhook".into(),
            webhook: Some(WebhookConversion {
                client_config: Some(client_config),
                conversion_review_versions: vec!["v1".into()],
            }),
        });
        Ok(crd)
    }
}

/// A registered type's CRD without any version, and its own version.
pub(crate) fn definition(
    entry: &Registration,
) -> Result<(CustomResourceDefinition, CustomResourceDefinitionVersion), CrdError> {
    let GroupVersionKind { kind, version, .. } = &entry.gvk;
    let missing = || CrdError(format!("{kind} has no CRD with the version {version}"));
    let mut crd = (entry.custom.as_ref().ok_or_else(missing)?.crd)()?;
    let own =
        std::mem::take(&mut crd.spec.versions).into_iter().find(|own| own.name == *version).ok_or_else(missing)?;
    Ok((crd, own))
}

pub(crate) fn openapi(version: &CustomResourceDefinitionVersion) -> Result<Value, CrdError> {
    tree::write(&version.schema.as_ref().and_then(|schema| schema.open_api_v3_schema.as_ref())).map_err(CrdError::new)
}

/// The first field that two schemas keep or type differently, or that only one of them promises. Descriptions and
/// limits do not count.
fn difference(a: &Value, b: &Value, path: &Path<'_>) -> Option<String> {
    const SHAPE: [&str; 5] = [
        "type",
        "nullable",
        "x-kubernetes-int-or-string",
        "x-kubernetes-preserve-unknown-fields",
        "x-kubernetes-embedded-resource",
    ];
    if a.is_null() && b.is_null() {
        return None;
    }
    let same = |key: &str| a[key] == b[key] || a[key].is_zero() && b[key].is_zero();
    let covers = |a: &Value, b: &Value| b["enum"].items().iter().all(|choice| a["enum"].items().contains(choice));
    if a.type_name() != b.type_name() || !SHAPE.into_iter().all(same) || !covers(a, b) || !covers(b, a) {
        return Some(if matches!(path, Path::Root) { "their roots".into() } else { path.to_string() });
    }
    let (own, other) = (&a["properties"], &b["properties"]);
    let mut names = own.members().keys().chain(other.members().keys().filter(|name| own.get(name).is_none()));
    let in_member = names.find_map(|name| {
        let path = path.field(name);
        let may_be_missed = is_required(a, name) && !is_filled(b, name) || is_required(b, name) && !is_filled(a, name);
        difference(&own[name], &other[name], &path).or_else(|| may_be_missed.then(|| path.to_string()))
    });
    in_member.or_else(|| {
        ["items", "additionalProperties"].into_iter().find_map(|key| difference(&a[key], &b[key], &path.key("*")))
    })
}

fn is_required(schema: &Value, name: &str) -> bool {
    schema["required"].items().iter().any(|required| required == name)
}

/// Whether every object that is written in this version has the field.
fn is_filled(schema: &Value, name: &str) -> bool {
    is_required(schema, name) || !schema["properties"][name]["default"].is_null()
}
