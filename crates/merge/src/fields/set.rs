//! A set of paths, kept in the very shape of `fieldsV1` so that reading and writing `managedFields` converts nothing.
//!
//! A node is a map from steps to nodes. Its own path is in the set if it has no children, or has the key `.`.
//! Null stands for a node with nothing at or below it, and never appears inside one.

use std::mem::take;

use itertools::{EitherOrBoth, Itertools};
use skeg_core::{Map, Str, Value};

use super::step::{self, Written};

/// Sorts before every step.
const ITSELF: &str = ".";

/// The paths at and below one place in an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FieldSet(Value);

/// A borrowed [`FieldSet`].
#[derive(Clone, Copy)]
pub(crate) struct Node<'a>(&'a Value);

impl<'a> Node<'a> {
    pub(crate) fn is_empty(self) -> bool {
        self.0.as_map().is_none()
    }

    /// Whether the node's own path is in the set.
    pub(crate) fn is_member(self) -> bool {
        self.0.as_map().is_some_and(|steps| steps.iter().next().is_none_or(|(first, _)| first == ITSELF))
    }

    pub(crate) fn child(self, step: &str) -> Self {
        Self(&self.0[step])
    }

    pub(crate) fn children(self) -> impl Iterator<Item = (&'a Str, Self)> {
        self.0.members().iter().filter(|(step, _)| step != ITSELF).map(|(step, child)| (step, Self(child)))
    }

    pub(crate) fn has_children(self) -> bool {
        self.children().next().is_some()
    }

    /// Whether the set has a dotted path of member names.
    pub(crate) fn contains(self, path: &str) -> bool {
        path.split('.').fold(self, |node, name| node.child(&step::member(name))).is_member()
    }

    pub(crate) fn intersection(self, other: Self) -> FieldSet {
        if other.is_empty() {
            return FieldSet::default();
        }
        let shared = self.children().map(|(step, child)| (step.clone(), child.intersection(other.child(step))));
        FieldSet::new(self.is_member() && other.is_member(), shared)
    }
}

impl FieldSet {
    /// The node's own path and no more.
    pub(crate) const fn leaf() -> Self {
        Self(Value::Map(Map::new()))
    }

    pub(crate) fn new(is_member: bool, children: impl IntoIterator<Item = (Str, Self)>) -> Self {
        let children = children.into_iter();
        let mut steps = Vec::with_capacity(children.size_hint().0 + usize::from(is_member));
        steps.extend(is_member.then(|| (Str::const_new(ITSELF), Self::leaf().0)));
        steps.extend(children.map(|(step, child)| (step, child.0)));
        steps.retain(|(_, child)| !child.is_null());
        match (is_member, steps.len()) {
            (false, 0) => Self::default(),
            (true, 1) => Self::leaf(),
            _ => Self(Value::Map(steps.into())),
        }
    }

    /// The set of one dotted path of member names.
    pub(crate) fn of_path(path: &str) -> Self {
        path.rsplit('.').fold(Self::leaf(), |below, name| Self::new(false, [(step::member(name), below)]))
    }

    /// Takes `fieldsV1` that this type once gave.
    pub(crate) fn from_stored(fields: Value) -> Self {
        Self(if fields.members().is_empty() { Value::Null } else { fields })
    }

    /// Reads `fieldsV1` that a client wrote, unless it is garbled.
    pub(crate) fn from_written(fields: &Value) -> Option<Self> {
        let mut set = Self::read(fields)?;
        set.edit(false, |_, _| {});
        Some(set)
    }

    fn read(node: &Value) -> Option<Self> {
        let steps = if node.is_null() { node.members() } else { node.as_map()? };
        let mut children = Vec::new();
        for (text, child) in steps.iter().filter(|(text, _)| text != ITSELF) {
            match step::read(text) {
                Written::Step(step) => children.push((step, Self::read(child)?)),
                Written::Unknown => {}
                Written::Garbled => return None,
            }
        }
        Some(Self::new(children.is_empty() || steps.contains_key(ITSELF), children))
    }

    pub(crate) fn into_value(self) -> Value {
        if self.is_empty() { Self::leaf().0 } else { self.0 }
    }

    pub(crate) fn node(&self) -> Node<'_> {
        Node(&self.0)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.node().is_empty()
    }

    /// Says anew whether the node's own path is in the set, and lets `change` edit each child.
    pub(crate) fn edit(&mut self, is_member: bool, mut change: impl FnMut(&Str, &mut Self)) {
        let steps = self.0.make_map();
        steps.retain(|step, child| {
            if step == ITSELF {
                return false;
            }
            let mut set = Self(take(child));
            change(step, &mut set);
            *child = set.0;
            !child.is_null()
        });
        match (is_member, steps.is_empty()) {
            (true, false) => *steps.entry(ITSELF) = Self::leaf().0,
            (false, true) => *self = Self::default(),
            _ => {}
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        if self.is_empty() {
            *self = other;
        } else if !other.is_empty() {
            let is_member = self.node().is_member() || other.node().is_member();
            let pairs = take(self).into_children().merge_join_by(other.into_children(), |a, b| a.0.cmp(&b.0));
            let children = pairs.map(|pair| {
                EitherOrBoth::reduce(pair, |(step, mut ours), (_, theirs)| {
                    ours.add(theirs);
                    (step, ours)
                })
            });
            *self = Self::new(is_member, children);
        }
    }

    /// Takes out the paths of `other`, and none below them.
    pub(crate) fn subtract(&mut self, other: Node<'_>) {
        if self.0 == *other.0 {
            *self = Self::default();
        } else if !other.is_empty() {
            self.edit(self.node().is_member() && !other.is_member(), |step, child| child.subtract(other.child(step)));
        }
    }

    /// Takes out a dotted path of member names, with all below it.
    pub(crate) fn clear(&mut self, path: &str) {
        let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
        if !self.is_empty() {
            self.edit(self.node().is_member(), |step, child| match rest {
                _ if step::member_name(step) != Some(name) => {}
                Some(rest) => child.clear(rest),
                None => *child = Self::default(),
            });
        }
    }

    fn into_children(mut self) -> impl Iterator<Item = (Str, Self)> {
        let steps = take(self.0.make_map()).into_iter();
        steps.filter(|(step, _)| step != ITSELF).map(|(step, child)| (step, Self(child)))
    }
}
