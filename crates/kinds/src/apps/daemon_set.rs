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
            self: Fill(default_template_generation), Check(check_template_generation);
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

fn template_generation(set: &Value) -> Option<i64> {
    set.annotation(TEMPLATE_GENERATION).map_or(Some(0), |text| text.parse().ok())
}

fn set_template_generation(set: &mut Value, count: i64) {
    set.make_at("metadata.annotations").make_map().insert(TEMPLATE_GENERATION, count.to_string());
}

/// Every DaemonSet has the annotation, so whoever creates one comes to own it.
fn default_template_generation(set: &mut Value) {
    if let Some(count) = template_generation(set) {
        set_template_generation(set, count);
    }
}

fn count_template_generation(set: &mut Value, write: &Write<'_>) {
    let Some(sent) = template_generation(set) else { return };
    let count = write.old.map_or(sent.max(1), |old| {
        let changed = set.at("spec.template") != old.at("spec.template");
        template_generation(old).unwrap_or(0).saturating_add(changed.into())
    });
    set_template_generation(set, count);
}

fn check_template_generation(set: &Cursor<'_>) {
    let readable = template_generation(set.value()).is_some();
    set.get("metadata.annotations").member(TEMPLATE_GENERATION).ensure(readable, "must be an integer");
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
