//! Objects kept as the bytes that the server sent, and the ways to find and decode them.

mod event;
mod index;
mod key;
mod lister;
mod object;
mod store;

pub(crate) use event::Change;
pub use event::{Event, Origin};
pub use index::Index;
pub use key::Key;
pub use lister::{Lister, Objects};
pub use object::Cached;
pub(crate) use store::{ErrorHandler, Observer, Pass, Store};
