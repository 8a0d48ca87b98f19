//! Deployment.

use super::replica_set::check_pods;
use super::{COLLISIONS, SHARE, check_within_ready, check_within_replicas, default_rolling_update, ready_of_wanted};
use crate::amounts::{check_count_or_percentage, count_or_percentage};
use crate::engine::{Column, Cursor, Declarations, Kind, Subresource, types};
use crate::pod::template::{self, CONTAINERS_COLUMN, IMAGES_COLUMN, SELECTOR_COLUMN};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        // The controller copies annotations to its ReplicaSets, so it has to see that they changed.
        generation: &["spec", "metadata.annotations"],
        subresources: &[Subresource { resets: &["spec", "metadata.labels"], ..Subresource::STATUS }],
        columns: &[
            Column::NAME,
            Column::computed("Ready", "How many of the wanted pods are ready.", ready_of_wanted),
            Column::at("Up-to-date", "status.updatedReplicas").typed("string"),
            Column::at("Available", "status.availableReplicas").typed("string"),
            Column::AGE,
            CONTAINERS_COLUMN,
            IMAGES_COLUMN,
            SELECTOR_COLUMN,
        ],
        ..Kind::new("apps/v1", "Deployment")
    }],
    types: types! {
        "apps.v1.Deployment" {
            spec: IfNewGeneration, Nested;
            self: Check(template::warn);
        }
        "apps.v1.DeploymentSpec" {
            replicas: Default(&1), NonNegative;
            selector, template: Unchecked;
            self: Check(check_pods);
            strategy: Nested;
            minReadySeconds: NonNegative;
            revisionHistoryLimit: Default(&10), NonNegative;
            progressDeadlineSeconds: Default(&600), NonNegative, Check(check_deadline);
            selector: Immutable;
        }
        "apps.v1.DeploymentStrategy" {
            type: Default(&"RollingUpdate");
            self: Fill(default_rolling_update), Unchecked, Check(check_strategy);
        }
        "apps.v1.RollingUpdateDeployment" {
            maxUnavailable: Default(&"25%"), SHARE;
            maxSurge: Default(&"25%"), Check(check_count_or_percentage);
            maxUnavailable: Check(check_room_to_roll);
        }
        "apps.v1.DeploymentStatus" {
            terminatingReplicas: Dropped;
            observedGeneration, replicas, updatedReplicas, readyReplicas, availableReplicas, unavailableReplicas:
                NonNegative;
            collisionCount: EvenAbsent, COLLISIONS;
            updatedReplicas, readyReplicas, availableReplicas: EvenAbsent, Check(check_within_replicas);
            availableReplicas: EvenAbsent, Check(|count| check_within_ready(count, "readyReplicas"));
        }
    },
};

fn check_deadline(deadline: &Cursor<'_>) {
    let ready = deadline.parent().at("minReadySeconds").int();
    deadline.ensure(deadline.int() > ready, "must be greater than minReadySeconds");
}

fn check_strategy(strategy: &Cursor<'_>) {
    let rolling = strategy.get("rollingUpdate");
    match strategy.at("type").text() {
        "RollingUpdate" => rolling.validate(),
        "Recreate" => rolling.forbid("may not be specified when strategy `type` is 'Recreate'"),
        _ => strategy.not_supported(&["Recreate", "RollingUpdate"]),
    }
}

fn check_room_to_roll(unavailable: &Cursor<'_>) {
    let stuck =
        count_or_percentage(unavailable) == 0 && count_or_percentage(&unavailable.parent().get("maxSurge")) == 0;
    unavailable.ensure(!stuck, "may not be 0 when `maxSurge` is 0");
}
