//! The `Network` kind in two versions, its controller, and what serves it.

pub mod controller;
pub mod conversion;
pub mod metrics;
pub mod v1;
pub mod v2;
