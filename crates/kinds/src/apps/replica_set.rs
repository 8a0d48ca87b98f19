//! ReplicaSet, and ReplicationController, which it replaced.

use skeg_core::Value;

use super::{check_selects_something, check_within_ready, check_within_replicas};
use crate::engine::{Column, Cursor, Declarations, Kind, Selector, types};
use crate::meta::selector::shown_labels;
use crate::pod::template::{self, CONTAINERS_COLUMN, IMAGES_COLUMN, SELECTOR_COLUMN};

const fn columns(selector: Column) -> [Column; 8] {
    [
        Column::NAME,
        Column::at("Desired", "spec.replicas"),
        Column::at("Current", "status.replicas"),
        Column::at("Ready", "status.readyReplicas"),
        Column::AGE,
        CONTAINERS_COLUMN,
        IMAGES_COLUMN,
        selector,
    ]
}

const LABELS_COLUMN: Column =
    Column::computed("Selector", "Which pods belong to it.", |object| shown_labels(object.at("spec.selector")).into());

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind { generation: &["spec"], columns: &columns(SELECTOR_COLUMN), ..Kind::new("apps/v1", "ReplicaSet") },
        Kind {
            delete_returns_object: true,
            generation: &["spec"],
            selectors: &[Selector::at("status.replicas")],
            columns: &columns(LABELS_COLUMN.wide()),
            ..Kind::new("v1", "ReplicationController")
        },
    ],
    types: types! {
        "apps.v1.ReplicaSet", "core.v1.ReplicationController" {
            spec: IfNewGeneration, Nested;
            self: Check(template::warn);
        }
        "apps.v1.ReplicaSetSpec", "core.v1.ReplicationControllerSpec" {
            replicas: Default(&1), NonNegative;
            minReadySeconds: NonNegative;
        }
        "apps.v1.ReplicaSetSpec" {
            self: Unchecked, Check(check_pods);
            selector: Immutable;
        }
        "core.v1.ReplicationController" {
            self: Fill(template::inherit_labels);
        }
        "core.v1.ReplicationControllerSpec" {
            self: Fill(default_selector);
            selector: Required;
            template: Required, Unchecked, Check(check_controller_template);
        }
        "apps.v1.ReplicaSetStatus" {
            terminatingReplicas: Dropped;
        }
        "apps.v1.ReplicaSetStatus", "core.v1.ReplicationControllerStatus" {
            replicas, fullyLabeledReplicas, readyReplicas, availableReplicas, observedGeneration: NonNegative;
            fullyLabeledReplicas, readyReplicas, availableReplicas: EvenAbsent, Check(check_within_replicas);
            availableReplicas: EvenAbsent, Check(|count| check_within_ready(count, "readyReplicas"));
        }
    },
};

/// The selector and the template of a ReplicaSet, or of a Deployment.
pub(super) fn check_pods(spec: &Cursor<'_>) {
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    if selector.require("") {
        selector.validate();
        check_selects_something(&selector, "deployment");
    }
    let Some(selected) = template::selects(selector.value(), &template) else {
        return selector.invalid("invalid label selector");
    };
    template::check_selected(&template, selected);
    template::check(&template);
    template::check_runs_forever(&template, "ReplicaSet");
}

fn default_selector(spec: &mut Value) {
    if spec["selector"].is_zero() {
        spec.set("selector", spec.at("template.metadata.labels").clone());
    }
}

fn check_controller_template(template: &Cursor<'_>) {
    let (selector, labels) = (template.parent().at("selector"), template.at("metadata.labels"));
    template::check_selected(template, selector.members().iter().all(|(key, value)| labels.get(key) == Some(value)));
    template::check(template);
    template::check_runs_forever(template, "ReplicationController");
}
