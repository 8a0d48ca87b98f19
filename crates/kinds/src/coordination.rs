//! Lease.

use crate::Finalizers;
use crate::engine::{Column, Declarations, Kind, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        finalizers: Finalizers::Any,
        create_on_update: true,
        update_needs_version: true,
        columns: &[Column::NAME, Column::at("Holder", "spec.holderIdentity"), Column::AGE],
        ..Kind::new("coordination.k8s.io/v1", "Lease")
    }],
    types: types! {
        "coordination.v1.LeaseSpec" {
            strategy, preferredHolder: Dropped;
            leaseDurationSeconds: Holds(|seconds| seconds.int() > 0, "must be greater than 0");
            leaseTransitions: NonNegative;
        }
    },
};

#[cfg(test)]
mod tests {
    use crate::testing::{assert_creates, created, yaml};

    #[test]
    fn a_lease_lasts_a_while_and_has_no_strategy() {
        let lease = yaml("{apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {strategy: Oldest}}");
        assert_eq!(created(&lease)["spec"], yaml("{}"));
        assert_creates(&lease, &[("spec.leaseDurationSeconds: 0", "Invalid spec.leaseDurationSeconds")]);
    }
}
