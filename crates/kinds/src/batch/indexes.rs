//! Sets of an indexed Job's indexes, written as `1,3-5`.

use std::ops::RangeInclusive;

/// Ranges in rising order.
pub(super) struct Indexes(Vec<RangeInclusive<i64>>);

impl Indexes {
    /// Reads indexes that are all below `completions`.
    pub(super) fn parse(text: &str, completions: i64) -> Result<Self, String> {
        let mut last = None;
        let mut next = |digits: &str| {
            let index: i64 =
                digits.parse().map_err(|_| format!("cannot convert string to integer for index: {digits:?}"))?;
            if index >= completions {
                return Err(format!("too large index: {digits:?}"));
            }
            match last.replace(index) {
                Some(last) if last >= index => Err(format!("non-increasing order, previous: {last}, current: {index}")),
                _ => Ok(index),
            }
        };
        let ranges = text.split(',').filter(|_| !text.is_empty()).map(|range| match range.split_once('-') {
            None => next(range).map(|index| index..=index),
            Some((_, end)) if end.contains('-') => {
                Err(format!("the fragment {range:?} violates the requirement that an index interval can have at most two parts separated by '-'"))
            }
            Some((start, end)) => Ok(next(start)?..=next(end)?),
        });
        ranges.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn count(&self) -> i64 {
        self.0.iter().map(|range| range.end() - range.start() + 1).sum()
    }

    /// The lowest index that both have.
    pub(super) fn first_shared(&self, other: &Self) -> Option<i64> {
        self.0.iter().find_map(|range| {
            let candidate = other.0.get(other.0.partition_point(|other| other.end() < range.start()))?;
            Some(*range.start().max(candidate.start())).filter(|index| range.contains(index))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indexes_rise_and_stay_below_the_completions() {
        let cases = [
            ("", Some(0)),
            ("0,2-4,9", Some(5)),
            ("10", None),
            ("2,1", None),
            ("1-1", None),
            ("1-2-3", None),
            ("1,", None),
        ];
        for (text, count) in cases {
            assert_eq!(Indexes::parse(text, 10).ok().map(|indexes| indexes.count()), count, "{text}");
        }
    }

    #[test]
    fn the_first_shared_index_is_found() {
        let shared = |a, b| Indexes::parse(a, 10).unwrap().first_shared(&Indexes::parse(b, 10).unwrap());
        assert_eq!([shared("0,3-6", "1-2,5-9"), shared("0,4", "1-3,5"), shared("4", "0-9")], [Some(5), None, Some(4)]);
    }
}
