//! Selectors in the form that the store can look up, so that a write wakes only the watchers that may select it, and a
//! list looks only at the objects that it may select.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use compact_str::format_compact;
use foldhash::fast::FixedState;
use skeg_core::Str;
use skeg_core::selector::LabelSelector;
use skeg_store::{Record, Sieve, Tagger};

use crate::registry::Served;

/// The tag of a custom object whose fields cannot be judged from its stored bytes.
const UNDECIDED: u64 = 0;

/// One sieve for each label that a selected object must have. They share a tagger, so any number of watchers cost one.
pub(super) fn of_labels(served: &Served, selector: &LabelSelector) -> impl Iterator<Item = Sieve> {
    let served = served.clone();
    let tagger: Tagger = Arc::new(move |record: &Record, tags: &mut Vec<u64>| {
        served.peek(record.bytes()).labels().for_each(|(key, value)| tags.extend([tag(key), tag((key, value))]));
    });
    selector.required_keys().map(move |(key, values)| {
        let wanted = match values {
            Some(values) => values.iter().map(|value| tag((key.as_bytes(), value.as_bytes()))).collect(),
            None => vec![tag(key.as_bytes())],
        };
        Sieve { name: Str::const_new("labels"), tagger: tagger.clone(), wanted }
    })
}

/// The same with a tagger for each label, so that an index holds an object once at most.
pub(super) fn of_each_label(served: &Served, selector: &LabelSelector) -> impl Iterator<Item = Sieve> {
    selector.required_keys().map(|(key, values)| {
        let (name, wanted) = match values {
            Some(values) => (format_compact!("{key}="), values.iter().map(|value| tag(Some(value.as_str()))).collect()),
            None => (key.into(), vec![tag(None::<&str>)]),
        };
        let (served, key, by_value) = (served.clone(), Str::from(key), values.is_some());
        let tagger = move |record: &Record, tags: &mut Vec<u64>| {
            tags.extend(served.peek(record.bytes()).label(&key).map(|value| tag(by_value.then_some(value))));
        };
        Sieve { name, tagger: Arc::new(tagger), wanted }
    })
}

/// The sieve for objects that have `value` at `path`, where one that is unset reads as `absent`.
pub(super) fn of_field(served: &Served, path: &Str, absent: &'static str, value: &str) -> Sieve {
    let name = format_compact!("{} {path}", served.id());
    let wanted = [tag(value)].into_iter().chain(served.is_custom().then_some(UNDECIDED)).collect();
    let (served, path) = (served.clone(), path.clone());
    let tagger = move |record: &Record, tags: &mut Vec<u64>| {
        tags.push(match served.is_custom() && !served.is_verbatim(record.bytes()) {
            true => UNDECIDED,
            false => tag(served.peek(record.bytes()).scalar(&path).as_deref().unwrap_or(absent)),
        });
    };
    Sieve { name, tagger: Arc::new(tagger), wanted }
}

/// Two facts with one tag cost a needless wake-up or look, and nothing else.
fn tag(fact: impl Hash) -> u64 {
    FixedState::default().hash_one(fact)
}
