//! The limits on what evaluation may spend.

use std::cell::Cell;

use crate::EvalError;

/// What one expression may cost.
const EXPRESSION_LIMIT: u64 = 1_000_000;

/// How many bytes of strings, lists and maps one expression may build. Kubernetes' costs do not bound this:
/// joining two lists costs 1, so a chain of doublings would exhaust memory almost for free.
pub(crate) const BUILD_LIMIT: usize = 64 << 20;

/// What a series of expressions may still cost, in Kubernetes' units.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Budget(u64);

impl Budget {
    /// A budget of `cost`.
    pub fn new(cost: u64) -> Self {
        Self(cost)
    }

    /// What is left.
    pub fn remaining(&self) -> u64 {
        self.0
    }

    pub(crate) fn pay(&mut self, meter: &Meter) -> Result<(), EvalError> {
        let left = self.0.checked_sub(meter.cost.get());
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(EvalError::OutOfBudget)
    }
}

/// What all the rules on one object may cost.
impl Default for Budget {
    fn default() -> Self {
        Self(10_000_000)
    }
}

/// What one expression has spent.
#[derive(Default)]
pub(crate) struct Meter {
    cost: Cell<u64>,
    built: Cell<usize>,
}

impl Meter {
    #[inline]
    pub(crate) fn charge(&self, cost: u64) -> Result<(), EvalError> {
        self.cost.set(self.cost.get().saturating_add(cost));
        if self.cost.get() > EXPRESSION_LIMIT { Err(EvalError::CostLimit) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn build(&self, bytes: usize) -> Result<(), EvalError> {
        self.built.set(self.built.get().saturating_add(bytes));
        if self.built.get() > BUILD_LIMIT { Err(EvalError::CostLimit) } else { Ok(()) }
    }
}
