//! StorageClass and VolumeAttributesClass.

use std::collections::{BTreeMap, BTreeSet};

use skeg_core::Value;
use skeg_core::field::FieldError;
use skeg_core::names::qualified_name;

use crate::engine::{Column, Cursor, Declarations, Kind, class_name, types};
use crate::pod::warnings::replaced_node_label;

const DEFAULT_MARKS: &[&str] =
    &["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            delete_returns_object: true,
            columns: &[
                Column::computed("Name", "Its name.", |class| class_name(class, DEFAULT_MARKS)).naming(),
                Column::at("Provisioner", "provisioner"),
                Column::at("ReclaimPolicy", "reclaimPolicy"),
                Column::at("VolumeBindingMode", "volumeBindingMode"),
                Column::at("AllowVolumeExpansion", "allowVolumeExpansion").typed("string"),
                Column::AGE,
            ],
            ..Kind::new("storage.k8s.io/v1", "StorageClass")
        },
        Kind {
            delete_returns_object: true,
            columns: &[Column::NAME, Column::at("DriverName", "driverName"), Column::AGE],
            ..Kind::new("storage.k8s.io/v1", "VolumeAttributesClass")
        },
    ],
    types: types! {
        "storage.v1.StorageClass" {
            provisioner: Fixed("updates to provisioner are forbidden."), Required, Check(check_provisioner);
            parameters: Fixed("updates to parameters are forbidden."), Check(check_parameters);
            reclaimPolicy:
                Default(&"Delete"), Fixed("updates to reclaimPolicy are forbidden."),
                IfNotZero, OneOf(&["Delete", "Retain"]);
            volumeBindingMode: Default(&"Immediate"), OneOf(&["Immediate", "WaitForFirstConsumer"]), Immutable;
            allowedTopologies: Nested, Check(check_distinct_topologies);
        }
        "storage.v1.VolumeAttributesClass" {
            driverName: Fixed("updates to driverName are forbidden."), Required, Check(check_provisioner);
            parameters:
                Fixed("updates to parameters are forbidden."), Needed("must contain at least one key/value pair"),
                Check(check_parameters);
        }
        "core.v1.TopologySelectorTerm" {
            matchLabelExpressions: Unique("key");
        }
        "core.v1.TopologySelectorLabelRequirement" {
            values: Required, Unique("");
            key: Form(qualified_name), Check(warn_of_label);
        }
    },
};

fn warn_of_label(key: &Cursor<'_>) {
    if let Some(advice) = replaced_node_label(key.text()) {
        key.warn(advice);
    }
}

fn check_provisioner(name: &Cursor<'_>) {
    name.form_of(&name.text().to_lowercase(), qualified_name);
}

fn check_parameters(parameters: &Cursor<'_>) {
    const MAX_COUNT: usize = 512;
    const MAX_SIZE: usize = 256 << 10;
    if parameters.len() > MAX_COUNT {
        return parameters.report(FieldError::too_long(parameters.path(), MAX_COUNT));
    }
    if parameters.value().get("").is_some() {
        parameters.invalid_as("", "field can not be empty.");
    }
    if parameters.members().map(|(key, value)| key.len() + value.text().len()).sum::<usize>() > MAX_SIZE {
        parameters.report(FieldError::too_long(parameters.path(), MAX_SIZE));
    }
}

fn check_distinct_topologies(terms: &Cursor<'_>) {
    // Kubernetes takes an empty term for a repeat, too.
    let mut seen = BTreeSet::from([BTreeMap::new()]);
    for term in terms.items() {
        let requirements = term.at("matchLabelExpressions").items().iter();
        let meaning: BTreeMap<_, BTreeSet<_>> = requirements
            .map(|each| (each["key"].text(), each["values"].items().iter().map(Value::text).collect()))
            .collect();
        if !seen.insert(meaning) {
            term.get("matchLabelExpressions").showing(&"".into()).duplicate();
        }
    }
}
