//! Walking a checked tree for its value.

mod access;
mod loops;

use indexmap::IndexMap;

use crate::budget::Meter;
use crate::datum::Outcome;
use crate::error::fail;
use crate::library::{Call, MAX_ARGUMENTS, Overload, Trait};
use crate::program::{LIST_COST, MAP_COST, Node, Op};
use crate::{Datum, EvalError};

pub(crate) struct Machine<'m, 'a> {
    variables: &'m [Datum<'a>],
    locals: Vec<Datum<'a>>,
    meter: &'m Meter,
}

/// The state of `&&`, `||`, `all` or `exists`, where an error counts only if no other term decides.
struct Verdict {
    decided_by: bool,
    error: Option<EvalError>,
}

impl Verdict {
    /// Whether `term` decides.
    fn weigh(&mut self, term: Outcome<'_>) -> Result<bool, EvalError> {
        match term.and_then(truth) {
            Ok(flag) => return Ok(flag == self.decided_by),
            Err(EvalError::CostLimit) => return Err(EvalError::CostLimit),
            Err(error) => self.error.get_or_insert(error),
        };
        Ok(false)
    }

    fn undecided<'a>(self) -> Outcome<'a> {
        self.error.map_or(Ok(Datum::Bool(!self.decided_by)), Err)
    }
}

fn truth(datum: Datum<'_>) -> Result<bool, EvalError> {
    if let Datum::Bool(flag) = datum { Ok(flag) } else { Err(EvalError::NoOverload) }
}

impl<'m, 'a> Machine<'m, 'a> {
    pub(crate) fn new(variables: &'m [Datum<'a>], meter: &'m Meter) -> Self {
        Self { variables, locals: Vec::new(), meter }
    }

    pub(crate) fn evaluate(&mut self, node: &'a Node) -> Outcome<'a> {
        let args = &*node.args;
        match &node.op {
            Op::Constant(Datum::String(text)) => Ok(Datum::from(&**text)),
            Op::Constant(constant) => Ok(constant.clone()),
            Op::TypeName(name) => Ok(Datum::Type(name)),
            Op::Variable(index) => self.read(self.variables.get(*index)),
            Op::Local(index) => self.read(self.locals.get(*index)),
            Op::Select { field, optional } => self.select(&args[0], field, *optional),
            Op::Has(field) => self.has(&args[0], field),
            Op::Index { optional } => self.index(args, *optional),
            Op::Logic { decided_by } => self.logic(args, *decided_by),
            Op::Conditional => self.conditional(args),
            Op::List => self.list(args),
            Op::Map => self.map(args),
            Op::IfPresent => self.evaluate(&args[0]),
            Op::Call { overloads, pattern } => self.call(overloads, pattern.as_ref(), args),
            Op::Loop { fold, pairs } => self.fold(*fold, *pairs, args),
            Op::Bind => self.bind(args),
            Op::MapOptional { flat } => self.map_optional(args, *flat),
        }
    }

    #[inline]
    fn read(&self, variable: Option<&Datum<'a>>) -> Outcome<'a> {
        self.meter.charge(1)?;
        variable.cloned().ok_or_else(|| EvalError::failed("no such attribute(s)"))
    }

    fn built(&self, datum: Datum<'a>) -> Outcome<'a> {
        self.meter.build(datum.footprint()).map(|()| datum)
    }

    fn logic(&mut self, terms: &'a [Node], decided_by: bool) -> Outcome<'a> {
        let mut verdict = Verdict { decided_by, error: None };
        for term in terms {
            if verdict.weigh(self.evaluate(term))? {
                return Ok(decided_by.into());
            }
        }
        verdict.undecided()
    }

    fn conditional(&mut self, args: &'a [Node]) -> Outcome<'a> {
        let branch = if truth(self.evaluate(&args[0])?)? { 1 } else { 2 };
        self.evaluate(&args[branch])
    }

    /// The value of an item of a literal, unless it is an empty optional after a `?`.
    fn item(&mut self, node: &'a Node) -> Result<Option<Datum<'a>>, EvalError> {
        match (&node.op, self.evaluate(node)?) {
            (Op::IfPresent, Datum::Optional(content)) => Ok(content.as_deref().cloned()),
            (Op::IfPresent, _) => fail!("cannot initialize optional list element from non-optional value"),
            (_, value) => Ok(Some(value)),
        }
    }

    fn list(&mut self, items: &'a [Node]) -> Outcome<'a> {
        self.meter.charge(LIST_COST)?;
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.extend(self.item(item)?);
        }
        self.built(values.into_iter().collect())
    }

    fn map(&mut self, parts: &'a [Node]) -> Outcome<'a> {
        self.meter.charge(MAP_COST)?;
        let mut members = IndexMap::new();
        for pair in parts.chunks(2) {
            let key = self.evaluate(&pair[0])?;
            match self.item(&pair[1])? {
                Some(value) => members.insert(key, value),
                None => members.swap_remove(&key),
            };
        }
        self.built(Datum::Map(members.into()))
    }

    fn call(
        &mut self,
        overloads: &[&Overload],
        pattern: Option<&skeg_schema::Pattern>,
        nodes: &'a [Node],
    ) -> Outcome<'a> {
        let mut args = [const { Datum::Null }; MAX_ARGUMENTS];
        for (arg, node) in args.iter_mut().zip(nodes) {
            *arg = self.evaluate(node)?;
            if matches!(arg, Datum::Optional(Some(_))) && overloads[0].has(Trait::Fallback) {
                break;
            }
        }
        self.built(Self::dispatch(overloads, &Call { args: &args[..nodes.len()], pattern, meter: self.meter })?)
    }

    /// Runs the first overload that takes the arguments.
    #[inline]
    pub(crate) fn dispatch(overloads: &[&Overload], call: &Call<'_, 'a>) -> Outcome<'a> {
        let Some(overload) = overloads.iter().find(|overload| overload.takes(call.args)) else {
            return Err(overloads[0].refusal(call.args));
        };
        call.meter.charge((overload.cost)(call))?;
        (overload.run)(call)
    }

    fn with_local(&mut self, value: Datum<'a>, body: &'a Node) -> Outcome<'a> {
        self.locals.push(value);
        let outcome = self.evaluate(body);
        self.locals.pop();
        outcome
    }

    fn bind(&mut self, args: &'a [Node]) -> Outcome<'a> {
        let value = self.evaluate(&args[0])?;
        self.with_local(value, &args[1])
    }

    fn map_optional(&mut self, args: &'a [Node], flat: bool) -> Outcome<'a> {
        let Datum::Optional(content) = self.evaluate(&args[0])? else { return Err(EvalError::NoOverload) };
        self.meter.charge(2)?;
        let Some(content) = content else { return Ok(Datum::Optional(None)) };
        let result = self.with_local((*content).clone(), &args[1])?;
        self.built(if flat { result } else { Datum::optional(Some(result)) })
    }
}
