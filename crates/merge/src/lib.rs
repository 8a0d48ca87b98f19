//! Kubernetes' patches, field ownership and server-side apply. No I/O.
//!
//! [`json_patch`], [`merge_patch`] and [`strategic_merge`] edit an object. A [`Tracker`] records in
//! `metadata.managedFields` who wrote which of its fields, and applies configurations.

mod apply;
mod entries;
mod fields;
mod patch;
mod scale;
mod tracker;

pub use entries::{has_readable_entries, same_but_for_times};
pub use patch::{json_patch, merge_patch, strategic_merge, unknown_in_json_patch};
pub use scale::{restore_scale_owners, scale_owners};
pub use tracker::{Tracker, Versions};
