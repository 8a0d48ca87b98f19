//! DefaultStorageClass and DefaultIngressClass: an object that names no class gets the default one.

use std::cmp::Reverse;

use skeg_core::Value;

use crate::Result;
use crate::admission::{Attributes, Plugin};
use crate::registry::{CLAIMS, Known};

pub(super) const STORAGE_CLASSES: Known = Known("storage.k8s.io/v1", "storageclasses");
/// How a claim named its class before there was a field for it.
const STORAGE_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

pub(crate) const STORAGE: Plugin = Plugin {
    concerns: |attributes| attributes.creates(CLAIMS),
    mutate: Some(|attributes, claim| {
        if storage_class(claim).is_none() {
            let marks =
                ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];
            claim.set("spec.storageClassName", default_class(attributes, STORAGE_CLASSES, &marks)?);
        }
        Ok(())
    }),
    validate: None,
};

pub(crate) const INGRESS: Plugin = Plugin {
    concerns: |attributes| attributes.creates(Known("networking.k8s.io/v1", "ingresses")),
    mutate: Some(|attributes, ingress| {
        if ingress.at("spec.ingressClassName").is_null() && ingress.annotation("kubernetes.io/ingress.class").is_none()
        {
            let classes = Known("networking.k8s.io/v1", "ingressclasses");
            ingress.set(
                "spec.ingressClassName",
                default_class(attributes, classes, &["ingressclass.kubernetes.io/is-default-class"])?,
            );
        }
        Ok(())
    }),
    validate: None,
};

pub(super) fn storage_class(claim: &Value) -> Option<&str> {
    claim.annotation(STORAGE_ANNOTATION).or(claim.at("spec.storageClassName").as_str())
}

/// Of several defaults the newest counts, and then the first by name.
fn default_class(attributes: &Attributes<'_>, kind: Known, marks: &[&str]) -> Result<Value> {
    let classes = attributes.find_all(kind, |_| true)?;
    let defaults = classes.iter().filter(|class| marks.iter().any(|mark| class.annotation(mark) == Some("true")));
    Ok(defaults.min_by_key(|class| Reverse(class.at("metadata.creationTimestamp").text())).map(Value::name).into())
}
