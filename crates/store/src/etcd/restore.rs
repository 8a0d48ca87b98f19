//! A new store, made from a snapshot.
//!
//! That takes many transactions. Until the last, the marker says so, and no server uses the prefix.

use std::mem;

use prost::Message;

use super::layout::{Layout, Marker};
use super::members::Members;
use super::messages::{Compare, Operation, TxnRequest};
use super::{Etcd, EtcdError};
use crate::{Encryption, Snapshot};

/// Well within etcd's default limits of 128 operations and 1.5 MiB. A larger object goes alone.
const BATCH: (usize, usize) = (100, 1 << 20);

pub(crate) async fn restore(etcd: &Etcd, snapshot: &mut Snapshot, encryption: &Encryption) -> Result<(), EtcdError> {
    let (members, layout) = (Members::new(&etcd.servers, etcd.tls.as_ref())?, Layout::new(&etcd.prefix));
    let marker = Marker { birth: snapshot.birth() };
    let objects = snapshot.objects(encryption)?;

    let compare = vec![Compare::none_created_after(layout.all(), 0)];
    let success = vec![Operation::put(layout.marker.clone(), Marker::RESTORING.into())];
    let claim = members.write(&TxnRequest { compare, success }).await?;
    if !claim.succeeded {
        return Err(EtcdError::Occupied(layout.prefix));
    }
    let write = async |success| {
        let compare = vec![Compare::written_at(layout.marker.clone(), claim.header.revision)];
        let cause = match members.write(&TxnRequest { compare, success }).await {
            Ok(reply) if reply.succeeded => return Ok(()),
            Ok(_) => "someone else changed the prefix".into(),
            Err(error) => error.to_string(),
        };
        Err(EtcdError::Unfinished { prefix: layout.prefix.clone(), cause })
    };

    let (mut batch, mut bytes) = (Vec::new(), 0);
    for object in objects {
        let (key, plain) = object?;
        let put = Operation::put(layout.locate(&key), encryption.seal(&key, &plain).into_owned().into());
        if batch.len() == BATCH.0 || bytes + put.encoded_len() > BATCH.1 {
            write(mem::take(&mut batch)).await?;
            bytes = 0;
        }
        bytes += put.encoded_len();
        batch.push(put);
    }
    write(batch).await?;
    write(vec![Operation::put(layout.marker.clone(), marker.encode())]).await
}
