//! YAML as Kubernetes has it: version 1.1, and only what JSON can hold.

mod outline;
mod reader;
mod scalar;
mod writer;

pub(crate) use outline::{first_repeated_key, line_of};
pub(crate) use reader::{documents, read};
pub use writer::write;
