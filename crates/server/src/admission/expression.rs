//! The CEL of match conditions and policies.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use skeg_core::{Str, Value};
use skeg_rules::{Budget, Datum, EvalError, Program, Type};

use super::authorizer;
use super::view::View;

/// What all the match conditions of one webhook or policy may cost.
const CONDITIONS_BUDGET: u64 = 2_500_000;

// Positions in the environment, after `object`, `oldObject` and `request`.
const NAMESPACE: usize = 3;
const VARIABLES: usize = 5;
const AUTHORIZER: usize = 6;

pub(super) struct Expression {
    pub(super) source: String,
    program: Result<Program, String>,
    /// The policy's variables that it mentions, by their position.
    variables: Vec<usize>,
    uses_authorizer: bool,
}

/// A policy's variables, each of which sees those before it.
#[derive(Default)]
pub(super) struct Variables {
    list: Vec<(Str, Expression)>,
    positions: HashMap<Str, usize>,
}

impl Variables {
    pub(super) fn new(declared: &Value) -> Self {
        let mut variables = Self::default();
        for variable in declared.items() {
            let (name, expression) = (variable["name"].text(), variables.compile(&variable["expression"]));
            variables.positions.insert(name.into(), variables.list.len());
            variables.list.push((name.into(), expression));
        }
        variables
    }

    /// Each place sees everything: what it may not use was refused when it was written.
    pub(super) fn compile(&self, source: &Value) -> Expression {
        let source = source.text().trim();
        let mentioned = skeg_kinds::cel::words(source).filter_map(|word| self.positions.get(word).copied());
        let variables = Vec::from_iter(BTreeSet::from_iter(mentioned));
        let members = variables.iter().map(|at| &self.list[*at]).map(|(name, expression)| {
            (name.clone(), expression.program.as_ref().map_or(Type::Dyn, |program| program.result_type().clone()))
        });
        let environment =
            skeg_kinds::cel::environment(true).with("variables", Type::object("kubernetes.variables", members));
        let program = skeg_kinds::cel::with_authorizer(environment).compile(source);
        let program = program.map_err(|error| format!("compilation error: compilation failed: {error}"));
        let uses_authorizer = program.as_ref().is_ok_and(|it| it.uses(AUTHORIZER) || it.uses(AUTHORIZER + 1));
        Expression { source: source.into(), program, variables, uses_authorizer }
    }

    pub(super) fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.list.iter().map(|(_, expression)| expression)
    }
}

impl Expression {
    pub(super) fn uses_namespace(&self) -> bool {
        self.program.as_ref().is_ok_and(|program| program.uses(NAMESPACE))
    }
}

/// The budget has run out, and nothing more is to be evaluated.
pub(super) struct OutOfBudget;

impl From<OutOfBudget> for String {
    fn from(_: OutOfBudget) -> Self {
        EvalError::OutOfBudget.to_string()
    }
}

/// What expressions see of one request.
pub(super) struct Scope<'a> {
    view: &'a View<'a>,
    values: Vec<Datum<'a>>,
    variables: &'a Variables,
    evaluated: BTreeMap<usize, Datum<'a>>,
    budget: Budget,
}

impl<'a> Scope<'a> {
    pub(super) fn new(view: &'a View<'a>, namespace: &'a Value, params: &'a Value, variables: &'a Variables) -> Self {
        let values =
            [&*view.object, &*view.old, &view.request, namespace, params, &Value::Null].map(Datum::from).into();
        Self { view, values, variables, evaluated: BTreeMap::new(), budget: Budget::default() }
    }

    /// The value of `expression`, or the message that says why it has none.
    pub(super) fn evaluate(&mut self, expression: &'a Expression) -> Result<Result<Datum<'a>, String>, OutOfBudget> {
        if let Err(why) = &expression.program {
            return Ok(Err(why.clone()));
        }
        for at in self.unevaluated(expression) {
            let (name, variable) = &self.variables.list[at];
            // A variable's failure counts only where it is read: it may be behind a test for that very case.
            let failure = |error| Datum::failure(format!("composited variable {name:?} fails to evaluate: {error}"));
            let value = self.run(variable)?.unwrap_or_else(failure);
            self.evaluated.insert(at, value);
        }
        Ok(self
            .run(expression)?
            .map_err(|error| format!("expression '{}' resulted in error: {error}", expression.source)))
    }

    /// The variables that `expression` depends on and that have no value yet, in the order to evaluate them in.
    fn unevaluated(&self, expression: &Expression) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::new(), expression.variables.clone());
        while let Some(at) = pending.pop() {
            if !self.evaluated.contains_key(&at) && found.insert(at) {
                pending.extend(&self.variables.list[at].1.variables);
            }
        }
        found
    }

    fn run(&mut self, expression: &'a Expression) -> Result<Result<Datum<'a>, String>, OutOfBudget> {
        let program = match &expression.program {
            Ok(program) => program,
            Err(why) => return Ok(Err(why.clone())),
        };
        if !expression.variables.is_empty() {
            let member = |at: &usize| (self.variables.list[*at].0.as_str().into(), self.evaluated[at].clone());
            self.values[VARIABLES] = Datum::Map(expression.variables.iter().map(member).collect());
        }
        if expression.uses_authorizer && self.values.len() == AUTHORIZER {
            self.values.extend(authorizer::values(self.view.attributes));
        }
        match program.evaluate(&self.values, &mut self.budget) {
            Err(EvalError::OutOfBudget) => Err(OutOfBudget),
            outcome => Ok(outcome.map_err(|error| error.to_string())),
        }
    }

    pub(super) fn renew_budget(&mut self) {
        self.budget = Budget::default();
    }
}

/// `matchConditions`, which see neither variables nor the namespace.
pub(super) struct Conditions(Vec<Expression>);

impl Conditions {
    pub(super) fn new(conditions: &Value) -> Self {
        Self(conditions.items().iter().map(|it| Variables::default().compile(&it["expression"])).collect())
    }

    /// Whether all hold. One that is false outweighs any that fail.
    pub(super) fn hold(&self, view: &View<'_>, params: &Value) -> Result<bool, String> {
        let (none, mut errors) = (Variables::default(), Vec::new());
        let mut scope =
            Scope { budget: Budget::new(CONDITIONS_BUDGET), ..Scope::new(view, &Value::Null, params, &none) };
        for condition in &self.0 {
            match scope.evaluate(condition)? {
                Ok(Datum::Bool(false)) => return Ok(false),
                Ok(_) => {}
                Err(why) => errors.push(why),
            }
        }
        match &mut errors[..] {
            [] => Ok(true),
            [only] => Err(std::mem::take(only)),
            several => Err(format!("[{}]", several.join(", "))),
        }
    }
}
