//! Watching.

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;

use super::{Api, Call, verb};
use crate::{RawObject, Result, Watch};

impl<K> Api<K> {
    /// Opens one watch. Unless it is given a version, it begins with an event for each object.
    ///
    /// It ends when the server chooses. To follow objects for good, use an informer.
    pub fn watch(&self) -> Call<K, verb::Watch> {
        Call::new(self.target.watch(), verb::Watch)
    }
}

impl<K> Call<K, verb::Watch> {
    /// Begins with the first change after `version`, such as a list's, and asks for bookmarks.
    pub fn from(self, version: &str) -> Self {
        // Bookmarks without a real version make it a streaming list, which a server on an older etcd refuses.
        let call = if matches!(version, "" | "0") { self } else { self.set("allowWatchBookmarks", "true") };
        call.set("resourceVersion", version)
    }

    /// Begins with an event for each object and then a bookmark that says so. Not every server can do this.
    pub fn initial_events(self) -> Self {
        self.set("sendInitialEvents", "true")
            .set("resourceVersionMatch", "NotOlderThan")
            .set("allowWatchBookmarks", "true")
    }

    /// Opens the watch, and leaves its objects undecoded.
    pub fn raw(self) -> BoxFuture<'static, Result<Watch<RawObject>>> {
        let keep_managed_fields = self.request.client.0.managed_fields;
        Box::pin(self.request.watch_raw(keep_managed_fields))
    }
}

impl<K: DeserializeOwned + 'static> IntoFuture for Call<K, verb::Watch> {
    type Output = Result<Watch<K>>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.raw().await.map(Watch::decoded) })
    }
}
