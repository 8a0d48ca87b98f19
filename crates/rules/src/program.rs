//! An expression whose names are resolved and whose types are known.

use skeg_core::Str;
use skeg_schema::Pattern;

use crate::budget::Meter;
use crate::evaluate::Machine;
use crate::library::Overload;
use crate::{Budget, Datum, EvalError, Type};

/// A compiled expression.
#[derive(Debug)]
pub struct Program {
    pub(crate) root: Node,
    pub(crate) estimated_cost: u64,
}

impl Program {
    /// The type of the result.
    pub fn result_type(&self) -> &Type {
        &self.root.ty
    }

    /// The most that evaluation can cost by Kubernetes' reckoning, given the bounds in the variables' types.
    pub fn estimated_cost(&self) -> u64 {
        self.estimated_cost
    }

    /// Whether the expression mentions the variable that was added to its environment at `index`.
    pub fn uses(&self, index: usize) -> bool {
        self.root.uses(index)
    }

    /// Evaluates the expression and takes its cost from `budget`. `variables` are in the environment's order.
    pub fn evaluate<'a>(&'a self, variables: &[Datum<'a>], budget: &mut Budget) -> Result<Datum<'a>, EvalError> {
        let meter = Meter::default();
        let outcome = Machine::new(variables, &meter).evaluate(&self.root);
        budget.pay(&meter).and(outcome)
    }
}

/// One operation and its operands.
#[derive(Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub args: Box<[Node]>,
    pub ty: Type,
    /// The offset in the source, in bytes.
    pub at: usize,
}

#[derive(Debug)]
pub(crate) enum Op {
    Constant(Datum<'static>),
    /// The name of a type, as a value.
    TypeName(&'static str),
    Variable(usize),
    /// A variable of a macro, counted from the outermost.
    Local(usize),
    /// `operand.field`, or `operand.?field`.
    Select {
        field: Str,
        optional: bool,
    },
    /// `has(operand.field)`.
    Has(Str),
    /// `operand[key]`, or `operand[?key]`.
    Index {
        optional: bool,
    },
    /// A chain of `||` if `true` decides it, and of `&&` if `false` does.
    Logic {
        decided_by: bool,
    },
    /// A condition, and the two branches.
    Conditional,
    List,
    /// Keys and values in turn.
    Map,
    /// A list item or map value after `?`: an optional, which is left out if it is empty.
    IfPresent,
    /// The overloads that the types allow, and the pattern if the function takes one and it is a constant.
    Call {
        overloads: Box<[&'static Overload]>,
        pattern: Option<Pattern>,
    },
    /// A range, perhaps a filter, and a body that sees one local, or two for an index or key and its value.
    Loop {
        fold: Fold,
        pairs: bool,
    },
    /// A value, and a body that sees it as a local.
    Bind,
    /// An optional, and a body that sees its value as a local. Unless `flat`, the result is wrapped again.
    MapOptional {
        flat: bool,
    },
}

/// What a loop makes of the values of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    All,
    Exists,
    ExistsOne,
    /// A list of them.
    List,
    /// A map of them, under the keys or indexes of the range.
    Values,
    /// The union of them, which are maps.
    Entries,
}

impl Fold {
    /// What Kubernetes charges once, and for each value of the body. It spells macros out as loops over an
    /// accumulator, and these are the costs of the operations in them.
    pub(crate) fn overhead(self) -> (u64, u64) {
        match self {
            Self::All => (1, 3),
            Self::Exists => (1, 4),
            Self::ExistsOne => (2, 2),
            Self::List => (LIST_COST + 1, LIST_COST + 2),
            Self::Values => (MAP_COST + 1, 3),
            Self::Entries => (MAP_COST + 1, 2),
        }
    }
}

pub(crate) const LIST_COST: u64 = 10;
pub(crate) const MAP_COST: u64 = 30;

impl Node {
    pub(crate) fn new(op: Op, args: impl Into<Box<[Node]>>, ty: Type, at: usize) -> Self {
        Self { op, args: args.into(), ty, at }
    }

    pub(crate) fn constant(&self) -> Option<&Datum<'static>> {
        if let Op::Constant(constant) = &self.op { Some(constant) } else { None }
    }

    fn uses(&self, index: usize) -> bool {
        matches!(self.op, Op::Variable(used) if used == index) || self.args.iter().any(|arg| arg.uses(index))
    }
}
