//! DaemonSet.

use skeg_core::Value;

use super::{COLLISIONS, SHARE, check_selects_something, default_rolling_update};
use crate::Write;
use crate::amounts::count_or_percentage;
use crate::engine::{Column, Cursor, Declarations, Kind, types};
use crate::meta::selector::shown_labels;
use crate::pod::template::{self, CONTAINERS_COLUMN, IMAGES_COLUMN, SELECTOR_COLUMN};

/// Counts the changes to the template. The controller still labels pods with it.
const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        generation: &["spec"],
        prepare: count_template_generation,
        columns: &[
            Column::NAME,
            Column::at("Desired", "status.desiredNumberScheduled"),
            Column::at("Current", "status.currentNumberScheduled"),
            Column::at("Ready", "status.numberReady"),
            Column::at("Up-to-date", "status.updatedNumberScheduled"),
            Column::at("Available", "status.numberAvailable"),
            Column::computed("Node Selector", "Which nodes get a pod.", |set| {
                shown_labels(set.at("spec.template.spec.nodeSelector")).into()
            }),
            Column::AGE,
            CONTAINERS_COLUMN,
            IMAGES_COLUMN,
            SELECTOR_COLUMN,
        ],
        ..Kind::new("apps/v1", "DaemonSet")
    }],
    types: types! {
        "apps.v1.DaemonSet" {
            spec: IfNewGeneration, Nested;
            self: Check(template::warn_of_template);
        }
        "apps.v1.DaemonSetSpec" {
            selector: Immutable;
            template: Unchecked, Check(check_template);
            minReadySeconds: NonNegative;
            updateStrategy: Nested;
            revisionHistoryLimit: Default(&10), NonNegative;
        }
        "apps.v1.DaemonSetUpdateStrategy" {
            type: Default(&"RollingUpdate");
            self: Fill(default_rolling_update), Unchecked, Check(|strategy| match strategy.at("type").text() {
                "RollingUpdate" => strategy.get("rollingUpdate").validate(),
                "OnDelete" => {}
                _ => strategy.not_supported(&["RollingUpdate", "OnDelete"]),
            });
        }
        "apps.v1.RollingUpdateDaemonSet" {
            maxUnavailable: Default(&1), SHARE;
            maxSurge: Default(&0), SHARE;
            self: Check(check_one_way_to_roll);
        }
        "apps.v1.DaemonSetStatus" {
            currentNumberScheduled, numberMisscheduled, desiredNumberScheduled, numberReady, observedGeneration,
                updatedNumberScheduled, numberAvailable, numberUnavailable: NonNegative;
            collisionCount: EvenAbsent, COLLISIONS;
        }
    },
};

fn count_template_generation(set: &mut Value, write: &Write<'_>) {
    let count = |set: &Value| set.annotation(TEMPLATE_GENERATION).and_then(|text| text.parse().ok()).unwrap_or(0_i64);
    let count = match write.old {
        None => count(set).max(1),
        Some(old) => count(old).saturating_add((set.at("spec.template") != old.at("spec.template")).into()),
    };
    set.make_at("metadata.annotations").make_map().insert(TEMPLATE_GENERATION, count.to_string());
}

fn check_template(template: &Cursor<'_>) {
    let spec = template.parent();
    let selector = spec.get("selector");
    template::check_selected(template, template::selects(selector.value(), template) != Some(false));
    if selector.is_set() {
        check_selects_something(&selector, "daemonset");
    }
    template::check(template);
    template::check_runs_forever(template, "DaemonSet");
}

fn check_one_way_to_roll(rolling: &Cursor<'_>) {
    let (unavailable, surge) = (rolling.get("maxUnavailable"), rolling.get("maxSurge"));
    match (count_or_percentage(&unavailable), count_or_percentage(&surge)) {
        (0, 0) => unavailable.required("cannot be 0 when maxSurge is 0"),
        (0, _) | (_, 0) => {}
        _ => surge.invalid("may not be set when maxUnavailable is non-zero"),
    }
}
