//! Working out type parameters by unification.

use std::cell::Cell;
use std::mem::discriminant;

use super::is_open;
use crate::Type;
use crate::syntax::MAX_HEIGHT;

/// What the type parameters of one expression stand for.
#[derive(Default)]
pub(super) struct Inference {
    bound: Vec<Option<Type>>,
    /// The bindings that the current attempt has replaced.
    replaced: Vec<(usize, Option<Type>)>,
    overgrown: Cell<bool>,
}

impl Inference {
    pub(super) fn fresh(&mut self) -> Type {
        self.bound.push(None);
        Type::Parameter(self.bound.len() - 1)
    }

    /// Whether some type had to be cut short. A few nested macros can double a type's size with each step.
    pub(super) fn overgrown(&self) -> bool {
        self.overgrown.get()
    }

    /// `ty` with what is known of its parameters filled in.
    pub(super) fn resolved(&self, ty: &Type) -> Type {
        self.substitute(ty, None, &mut { 2 * MAX_HEIGHT })
    }

    /// Like [`Self::resolved`], with `dyn` for what is not known.
    pub(super) fn settled(&self, ty: &Type) -> Type {
        self.substitute(ty, Some(&Type::Dyn), &mut { 2 * MAX_HEIGHT })
    }

    fn substitute(&self, ty: &Type, unknown: Option<&Type>, parts_left: &mut usize) -> Type {
        if *parts_left == 0 {
            self.overgrown.set(true);
            return Type::Error;
        }
        *parts_left -= 1;
        match ty {
            Type::Parameter(index) => match &self.bound[*index] {
                Some(bound) => self.substitute(bound, unknown, parts_left),
                None => unknown.unwrap_or(ty).clone(),
            },
            _ => ty.with_parts(|part| self.substitute(part, unknown, parts_left)),
        }
    }

    /// Makes each pair of types agree, or changes nothing.
    pub(super) fn unify<'t>(&mut self, pairs: impl IntoIterator<Item = (&'t Type, &'t Type)>) -> bool {
        self.replaced.clear();
        let agreed = pairs.into_iter().all(|(given, wanted)| {
            // Resolving measures the type, so that no unification walks one that is too large.
            let resolved = self.resolved(given);
            self.agree(if self.overgrown() { &Type::Error } else { &resolved }, wanted)
        });
        if !agreed {
            for (index, earlier) in self.replaced.drain(..).rev() {
                self.bound[index] = earlier;
            }
        }
        agreed
    }

    /// The more general of two types, or `dyn` if they have nothing in common.
    pub(super) fn join(&mut self, first: Type, second: Type) -> Type {
        if !self.unify([(&first, &second)]) {
            return Type::Dyn;
        }
        let (first, second) = (self.resolved(&first), self.resolved(&second));
        if covers(&first, &second) { first } else { second }
    }

    fn agree(&mut self, given: &Type, wanted: &Type) -> bool {
        match (given, wanted) {
            (Type::Parameter(a), Type::Parameter(b)) if a == b => true,
            (other, Type::Parameter(index)) | (Type::Parameter(index), other) => self.bind(*index, other),
            (Type::Dyn | Type::Error, _) | (_, Type::Dyn | Type::Error) | (Type::Meta(_), Type::Meta(_)) => true,
            (Type::Null, other) | (other, Type::Null) => matches!(
                other,
                Type::Null | Type::Object(_) | Type::Opaque(_) | Type::Optional(_) | Type::Duration | Type::Timestamp
            ),
            _ if given.parts().is_empty() => given == wanted,
            _ => {
                discriminant(given) == discriminant(wanted)
                    && given.parts().iter().zip(wanted.parts()).all(|(given, wanted)| self.agree(given, wanted))
            }
        }
    }

    /// A parameter that is bound already widens, so that `int` and then `dyn` give `dyn`.
    fn bind(&mut self, index: usize, other: &Type) -> bool {
        let other = self.resolved(other);
        if let Some(bound) = &self.bound[index] {
            let bound = self.resolved(bound);
            if self.overgrown() || !self.agree(&other, &bound) {
                return self.overgrown();
            }
            let other = self.resolved(&other);
            if !covers(&other, &bound) || mentions(&other, index) {
                return true;
            }
        } else if mentions(&other, index) {
            return other == Type::Parameter(index);
        }
        self.replaced.push((index, self.bound[index].replace(other)));
        true
    }
}

fn mentions(ty: &Type, index: usize) -> bool {
    *ty == Type::Parameter(index) || ty.parts().iter().any(|part| mentions(part, index))
}

/// Whether `general` is `specific`, or says less.
fn covers(general: &Type, specific: &Type) -> bool {
    match general {
        Type::Dyn | Type::Parameter(_) => true,
        _ if is_open(specific) || discriminant(general) != discriminant(specific) => false,
        _ => general.parts().iter().zip(specific.parts()).all(|(general, specific)| covers(general, specific)),
    }
}
