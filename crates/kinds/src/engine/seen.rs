//! A set for finding repeats.

use std::collections::BTreeSet;

const INLINE: usize = 16;

/// A set that allocates only once it outgrows the lists that most objects have.
#[derive(Clone, Default)]
pub(crate) struct Seen<T> {
    first: [T; INLINE],
    len: usize,
    rest: BTreeSet<T>,
}

impl<T: Ord> Seen<T> {
    /// Returns whether `item` is new.
    pub(crate) fn insert(&mut self, item: T) -> bool {
        if self.first[..self.len].contains(&item) {
            return false;
        }
        let Some(free) = self.first.get_mut(self.len) else { return self.rest.insert(item) };
        *free = item;
        self.len += 1;
        true
    }

    pub(crate) fn contains(&self, item: &T) -> bool {
        self.first[..self.len].contains(item) || self.rest.contains(item)
    }
}

impl<T: Ord + Default> FromIterator<T> for Seen<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut seen = Self::default();
        for item in items {
            seen.insert(item);
        }
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behaves_as_a_set_on_both_sides_of_the_inline_limit() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut seen, mut model) = (Seen::default(), BTreeSet::new());
        for item in std::iter::repeat_with(|| random.u8(..40)).take(200) {
            assert_eq!(seen.contains(&item), model.contains(&item));
            assert_eq!(seen.insert(item), model.insert(item));
        }
    }
}
