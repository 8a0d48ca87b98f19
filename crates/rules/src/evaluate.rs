//! Walking a checked tree for its value.

use indexmap::IndexMap;

use crate::budget::Meter;
use crate::datum::Outcome;
use crate::error::fail;
use crate::library::{Call, MAX_ARGUMENTS, Overload, Trait, conversions};
use crate::program::{Fold, LIST_COST, MAP_COST, Node, Op};
use crate::{Datum, EvalError, List};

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

    fn select(&mut self, operand: &'a Node, field: &'a str, optional: bool) -> Outcome<'a> {
        let holder = self.evaluate(operand)?;
        self.meter.charge(1)?;
        if let (Datum::Map(map), false) = (&holder, optional)
            && let Some(member) = map.field(field)
        {
            return Ok(member);
        }
        part(&holder, &field.into(), optional)
    }

    fn has(&mut self, operand: &'a Node, field: &'a str) -> Outcome<'a> {
        let holder = self.evaluate(operand)?;
        let holder = if let Datum::Optional(Some(content)) = &holder { content } else { &holder };
        Ok(matches!(holder, Datum::Map(map) if map.field(field).is_some()).into())
    }

    fn index(&mut self, args: &'a [Node], optional: bool) -> Outcome<'a> {
        let (holder, key) = (self.evaluate(&args[0])?, self.evaluate(&args[1])?);
        self.meter.charge(1)?;
        part(&holder, &key, optional)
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

    fn fold(&mut self, fold: Fold, pairs: bool, args: &'a [Node]) -> Outcome<'a> {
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

/// A member or an item. It is an optional if that is asked for, or if its holder is one.
fn part<'a>(holder: &Datum<'a>, key: &Datum<'a>, optional: bool) -> Outcome<'a> {
    let found = match holder {
        Datum::Optional(Some(content)) => return part(content, key, true),
        Datum::Optional(None) => return Ok(Datum::Optional(None)),
        Datum::List(list) => item(list, key)?,
        Datum::Map(map) => map.get(key),
        _ => None,
    };
    match (found, holder) {
        (found, _) if optional => Ok(Datum::optional(found)),
        (Some(found), _) => Ok(found),
        (None, Datum::List(_)) => fail!("index out of bounds: {}", conversions::shown(key)),
        (None, _) => fail!("no such key: {}", conversions::shown(key)),
    }
}

fn item<'a>(list: &List<'a>, index: &Datum<'_>) -> Result<Option<Datum<'a>>, EvalError> {
    match index.double() {
        Some(number) if number.fract() == 0.0 => Ok(list.get(number as usize).filter(|_| number >= 0.0)),
        Some(number) => fail!("unsupported index value {number} in list"),
        None => fail!("unsupported index type '{}' in list", index.type_name()),
    }
}
