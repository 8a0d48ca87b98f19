//! Replies cut into single objects, which stay encoded until someone wants them.

pub(crate) mod json;

mod list;
mod object;
mod scan;
mod watch;

pub(crate) use list::ListReader;
pub(crate) use object::to_json;
pub use object::{Encoding, RawObject};
pub use watch::{Watch, WatchEvent};
