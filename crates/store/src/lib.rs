//! A revisioned, watchable store of objects, in memory or on disk.
