//! A kind that a controller caches, and how its changes become keys to reconcile.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use skeg_client::{Error, Kind, ResourceType, Result};
use skeg_core::{Str, split_api_version};
use skeg_queue::{Priority, Queue};

use super::changed;
use super::writes::Ledger;
use crate::{Cached, Event, Informer, Informers, Key, Origin, Selection, Subscription};

/// Passes on the keys that a change to an object concerns.
pub(super) type Mapper = Box<dyn Fn(&Cached, &mut dyn FnMut(Key)) + Send + Sync>;
/// Runs once the caches are open, to add an index or make a mapper.
pub(super) type Setup = Box<dyn FnOnce(&Caches) -> Result<Option<Mapper>> + Send>;
pub(super) type Predicate = Box<dyn Fn(&Cached, &Cached) -> bool + Send + Sync>;

pub(super) struct Input {
    pub(super) type_id: TypeId,
    pub(super) selection: Option<Selection>,
    pub(super) setups: Vec<Setup>,
    pub(super) predicates: Vec<Predicate>,
    open: fn(&Informers, Option<Selection>) -> Cache,
}

pub(super) struct Cache {
    /// An `Informer<K>`.
    typed: Box<dyn Any + Send + Sync>,
    pub(super) informer: Informer<()>,
    pub(super) ledger: Arc<Ledger>,
}

/// One for each input, in their order.
pub(super) struct Caches(pub(super) Vec<Cache>);

impl Caches {
    pub(super) fn open(inputs: &[Input], informers: &Informers) -> Self {
        Self(inputs.iter().map(|input| (input.open)(informers, input.selection.clone())).collect())
    }

    pub(super) fn of<K: Kind>(&self) -> Result<(&Informer<K>, &Ledger)> {
        self.find().ok_or_else(|| {
            let kind = K::kind(&());
            Error::Request(format!(
                "the controller has no cache of {kind}: add `.reads::<{kind}>()`, or use `cx.api()`"
            ))
        })
    }

    pub(super) fn find<K: Kind>(&self) -> Option<(&Informer<K>, &Ledger)> {
        self.0.iter().find_map(|cache| Some((cache.typed.downcast_ref()?, &*cache.ledger)))
    }

    pub(super) fn primary(&self) -> &Cache {
        &self.0[0]
    }
}

/// Where inputs put their keys.
#[derive(Clone)]
pub(super) struct Intake {
    pub(super) queue: Queue<Key>,
    /// Whether the workers have begun.
    pub(super) is_working: Arc<AtomicBool>,
}

impl Input {
    pub(super) fn new<K: Kind>() -> Self {
        let open = |informers: &Informers, selection: Option<Selection>| {
            let typed = selection.map_or_else(|| informers.informer::<K>(), |selection| informers.select(selection));
            let ledger = Arc::new(Ledger::new(typed.erased(), informers.client().api_all::<K>().raw()));
            Cache { informer: typed.erased(), ledger, typed: Box::new(typed) }
        };
        Self { type_id: TypeId::of::<K>(), selection: None, setups: Vec::new(), predicates: Vec::new(), open }
    }

    pub(super) fn subscribe(self, caches: &Caches, index: usize, intake: Intake) -> Result<Option<Subscription>> {
        let mappers = self.setups.into_iter().filter_map(|setup| setup(caches).transpose());
        let (mappers, is_primary) = (mappers.collect::<Result<Vec<_>>>()?, index == 0);
        if mappers.is_empty() && !is_primary {
            return Ok(None);
        }
        Ok(Some(caches.0[index].informer.observe(move |event, origin| {
            let old = if let Event::Updated { old, .. } = event { Some(old) } else { None };
            let new = *event.object();
            if old.is_some_and(|old| !matters(&self.predicates, old, new)) {
                return;
            }
            let priority = if origin == Origin::Initial { Priority::Routine } else { Priority::Change };
            let mut add = |key| intake.queue.add_as(key, priority);
            if is_primary {
                add(new.key());
            }
            // Until the workers begin, every key is in the queue anyway.
            if origin == Origin::Change || intake.is_working.load(Ordering::SeqCst) {
                for object in old.into_iter().chain([new]) {
                    mappers.iter().for_each(|mapper| mapper(object, &mut add));
                }
            }
        })))
    }
}

fn matters(predicates: &[Predicate], old: &Cached, new: &Cached) -> bool {
    predicates.is_empty() || predicates.iter().any(|predicate| predicate(old, new)) || changed::lifecycle(old, new)
}

/// The metadata that says who controls an object.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Owners {
    owner_references: Option<Vec<Owner>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Owner {
    api_version: Str,
    kind: Str,
    name: Str,
    pub(super) uid: Str,
    controller: Option<bool>,
}

impl Owners {
    pub(super) fn controller(&self) -> Option<&Owner> {
        self.owner_references.iter().flatten().find(|owner| owner.controller == Some(true))
    }
}

/// Maps an object to its controller, if that is of any version of `resource`.
pub(super) fn to_controller(resource: ResourceType) -> Mapper {
    Box::new(move |object, add| {
        let Ok(owners) = object.metadata_as::<Owners>() else { return };
        if let Some(owner) = owners.controller()
            && owner.kind == resource.gvk.kind
            && split_api_version(&owner.api_version).0 == resource.gvk.group
        {
            add(Key::new(object.namespace().filter(|_| resource.namespaced), &owner.name));
        }
    })
}
