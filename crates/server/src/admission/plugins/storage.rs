//! StorageObjectInUseProtection and PersistentVolumeClaimResize.

use skeg_core::Value;
use skeg_kinds::amount;

use super::classes::{STORAGE_CLASSES, storage_class};
use crate::Result;
use crate::admission::{Attributes, Plugin};
use crate::registry::{CLAIM_PROTECTION, CLAIMS, Known};

const PROTECTED: [(Known, &str); 3] = [
    (CLAIMS, CLAIM_PROTECTION),
    (Known("v1", "persistentvolumes"), "kubernetes.io/pv-protection"),
    (Known("storage.k8s.io/v1", "volumeattributesclasses"), "kubernetes.io/vac-protection"),
];

pub(crate) const PROTECTION: Plugin = Plugin {
    concerns: |attributes| protection(attributes).is_some(),
    mutate: Some(|attributes, object| {
        let missing =
            protection(attributes).map(Value::from).filter(|finalizer| !object.finalizers().contains(finalizer));
        object.make_at("metadata.finalizers").make_list().extend(missing);
        Ok(())
    }),
    validate: None,
};

pub(crate) const RESIZE: Plugin = Plugin {
    concerns: |attributes| attributes.updates(CLAIMS, ""),
    mutate: None,
    validate: Some(|attributes, claim, _| check_growth(attributes, claim)),
};

fn protection(attributes: &Attributes<'_>) -> Option<&'static str> {
    PROTECTED.iter().find(|(kind, _)| attributes.creates(*kind)).map(|(_, finalizer)| *finalizer)
}

fn check_growth(attributes: &Attributes<'_>, claim: &Value) -> Result<()> {
    let (old, size) = (attributes.old, |claim: &Value| amount(claim.at("spec.resources.requests.storage")));
    if size(claim) <= size(old) {
        return Ok(());
    } else if old.at("status.phase") != "Bound" {
        return Err(attributes.forbidden(claim, "Only bound persistent volume claims can be expanded"));
    }
    let name = storage_class(claim).filter(|_| storage_class(claim) == storage_class(old)).unwrap_or_default();
    if attributes.find(STORAGE_CLASSES, name)?.is_some_and(|class| class["allowVolumeExpansion"].is_true()) {
        return Ok(());
    }
    let why = "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize";
    Err(attributes.forbidden(claim, why))
}
