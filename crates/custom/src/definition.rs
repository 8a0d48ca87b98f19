//! A CRD, from what the derive knows of it and the schemas of its spec and status.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use skeg_core::field::Path;
use skeg_core::{Value, map};
use skeg_scheme::CrdError;

use crate::paths;
use crate::structural::{Outcome, Source};

/// Completes the `outline` of a CRD, and checks what the derive could not.
pub fn definition(
    outline: serde_json::Value,
    spec: Source,
    status: Option<Source>,
) -> Result<CustomResourceDefinition, CrdError> {
    let mut crd = Value::from(outline);
    let name = format!("{}.{}", crd.at("spec.names.kind").text(), crd.at("spec.group").text());
    let outcome = crd.each_mut("spec.versions").try_for_each(|version| complete(version, &spec, status.as_ref()));
    outcome.map_err(|problem| CrdError::new(format_args!("{name}: {problem}")))?;
    serde_json::to_value(crd).and_then(serde_json::from_value).map_err(CrdError::new)
}

fn complete(version: &mut Value, spec: &Source, status: Option<&Source>) -> Outcome {
    let mut root = version.remove("schema.openAPIV3Schema").unwrap_or_default();
    let spec = spec.structural(&Path::Root.field("spec"))?;
    root.set("type", "object");
    root.set("description", &spec["description"]);
    root.set("required", vec!["spec"]);
    root.set("properties.apiVersion", map! {"type": "string"});
    root.set("properties.kind", map! {"type": "string"});
    root.set("properties.metadata", map! {"type": "object"});
    root.set("properties.spec", spec);
    root.set("properties.status", status.map(|status| status.structural(&Path::Root.field("status"))).transpose()?);

    if let Some(error) = skeg_rules::check_rules(&skeg_schema::from_openapi(&root), &Path::Root).first() {
        return Err(error.to_string());
    }
    paths::resolve(version, &root)?;
    version.set("schema.openAPIV3Schema", root);
    Ok(())
}
