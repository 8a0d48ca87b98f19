//! Maps, and objects, whose members are found by their escaped names.

use std::sync::Arc;

use indexmap::IndexMap;
use skeg_core::Value;
use skeg_schema::{ANY, Schema, Shape};

use super::Datum;
use crate::types::escape::{escape, unescape};
use crate::types::schema::visible_member;

/// Values under keys.
#[derive(Clone, Debug)]
pub struct Map<'a>(Members<'a>);

#[derive(Clone, Debug)]
enum Members<'a> {
    /// With the schema of the whole map.
    Tree(&'a skeg_core::Map, &'a Schema),
    Built(Arc<IndexMap<Datum<'a>, Datum<'a>>>),
}

fn member<'a>(schema: &'a Schema, name: &str, value: &'a Value) -> Datum<'a> {
    Datum::of(value, schema.member(name).unwrap_or(&ANY))
}

impl<'a> Map<'a> {
    pub(super) fn tree(members: &'a skeg_core::Map, schema: &'a Schema) -> Self {
        Self(Members::Tree(members, schema))
    }

    /// The number of members.
    pub(crate) fn len(&self) -> usize {
        match &self.0 {
            Members::Tree(members, _) => members.len(),
            Members::Built(members) => members.len(),
        }
    }

    /// The value under `key`.
    pub(crate) fn get(&self, key: &Datum<'a>) -> Option<Datum<'a>> {
        match &self.0 {
            Members::Tree(..) => self.field(key.as_str()?),
            Members::Built(members) => members.get(key).cloned(),
        }
    }

    /// What `map.field` means.
    #[inline]
    pub(crate) fn field(&self, field: &str) -> Option<Datum<'a>> {
        let Members::Tree(members, Schema { shape: Shape::Struct(definition), .. }) = self.0 else {
            return self.property(field);
        };
        let name = unescape(field)?;
        // In an object, null is as good as absent.
        let value = members.get(&name).filter(|value| !value.is_null())?;
        Some(Datum::of(value, visible_member(definition, &name)?))
    }

    /// The member that JSON calls `name`.
    pub(super) fn property(&self, name: &str) -> Option<Datum<'a>> {
        match &self.0 {
            Members::Tree(members, schema) => Some(member(schema, name, members.get(name)?)),
            Members::Built(members) => {
                let position = members.as_ref().get_index_of(&Datum::from(name))?;
                Some(members[position].clone())
            }
        }
    }

    /// The key and value at `index`, in the order of [`Map::iter`].
    pub(crate) fn entry(&self, index: usize) -> Option<(Datum<'a>, Datum<'a>)> {
        match &self.0 {
            Members::Tree(members, schema) => members.as_slice().get(index).map(|(name, value)| {
                let key = if schema.as_struct().is_some() { escape(name).into() } else { name.as_str().into() };
                (key, member(schema, name, value))
            }),
            Members::Built(members) => members.get_index(index).map(|(key, value)| (key.clone(), value.clone())),
        }
    }

    /// The keys and values.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Datum<'a>, Datum<'a>)> {
        (0..).map_while(|index| self.entry(index))
    }

    pub(crate) fn is_tree(&self) -> bool {
        matches!(self.0, Members::Tree(..))
    }

    pub(super) fn built(&self) -> impl Iterator<Item = &Datum<'a>> {
        let members = if let Members::Built(members) = &self.0 { Some(members.iter()) } else { None };
        members.into_iter().flatten().flat_map(|(key, value)| [key, value])
    }

    pub(super) fn equals(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            _ if self.len() != other.len() => false,
            // Members that rules cannot name count as well.
            (Members::Tree(left, left_schema), Members::Tree(right, right_schema)) => {
                left.iter().zip(*right).all(|((name, a), (same, b))| {
                    name == same && member(left_schema, name, a) == member(right_schema, name, b)
                })
            }
            _ => self.iter().all(|(key, value)| other.get(&key).is_some_and(|theirs| value == theirs)),
        }
    }
}

impl<'a> From<IndexMap<Datum<'a>, Datum<'a>>> for Map<'a> {
    fn from(members: IndexMap<Datum<'a>, Datum<'a>>) -> Self {
        Self(Members::Built(Arc::new(members)))
    }
}

/// Where a key repeats, the last value wins.
impl<'a> FromIterator<(Datum<'a>, Datum<'a>)> for Map<'a> {
    fn from_iter<I: IntoIterator<Item = (Datum<'a>, Datum<'a>)>>(members: I) -> Self {
        members.into_iter().collect::<IndexMap<_, _>>().into()
    }
}
