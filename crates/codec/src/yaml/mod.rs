//! YAML as Kubernetes has it: version 1.1, and only what JSON can hold.

mod reader;
mod scalar;
mod writer;

pub(crate) use reader::read;
pub use writer::write;
