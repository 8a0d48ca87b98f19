//! JSON, read as Go reads it.

mod duplicates;
mod pretty;
mod reader;
mod writer;

pub use pretty::prettify;
pub(crate) use reader::{read, read_embedded};
pub use writer::write;
pub(crate) use writer::{enclose, write_float, write_integer, write_members, write_text};
