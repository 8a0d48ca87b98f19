//! Rust source: types from CRDs, and new operator projects. No I/O.
//!
//! The `skeg` binary is also the server, whose idle memory is mostly its code. So source is written as text, without a
//! parser or a formatter of Rust. `docs/generators.md` is the guide.

mod identifier;
mod project;
mod types;

pub use project::{Project, ProjectError, Sdk};
pub use types::{Crds, NoCrds};
