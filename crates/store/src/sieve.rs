use std::sync::Arc;

use skeg_core::Str;

use crate::Record;

/// A condition on what objects hold, in a form that can be looked up: a record passes if it has a wanted tag.
///
/// A tag is a hash of a fact, such as a label with its value. The store does not know what it means.
#[derive(Clone)]
pub struct Sieve {
    /// Names `tagger`. The watchers of a collection that give one name share one tagger, and so do its lists.
    pub name: Str,
    /// Works out the tags of a record.
    pub tagger: Tagger,
    /// The tags that let a record pass.
    pub wanted: Vec<u64>,
}

/// Appends the tags of a record, the same each time. It runs while the store is locked, so it must be quick and must
/// not use the store.
pub type Tagger = Arc<dyn Fn(&Record, &mut Vec<u64>) + Send + Sync>;
