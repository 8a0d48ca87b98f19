//! Kinds of one's own: CRDs and structural schemas from Rust types. No I/O.
//!
//! [`derive@CustomResource`] goes on a spec, and [`Schema`] on it and on each of its parts. The code that they write
//! names the crate `skeg`, so they are used through it. `docs/custom-resources.md` is the guide.

#[doc(hidden)]
#[path = "derived.rs"]
pub mod __derived;
pub mod generated;

mod definition;
mod paths;
mod structural;

pub use kube_core::object::{HasSpec, HasStatus};
pub use schemars;
pub use skeg_derive::{CustomResource, Schema};
pub use skeg_scheme::{CrdError, CustomResource};
