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
