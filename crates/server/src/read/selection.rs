//! Which objects a list or a watch is about.

use skeg_codec::{Layout, Packed};
use skeg_core::selector::{FieldSelector, FieldTerm, LabelSelector, SelectorError};
use skeg_core::{Status, Str};
use skeg_kinds::Selectable;
use skeg_store::{Listing, Page, Record, Scope, Sieve, Store};

use super::{sieves, unreadable};
use crate::Result;
use crate::registry::{Object, Served};
use crate::request::{ListOptions, Target};

/// How many objects are converted at once to find out whether they are selected.
const BATCH: usize = 100;

pub(super) struct Selection {
    pub(super) served: Served,
    pub(super) scope: Scope,
    labels: LabelSelector,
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
        Ok(Self { served: served.clone(), scope, labels, fields })
    }

    /// Whether every object in the scope is selected.
    pub(super) fn is_whole(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    /// Conditions that every selected object meets. Fields come first, since they tend to select fewer.
    pub(super) fn sieves(&self) -> Vec<Sieve> {
        self.field_sieves().chain(sieves::of_labels(&self.served, &self.labels)).collect()
    }

    fn field_sieves(&self) -> impl Iterator<Item = Sieve> {
        self.fields.iter().filter_map(|(term, source)| match source {
            Source::Content(Selectable::Path { path, absent }) if !term.negated => {
                Some(sieves::of_field(&self.served, path, absent, &term.value))
            }
            _ => None,
        })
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
        let sieves = Vec::from_iter(self.field_sieves().chain(sieves::of_each_label(&self.served, &self.labels)));
        let listing = store.list_through(&sieves, &self.scope, page, |record| self.may_match(record));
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

fn unselectable(served: &Served, label: &str) -> Status {
    Status::bad_request(match served.rules.has_selectors() {
        true => format!("field label not supported: {label}"),
        false => format!(r#"{label:?} is not a known field selector: only "metadata.name", "metadata.namespace""#),
    })
}
