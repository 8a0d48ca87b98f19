//! StatefulSet.

use std::collections::BTreeSet;

use skeg_core::names::dns_label;
use skeg_core::{Value, map};

use super::{COLLISIONS, check_selects_something, check_within_ready, check_within_replicas, ready_of_wanted};
use crate::engine::{Column, Cursor, Declarations, Empty, Kind, types};
use crate::pod::template::{self, CONTAINERS_COLUMN, IMAGES_COLUMN};
use crate::pod::warnings::warn_of_claim;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        name: dns_label,
        generation: &["spec"],
        columns: &[
            Column::NAME,
            Column::computed("Ready", "How many of the wanted pods are ready.", ready_of_wanted),
            Column::AGE,
            CONTAINERS_COLUMN,
            IMAGES_COLUMN,
        ],
        ..Kind::new("apps/v1", "StatefulSet")
    }],
    types: types! {
        "apps.v1.StatefulSet" {
            spec: IfNewGeneration, Nested, Check(check_fixed_fields);
            self: Check(template::warn_of_template);
        }
        "apps.v1.StatefulSetSpec" {
            podManagementPolicy: Default(&"OrderedReady"), Holds(
                |policy| policy == "OrderedReady" || policy == "Parallel",
                "must be 'OrderedReady' or 'Parallel'"
            );
            updateStrategy: Nested;
            persistentVolumeClaimRetentionPolicy: Default(&Empty), Nested;
            volumeClaimTemplates: Fill(name_claim_type), Unchecked, OnCreate, Each(&[Check(check_claim)]);
            serviceName: OnCreate, IfNotZero, Form(dns_label);
            replicas: Default(&1), NonNegative;
            minReadySeconds, ordinals.start: NonNegative;
            selector: Required, Nested, Check(|selector| check_selects_something(selector, "statefulset"));
            template: Unchecked, Check(check_template);
            revisionHistoryLimit: Default(&10), When(|limit| limit.int() < 0), Warn(
                "a negative value retains all historical revisions; a value >= 0 is recommended"
            );
        }
        "apps.v1.StatefulSetUpdateStrategy" {
            self: Fill(default_strategy), Unchecked, Check(check_strategy);
        }
        "apps.v1.RollingUpdateStatefulSetStrategy" {
            maxUnavailable: Dropped;
        }
        "apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy" {
            whenDeleted, whenScaled: Default(&"Retain"), OneOf(&["Retain", "Delete"]);
        }
        "apps.v1.StatefulSetStatus" {
            replicas, readyReplicas, currentReplicas, updatedReplicas, availableReplicas, observedGeneration: NonNegative;
            collisionCount: EvenAbsent, COLLISIONS;
            readyReplicas, currentReplicas, updatedReplicas, availableReplicas: EvenAbsent, Check(check_within_replicas);
            availableReplicas: Check(|count| check_within_ready(count, "status.readyReplicas"));
        }
    },
};

/// A strategy whose type was given gets a partition only if it has parameters already.
fn default_strategy(strategy: &mut Value) {
    if strategy["type"].is_null() {
        strategy.set("type", "RollingUpdate");
        strategy.make_at("rollingUpdate").make_map();
    }
    let rolls = strategy["type"] == "RollingUpdate";
    if let Some(rolling) = strategy.get_mut("rollingUpdate").filter(|rolling| rolls && rolling["partition"].is_null()) {
        rolling.set("partition", 0);
    }
}

fn name_claim_type(claims: &mut Value) {
    for claim in claims.items_mut() {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
    }
}

fn check_strategy(strategy: &Cursor<'_>) {
    let rolling = strategy.get("rollingUpdate");
    match strategy.at("type").text() {
        "RollingUpdate" => rolling.get("partition").non_negative(),
        "OnDelete" => rolling.ensure(!rolling.is_set(), "only allowed for updateStrategy 'RollingUpdate'"),
        _ => strategy.invalid("must be 'RollingUpdate' or 'OnDelete'"),
    }
}

fn check_claim(claim: &Cursor<'_>) {
    claim.get("spec").validate();
    warn_of_claim(&claim.get("spec").named(""));
}

fn check_template(template: &Cursor<'_>) {
    let spec = template.parent();
    match template::selects(spec.at("selector"), template) {
        None => spec.get("selector").invalid(""),
        Some(selected) => {
            template::check_selected(template, selected);
            template.showing(&with_claims(template.value(), spec.at("volumeClaimTemplates"))).validate();
        }
    }
    template::check_runs_forever(template, "StatefulSet");
}

/// The template as the controller completes it: each claim is a volume, in place of any of the same name.
fn with_claims(template: &Value, claims: &Value) -> Value {
    let names: BTreeSet<_> = claims.items().iter().map(Value::name).collect();
    let claimed = names.iter().map(|&name| map! { "name": name, "persistentVolumeClaim": map! { "claimName": name } });
    let own = template.at("spec.volumes").items().iter().filter(|volume| !names.contains(volume["name"].text()));
    let mut template = template.clone();
    if !names.is_empty() {
        template.set("spec.volumes", claimed.chain(own.cloned()).collect::<Value>());
    }
    template
}

fn check_fixed_fields(spec: &Cursor<'_>) {
    let fixed = ["selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates"];
    if fixed.iter().any(|field| spec.get(field).changed()) {
        spec.forbidden(
            "updates to statefulset spec for fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', \
             'revisionHistoryLimit', 'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden",
        );
    }
}
