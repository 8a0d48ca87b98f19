//! A Job's policies for what counts as failure and as success.

use skeg_core::names::qualified_name;

use super::indexes::Indexes;
use super::job::{NEEDS_INDEXES, is_indexed};
use crate::engine::{Cursor, Declarations, Seen, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "batch.v1.PodFailurePolicy" {
            rules: MaxItems(20);
        }
        "batch.v1.PodFailurePolicyRule" {
            action: Needed(r#"valid values: ["Count" "FailIndex" "FailJob" "Ignore"]"#),
                OneOf(&["Count", "FailIndex", "FailJob", "Ignore"]);
            onExitCodes: Nested;
            onPodConditions: MaxItems(20);
            self: Check(check_one_trigger);
        }
        "batch.v1.PodFailurePolicyOnExitCodesRequirement" {
            operator: Needed(r#"valid values: ["In" "NotIn"]"#), OneOf(&["In", "NotIn"]);
            values: EvenAbsent, Holds(|codes| !codes.is_zero(), "at least one value is required"), MaxItems(255),
                Check(check_exit_codes);
        }
        "batch.v1.PodFailurePolicyOnPodConditionsPattern" {
            type: Form(qualified_name);
            status: Default(&"True"), OneOf(&["False", "True", "Unknown"]);
        }
        "batch.v1.SuccessPolicy" {
            rules: Needed("at least one rules must be specified when the successPolicy is specified"), MaxItems(20);
        }
    },
};

fn check_one_trigger(rule: &Cursor<'_>) {
    match rule.set_among(&["onExitCodes", "onPodConditions"]).count() {
        0 => rule.invalid_bare("specifying one of OnExitCodes and OnPodConditions is required"),
        1 => {}
        _ => rule.invalid_bare("specifying both OnExitCodes and OnPodConditions is not supported"),
    }
}

fn check_exit_codes(codes: &Cursor<'_>) {
    let mut seen = Seen::default();
    for code in codes.items() {
        code.ensure(code.int() != 0 || codes.parent().at("operator") != "In", "must not be 0 for the In operator");
        if !seen.insert(code.int()) {
            code.duplicate();
        }
    }
    codes.ensure(codes.items().map(|code| code.int()).is_sorted(), "must be ordered");
}

/// What a failure policy needs of the rest of its spec.
pub(super) fn check_fits_spec(policy: &Cursor<'_>) {
    let spec = policy.parent();
    let lists = ["template.spec.containers", "template.spec.initContainers"].map(|list| spec.at(list).items());
    let containers: Seen<_> = lists.into_iter().flatten().map(|container| container["name"].text()).collect();
    for rule in policy.get("rules").items() {
        let (action, container) = (rule.get("action"), rule.get("onExitCodes.containerName"));
        let can_fail_index = spec.get("backoffLimitPerIndex").is_set();
        action.ensure(can_fail_index || !action.is("FailIndex"), "requires the backoffLimitPerIndex to be set");
        container.ensure(
            !container.is_set() || containers.contains(&container.text()),
            "must be one of the container or initContainer names in the pod template",
        );
    }
}

pub(super) fn check_success_policy(policy: &Cursor<'_>) {
    let spec = policy.parent();
    if !is_indexed(&spec) {
        return policy.invalid(NEEDS_INDEXES);
    }
    policy.validate();
    policy.get("rules").items().for_each(|rule| check_success_rule(&rule, spec.at("completions").int()));
}

fn check_success_rule(rule: &Cursor<'_>, completions: i64) {
    let (indexes, count) = (rule.get("succeededIndexes"), rule.get("succeededCount"));
    if rule.is_zero() {
        rule.required("at least one of succeededCount or succeededIndexes must be specified");
    }
    indexes.max_bytes(64 << 10);
    let listed = Indexes::parse(indexes.text(), completions).map_or_else(
        |complaint| {
            indexes.invalid(format!("error parsing succeededIndexes: {complaint}"));
            0
        },
        |listed| listed.count(),
    );
    if !count.is_set() {
        return;
    }
    count.non_negative();
    if count.int() > completions {
        count.invalid(format!("must be less than or equal to {completions} (the number of specified completions)"));
    }
    if indexes.is_set() && count.int() > listed {
        count.invalid(format!(
            "must be less than or equal to {listed} (the number of indexes in the specified succeededIndexes field)"
        ));
    }
}
