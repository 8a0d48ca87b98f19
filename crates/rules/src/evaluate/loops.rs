//! The macros that go through a list or a map.

use indexmap::IndexMap;

use super::{Machine, Verdict, truth};
use crate::budget::Meter;
use crate::datum::Outcome;
use crate::error::fail;
use crate::library::conversions;
use crate::program::{Fold, Node};
use crate::{Datum, EvalError};

impl<'a> Machine<'_, 'a> {
    pub(super) fn fold(&mut self, fold: Fold, pairs: bool, args: &'a [Node]) -> Outcome<'a> {
        let range = self.evaluate(&args[0])?;
        let count = match &range {
            Datum::List(list) => list.len(),
            Datum::Map(map) => map.len(),
            other => fail!("got '{}', expected iterable type", other.type_name()),
        };
        let (mut tally, outer) = (Tally::new(fold), self.locals.len());
        for index in 0..count {
            self.enter(&range, index, pairs);
            let decided = self.turn(&mut tally, &args[1..], outer);
            self.locals.truncate(outer);
            if decided? {
                return self.meter.charge(1).map(|()| Datum::Bool(fold == Fold::Exists));
            }
        }
        self.meter.charge(if fold == Fold::ExistsOne { 2 } else { 1 })?;
        self.built(tally.finish()?)
    }

    /// Binds the variables of a loop to the element at `index`.
    fn enter(&mut self, range: &Datum<'a>, index: usize, pairs: bool) {
        match range {
            Datum::List(list) => {
                self.locals.extend(pairs.then_some(Datum::Int(index as i64)).into_iter().chain(list.get(index)))
            }
            Datum::Map(map) => {
                let entry = map.entry(index).into_iter().flat_map(|(key, value)| [key, value]);
                self.locals.extend(entry.take(1 + usize::from(pairs)));
            }
            _ => {}
        }
    }

    /// One turn of a loop whose variables start at `first_local`. Returns whether it decides the result.
    fn turn(&mut self, tally: &mut Tally<'a>, steps: &'a [Node], first_local: usize) -> Result<bool, EvalError> {
        if let [filter, _] = steps
            && !truth(self.evaluate(filter)?)?
        {
            // Nothing else is charged for a turn whose filter is a constant.
            return self.meter.build(1).map(|()| false);
        }
        let value = self.evaluate(&steps[steps.len() - 1]);
        let skipped = tally.fold == Fold::ExistsOne && matches!(value, Ok(Datum::Bool(false)));
        if skipped { self.meter.build(1) } else { self.meter.charge(tally.fold.overhead().1) }?;
        tally.add(&self.locals[first_local], value, self.meter)
    }
}

/// What a loop has made so far.
struct Tally<'a> {
    fold: Fold,
    verdict: Verdict,
    matches: usize,
    items: Vec<Datum<'a>>,
    members: Option<IndexMap<Datum<'a>, Datum<'a>>>,
}

impl<'a> Tally<'a> {
    fn new(fold: Fold) -> Self {
        let verdict = Verdict { decided_by: fold == Fold::Exists, error: None };
        Self { fold, verdict, matches: 0, items: Vec::new(), members: None }
    }

    /// Returns whether `value` decides the result.
    fn add(&mut self, key: &Datum<'a>, value: Outcome<'a>, meter: &Meter) -> Result<bool, EvalError> {
        match self.fold {
            Fold::All | Fold::Exists => return self.verdict.weigh(value),
            Fold::ExistsOne => self.matches += usize::from(truth(value?)?),
            Fold::List => self.items.push(value?),
            Fold::Values => self.insert(key.clone(), value?)?,
            Fold::Entries => {
                let Datum::Map(entries) = value? else { return Err(EvalError::NoOverload) };
                meter.build(entries.len() * size_of::<Datum<'_>>())?;
                entries.iter().try_for_each(|(key, value)| self.insert(key, value))?;
            }
        }
        Ok(false)
    }

    fn insert(&mut self, key: Datum<'a>, value: Datum<'a>) -> Result<(), EvalError> {
        match self.members.get_or_insert_default().insert(key.clone(), value) {
            Some(_) => fail!("insert failed: key {} already exists", conversions::shown(&key)),
            None => Ok(()),
        }
    }

    fn finish(self) -> Outcome<'a> {
        match self.fold {
            Fold::All | Fold::Exists => self.verdict.undecided(),
            Fold::ExistsOne => Ok((self.matches == 1).into()),
            Fold::List => Ok(self.items.into_iter().collect()),
            Fold::Values | Fold::Entries => Ok(Datum::Map(self.members.unwrap_or_default().into())),
        }
    }
}
