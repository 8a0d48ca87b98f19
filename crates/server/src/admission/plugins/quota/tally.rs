//! What the stored objects use of a quota, counted once and then kept up from the store's changes.

use std::collections::HashMap;

use parking_lot::Mutex;
use skeg_core::{Status, Str, Value, map};
use skeg_store::{Page, Record, Revision};

use super::share;
use super::usage::{self, Usage};
use crate::Result;
use crate::admission::Attributes;

/// Nothing tells of a quota's deletion, so all tallies are dropped when there are this many.
const MAX_TALLIES: usize = 4096;

/// By the quota's uid, since its scopes never change, and by collection.
#[derive(Default)]
pub(crate) struct Tallies(Mutex<HashMap<(Str, Str), (Revision, Usage)>>);

impl Tallies {
    /// What the objects of the request's resource use now.
    pub(super) fn used(&self, attributes: &Attributes<'_>, quota: &Value) -> Result<Usage> {
        let Attributes { cluster, served, namespace, .. } = *attributes;
        let (key, scope) = ((quota.uid().into(), served.collection.name.clone()), served.collection.scope(namespace));
        let count = |used: &mut Usage, record: Record, is_added: bool| -> Result<()> {
            let object = if usage::has_amounts(served) {
                served.unpack(&record.into())?
            } else {
                map! {}
            };
            for (name, amount) in share(attributes, quota, &object) {
                usage::add(used, name, if is_added { amount } else { -amount });
            }
            Ok(())
        };

        let mut tallies = self.0.lock();
        let known = tallies.remove(&key).and_then(|(since, used)| Some((cluster.store.changes(since).ok()?, used)));
        let (revision, used) = if let Some(((events, revision), mut used)) = known {
            for event in events.into_iter().filter(|event| scope.contains(event.key())) {
                event.before.into_iter().try_for_each(|record| count(&mut used, record, false))?;
                event.after.into_iter().try_for_each(|record| count(&mut used, record, true))?;
            }
            (revision, used)
        } else {
            let listing = cluster.store.list(&scope, Page::default(), |_| true).map_err(Status::internal)?;
            let mut used = Usage::new();
            listing.records.into_iter().try_for_each(|record| count(&mut used, record, true))?;
            (listing.revision, used)
        };
        if tallies.len() >= MAX_TALLIES {
            tallies.clear();
        }
        tallies.insert(key, (revision, used.clone()));
        Ok(used)
    }
}
