//! Which objects a list or a watch is about.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::FixedState;
use skeg_codec::{Layout, Packed};
use skeg_core::selector::{FieldSelector, FieldTerm, LabelSelector, SelectorError};
use skeg_core::{Status, Str};
use skeg_kinds::Selectable;
use skeg_store::{Listing, Page, Record, Scope, Sieve, Store};

use super::{sieves, unreadable};
use crate::Result;
use crate::registry::{Object, PODS, Served};
use crate::request::{ListOptions, Target};

/// How many objects are converted at once to find out whether they are selected.
const BATCH: usize = 100;
/// Every kubelet lists the Pods of its node, so a Pod has a second summary: the hash of this field.
const NODE: &str = "spec.nodeName";

pub(super) struct Selection {
    pub(super) served: Served,
    pub(super) scope: Scope,
    labels: LabelSelector,
    /// What [`summarize`] makes of the labels that every selected object has.
    required: u64,
    /// The hash of the node that every selected Pod is on.
    node: Option<u64>,
    fields: Vec<(FieldTerm, Source)>,
}

enum Source {
    Name,
    Namespace,
    Content(Selectable),
}

impl Selection {
    pub(super) fn new(served: &Served, target: &Target<'_>, options: &ListOptions) -> Result<Self> {
        let malformed = |error: SelectorError| Status::bad_request(error.to_string());
        let labels: LabelSelector = options.label_selector.parse().map_err(malformed)?;
        let fields: FieldSelector = options.field_selector.parse().map_err(malformed)?;
        let required = summarize(labels.required_labels().map(|(key, value)| (key.as_bytes(), value.as_bytes())));
        let node = fields.required_value(NODE).filter(|_| served.is(PODS)).map(hash);
        let mut scope = served.collection.scope(target.namespace);
        scope.name =
            Some(target.name).filter(|name| !name.is_empty()).or(fields.required_value("metadata.name")).map(Str::from);
        scope.namespace = scope.namespace.or(fields.required_value("metadata.namespace").map(Str::from));
        let with_source = |term: FieldTerm| {
            let source = match term.field.as_str() {
                "metadata.name" => Source::Name,
                "metadata.namespace" if served.api.namespaced || !served.rules.has_selectors() => Source::Namespace,
                label => Source::Content(served.rules.selectable(label).ok_or_else(|| unselectable(served, label))?),
            };
            Ok((term, source))
        };
        let fields = fields.terms.into_iter().map(with_source).collect::<Result<_>>()?;
        Ok(Self { served: served.clone(), scope, labels, required, node, fields })
    }

    /// Whether every object in the scope is selected.
    pub(super) fn is_whole(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    /// Conditions that every selected object meets. Fields come first, since they tend to select fewer.
    pub(super) fn sieves(&self) -> Vec<Sieve> {
        let fields = self.fields.iter().filter_map(|(term, source)| match source {
            Source::Content(Selectable::Path { path, absent }) if !term.negated => {
                Some(sieves::of_field(&self.served, path, absent, &term.value))
            }
            _ => None,
        });
        fields.chain(sieves::of_labels(&self.served, &self.labels)).collect()
    }

    pub(super) async fn matches(&self, record: &Record) -> Result<bool> {
        if !self.may_match(record) {
            return Ok(false);
        }
        Ok(!self.is_undecided(record) || !self.decide(std::slice::from_ref(record)).await?.is_empty())
    }

    /// A page may come out shorter than its limit, so the last record that it covers is returned too.
    pub(super) async fn list(&self, store: &Store, page: Page) -> Result<(Listing, Option<Record>)> {
        let asked = page.at.unwrap_or_default();
        let listing = store.list(&self.scope, page, |record| self.may_match(record));
        let mut listing = listing.map_err(|error| unreadable(error, asked))?;
        let last = listing.records.last().cloned();
        if listing.records.iter().any(|record| self.is_undecided(record)) {
            for batch in std::mem::take(&mut listing.records).chunks(BATCH) {
                listing.records.extend(self.decide(batch).await?);
            }
        }
        Ok((listing, last))
    }

    /// The fields of a custom object can be judged only in the version asked for, with today's defaults.
    fn is_undecided(&self, record: &Record) -> bool {
        self.served.is_custom()
            && self.fields.iter().any(|(_, source)| matches!(source, Source::Content(_)))
            && !self.served.is_verbatim(record.bytes())
    }

    fn may_match(&self, record: &Record) -> bool {
        let labels = || record.summary::<0>(|bytes| summarize(self.served.peek(bytes).labels()));
        let node =
            || record.summary::<1>(|bytes| hash(self.served.peek(bytes).scalar(NODE).unwrap_or_default().as_str()));
        if self.required != 0 && labels() & self.required != self.required || self.node.is_some_and(|it| it != node()) {
            return false;
        }
        let packed = self.served.peek(record.bytes());
        self.labels.matches(|key| packed.label(key)) && (self.is_undecided(record) || self.has_fields(record, packed))
    }

    async fn decide(&self, records: &[Record]) -> Result<Vec<Record>> {
        let mut objects = Vec::from_iter(records.iter().cloned().map(Object::from));
        self.served.present(&mut objects).await?;
        let selected =
            |(record, object): &(&Record, Object)| self.has_fields(record, Packed::new(object.bytes(), Layout::Custom));
        Ok(records.iter().zip(objects).filter(selected).map(|(record, _)| record.clone()).collect())
    }

    fn has_fields(&self, record: &Record, packed: Packed<'_>) -> bool {
        self.fields.iter().all(|(term, source)| match source {
            Source::Name => term.matches(record.name()),
            Source::Namespace => term.matches(record.namespace()),
            Source::Content(Selectable::Path { path, absent }) => {
                term.matches(packed.scalar(path).as_deref().unwrap_or(absent))
            }
            Source::Content(Selectable::Computed(read)) => {
                self.served.unpack(&record.clone().into()).is_ok_and(|object| term.matches(&read(&object)))
            }
        })
    }
}

/// A Bloom filter of labels, with four bits for each. It rules most objects out without a look at their bytes.
fn summarize<'a>(labels: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> u64 {
    labels
        .map(hash)
        .fold(0, |summary, hash| (0..4).fold(summary, |summary, part| summary | 1 << ((hash >> (40 + 6 * part)) % 64)))
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

fn unselectable(served: &Served, label: &str) -> Status {
    Status::bad_request(match served.rules.has_selectors() {
        true => format!("field label not supported: {label}"),
        false => format!(r#"{label:?} is not a known field selector: only "metadata.name", "metadata.namespace""#),
    })
}
