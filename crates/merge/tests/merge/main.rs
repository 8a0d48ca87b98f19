//! The crate's promises, through its public interface.

mod applying;
mod json_patch;
mod limits;
mod merge_patch;
mod properties;
mod scale;
mod strategic;
mod subject;
mod updating;
mod versions;
