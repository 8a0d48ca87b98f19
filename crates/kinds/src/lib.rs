//! What each kind adds to its schema: defaults, validation, update rules and table columns. No I/O.
//!
//! # Declaring a built-in kind
//!
//! A file declares kinds and the rules of types, and `catalog.rs` lists the files:
//!
//! ```text
//! pub(crate) static RULES: Declarations = Declarations {
//!     kinds: &[Kind {
//!         generation: &["spec"],
//!         selectors: &[Selector::at("status.replicas")],
//!         columns: &[Column::NAME, Column::at("Desired", "spec.replicas"), Column::AGE],
//!         ..Kind::new("apps/v1", "ReplicaSet")
//!     }],
//!     types: types! {
//!         "apps.v1.ReplicaSetSpec" {
//!             replicas: Default(&1), NonNegative;
//!             selector: Required, Immutable;
//!             self: Check(selects_its_template);
//!         }
//!         "apps.v1.ReplicaSetStatus" {
//!             replicas, readyReplicas: NonNegative;
//!         }
//!     },
//! };
//! ```
//!
//! A type has its rules wherever it appears. Its lines run in order, which is the order of the errors. The rules of a
//! field's own type run at the end of the field's first line, or after all lines if it has none. An object's `status`
//! is checked only on a write to that subresource. `engine/rule.rs` lists what a line can say, including the ways to
//! report at another path (`Named`) and to leave a type out in one place (`Unchecked`).
//!
//! What spans fields is a function of a cursor, which knows its path, its schema and its old value:
//!
//! ```text
//! fn check_job(spec: &Cursor<'_>) {
//!     if spec.get("completionMode").is("Indexed") {
//!         spec.get("completions").require("when completion mode is Indexed");
//!     }
//! }
//! ```
//!
//! A misspelt name fails a test: those in tables are all bound by one, and a debug build asserts those in functions.

pub mod custom;

/// What the CEL of admission policies and match conditions can see.
pub mod cel {
    pub use crate::admission::expression::{environment, with_authorizer, words};
}

mod address;
mod admission;
mod amounts;
mod apiextensions;
mod apps;
mod autoscaling;
mod batch;
mod block;
mod catalog;
mod certificates;
mod coordination;
mod core_v1;
mod devices;
mod embedded;
mod engine;
mod events;
mod formats;
mod meta;
mod networking;
mod pod;
mod policy;
mod rbac;
mod resource;
mod scheduling;
mod service;
mod storage;
#[cfg(test)]
mod testing;

pub use catalog::builtin;
pub use certificates::requests_group;
pub use devices::admin::{ADMIN_ACCESS_LABEL, admin_access_error};
pub use engine::{UNSHOWN, age};
use meta::{Finalizers, Naming, validate_metadata};
pub use pod::resources::{amount, pod_amounts};
pub use resource::{Column, Policy, Resource, Rules, ScalePaths, Selectable, StoredAs, Write};
pub use service::validate_service_addresses;
