//! PodDisruptionBudget.

use skeg_core::Value;
use skeg_core::names::path_segment;

use crate::Finalizers;
use crate::amounts::{check_at_most_whole, check_count_or_percentage};
use crate::engine::{Column, Cursor, Declarations, Kind, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        name: path_segment,
        finalizers: Finalizers::Any,
        update_needs_version: true,
        generation: &["spec"],
        columns: &[
            Column::NAME,
            Column::computed("Min Available", "How many pods must stay.", |budget| {
                bound(budget.at("spec.minAvailable"))
            }),
            Column::computed("Max Unavailable", "How many pods may be gone.", |budget| {
                bound(budget.at("spec.maxUnavailable"))
            }),
            Column::at("Allowed Disruptions", "status.disruptionsAllowed"),
            Column::AGE,
        ],
        ..Kind::new("policy/v1", "PodDisruptionBudget")
    }],
    types: types! {
        "policy.v1.PodDisruptionBudgetSpec" {
            self: Check(has_one_bound);
            minAvailable, maxUnavailable: Check(check_count_or_percentage), Check(check_at_most_whole);
            selector: Nested;
            unhealthyPodEvictionPolicy: OneOf(&["AlwaysAllow", "IfHealthyBudget"]);
        }
        "policy.v1.PodDisruptionBudgetStatus" {
            conditions: Unique("type");
            disruptionsAllowed, currentHealthy, desiredHealthy, expectedPods: NonNegative;
        }
    },
};

fn has_one_bound(spec: &Cursor<'_>) {
    let bounds = spec.set_among(&["minAvailable", "maxUnavailable"]).count();
    spec.ensure(bounds < 2, "minAvailable and maxUnavailable cannot be both set");
}

fn bound(amount: &Value) -> Value {
    match amount {
        Value::Null => "N/A".into(),
        Value::Int(count) => count.to_string().into(),
        percentage => percentage.clone(),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_creates, assert_updates, created, row, yaml};

    #[test]
    fn a_budget_has_one_bound() {
        let budget = yaml("{apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 0}}");
        assert_creates(
            &budget,
            &[("spec.maxUnavailable: 1", "Invalid spec"), ("spec.minAvailable: 101%", "Invalid spec.minAvailable")],
        );
        assert_updates(&created(&budget), "status", &[("status.expectedPods: -1", "Invalid status.expectedPods")]);
        assert_eq!(row(&created(&budget)), "sample|0|N/A|0|<unknown>");
    }
}
