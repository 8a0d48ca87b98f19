//! What happens to a cached object.

/// A change to a cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<K> {
    /// The object is new to the handler.
    Added(K),
    /// The object has changed. In a resync, both are the same.
    Updated {
        /// What the handler was last told.
        old: K,
        /// What the object is now.
        new: K,
    },
    /// The object is gone or no longer selected. This is the last that is known of it.
    Deleted(K),
}

impl<K> Event<K> {
    /// The latest state of the object.
    pub fn object(&self) -> &K {
        let (Self::Added(object) | Self::Updated { new: object, .. } | Self::Deleted(object)) = self;
        object
    }

    /// The same event with each object converted.
    pub fn map<T>(self, mut convert: impl FnMut(K) -> T) -> Event<T> {
        match self {
            Self::Added(object) => Event::Added(convert(object)),
            Self::Updated { old, new } => Event::Updated { old: convert(old), new: convert(new) },
            Self::Deleted(object) => Event::Deleted(convert(object)),
        }
    }
}

/// An [`Event`] that keeps the earlier state of a deleted object too, in case the final one does not decode.
#[derive(Clone, Copy)]
pub(crate) struct Change<T> {
    /// Absent if the object is new.
    pub(crate) old: Option<T>,
    pub(crate) new: T,
    pub(crate) is_deletion: bool,
}

impl<T> Change<T> {
    pub(crate) fn to(new: T, old: Option<T>) -> Self {
        Self { old, new, is_deletion: false }
    }
}

impl<T> From<Change<T>> for Event<T> {
    fn from(Change { old, new, is_deletion }: Change<T>) -> Self {
        match old {
            _ if is_deletion => Self::Deleted(new),
            Some(old) => Self::Updated { old, new },
            None => Self::Added(new),
        }
    }
}

/// Why an observer is told of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It is in the first list, or was cached before the observer came.
    Initial,
    /// It has changed since.
    Change,
}
