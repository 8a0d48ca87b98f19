//! Holding values to the rules of their schema.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use skeg_core::Value;
use skeg_core::field::{FieldError, Findings, Path, Problem, are_enough};
use skeg_schema::{CelRule, Predecessors, Schema, Shape};

use super::field_path;
use super::rule::{REASONS, Rule, UNTYPED};
use super::site::Site;
use crate::{Budget, Datum, EvalError};

/// The longest result of a `messageExpression` that is shown, in bytes.
const MAX_MESSAGE: usize = 5 << 10;
/// How Kubernetes names the root of an object in errors.
const ROOT: &str = "<nil>";

/// The rules of one version of a CRD. Each is compiled when a value first reaches it.
#[derive(Debug)]
pub struct Validator {
    schema: Schema,
    root: OnceLock<Option<Site>>,
}

impl Validator {
    /// The validator of objects that have `schema`.
    pub fn new(schema: Schema) -> Self {
        Self { schema, root: OnceLock::new() }
    }

    /// Adds an error for each rule that `object` breaks, or only a warning if the value is as it was in `old`.
    ///
    /// Rules rely on the types and limits of their schema, so they do not run if `findings` shows those broken.
    pub fn validate(&self, object: &Value, old: Option<&Value>, findings: &mut Findings) {
        use Problem::{NotSupported, Required, TooLong, TooMany, TypeInvalid};
        let Some(root) = self.root.get_or_init(|| Site::of(&self.schema)) else { return };
        let blocks =
            |error: &FieldError| matches!(error.problem, Required | TypeInvalid | NotSupported | TooLong | TooMany);
        if findings.errors.iter().any(blocks) {
            let why = "some validation rules were not checked because the object was invalid; \
                       correct the existing errors to complete validation";
            return findings.errors.push(FieldError::invalid(ROOT, Value::Null, why));
        }
        let mut run = Run { findings, budget: Budget::default(), ratchets: true };
        let _ = run.visit(root, object, old, None, &Path::Root);
    }
}

/// The rules of `schema` that its `default` breaks, be it kept by an update or filled in by a create.
pub fn check_default(schema: &Schema, default: &Value, at: &Path<'_>) -> Vec<FieldError> {
    let mut findings = Findings::default();
    if let Some(site) = Site::of(schema) {
        for old in [Some(default), None] {
            if findings.errors.is_empty() {
                let mut run = Run { findings: &mut findings, budget: Budget::default(), ratchets: false };
                let _ = run.visit(&site, default, old, None, at);
            }
        }
    }
    findings.errors
}

/// A value and its old version.
struct Change<'a> {
    new: &'a Value,
    old: &'a Value,
    schema: &'a Schema,
    /// Kept, since many broken rules may ask.
    unchanged: OnceCell<bool>,
}

impl Change<'_> {
    fn is_unchanged(&self) -> bool {
        *self.unchanged.get_or_init(|| skeg_schema::unchanged(self.new, self.old, self.schema))
    }
}

/// What the rules of one site are asked about.
struct Subject<'a> {
    schema: &'a Schema,
    at: &'a Path<'a>,
    /// The value itself if it has an old version, or else the nearest enclosing one that has.
    change: Option<&'a Change<'a>>,
}

impl Subject<'_> {
    /// An error at `below` this value, which shows the value's type.
    fn error(&self, problem: Problem, below: &str, detail: String) -> FieldError {
        let field = match (self.at, below) {
            (Path::Root, "") => ROOT.into(),
            (Path::Root, _) => below.strip_prefix('.').unwrap_or(below).into(),
            _ => format!("{}{below}", self.at),
        };
        let type_name = match self.schema.shape {
            Shape::Boolean => "boolean",
            Shape::Int32 | Shape::Int64 => "integer",
            Shape::Number => "number",
            Shape::List(_) => "array",
            Shape::Map(_) | Shape::Struct(_) => "object",
            Shape::Any | Shape::IntOrString | Shape::Quantity => "",
            Shape::String | Shape::Bytes | Shape::Time | Shape::MicroTime => "string",
        };
        match problem {
            Problem::Invalid => FieldError::invalid(field, type_name, detail),
            Problem::Duplicate => FieldError::duplicate(field, type_name),
            _ => FieldError::new(problem, field, detail),
        }
    }
}

/// One validation. It breaks off when a limit on cost is reached.
struct Run<'f> {
    findings: &'f mut Findings,
    budget: Budget,
    ratchets: bool,
}

impl Run<'_> {
    fn visit(
        &mut self,
        site: &Site,
        new: &Value,
        old: Option<&Value>,
        outer: Option<&Change<'_>>,
        at: &Path<'_>,
    ) -> ControlFlow<()> {
        if new.is_null() {
            return ControlFlow::Continue(());
        }
        let (schema, old) = (&site.schema, old.filter(|old| !old.is_null()));
        let own = old.map(|old| Change { new, old, schema, unchanged: OnceCell::new() });
        let change = own.as_ref().or(outer);
        if !site.written().is_empty() {
            self.apply_all(site, new, old, &Subject { schema, at, change })?;
        }
        for (name, below) in &site.below {
            match &schema.shape {
                Shape::List(list) => {
                    let predecessors = Predecessors::new(list, old);
                    for (index, item) in new.items().iter().enumerate() {
                        self.visit(below, item, predecessors.of(item), change, &at.index(index))?;
                    }
                }
                Shape::Map(_) => {
                    for (key, value) in new.members() {
                        self.visit(below, value, old.and_then(|old| old.get(key)), change, &at.key(key))?;
                    }
                }
                _ => self.visit(below, &new[name], old.and_then(|old| old.get(name)), change, &at.field(name))?,
            }
        }
        ControlFlow::Continue(())
    }

    fn apply_all(&mut self, site: &Site, new: &Value, old: Option<&Value>, subject: &Subject<'_>) -> ControlFlow<()> {
        let Some(rules) = site.rules() else {
            return self.report(subject, format!("rule compiler initialization error: {UNTYPED}"));
        };
        for (written, rule) in site.written().iter().zip(rules) {
            let old = match old.map(|old| Datum::of(old, &site.schema)) {
                old if written.optional_old_self == Some(true) => Datum::optional(old),
                None if rule.transition => continue,
                old => old.unwrap_or(Datum::Null),
            };
            self.apply(written, rule, &[Datum::of(new, &site.schema), old], subject)?;
        }
        ControlFlow::Continue(())
    }

    fn apply<'a>(
        &mut self,
        written: &CelRule,
        rule: &'a Rule,
        variables: &[Datum<'a>],
        subject: &Subject<'_>,
    ) -> ControlFlow<()> {
        let name = || if written.message.is_empty() { written.rule.trim() } else { written.message.trim() };
        match rule.condition.as_ref().map(|condition| condition.evaluate(variables, &mut self.budget)) {
            Ok(Ok(Datum::Bool(true))) => ControlFlow::Continue(()),
            Ok(Ok(_)) => self.refuse(written, rule, variables, subject),
            Ok(Err(error @ EvalError::OutOfBudget)) => self.stop(subject, error.to_string()),
            Ok(Err(error @ EvalError::CostLimit)) => {
                let why = "no further validation rules will be run due to call cost exceeds limit for rule";
                self.stop(subject, format!("'{error}': {why}: {}", name()))
            }
            Ok(Err(error @ (EvalError::NoOverload | EvalError::NoOverloadOf(_)))) => {
                let why = "call arguments did not match a supported operator, function or macro signature for rule";
                self.report(subject, format!("'{error}': {why}: {}", name()))
            }
            Ok(Err(error)) => self.report(subject, format!("{error} evaluating rule: {}", name())),
            Err(why) => self.report(subject, format!("rule compile error: {why}")),
        }
    }

    /// Says that a rule is false, in its own words.
    fn refuse<'a>(
        &mut self,
        written: &CelRule,
        rule: &'a Rule,
        variables: &[Datum<'a>],
        subject: &Subject<'_>,
    ) -> ControlFlow<()> {
        let computed =
            rule.message.iter().flatten().next().map(|message| message.evaluate(variables, &mut self.budget));
        let detail = match &computed {
            Some(Err(EvalError::OutOfBudget)) => {
                let why = "messageExpression evaluation failed due to running out of cost budget";
                return self.stop(subject, format!("{why}, no further validation rules will be run"));
            }
            Some(Err(EvalError::CostLimit)) => {
                let why =
                    "no further validation rules will be run due to call cost exceeds limit for messageExpression";
                return self.stop(subject, format!("{why}: {:?}", written.message_expression));
            }
            Some(Ok(Datum::String(text))) if is_presentable(text.trim()) => text.trim().into(),
            _ if written.message.is_empty() => format!("failed rule: {}", written.rule.trim()),
            _ => written.message.trim().into(),
        };
        let problem =
            REASONS.into_iter().find(|problem| problem.reason() == written.reason).unwrap_or(Problem::Invalid);
        let below = field_path::resolve(&written.field_path, subject.schema).unwrap_or_default();
        let error = subject.error(problem, &below, detail);
        match self.ratchets && !rule.transition && subject.change.is_some_and(Change::is_unchanged) {
            true => self.findings.warn(|| error.to_string()),
            false => self.findings.errors.push(error),
        }
        self.unless_enough()
    }

    fn report(&mut self, subject: &Subject<'_>, detail: String) -> ControlFlow<()> {
        self.findings.errors.push(subject.error(Problem::Invalid, "", detail));
        self.unless_enough()
    }

    fn unless_enough(&self) -> ControlFlow<()> {
        if are_enough(&self.findings.errors) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn stop(&mut self, subject: &Subject<'_>, detail: String) -> ControlFlow<()> {
        self.report(subject, detail)?;
        ControlFlow::Break(())
    }
}

fn is_presentable(message: &str) -> bool {
    (1..=MAX_MESSAGE).contains(&message.len()) && !message.contains('\n')
}
