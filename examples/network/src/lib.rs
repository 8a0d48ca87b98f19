//! The `Network` kind in two versions, and its controller.

mod controller;
pub mod v1;
pub mod v2;

pub use controller::controller;
use skeg::scheme::{BuildError, Scheme};

/// Both versions, and the conversion between them.
pub fn scheme() -> Result<Scheme, BuildError> {
    Scheme::builder().hub::<v2::Network>().version::<v1::Network>().build()
}
