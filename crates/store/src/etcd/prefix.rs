//! Reads of a store's prefix.

use std::time::Duration;

use super::grpc::{CallError, OUT_OF_RANGE};
use super::layout::{Layout, Marker, Timeline};
use super::members::{Members, READ_TIMEOUT};
use super::messages::{Compare, KeyValue, Operation, RangeRequest, RangeResponse, TxnRequest};
use super::{Etcd, EtcdError};
use crate::transaction::Write;
use crate::{Encryption, Record, Revision};

/// So many of the largest objects still fit in one gRPC message.
const PAGE: u64 = 1000;
const PAGE_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Prefix {
    pub members: Members,
    pub layout: Layout,
    pub timeline: Timeline,
    pub encryption: Encryption,
}

/// How far a prefix had come at one moment.
#[derive(Clone, Copy)]
pub(super) struct Head {
    /// Of its last commit.
    pub revision: Revision,
    /// How many commits there had been.
    pub commits: u64,
    /// etcd's own revision, which other users of the cluster raise too.
    pub cluster: u64,
}

/// Every object, as it is at one head.
pub(super) struct Contents {
    pub head: Head,
    pub objects: Vec<Write>,
    /// Those that another provider would write now.
    pub stale: Vec<Record>,
}

impl Prefix {
    /// Finds the store, or begins one if the prefix is empty.
    pub(super) async fn open(etcd: &Etcd, encryption: Encryption) -> Result<Self, EtcdError> {
        let (members, layout) = (Members::new(&etcd.servers, etcd.tls.as_ref())?, Layout::new(&etcd.prefix));
        loop {
            let found = read_marker(&members, &layout).await?;
            if let Some(marker) = found.kvs.first() {
                return Ok(Self { timeline: timeline(marker, &layout)?, members, layout, encryption });
            }
            let (keys, revision) = (layout.all(), found.header.revision);
            let first = RangeRequest { key: keys.start, range_end: keys.end, limit: 1, revision };
            if let Some(other) = members.read(&first, PAGE_TIMEOUT).await?.kvs.first() {
                let key = String::from_utf8_lossy(&other.key).into();
                return Err(EtcdError::Foreign { prefix: layout.prefix, key });
            }
            // Of servers that start together, one wins, and the others find its marker.
            let compare = vec![Compare::none_created_after(layout.all(), 0)];
            let success = vec![Operation::put(layout.marker.clone(), Marker { birth: Revision::birth() }.encode())];
            members.write(&TxnRequest { compare, success }).await?;
        }
    }

    /// Where the prefix is now. It must once have been at `known`.
    pub(super) async fn head(&self, known: Revision) -> Result<Head, EtcdError> {
        let RangeResponse { header, kvs, .. } = read_marker(&self.members, &self.layout).await?;
        let is_ours = |marker: &&KeyValue| timeline(marker, &self.layout).is_ok_and(|found| found == self.timeline);
        let marker = kvs.first().filter(is_ours).filter(|_| self.timeline.ours(header.revision) >= known);
        let marker = marker.ok_or_else(|| EtcdError::Replaced(self.layout.prefix.clone()))?;
        Ok(Head {
            revision: self.timeline.ours(marker.mod_revision),
            commits: marker.version,
            cluster: header.revision,
        })
    }

    pub(super) async fn load(&self, known: Revision) -> Result<Contents, EtcdError> {
        'afresh: loop {
            let (mut head, keys) = (self.head(known).await?, self.layout.all());
            let (mut objects, mut stale) = (Vec::new(), Vec::new());
            let mut request =
                RangeRequest { key: keys.start, range_end: keys.end, limit: PAGE, revision: head.cluster };
            loop {
                let page = match self.members.read(&request, PAGE_TIMEOUT).await {
                    Err(CallError::Status { code: OUT_OF_RANGE, .. }) => continue 'afresh,
                    page => page?,
                };
                for kv in &page.kvs {
                    let write = self.decode(kv, false)?;
                    let record = write.as_ref().and_then(Write::record);
                    stale.extend(record.filter(|record| self.encryption.is_stale(record.key(), &kv.value)).cloned());
                    objects.extend(write);
                }
                let Some(last) = page.kvs.last().filter(|_| page.more) else { break };
                request.key = [&last.key[..], &[0]].concat().into();
            }
            // An object that was edited with etcdctl is newer than the marker.
            head.revision =
                objects.iter().filter_map(Write::record).fold(head.revision, |at, it| at.max(it.revision()));
            return Ok(Contents { head, objects, stale });
        }
    }

    /// `None` for a key that is no object's.
    pub(super) fn decode(&self, kv: &KeyValue, is_delete: bool) -> Result<Option<Write>, EtcdError> {
        let Some(key) = self.layout.identify(&kv.key) else { return Ok(None) };
        let opened = (!is_delete).then(|| self.encryption.open(&key, &kv.value)).transpose()?;
        Ok(Some(Write::new(key, self.timeline.ours(kv.mod_revision), opened.as_deref())))
    }
}

async fn read_marker(members: &Members, layout: &Layout) -> Result<RangeResponse, CallError> {
    members.read(&RangeRequest { key: layout.marker.clone(), ..RangeRequest::default() }, READ_TIMEOUT).await
}

fn timeline(marker: &KeyValue, layout: &Layout) -> Result<Timeline, EtcdError> {
    Ok(Timeline { marker: Marker::decode(&marker.value, layout)?, origin: marker.create_revision })
}
