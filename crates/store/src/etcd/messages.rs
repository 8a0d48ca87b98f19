//! The part of etcd's v3 API that the store uses. Revisions are never negative, so they are read as unsigned.

use std::ops::Range;

use bytes::Bytes;
use prost::{Message, Oneof};

/// A request, which knows its gRPC method.
pub(super) trait Call: Message {
    const PATH: &str;
    type Reply: Message + Default;
}

#[derive(Message)]
pub(super) struct Header {
    /// Of the whole cluster, whatever keys the request was about.
    #[prost(uint64, tag = 3)]
    pub revision: u64,
}

#[derive(Message)]
pub(super) struct KeyValue {
    #[prost(bytes = "bytes", tag = 1)]
    pub key: Bytes,
    #[prost(uint64, tag = 2)]
    pub create_revision: u64,
    #[prost(uint64, tag = 3)]
    pub mod_revision: u64,
    /// How many times the key has been put.
    #[prost(uint64, tag = 4)]
    pub version: u64,
    #[prost(bytes = "bytes", tag = 5)]
    pub value: Bytes,
}

/// A linearizable read.
#[derive(Message)]
pub(super) struct RangeRequest {
    #[prost(bytes = "bytes", tag = 1)]
    pub key: Bytes,
    #[prost(bytes = "bytes", tag = 2)]
    pub range_end: Bytes,
    #[prost(uint64, tag = 3)]
    pub limit: u64,
    #[prost(uint64, tag = 4)]
    pub revision: u64,
}

#[derive(Message)]
pub(super) struct RangeResponse {
    #[prost(message, required, tag = 1)]
    pub header: Header,
    #[prost(message, repeated, tag = 2)]
    pub kvs: Vec<KeyValue>,
    #[prost(bool, tag = 3)]
    pub more: bool,
}

impl Call for RangeRequest {
    const PATH: &str = "/etcdserverpb.KV/Range";
    type Reply = RangeResponse;
}

/// Holds if it does for every key in its range. A key that does not exist has the revision 0.
#[derive(Message)]
pub(super) struct Compare {
    #[prost(uint32, tag = 1)]
    result: u32,
    #[prost(uint32, tag = 2)]
    target: u32,
    #[prost(bytes = "bytes", tag = 3)]
    key: Bytes,
    #[prost(uint64, optional, tag = 5)]
    create_revision: Option<u64>,
    #[prost(uint64, optional, tag = 6)]
    mod_revision: Option<u64>,
    #[prost(bytes = "bytes", optional, tag = 7)]
    value: Option<Bytes>,
    #[prost(bytes = "bytes", tag = 64)]
    range_end: Bytes,
}

impl Compare {
    const LESS: u32 = 2;
    const CREATE: u32 = 1;
    const MOD: u32 = 2;
    const VALUE: u32 = 3;

    pub(super) fn created_at(key: Bytes, revision: u64) -> Self {
        Self { target: Self::CREATE, key, create_revision: Some(revision), ..Self::default() }
    }

    pub(super) fn written_at(key: Bytes, revision: u64) -> Self {
        Self { target: Self::MOD, key, mod_revision: Some(revision), ..Self::default() }
    }

    pub(super) fn holds(key: Bytes, value: Bytes) -> Self {
        Self { target: Self::VALUE, key, value: Some(value), ..Self::default() }
    }

    pub(super) fn none_created_after(keys: Range<Bytes>, revision: u64) -> Self {
        Self { result: Self::LESS, range_end: keys.end, ..Self::created_at(keys.start, revision + 1) }
    }
}

#[derive(Message)]
pub(super) struct Operation {
    #[prost(oneof = "Action", tags = "2, 3, 4")]
    action: Option<Action>,
}

#[derive(Oneof)]
enum Action {
    #[prost(message, tag = 2)]
    Put(PutRequest),
    #[prost(message, tag = 3)]
    Delete(DeleteRequest),
    #[prost(message, tag = 4)]
    Nested(TxnRequest),
}

#[derive(Message)]
struct PutRequest {
    #[prost(bytes = "bytes", tag = 1)]
    key: Bytes,
    #[prost(bytes = "bytes", tag = 2)]
    value: Bytes,
}

#[derive(Message)]
struct DeleteRequest {
    #[prost(bytes = "bytes", tag = 1)]
    key: Bytes,
}

impl Operation {
    pub(super) fn put(key: Bytes, value: Bytes) -> Self {
        Self { action: Some(Action::Put(PutRequest { key, value })) }
    }

    pub(super) fn delete(key: Bytes) -> Self {
        Self { action: Some(Action::Delete(DeleteRequest { key })) }
    }

    pub(super) fn group(success: Vec<Self>) -> Self {
        Self { action: Some(Action::Nested(TxnRequest { compare: Vec::new(), success })) }
    }
}

#[derive(Message)]
pub(super) struct TxnRequest {
    #[prost(message, repeated, tag = 1)]
    pub compare: Vec<Compare>,
    #[prost(message, repeated, tag = 2)]
    pub success: Vec<Operation>,
}

#[derive(Message)]
pub(super) struct TxnResponse {
    #[prost(message, required, tag = 1)]
    pub header: Header,
    #[prost(bool, tag = 2)]
    pub succeeded: bool,
}

impl Call for TxnRequest {
    const PATH: &str = "/etcdserverpb.KV/Txn";
    type Reply = TxnResponse;
}

#[derive(Message)]
pub(super) struct CompactionRequest {
    #[prost(uint64, tag = 1)]
    pub revision: u64,
}

impl Call for CompactionRequest {
    const PATH: &str = "/etcdserverpb.KV/Compact";
    type Reply = ();
}

#[derive(Message)]
pub(super) struct WatchRequest {
    #[prost(message, required, tag = 1)]
    pub create: WatchCreateRequest,
}

#[derive(Message)]
pub(super) struct WatchCreateRequest {
    #[prost(bytes = "bytes", tag = 1)]
    pub key: Bytes,
    #[prost(bytes = "bytes", tag = 2)]
    pub range_end: Bytes,
    /// Inclusive.
    #[prost(uint64, tag = 3)]
    pub start_revision: u64,
}

/// Holds whole revisions, in order.
#[derive(Message)]
pub(super) struct WatchResponse {
    #[prost(bool, tag = 4)]
    pub canceled: bool,
    #[prost(uint64, tag = 5)]
    pub compact_revision: u64,
    #[prost(string, tag = 6)]
    pub cancel_reason: String,
    #[prost(message, repeated, tag = 11)]
    pub events: Vec<WatchEvent>,
}

#[derive(Message)]
pub(super) struct WatchEvent {
    /// An enum of PUT and DELETE.
    #[prost(bool, tag = 1)]
    pub is_delete: bool,
    #[prost(message, required, tag = 2)]
    pub kv: KeyValue,
}

impl Call for WatchRequest {
    const PATH: &str = "/etcdserverpb.Watch/Watch";
    type Reply = WatchResponse;
}
