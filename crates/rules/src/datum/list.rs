//! Lists, and what `x-kubernetes-list-type` makes of `==` and `+`.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use skeg_core::Value;
use skeg_schema::{ANY, ListKind, Schema, Shape};

use super::Datum;

/// A list of values.
#[derive(Clone, Debug)]
pub struct List<'a>(Items<'a>);

#[derive(Clone, Debug)]
enum Items<'a> {
    /// With the schema of the whole list.
    Tree(&'a [Value], &'a Schema),
    Built(Arc<[Datum<'a>]>, &'a ListKind),
}

impl<'a> List<'a> {
    pub(super) fn tree(items: &'a [Value], schema: &'a Schema) -> Self {
        Self(Items::Tree(items, schema))
    }

    /// The number of items.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        match &self.0 {
            Items::Tree(items, _) => items.len(),
            Items::Built(items, _) => items.len(),
        }
    }

    /// The item at `index`.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Datum<'a>> {
        match &self.0 {
            Items::Tree(items, schema) => Some(Datum::of(items.get(index)?, schema.items().unwrap_or(&ANY))),
            Items::Built(items, _) => items.get(index).cloned(),
        }
    }

    /// The items in order.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = Datum<'a>> {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    pub(crate) fn contains(&self, wanted: &Datum<'a>) -> bool {
        self.iter().any(|item| *wanted == item)
    }

    pub(crate) fn is_tree(&self) -> bool {
        matches!(self.0, Items::Tree(..))
    }

    pub(super) fn built(&self) -> &[Datum<'a>] {
        if let Items::Built(items, _) = &self.0 { items } else { &[] }
    }

    fn kind(&self) -> &'a ListKind {
        match self.0 {
            Items::Tree(_, Schema { shape: Shape::List(list), .. }) => &list.kind,
            Items::Tree(..) => &ListKind::Atomic,
            Items::Built(_, kind) => kind,
        }
    }

    pub(super) fn equals(&self, other: &Self) -> bool {
        if self.len() != other.len() {
            return false;
        }
        if *self.kind() == ListKind::Atomic {
            return self.iter().eq(other.iter());
        }
        let own: IndexSet<_> = self.iter().collect();
        other.iter().all(|item| own.contains(&item))
    }

    /// Both lists in turn. A set skips what it has already, and a keyed list replaces the item with the same keys.
    pub(crate) fn concat(&self, other: &Self) -> Self {
        let both = self.iter().chain(other.iter());
        let items = match self.kind() {
            ListKind::Atomic => both.collect(),
            ListKind::Set => both.collect::<IndexSet<_>>().into_iter().collect(),
            ListKind::Keyed(names) => {
                let keys = |item: &Datum<'a>| -> Vec<_> {
                    let member = |name| if let Datum::Map(map) = item { map.property(name) } else { None };
                    names.iter().map(|name| member(name)).collect()
                };
                both.map(|item| (keys(&item), item)).collect::<IndexMap<_, _>>().into_values().collect()
            }
        };
        Self(Items::Built(items, self.kind()))
    }
}

impl<'a> FromIterator<Datum<'a>> for List<'a> {
    fn from_iter<I: IntoIterator<Item = Datum<'a>>>(items: I) -> Self {
        Self(Items::Built(items.into_iter().collect(), &ListKind::Atomic))
    }
}
