//! Feeds memory from one watch of the prefix.

use std::sync::Arc;

use super::grpc::{self, CallError};
use super::members::{Member, PAUSE};
use super::messages::{WatchCreateRequest, WatchEvent, WatchRequest};
use super::prefix::Contents;
use super::{EtcdError, Replica};
use crate::transaction::Commit;

pub(super) struct Follower {
    pub replica: Arc<Replica>,
    /// How many commits memory has come through. The marker counts them too, which shows any that a watch skips.
    pub commits: u64,
}

/// Why a watch is over.
enum End {
    /// etcd no longer has every change since memory's revision.
    Gap,
    Member(CallError),
    Store(EtcdError),
}

impl Follower {
    pub(super) async fn run(mut self) {
        loop {
            match self.follow().await {
                Ok(()) | Err(EtcdError::Unreachable(_)) => tokio::time::sleep(PAUSE).await,
                Err(error) => return self.replica.barrier.give_up(error),
            }
        }
    }

    /// Runs one watch, and prepares for the next.
    async fn follow(&mut self) -> Result<(), EtcdError> {
        let replica = self.replica.clone();
        let (prefix, known) = (&replica.prefix, replica.revision());
        replica.barrier.head(prefix, known).await?;
        // The watch starts as late as it can, so that a quiet prefix outlives the compaction of other users' history.
        // But it repeats one revision: older etcds drop the deletions of one that is both its first and the last
        // compacted.
        let start = prefix.timeline.etcds(known).max(replica.barrier.confirmed());
        let member = prefix.members.current();
        let end = tokio::select! {
            Err(end) = self.watch(&member, start) => end,
            () = prefix.members.left(&member) => return Ok(()),
        };
        match end {
            End::Gap => {
                let Contents { head, objects, .. } = prefix.load(replica.revision()).await?;
                if head.revision > replica.revision() {
                    tracing::warn!(
                        "etcd no longer has the changes that this server missed; its watches will start over"
                    );
                    replica.pipeline.reset(head.revision, &objects);
                }
                self.commits = head.commits;
                replica.barrier.confirm(head);
            }
            End::Member(error) => prefix.members.leave(&member, &error),
            End::Store(error) => return Err(error),
        }
        Ok(())
    }

    async fn watch(&mut self, member: &Member, start_revision: u64) -> Result<(), End> {
        let keys = self.replica.prefix.layout.all();
        let create = WatchCreateRequest { key: keys.start, range_end: keys.end, start_revision };
        let mut replies = grpc::open(&member.pool, &WatchRequest { create }).await.map_err(End::Member)?;
        loop {
            match replies.next().await.map_err(End::Member)? {
                reply if reply.compact_revision > 0 => return Err(End::Gap),
                reply if reply.canceled => return Err(End::Member(CallError::Broken(reply.cancel_reason))),
                reply => self.apply(&reply.events)?,
            }
        }
    }

    fn apply(&mut self, events: &[WatchEvent]) -> Result<(), End> {
        let (prefix, known) = (&self.replica.prefix, self.replica.revision());
        let revision_of = |event: &WatchEvent| prefix.timeline.ours(event.kv.mod_revision);
        let (mut commits, mut count) = (Vec::new(), self.commits);
        let unseen = &events[events.partition_point(|event| revision_of(event) <= known)..];
        for events in unseen.chunk_by(|one, next| one.kv.mod_revision == next.kv.mod_revision) {
            let marker = events.iter().find(|event| event.kv.key == prefix.layout.marker);
            match marker {
                Some(marker) if marker.is_delete => {
                    return Err(End::Store(EtcdError::Replaced(prefix.layout.prefix.clone())));
                }
                Some(marker) if marker.kv.version != count + 1 => return Err(End::Gap),
                _ => count += u64::from(marker.is_some()),
            }
            let writes = events.iter().filter_map(|event| prefix.decode(&event.kv, event.is_delete).transpose());
            let writes: Vec<_> = writes.collect::<Result<_, _>>().map_err(End::Store)?;
            if marker.is_some() || !writes.is_empty() {
                commits.push(Commit { revision: revision_of(&events[0]), writes });
            }
        }
        self.commits = count;
        self.replica.pipeline.publish(&commits);
        Ok(())
    }
}
