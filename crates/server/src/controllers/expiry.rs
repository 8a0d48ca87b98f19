//! Events are deleted a while after their last change.

use std::sync::Arc;

use skeg_codec::Header;
use skeg_core::Status;
use skeg_core::time::{self, Timestamp};
use skeg_store::Record;

use super::{back_off, changed, list};
use crate::cluster::Cluster;
use crate::registry::{Known, Served};
use crate::request::DeleteOptions;
use crate::{Result, write};

const EVENTS: Known = Known("v1", "events");
/// An Event outlives its time by at most this fraction of it.
const SWEEPS_PER_LIFETIME: u32 = 12;

pub(super) async fn run(cluster: Arc<Cluster>) {
    let events = cluster.registry.known(EVENTS);
    loop {
        if let Err(failure) = sweep(&cluster, events).await {
            back_off("delete old Events", &failure).await;
        }
    }
}

async fn sweep(cluster: &Cluster, events: &Served) -> Result<()> {
    let (scope, lifetime) = (events.collection.scope(""), cluster.config.event_ttl);
    // Another server may have seen an Event happen again.
    cluster.store.catch_up().await.map_err(Status::internal)?;
    let mut listing = list(&cluster.store, &scope)?;
    if listing.records.is_empty() {
        changed(&cluster.store, scope, listing.revision).await;
    }
    let cutoff = Timestamp::now().saturating_sub(lifetime).map_err(Status::internal)?;
    listing.records.retain(|record| last_change(events, record).is_some_and(|moment| moment < cutoff));
    write::delete_all(cluster, events, &std::mem::take(&mut listing.records), &DeleteOptions::default(), None).await?;
    tokio::time::sleep(lifetime / SWEEPS_PER_LIFETIME).await;
    Ok(())
}

/// Read from the object's own metadata, so that a restart changes nothing.
fn last_change(events: &Served, record: &Record) -> Option<Timestamp> {
    let object = events.peek(record.bytes()).metadata_only().unpack(Header::default()).ok()?;
    let writes = object.at("metadata.managedFields").items().iter().map(|entry| &entry["time"]);
    writes.chain([object.at("metadata.creationTimestamp")]).filter_map(|moment| time::parse(moment.text())).max()
}
