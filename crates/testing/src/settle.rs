//! Waiting until nothing is left to do.

use std::time::Duration;

use skeg_store::Revision;

use crate::cluster::Backend;
use crate::{Error, Result, TestCluster};

impl TestCluster {
    /// Waits until the server's own controllers have acted on every change, and the [informers](Self::informers) have
    /// heard of it.
    pub async fn settled(&self) -> Result<()> {
        let start = tokio::time::Instant::now();
        loop {
            let behind = match &self.backend {
                Backend::Own(own) => {
                    let revision = own.server.idle().await;
                    own.bookmarks.send_replace(Revision(revision));
                    self.informers.behind(revision)
                }
                Backend::Real(_) => self.informers.behind_lists(&self.installer).await?,
            };
            if behind.is_empty() {
                return Ok(());
            } else if start.elapsed() > Duration::from_secs(30) {
                return Err(Error::Unsettled(format!("the cache of {} is behind", behind.join(", "))));
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }
}
