//! Objects that lists have shown in another version than they are stored in, kept for the next list.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use skeg_store::Revision;

use crate::Result;
use crate::cache::Cache;
use crate::registry::{Object, Served};

const BUDGET: usize = 32 << 20;

#[derive(Clone)]
pub(crate) struct Conversions(Arc<Cache<Key>>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    served: u64,
    revision: Revision,
    /// Tells apart the objects of one transaction.
    digest: u64,
}

impl Conversions {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Cache::new(BUDGET)))
    }

    /// As [`Served::present`], but converts only what has not been converted before.
    pub(super) async fn present(&self, served: &Served, objects: &mut [Object]) -> Result<()> {
        let mut missing = Vec::new();
        for object in objects.iter_mut().filter(|object| !served.is_verbatim(object.bytes())) {
            let digest = FixedState::default().hash_one(object.bytes());
            let key = Key { served: served.id(), revision: object.revision, digest };
            match self.0.get(&key) {
                Some(bytes) => *object = Object::new(bytes, key.revision),
                None => missing.push((key, object)),
            }
        }
        let mut converted = Vec::from_iter(missing.iter().map(|(_, object)| (**object).clone()));
        served.present(&mut converted).await?;
        for ((key, object), converted) in missing.into_iter().zip(converted) {
            *object = Object::new(self.0.insert(key, converted.bytes().to_vec()), key.revision);
        }
        Ok(())
    }
}
