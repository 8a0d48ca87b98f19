//! From a syntax tree to a checked one: names are resolved, macros recognized, and types inferred.

mod call;
mod inference;
mod literals;
mod macros;

use inference::Inference;
pub(crate) use literals::fold_constants;

use crate::error::Issue;
use crate::program::{Node, Op};
use crate::syntax::{Expr, Form};
use crate::{Datum, Environment, Type, library};

pub(crate) fn check<'s>(expression: &Expr<'s>, environment: &Environment) -> Result<Node, Vec<Issue>> {
    let (locals, issues, malformed) = Default::default();
    let mut checker = Checker { environment, types: Inference::default(), locals, issues, malformed };
    let mut root = checker.check(expression);
    if checker.issues.is_empty() {
        checker.settle(&mut root);
        literals::vet(&root, false, &mut checker.issues);
    }
    if checker.types.overgrown() {
        checker.issues = vec![Issue::anywhere("expression has a type that is too complex")];
    }
    [checker.malformed, checker.issues].into_iter().find(|issues| !issues.is_empty()).map_or(Ok(root), Err)
}

struct Checker<'e, 's> {
    environment: &'e Environment,
    types: Inference,
    /// The variables of the enclosing macros, outermost first.
    locals: Vec<(&'s str, Type)>,
    issues: Vec<Issue>,
    /// Misused macros. Kubernetes finds these while parsing, so they hide all other issues.
    malformed: Vec<Issue>,
}

impl<'s> Checker<'_, 's> {
    fn check(&mut self, expression: &Expr<'s>) -> Node {
        if let Some(node) = self.named(expression).or_else(|| self.expand_macro(expression)) {
            return node;
        }
        let (qualified, operands) = call::split_namespace(expression);
        let mut args = Vec::with_capacity(operands.len());
        for operand in operands {
            args.push(self.check(operand));
        }
        let (op, ty) = self.operation(qualified.as_ref().unwrap_or(&expression.form), &args, expression.at);
        Node::new(op, args, ty, expression.at)
    }

    /// A variable or the name of a type, either of which may have dots in it.
    fn named(&self, expression: &Expr<'s>) -> Option<Node> {
        let variables = &self.environment.variables;
        let (op, ty) = if let Some(index) = self.locals.iter().rposition(|(name, _)| expression.spells(name)) {
            (Op::Local(index), self.locals[index].1.clone())
        } else if let Some(index) = variables.iter().rposition(|(name, _)| expression.spells(name)) {
            (Op::Variable(index), variables[index].1.unbounded())
        } else {
            let named = library::named_types().iter().find(|named| expression.spells(named.runtime_name()))?;
            (Op::TypeName(named.runtime_name()), Type::Meta(named.clone().into()))
        };
        Some(Node::new(op, [], ty, expression.at))
    }

    fn operation(&mut self, form: &Form<'_>, args: &[Node], at: usize) -> (Op, Type) {
        match *form {
            Form::Literal(ref literal) => (Op::Constant(literal.clone()), literal_type(literal)),
            Form::Name(name) => self.undeclared(name, at),
            Form::Message(ref name) => self.undeclared(name, at),
            Form::Select { field, optional } => {
                (Op::Select { field: field.into(), optional }, self.select(&args[0], field, optional, at))
            }
            Form::Index { optional } => (Op::Index { optional }, self.index(args, optional, at)),
            Form::Function(name) => self.call(name, false, args, at),
            Form::Method(name) => self.call(name, true, args, at),
            Form::Logic { decided_by } => (Op::Logic { decided_by }, self.logic(args)),
            Form::Conditional => (Op::Conditional, self.conditional([0, 1, 2].map(|index| &args[index].ty), at)),
            Form::List => (Op::List, Type::list(self.join(args.iter()))),
            Form::Map => {
                let keys = self.join(args.iter().step_by(2));
                (Op::Map, Type::map(keys, self.join(args.iter().skip(1).step_by(2))))
            }
            Form::IfPresent => (Op::IfPresent, self.content(&args[0])),
        }
    }

    fn report(&mut self, at: usize, message: String) -> Type {
        self.issues.push(Issue::new(at, message));
        Type::Error
    }

    fn undeclared(&mut self, name: &str, at: usize) -> (Op, Type) {
        (Op::Constant(Datum::Null), self.report(at, format!("undeclared reference to '{name}' (in container '')")))
    }

    fn mismatch(&mut self, wanted: &Type, found: &Node) -> Type {
        let issue = literals::mismatch(&self.types.settled(wanted), &self.types.settled(&found.ty), found.at);
        self.issues.push(issue);
        Type::Error
    }

    fn logic(&mut self, terms: &[Node]) -> Type {
        let mut result = Type::Bool;
        for term in terms {
            if !self.types.unify([(&term.ty, &Type::Bool)]) {
                result = self.mismatch(&Type::Bool, term);
            }
        }
        result
    }

    /// The type that covers all of `nodes`.
    fn join<'n>(&mut self, nodes: impl Iterator<Item = &'n Node>) -> Type {
        let joined = nodes.map(|node| node.ty.clone()).reduce(|so_far, next| self.types.join(so_far, next));
        joined.unwrap_or_else(|| self.types.fresh())
    }

    /// The type inside an optional.
    fn content(&mut self, optional: &Node) -> Type {
        match self.types.resolved(&optional.ty) {
            Type::Optional(content) => (*content).clone(),
            unknown @ (Type::Dyn | Type::Error) => unknown,
            other => self.mismatch(&Type::optional(other), optional),
        }
    }

    fn select(&mut self, operand: &Node, field: &str, optional: bool, at: usize) -> Type {
        let (holder, optional) = match self.types.resolved(&operand.ty) {
            Type::Optional(content) => ((*content).clone(), true),
            other => (other, optional),
        };
        let member = match &holder {
            Type::Map(parts) => parts[1].clone(),
            Type::Object(object) => match object.member(field) {
                Some(declared) => declared.unbounded(),
                None => self.report(at, format!("undefined field '{field}'")),
            },
            _ if self.types.unify([(&holder, &Type::Dyn)]) && is_open(&holder) => Type::Dyn,
            _ => {
                let holder = self.types.settled(&holder);
                self.report(at, format!("type '{holder}' does not support field selection"));
                Type::Dyn
            }
        };
        if optional { Type::optional(member) } else { member }
    }

    /// Writes what inference has found into the tree.
    fn settle(&self, node: &mut Node) {
        node.ty = self.types.settled(&node.ty);
        node.args.iter_mut().for_each(|arg| self.settle(arg));
    }
}

/// Whether a value of this type may turn out to be anything.
fn is_open(ty: &Type) -> bool {
    matches!(ty, Type::Dyn | Type::Error | Type::Parameter(_))
}

fn literal_type(literal: &Datum<'_>) -> Type {
    match literal {
        Datum::Bool(_) => Type::Bool,
        Datum::Int(_) => Type::Int,
        Datum::Uint(_) => Type::Uint,
        Datum::Double(_) => Type::Double,
        Datum::String(_) => Type::String,
        Datum::Bytes(_) => Type::Bytes,
        _ => Type::Null,
    }
}
