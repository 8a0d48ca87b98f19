//! The standard containers convert if their contents do.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::hash::Hash;

use super::{ConversionError, Convert, Kept};

type Converted<T> = Result<T, ConversionError>;

impl<T: Convert> Convert for Option<T> {
    type Hub = Option<T::Hub>;

    fn into_hub(self, kept: &mut Kept) -> Converted<Self::Hub> {
        self.map(|value| value.into_hub(kept)).transpose()
    }

    fn from_hub(hub: Self::Hub, kept: &mut Kept) -> Converted<Self> {
        hub.map(|value| T::from_hub(value, kept)).transpose()
    }
}

impl<T: Convert> Convert for Box<T> {
    type Hub = Box<T::Hub>;

    fn into_hub(self, kept: &mut Kept) -> Converted<Self::Hub> {
        T::into_hub(*self, kept).map(Box::new)
    }

    fn from_hub(hub: Self::Hub, kept: &mut Kept) -> Converted<Self> {
        T::from_hub(*hub, kept).map(Self::new)
    }
}

impl<T: Convert> Convert for Vec<T> {
    type Hub = Vec<T::Hub>;

    fn into_hub(self, kept: &mut Kept) -> Converted<Self::Hub> {
        each_item(self, T::key, T::into_hub, kept)
    }

    fn from_hub(hub: Self::Hub, kept: &mut Kept) -> Converted<Self> {
        each_item(hub, T::hub_key, T::from_hub, kept)
    }
}

/// A position would give an item another's fields once the list is edited, so only a key can keep any.
fn each_item<A, B>(
    items: Vec<A>,
    key: fn(&A) -> Option<String>,
    convert: fn(A, &mut Kept) -> Converted<B>,
    kept: &mut Kept,
) -> Converted<Vec<B>> {
    let mut seen = HashMap::<String, usize>::new();
    let each = items.into_iter().enumerate().map(|(index, item)| {
        let Some(key) = key(&item) else {
            let before = kept.count();
            let converted = kept.step(format_args!("[{index}]"), |kept| convert(item, kept))?;
            let advice = "an item of a list can keep fields only if it has a key: mark a field with #[convert(key)]";
            return if kept.count() == before { Ok(converted) } else { Err(ConversionError::new(advice)) };
        };
        match *seen.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => kept.step(format_args!("[{key}]"), |kept| convert(item, kept)),
            count => kept.step(format_args!("[{key}#{count}]"), |kept| convert(item, kept)),
        }
    });
    each.collect()
}

macro_rules! maps {
    ($($map:ident: $bound:path),*) => {$(
        impl<K: Display + Eq + $bound, T: Convert> Convert for $map<K, T> {
            type Hub = $map<K, T::Hub>;

            fn into_hub(self, kept: &mut Kept) -> Converted<Self::Hub> {
                self.into_iter().map(|(key, value)| entry(key, value, T::into_hub, kept)).collect()
            }

            fn from_hub(hub: Self::Hub, kept: &mut Kept) -> Converted<Self> {
                hub.into_iter().map(|(key, value)| entry(key, value, T::from_hub, kept)).collect()
            }
        }
    )*};
}

maps!(BTreeMap: Ord, HashMap: Hash);

fn entry<K: Display, A, B>(
    key: K,
    value: A,
    convert: fn(A, &mut Kept) -> Converted<B>,
    kept: &mut Kept,
) -> Converted<(K, B)> {
    let converted = kept.step(format_args!("[{:?}]", key.to_string()), |kept| convert(value, kept))?;
    Ok((key, converted))
}
