//! The calls whose arguments are not simply evaluated: `has`, loops and bindings.

use super::{Checker, is_open};
use crate::error::Issue;
use crate::program::{Fold, Node, Op};
use crate::syntax::{Expr, Form};
use crate::{Datum, Type};

impl<'s> Checker<'_, 's> {
    pub(super) fn expand_macro(&mut self, call: &Expr<'s>) -> Option<Node> {
        let (name, count) = match (&call.form, &*call.args) {
            (Form::Function("has"), [selection]) => return Some(self.has(selection, call.at)),
            (Form::Method(name), [_, args @ ..]) => (*name, args.len()),
            _ => return None,
        };
        let (fold, variables) = match (name, count) {
            ("all", 2 | 3) => (Fold::All, count - 1),
            ("exists", 2 | 3) => (Fold::Exists, count - 1),
            ("exists_one", 2 | 3) | ("existsOne", 3) => (Fold::ExistsOne, count - 1),
            ("filter", 2) | ("map", 2 | 3) => (Fold::List, 1),
            ("transformList", 3 | 4) => (Fold::List, 2),
            ("transformMap", 3 | 4) => (Fold::Values, 2),
            ("transformMapEntry", 3 | 4) => (Fold::Entries, 2),
            ("optMap" | "optFlatMap", 2) => return Some(self.map_optional(call, name)),
            ("bind", 3) if self.environment.bindings && call.args[0].spells("cel") => return Some(self.bind(call)),
            _ => return None,
        };
        Some(self.fold(call, fold, variables))
    }

    fn has(&mut self, selection: &Expr<'s>, at: usize) -> Node {
        let Form::Select { field, optional: false } = selection.form else {
            self.malformed.push(Issue::new(selection.at, "invalid argument to has() macro"));
            return Node::new(Op::Constant(Datum::Null), [], Type::Error, at);
        };
        let operand = self.check(&selection.args[0]);
        self.select(&operand, field, false, at);
        Node::new(Op::Has(field.into()), [operand], Type::Bool, at)
    }

    fn declare(&mut self, variable: &Expr<'s>, ty: Type, complaint: &str) {
        let name = if let Form::Name(name) = variable.form { name } else { "" };
        if name.is_empty() {
            self.malformed.push(Issue::new(variable.at, complaint));
        } else if name == "__result__" {
            self.malformed.push(Issue::new(variable.at, "iteration variable overwrites accumulator variable"));
        }
        self.locals.push((name, ty));
    }

    fn fold(&mut self, call: &Expr<'s>, fold: Fold, variables: usize) -> Node {
        let (names, steps) = call.args[1..].split_at(variables);
        let mut args = vec![self.check(&call.args[0])];
        let key = self.declare_loop(&args[0], names, fold);
        // `filter` is a `map` whose body is its variable.
        let implied = matches!(call.form, Form::Method("filter")).then_some(&names[0]);
        for step in steps.iter().chain(implied) {
            args.push(self.check(step));
        }
        self.locals.truncate(self.locals.len() - variables);
        let ty = self.fold_type(fold, key, &args[1..], call.at);
        Node::new(Op::Loop { fold, pairs: variables == 2 }, args, ty, call.at)
    }

    /// Declares the variables of a loop, and returns the type of its range's keys or indexes.
    fn declare_loop(&mut self, range: &Node, names: &[Expr<'s>], fold: Fold) -> Type {
        let (key, value, single) = match self.types.resolved(&range.ty) {
            Type::List(items) => (Type::Int, (*items).clone(), (*items).clone()),
            Type::Map(parts) => (parts[0].clone(), parts[1].clone(), parts[0].clone()),
            other if is_open(&other) => (Type::Dyn, Type::Dyn, Type::Dyn),
            other => {
                let other = self.types.settled(&other);
                let why = "cannot be range of a comprehension (must be list, map, or dynamic)";
                (self.report(range.at, format!("expression of type '{other}' {why}")), Type::Error, Type::Error)
            }
        };
        let complaint = "argument must be a simple name";
        if let [first, second] = names {
            self.declare(first, key.clone(), complaint);
            self.declare(second, value, complaint);
            if let Form::Name(name) = first.form
                && second.spells(name)
            {
                self.malformed.push(Issue::new(second.at, format!("duplicate variable name: {name}")));
            }
        } else {
            self.declare(
                &names[0],
                single,
                if fold == Fold::List { "argument is not an identifier" } else { complaint },
            );
        }
        key
    }

    /// Mistakes are told as Kubernetes tells them, in terms of the operators that it expands a macro to.
    fn fold_type(&mut self, fold: Fold, key: Type, steps: &[Node], at: usize) -> Type {
        let body = &steps[steps.len() - 1];
        let result = match fold {
            Fold::All | Fold::Exists => {
                self.logic(steps);
                return Type::Bool;
            }
            Fold::ExistsOne => {
                self.conditional([&body.ty, &Type::Int, &Type::Int], at);
                return Type::Bool;
            }
            Fold::List => Type::list(body.ty.clone()),
            Fold::Values => Type::map(key, body.ty.clone()),
            Fold::Entries => {
                let entries = Type::map(self.types.fresh(), self.types.fresh());
                if !self.types.unify([(&body.ty, &entries)]) {
                    self.no_overload("cel.@mapInsert", false, &[&entries, &body.ty], at);
                }
                entries
            }
        };
        if let [filter, _] = steps {
            self.conditional([&filter.ty, &result, &result], at);
        }
        self.types.resolved(&result)
    }

    fn map_optional(&mut self, call: &Expr<'s>, name: &str) -> Node {
        let (optional, content) = (self.check(&call.args[0]), self.types.fresh());
        if !self.types.unify([(&optional.ty, &Type::optional(content.clone()))]) {
            self.no_overload("hasValue", true, &[&optional.ty], call.at);
            self.no_overload("value", true, &[&optional.ty], call.at);
        }
        self.declare(&call.args[1], content, &format!("{name}() variable name must be a simple identifier"));
        let body = self.check(&call.args[2]);
        self.locals.pop();
        let (flat, none) = (name == "optFlatMap", Type::optional(self.types.fresh()));
        let ty = if flat {
            self.conditional([&Type::Bool, &body.ty, &none], call.at)
        } else {
            Type::optional(body.ty.clone())
        };
        Node::new(Op::MapOptional { flat }, [optional, body], ty, call.at)
    }

    fn bind(&mut self, call: &Expr<'s>) -> Node {
        let value = self.check(&call.args[2]);
        self.declare(&call.args[1], value.ty.clone(), "cel.bind() variable names must be simple identifiers");
        let body = self.check(&call.args[3]);
        self.locals.pop();
        let ty = body.ty.clone();
        Node::new(Op::Bind, [value, body], ty, call.at)
    }
}
