//! The most that an expression can cost, by the reckoning that decides whether Kubernetes accepts it.

use crate::library::{Operands, Overload, Trait, scan};
use crate::program::{Fold, LIST_COST, MAP_COST, Node, Op};
use crate::{Datum, Environment, Type};

const UNKNOWN: u64 = u64::MAX;

pub(crate) fn cost(root: &Node, environment: &Environment) -> u64 {
    Estimator { environment, locals: Vec::new() }.estimate(root).cost
}

/// Where in the declared types a value comes from.
#[derive(Clone, Default)]
enum Origin {
    /// It is the result of an operation.
    #[default]
    Computed,
    Declared(Type),
    /// It is a part of something whose declaration has no such part.
    Lost,
}

impl Origin {
    fn size(&self) -> Option<u64> {
        match self {
            Self::Declared(Type::Bounded(_, size)) => Some(*size),
            Self::Declared(Type::Dyn | Type::String | Type::Bytes | Type::List(_) | Type::Map(_)) => None,
            Self::Declared(_) => Some(0),
            Self::Computed | Self::Lost => None,
        }
    }
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Field(&'a str),
    Key,
    Element,
}

#[derive(Clone, Default)]
struct Estimate {
    cost: u64,
    size: Option<u64>,
    /// The size of each item or value of a list or map that the expression builds.
    element_size: Option<u64>,
    origin: Origin,
}

impl Estimate {
    fn size(&self) -> u64 {
        self.size.unwrap_or(UNKNOWN)
    }

    fn costing(self, cost: u64) -> Self {
        Self { cost: self.cost.saturating_add(cost), ..self }
    }
}

fn total(parts: &[Estimate]) -> u64 {
    parts.iter().fold(0, |sum, part| sum.saturating_add(part.cost))
}

fn is_scalar(ty: &Type) -> bool {
    match ty {
        Type::Optional(content) => is_scalar(content),
        _ => matches!(ty, Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp),
    }
}

struct Estimator<'e> {
    environment: &'e Environment,
    locals: Vec<Estimate>,
}

impl Estimator<'_> {
    fn variable(&self, index: usize) -> Origin {
        match self.environment.variables.get(index) {
            Some((_, Type::Optional(content))) => Origin::Declared((**content).clone()),
            Some((_, declared)) => Origin::Declared(declared.clone()),
            None => Origin::Lost,
        }
    }

    fn step(&self, from: &Origin, step: Step<'_>) -> Origin {
        let holder = match from {
            // Kubernetes takes the first step of any path for `self`, so a part of a computed value gets its size.
            Origin::Computed => return self.variable(0),
            Origin::Lost => return Origin::Lost,
            Origin::Declared(Type::Bounded(holder, _)) => holder,
            Origin::Declared(holder) => holder,
        };
        let part = match (holder, step) {
            (Type::Object(object), Step::Field(field)) => object.member(field),
            (Type::List(items), Step::Element) => Some((**items).clone()),
            (Type::Map(parts), Step::Key) => Some(parts[0].clone()),
            (Type::Map(parts), Step::Element) => Some(parts[1].clone()),
            _ => None,
        };
        part.map_or(Origin::Lost, Origin::Declared)
    }

    fn estimate(&mut self, node: &Node) -> Estimate {
        let mut args = Vec::with_capacity(node.args.len());
        let outer = self.locals.len();
        for arg in &node.args {
            args.push(self.estimate(arg));
            if let [first] = &*args {
                self.declare_locals(node, first);
            }
        }
        self.locals.truncate(outer);
        let mut estimate = self.combine(node, &args);
        estimate.size = estimate.size.or(estimate.origin.size()).or(is_scalar(&node.ty).then_some(1));
        estimate
    }

    /// Declares what the other operands of a macro see of its `first`.
    fn declare_locals(&mut self, node: &Node, first: &Estimate) {
        let part = |step| Estimate { origin: self.step(&first.origin, step), ..Estimate::default() };
        let keyed = matches!(node.args[0].ty, Type::Map(_));
        let locals = match node.op {
            Op::Loop { pairs: true, .. } => vec![part(Step::Key), part(Step::Element)],
            Op::Loop { pairs: false, .. } => vec![part(if keyed { Step::Key } else { Step::Element })],
            Op::Bind => vec![first.clone()],
            Op::MapOptional { .. } => vec![Estimate::default()],
            _ => return,
        };
        self.locals.extend(locals);
    }

    fn combine(&self, node: &Node, args: &[Estimate]) -> Estimate {
        let operands = Estimate { cost: total(args), ..Estimate::default() };
        let largest = |step: usize| args.iter().skip(step - 1).step_by(step).map(Estimate::size).max();
        match &node.op {
            Op::Constant(constant) => Estimate { size: Some(constant.size().unwrap_or(1) as u64), ..operands },
            Op::TypeName(_) => Estimate { origin: self.variable(0), ..operands.costing(1) },
            Op::Variable(index) => Estimate { origin: self.variable(*index), ..operands.costing(1) },
            Op::Local(index) => Estimate { cost: 1, ..self.locals[*index].clone() },
            Op::Select { optional: true, .. } | Op::Index { optional: true } => operands.costing(1),
            Op::Select { field, .. } => {
                let cost = matches!(node.args[0].ty, Type::Object(_) | Type::Map(_)).into();
                Estimate { origin: self.step(&args[0].origin, Step::Field(field)), ..operands.costing(cost) }
            }
            Op::Index { .. } if matches!(node.args[0].ty, Type::Optional(_)) => operands.costing(1),
            Op::Index { .. } => {
                let origin = self.step(&args[0].origin, Step::Element);
                Estimate { origin, size: args[0].element_size, ..operands.costing(1) }
            }
            Op::Has(_) | Op::Logic { .. } => operands,
            Op::IfPresent => args[0].clone(),
            Op::Conditional => Estimate {
                cost: args[0].cost.saturating_add(args[1].cost.max(args[2].cost)),
                size: Some(args[1].size().max(args[2].size())),
                element_size: args[1].element_size.zip(args[2].element_size).map(|(a, b)| a.max(b)),
                origin: Origin::Computed,
            },
            Op::List => Estimate {
                size: Some(args.len() as u64),
                element_size: largest(1).or(Some(0)),
                ..operands.costing(LIST_COST)
            },
            Op::Map => {
                let size = Some(args.len() as u64 / 2);
                Estimate { size, element_size: largest(2).or(Some(0)), ..operands.costing(MAP_COST) }
            }
            Op::Call { overloads, .. } => self.call(overloads, &node.args, args).costing(operands.cost),
            Op::Loop { fold, .. } => fold_estimate(*fold, args),
            Op::Bind => {
                Estimate { origin: Origin::Computed, cost: operands.cost, ..args[1].clone() }.costing(LIST_COST)
            }
            // Kubernetes evaluates the optional twice, to test it and to bind its value in a loop over no items.
            Op::MapOptional { flat } => {
                let size = Some(if is_scalar(&node.ty) { 1 } else { UNKNOWN });
                Estimate { size, ..operands.costing(args[0].cost).costing(LIST_COST + 2 + u64::from(!flat)) }
            }
        }
    }

    /// The worst of the overloads that the types allow.
    fn call(&self, overloads: &[&Overload], nodes: &[Node], args: &[Estimate]) -> Estimate {
        let operands = Bounds { estimator: self, nodes, args };
        let keeps_elements = overloads.iter().any(|overload| overload.has(Trait::KeepsElements));
        let elements = args.iter().map(|arg| arg.element_size).reduce(|a, b| a.zip(b).map(|(a, b)| a.max(b)));
        Estimate {
            cost: overloads.iter().map(|overload| (overload.cost)(&operands)).max().unwrap_or(0),
            size: overloads.iter().filter_map(|overload| overload.size).map(|size| size(&operands)).max(),
            element_size: elements.flatten().filter(|_| keeps_elements),
            origin: Origin::Computed,
        }
    }
}

fn fold_estimate(fold: Fold, args: &[Estimate]) -> Estimate {
    let (range, steps) = (&args[0], &args[1..]);
    let (once, each) = fold.overhead();
    let turns = range.size().saturating_mul(total(steps).saturating_add(each));
    let builds = matches!(fold, Fold::List | Fold::Values | Fold::Entries);
    Estimate {
        cost: range.cost.saturating_add(turns).saturating_add(once),
        size: builds.then(|| range.size()),
        element_size: steps.last().map(Estimate::size).filter(|_| fold == Fold::List),
        origin: Origin::Computed,
    }
}

/// The operands of one call, at their largest.
struct Bounds<'a> {
    estimator: &'a Estimator<'a>,
    nodes: &'a [Node],
    args: &'a [Estimate],
}

impl Bounds<'_> {
    /// Only a list that comes straight from a variable has a known size of items.
    fn item_size(&self) -> u64 {
        match &self.args[0].origin {
            Origin::Computed => UNKNOWN,
            origin => self.estimator.step(origin, Step::Element).size().unwrap_or(UNKNOWN),
        }
    }
}

impl Operands for Bounds<'_> {
    fn size(&self, index: usize) -> u64 {
        self.args.get(index).map_or(0, Estimate::size)
    }

    fn literal(&self, index: usize) -> Option<&Datum<'_>> {
        self.nodes.get(index)?.constant()
    }

    fn opaque(&self, index: usize) -> Option<&'static str> {
        if let Type::Opaque(name) = self.nodes[index].ty { Some(name) } else { None }
    }

    fn traversal(&self) -> u64 {
        match self.nodes[0].ty.parts() {
            [Type::String | Type::Bytes] => self.size(0).saturating_mul(1 + scan(self.item_size())),
            [_] => self.size(0),
            _ => scan(self.size(0)),
        }
    }

    fn text_of_items(&self) -> u64 {
        if self.nodes[0].ty.parts().is_empty() { 0 } else { self.size(0).saturating_mul(self.item_size()) }
    }
}
