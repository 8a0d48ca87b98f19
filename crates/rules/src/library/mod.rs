//! The operators and functions. Each is declared once, with its signatures, its cost and its implementation.

pub(crate) mod authorizer;
pub(crate) mod conversions;
pub(crate) mod quantity;
pub(crate) mod semver;

mod call;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod printf;
mod regex;
mod sets;
mod signature;
mod strings;
mod time;
mod url;

use std::ops::Deref;
use std::sync::LazyLock;

pub(crate) use call::{Call, MAX_ARGUMENTS};
pub(crate) use signature::Signature;

use crate::datum::Outcome;
use crate::error::Issue;
use crate::program::Node;
use crate::{Datum, EvalError, Type};

static LIBRARIES: [&[Function]; 15] = [
    operators::FUNCTIONS,
    conversions::FUNCTIONS,
    time::FUNCTIONS,
    optionals::FUNCTIONS,
    strings::FUNCTIONS,
    printf::FUNCTIONS,
    regex::FUNCTIONS,
    lists::FUNCTIONS,
    sets::FUNCTIONS,
    url::FUNCTIONS,
    quantity::FUNCTIONS,
    network::FUNCTIONS,
    formats::FUNCTIONS,
    semver::FUNCTIONS,
    authorizer::FUNCTIONS,
];

/// The overloads of the function, method or operator `name`, in the order of their declarations.
pub(crate) fn overloads(name: &str) -> &'static [Overload] {
    static BY_NAME: LazyLock<Vec<Overload>> = LazyLock::new(|| {
        let functions = LIBRARIES.iter().copied().flatten();
        let expand = |function: &'static Function| {
            let signatures = Signature::parse(function.signatures).into_iter().flatten();
            signatures.map(move |signature| Overload { signature, function })
        };
        let mut all: Vec<_> = functions.flat_map(expand).collect();
        all.sort_by_key(|overload| overload.signature.name);
        all
    });
    let from = &BY_NAME[BY_NAME.partition_point(|overload| overload.signature.name < name)..];
    &from[..from.partition_point(|overload| overload.signature.name == name)]
}

/// The types that an expression can name.
pub(crate) fn named_types() -> &'static [Type] {
    static TYPES: LazyLock<Vec<Type>> = LazyLock::new(|| {
        let names = "null bool int uint double string bytes duration timestamp \
                     type<dyn> list<dyn> map<dyn,dyn> optional<dyn> IP CIDR";
        names.split(' ').filter_map(signature::plain_type).collect()
    });
    &TYPES
}

type Run = for<'c, 'a> fn(&Call<'c, 'a>) -> Outcome<'a>;
type Measure = fn(&dyn Operands) -> u64;
type Vet = fn(&Node) -> Result<(), Issue>;

/// One implementation, and all that is known of it.
#[derive(Debug)]
pub(crate) struct Function {
    /// As [`Signature::parse`] reads them.
    signatures: &'static str,
    pub run: Run,
    /// The cost of a call, which is both estimated and charged by this one formula.
    pub cost: Measure,
    /// The greatest size of the result, if Kubernetes knows one.
    pub size: Option<Measure>,
    /// Checks the literal arguments of a call.
    pub vet: Option<Vet>,
    traits: &'static [Trait],
}

/// What sets a function apart from the rest.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Trait {
    /// It tests the types of its arguments itself, and so stands in for every overload of its name.
    Dynamic,
    /// With constant arguments it is run when the expression is compiled.
    Conversion,
    /// Its second argument is a regular expression.
    Pattern,
    /// Its second argument is evaluated only if the first is an empty optional.
    Fallback,
    /// The items of its result are those of its arguments.
    KeepsElements,
}

const fn function(signatures: &'static str, run: Run) -> Function {
    Function { signatures, run, cost: |_| 1, size: None, vet: None, traits: &[] }
}

impl Function {
    const fn costing(self, cost: Measure) -> Self {
        Self { cost, ..self }
    }

    const fn sized(self, size: Measure) -> Self {
        Self { size: Some(size), ..self }
    }

    const fn vetted(self, vet: Vet) -> Self {
        Self { vet: Some(vet), ..self }
    }

    const fn with(self, traits: &'static [Trait]) -> Self {
        Self { traits, ..self }
    }

    const fn dynamic(self) -> Self {
        self.with(&[Trait::Dynamic])
    }

    /// Costs one pass over the first argument.
    const fn scanning(self) -> Self {
        self.costing(|args| scan(args.size(0)))
    }

    #[inline]
    pub(crate) fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }
}

/// A function under one of its signatures.
#[derive(Debug)]
pub(crate) struct Overload {
    pub signature: Signature,
    function: &'static Function,
}

impl Deref for Overload {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

impl Overload {
    #[inline]
    pub(crate) fn takes(&self, args: &[Datum<'_>]) -> bool {
        self.has(Trait::Dynamic) || self.signature.parameters.iter().zip(args).all(|(ty, arg)| admits(ty, arg))
    }

    pub(crate) fn refusal(&self, args: &[Datum<'_>]) -> EvalError {
        let types: Vec<_> = args.iter().map(Datum::type_name).collect();
        EvalError::NoOverloadOf(format!("{}({})", self.signature.name, types.join(", ")))
    }
}

/// Whether `value` has the type `ty`. A list is judged by its first item.
fn admits(ty: &Type, value: &Datum<'_>) -> bool {
    match (ty, value) {
        (Type::Dyn | Type::Parameter(_), _) => true,
        (Type::List(items), Datum::List(list)) => list.get(0).is_none_or(|first| admits(items, &first)),
        _ => ty.runtime_name() == value.type_name(),
    }
}

/// The arguments of a call, the receiver first: as they are, or as large as their types allow.
pub(crate) trait Operands {
    /// The number of characters, bytes, items or members. It is 0 for an argument that the call leaves out.
    fn size(&self, index: usize) -> u64;

    /// The value, if it is known.
    fn literal(&self, index: usize) -> Option<&Datum<'_>>;

    /// The name of the type, if it is one of a library.
    fn opaque(&self, index: usize) -> Option<&'static str>;

    /// The cost of looking at all of the first argument.
    fn traversal(&self) -> u64;

    /// The total size of the items of the first argument.
    fn text_of_items(&self) -> u64;
}

/// `size` times `factor`, rounded up. It goes through floats, so that it rounds exactly as Kubernetes does.
fn scale(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// The cost of one pass over `size` characters.
pub(crate) fn scan(size: u64) -> u64 {
    scale(size, 0.1)
}

/// Implements [`Opaque`](crate::Opaque) for a type that compares with `==`.
macro_rules! opaque {
    ($type:ty, $name:expr) => {
        impl $crate::Opaque for $type {
            fn type_name(&self) -> &'static str {
                $name
            }

            fn equals(&self, other: &dyn std::any::Any) -> bool {
                other.downcast_ref() == Some(self)
            }
        }
    };
}
use opaque;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_declaration_is_well_formed() {
        for function in LIBRARIES.iter().copied().flatten() {
            let signatures = Signature::parse(function.signatures).expect(function.signatures);
            assert!(signatures.iter().all(|signature| signature.parameters.len() <= MAX_ARGUMENTS));
        }
    }
}
