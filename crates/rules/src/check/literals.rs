//! What is checked and worked out ahead of time in literals.

use skeg_schema::Pattern;

use crate::budget::Meter;
use crate::error::Issue;
use crate::evaluate::Machine;
use crate::library::{Call, Trait};
use crate::program::{Node, Op};
use crate::{Datum, EvalError, Type};

pub(super) fn mismatch(wanted: &Type, found: &Type, at: usize) -> Issue {
    Issue::new(at, format!("expected type '{wanted}' but found '{found}'"))
}

/// Refuses lists and maps of mixed types, unless they are `formatted`, and literals that a function cannot take.
pub(super) fn vet(node: &Node, mut formatted: bool, issues: &mut Vec<Issue>) {
    match &node.op {
        Op::List if !formatted => issues.extend(strays(node.args.iter()).next()),
        Op::Map if !formatted => {
            issues.extend(strays(node.args.iter().step_by(2)).chain(strays(node.args.iter().skip(1).step_by(2))));
        }
        Op::Call { overloads, .. } => {
            formatted |= overloads[0].signature.name == "format";
            issues.extend(overloads.iter().find_map(|overload| overload.vet).and_then(|vet| vet(node).err()));
        }
        _ => {}
    }
    node.args.iter().for_each(|arg| vet(arg, formatted, issues));
}

/// The nodes whose type is not that of the first.
fn strays<'n>(mut nodes: impl Iterator<Item = &'n Node>) -> impl Iterator<Item = Issue> {
    let first = nodes.next();
    nodes.filter_map(move |node| {
        first.filter(|first| first.ty != node.ty).map(|first| mismatch(&first.ty, &node.ty, node.at))
    })
}

/// Builds constant lists, sets and maps, converts constants, and checks constant patterns.
pub(crate) fn fold_constants(node: &mut Node) -> Result<(), EvalError> {
    node.args.iter_mut().try_for_each(fold_constants)?;
    let constants: Option<Vec<Datum<'static>>> = node.args.iter().map(|arg| arg.constant().cloned()).collect();
    let folded = match (&mut node.op, constants) {
        (Op::List, Some(items)) => items.into_iter().collect(),
        (Op::Map, Some(parts)) => Datum::Map(parts.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect()),
        (Op::Call { overloads, .. }, Some(args)) if overloads[0].has(Trait::Conversion) => {
            Machine::dispatch(overloads, &Call { args: &args, pattern: None, meter: &Meter::default() })?
        }
        // Kubernetes charges nothing for the length of a constant list that is searched.
        (Op::Call { overloads, .. }, _) if overloads[0].signature.name == "@in" => {
            if let Op::Constant(Datum::List(items)) = &node.args[1].op
                && items.iter().all(|item| matches!(item, Datum::Int(_) | Datum::Uint(_) | Datum::String(_)))
            {
                node.args[1].op = Op::Constant(Datum::Map(items.iter().map(|item| (item, Datum::Null)).collect()));
            }
            return Ok(());
        }
        (Op::Call { overloads, pattern }, _) if overloads[0].has(Trait::Pattern) => {
            if let Some(text) = node.args[1].constant().and_then(Datum::as_str) {
                Pattern::check(text).map_err(EvalError::failed)?;
                *pattern = Some(Pattern::shared(text));
            }
            return Ok(());
        }
        _ => return Ok(()),
    };
    (node.op, node.args) = (Op::Constant(folded), Box::default());
    Ok(())
}
