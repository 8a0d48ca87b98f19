//! Choosing among the overloads of functions and operators.

use super::Checker;
use crate::Type;
use crate::library::{self, Signature};
use crate::program::{Node, Op};
use crate::syntax::{Expr, Form};

/// Tells `sets.contains(a, b)`, which is a function with a dotted name, from a method of a variable `sets`.
pub(super) fn split_namespace<'e, 's>(expression: &'e Expr<'s>) -> (Option<Form<'s>>, &'e [Expr<'s>]) {
    if let (Form::Method(name), [Expr { form: Form::Name(namespace), .. }, args @ ..]) =
        (&expression.form, &*expression.args)
        && let [overload, ..] = library::overloads(&format!("{namespace}.{name}"))
    {
        return (Some(Form::Function(overload.signature.name)), args);
    }
    // The field names of a message are no expressions.
    (None, if matches!(expression.form, Form::Message(_)) { &[] } else { &expression.args })
}

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, name: &str, method: bool, args: &[Node], at: usize) -> (Op, Type) {
        let declared = library::overloads(name);
        if declared.is_empty() {
            return self.undeclared(name, at);
        }
        let types: Vec<_> = args.iter().map(|arg| &arg.ty).collect();
        let (mut overloads, mut result) = (Vec::new(), None);
        for overload in declared.iter().filter(|overload| overload.signature.method == method) {
            if let Some(found) = self.apply(&overload.signature, &types) {
                overloads.push(overload);
                result = Some(if result.is_none_or(|earlier| earlier == found) { found } else { Type::Dyn });
            }
        }
        let ty = result.unwrap_or_else(|| self.no_overload(name, method, &types, at));
        (Op::Call { overloads: overloads.into(), pattern: None }, ty)
    }

    /// The type of the result, if `signature` takes arguments of these types.
    fn apply(&mut self, signature: &Signature, args: &[&Type]) -> Option<Type> {
        if signature.parameters.len() != args.len() {
            return None;
        }
        let mut fresh = Vec::new();
        let parameters: Vec<_> = signature.parameters.iter().map(|ty| self.instantiate(ty, &mut fresh)).collect();
        let result = self.instantiate(&signature.result, &mut fresh);
        self.types.unify(args.iter().copied().zip(&parameters)).then(|| self.types.resolved(&result))
    }

    /// `ty` with type parameters that belong to this one call.
    fn instantiate(&mut self, ty: &Type, fresh: &mut Vec<Type>) -> Type {
        let Type::Parameter(index) = *ty else { return ty.with_parts(|part| self.instantiate(part, fresh)) };
        while fresh.len() <= index {
            fresh.push(self.types.fresh());
        }
        fresh[index].clone()
    }

    pub(super) fn no_overload(&mut self, name: &str, method: bool, args: &[&Type], at: usize) -> Type {
        let mut types: Vec<_> = args.iter().map(|ty| self.types.settled(ty).to_string()).collect();
        let receiver = if method { types.remove(0) + "." } else { String::new() };
        self.report(
            at,
            format!("found no matching overload for '{name}' applied to '{receiver}({})'", types.join(", ")),
        )
    }

    pub(super) fn conditional(&mut self, args: [&Type; 3], at: usize) -> Type {
        let result = self.types.fresh();
        match self.types.unify(args.into_iter().zip([&Type::Bool, &result, &result])) {
            true => self.types.resolved(&result),
            false => self.no_overload("_?_:_", false, &args, at),
        }
    }

    /// Indexing an optional gives an optional.
    pub(super) fn index(&mut self, args: &[Node], optional: bool, at: usize) -> Type {
        let (holder, wrapped) = match self.types.resolved(&args[0].ty) {
            Type::Optional(content) => ((*content).clone(), true),
            other => (other, optional),
        };
        let member = match &holder {
            Type::List(items) if self.types.unify([(&args[1].ty, &Type::Int)]) => (**items).clone(),
            Type::Map(parts) if self.types.unify([(&args[1].ty, &parts[0])]) => parts[1].clone(),
            open if super::is_open(open) => Type::Dyn,
            _ => {
                return self.no_overload(
                    if optional { "_[?_]" } else { "_[_]" },
                    false,
                    &[&args[0].ty, &args[1].ty],
                    at,
                );
            }
        };
        if wrapped { Type::optional(member) } else { member }
    }
}
