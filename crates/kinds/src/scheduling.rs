//! The classes that a pod names to be placed and run: PriorityClass and RuntimeClass.

use std::collections::HashSet;

use skeg_core::names::dns_label;

use crate::Finalizers;
use crate::engine::{Column, Cursor, Declarations, Kind, types};
use crate::pod::resources::check_overhead;
use crate::pod::spec::check_preemption_policy;
use crate::pod::warnings::replaced_node_label;

const SYSTEM_CLASSES: [(&str, i64); 2] =
    [("system-node-critical", 2_000_001_000), ("system-cluster-critical", 2_000_000_000)];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            generation: &["value"],
            columns: &[
                Column::NAME,
                Column::at("Value", "value"),
                Column::at("Global-Default", "globalDefault"),
                Column::AGE,
                Column::at("PreemptionPolicy", "preemptionPolicy"),
            ],
            ..Kind::new("scheduling.k8s.io/v1", "PriorityClass")
        },
        Kind {
            finalizers: Finalizers::Any,
            create_on_update: true,
            update_needs_version: true,
            columns: &[Column::NAME, Column::at("Handler", "handler"), Column::AGE],
            ..Kind::new("node.k8s.io/v1", "RuntimeClass")
        },
    ],
    types: types! {
        "scheduling.v1.PriorityClass" {
            self: OnCreate, Check(check_value);
            value: Fixed("may not be changed in an update.");
            preemptionPolicy: Default(&"PreemptLowerPriority"), Immutable, OnCreate, Check(check_preemption_policy);
        }
        "node.v1.RuntimeClass" {
            handler: Form(dns_label), Immutable;
            overhead: Check(|overhead| check_overhead(&overhead.get("podFixed").named("")));
        }
        "node.v1.Scheduling" {
            nodeSelector: Labels, Check(warn_of_labels);
            tolerations: Unchecked, Check(check_tolerations);
        }
    },
};

fn check_value(class: &Cursor<'_>) {
    let (name, value) = (class.value().name(), class.get("value"));
    let problem = match SYSTEM_CLASSES.iter().find(|(system, _)| *system == name) {
        Some((_, wanted)) if value.int() != *wanted => format!("value of {name} PriorityClass must be {wanted}"),
        Some(_) if class.at("globalDefault").is_true() => {
            format!("globalDefault of {name} PriorityClass must be false")
        }
        Some(_) => return,
        None if name.starts_with("system-") => format!("{name} is not a known system priority class"),
        None if value.int() > 1_000_000_000 => {
            return value.forbidden("maximum allowed value of a user defined priority is 1000000000");
        }
        None => return,
    };
    class.get("metadata.name").forbidden(format!(
        "priority class names with 'system-' prefix are reserved for system use only. error: {problem}"
    ));
}

fn warn_of_labels(selector: &Cursor<'_>) {
    selector.members().filter_map(|(key, _)| replaced_node_label(key)).for_each(|advice| selector.warn(advice));
}

fn check_tolerations(tolerations: &Cursor<'_>) {
    tolerations.below("tolerations").validate();
    let mut seen = HashSet::new();
    for toleration in tolerations.items() {
        if !seen.insert(["key", "operator", "value", "effect"].map(|field| toleration.at(field).text())) {
            toleration.duplicate();
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_creates, assert_updates, created, edited, yaml};

    #[test]
    fn the_highest_priorities_belong_to_the_system() {
        let class = yaml("{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 2000001000}");
        assert_creates(
            &class,
            &[
                ("", "Forbidden value"),
                ("metadata.name: system-node-critical", ""),
                ("metadata.name: system-other", "Forbidden metadata.name"),
            ],
        );
        assert_updates(&created(&edited(&class, "value: 1")), "", &[("value: 2", "Forbidden value")]);
    }

    #[test]
    fn a_runtime_keeps_its_handler() {
        let class = yaml("{apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}");
        assert_creates(
            &class,
            &[
                ("overhead.podFixed.cpu: -1", "Invalid overhead.limits[cpu]"),
                ("scheduling.tolerations: [{key: a}, {key: a}]", "Duplicate scheduling.tolerations[1]"),
            ],
        );
        assert_updates(&created(&class), "", &[("handler: b", "Invalid handler")]);
    }
}
