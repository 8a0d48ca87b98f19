use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use skeg_core::Str;

use crate::watch::{Cursor, Span, Wakeups};
use crate::{Event, Scope, Sieve, Tagger};

/// The watchers of one collection, by what they wait for, so that a write touches only those whom it may concern.
#[derive(Default)]
pub(crate) struct Subscribers {
    unsifted: Topics,
    /// By the name of their sieve.
    sifted: HashMap<Str, Sifted>,
    last_id: u64,
}

struct Sifted {
    tagger: Tagger,
    by_tag: HashMap<u64, Topics>,
}

/// What a watcher is filed under.
pub(crate) struct Subscription {
    id: u64,
    topic: Topic,
    sieve: Option<Sieve>,
}

impl Subscribers {
    /// Of `sieves`, the one with the fewest watchers is used: what many ask for, many objects are likely to have.
    pub(crate) fn add(&mut self, scope: &Scope, sieves: Vec<Sieve>, cursor: &Arc<Cursor>) -> Subscription {
        self.last_id += 1;
        let (id, topic) = (self.last_id, (scope.namespace.clone(), scope.name.clone()));
        let sieve = sieves.into_iter().min_by_key(|sieve| self.crowd(sieve, &topic));
        match &sieve {
            None => self.unsifted.add(&topic, id, cursor),
            Some(Sieve { name, tagger, wanted }) => {
                let first = || Sifted { tagger: tagger.clone(), by_tag: HashMap::new() };
                let sifted = self.sifted.entry(name.clone()).or_insert_with(first);
                wanted.iter().for_each(|tag| sifted.by_tag.entry(*tag).or_default().add(&topic, id, cursor));
            }
        }
        Subscription { id, topic, sieve }
    }

    fn crowd(&self, sieve: &Sieve, topic: &Topic) -> usize {
        let watchers = |tag| self.sifted.get(&sieve.name)?.by_tag.get(tag)?.0.get(topic);
        sieve.wanted.iter().filter_map(watchers).map(BTreeMap::len).sum()
    }

    pub(crate) fn remove(&mut self, Subscription { id, topic, sieve }: &Subscription) {
        let Some(sieve) = sieve else { return self.unsifted.remove(topic, *id) };
        let Some(Sifted { by_tag, .. }) = self.sifted.get_mut(&sieve.name) else { return };
        for tag in &sieve.wanted {
            if let Some(topics) = by_tag.get_mut(tag) {
                topics.remove(topic, *id);
                if topics.0.is_empty() {
                    by_tag.remove(tag);
                }
            }
        }
        if by_tag.is_empty() {
            self.sifted.remove(&sieve.name);
        }
    }

    /// Tells every watcher that anything in `span` may concern it.
    pub(crate) fn mark_all(&self, span: Span, wakeups: &mut Wakeups) {
        let topics = self.sifted.values().flat_map(|sifted| sifted.by_tag.values()).chain([&self.unsifted]);
        for cursor in topics.flat_map(|topics| topics.0.values()).flat_map(BTreeMap::values) {
            cursor.mark_span(span, wakeups);
        }
    }

    /// Tells the watchers of `event` that it awaits them.
    pub(crate) fn mark(&self, event: &Event, wakeups: &mut Wakeups) {
        self.unsifted.mark(event, wakeups);
        let mut tags = Vec::new();
        for Sifted { tagger, by_tag } in self.sifted.values() {
            // An object that leaves a selection concerns its watchers too.
            event.before.iter().chain(&event.after).for_each(|record| tagger(record, &mut tags));
            tags.sort_unstable();
            tags.dedup();
            tags.drain(..).filter_map(|tag| by_tag.get(&tag)).for_each(|topics| topics.mark(event, wakeups));
        }
    }
}

/// The namespace and name that a watcher is limited to.
type Topic = (Option<Str>, Option<Str>);

#[derive(Default)]
struct Topics(HashMap<Topic, BTreeMap<u64, Arc<Cursor>>>);

impl Topics {
    fn add(&mut self, topic: &Topic, id: u64, cursor: &Arc<Cursor>) {
        self.0.entry(topic.clone()).or_default().insert(id, cursor.clone());
    }

    fn remove(&mut self, topic: &Topic, id: u64) {
        if let Some(cursors) = self.0.get_mut(topic) {
            cursors.remove(&id);
            if cursors.is_empty() {
                self.0.remove(topic);
            }
        }
    }

    fn mark(&self, event: &Event, wakeups: &mut Wakeups) {
        if self.0.is_empty() {
            return;
        }
        let (namespace, name) = (Some(event.key().namespace.clone()), Some(event.key().name.clone()));
        let topics = [(None, None), (namespace.clone(), None), (None, name.clone()), (namespace, name)];
        for cursor in topics.iter().filter_map(|topic| self.0.get(topic)).flat_map(BTreeMap::values) {
            cursor.mark(event, wakeups);
        }
    }
}
