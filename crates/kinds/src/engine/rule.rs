//! Rules as data, laid over the types of the built-in table.

use skeg_core::names::Format;
use skeg_core::{Map, Value};

use super::Cursor;

/// Lists rules by type and field. Inside, the variants of [`Rule`] need no prefix, and `self` is the struct itself.
macro_rules! types {
    ($($($name:literal),+ { $($($first:ident $(.$rest:ident)*),+ : $($rule:expr),+;)* })*) => {{
        use $crate::engine::Rule::*;
        &[$($crate::engine::Type {
            names: &[$($name),+],
            lines: &[$((&[$(concat!(stringify!($first) $(, ".", stringify!($rest))*)),+], &[$($rule),+])),*],
        }),*]
    }};
}
pub(crate) use types;

/// The rules that some types share. A type may appear in several of these.
pub(crate) struct Type {
    /// Such as `core.v1.PodSpec`.
    pub(crate) names: &'static [&'static str],
    /// Fields, each with the rules that follow.
    pub(crate) lines: &'static [(&'static [&'static str], &'static [Rule])],
}

/// One step in a field's line. Steps run from left to right, and then the rules of the field's own type do.
///
/// Checks of a value pass over a field that is absent. A field that JSON always has is never absent, so its `""` or
/// `0` is checked.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// What an unset field becomes: `&"TCP"`, `&30`, `&true` or `&Empty`.
    Default(&'static dyn Constant),
    /// Works out defaults for a value that is present, before those of the types inside it.
    Fill(fn(&mut Value)),
    /// The field is removed, since its feature gate is off.
    Dropped,

    /// The field is set. If it is not, the line ends.
    Required,
    /// As `Required`, with a detail for the message.
    Needed(&'static str),
    /// The field is not set, for this reason.
    Forbidden(&'static str),
    /// An update leaves the field as it is, set or not.
    Immutable,
    /// As `Immutable`, but a change is forbidden, for this reason.
    Fixed(&'static str),

    /// Text of this format.
    Form(Format),
    /// One of these, in the order that the message lists them.
    OneOf(&'static [&'static str]),
    /// An integer within these inclusive bounds.
    Between(i64, i64),
    AtLeast(i64),
    /// An integer or a quantity that is 0 or more.
    NonNegative,
    /// A port's number or name.
    Port,
    MaxBytes(usize),
    MaxItems(usize),
    /// As `MaxItems`, and the line ends if there are more.
    Limit(usize),
    /// The items differ in this text field, or as text themselves if it is `""`.
    Unique(&'static str),
    Labels,
    Annotations,
    /// The value passes the test, or is invalid with this detail.
    Holds(fn(&Value) -> bool, &'static str),
    /// The field draws this warning when it is set.
    Warn(&'static str),
    /// Rules for each item of a list or member of a map.
    Each(&'static [Rule]),
    /// Anything else.
    Check(fn(&Cursor<'_>)),

    /// The line ends here unless the test passes.
    When(fn(&Cursor<'_>) -> bool),
    /// The line ends here on an update.
    OnCreate,
    /// The line ends here on a create.
    OnUpdate,
    /// The line ends here on an update that leaves the value as it is.
    IfChanged,
    /// The line ends here on an update that leaves the generation as it is, which costs less to tell.
    IfNewGeneration,
    /// The line ends here if the value is zero or empty.
    IfNotZero,
    /// The checks that follow also see an absent value, as its zero.
    EvenAbsent,
    /// What follows is reported under this name instead. `""` drops the field's name or the item's index.
    Named(&'static str),
    /// The rules of the field's own type run here rather than at the end of its first line.
    Nested,
    /// The rules of the field's own type do not run, unless a function calls [`Cursor::validate`].
    /// On `self`, this holds for every field that has no line.
    Unchecked,
}

/// A value that can be written in a table.
pub(crate) trait Constant: Sync {
    fn value(&self) -> Value;
}

/// The default of a struct that only has to exist, so that its own defaults fill it.
pub(crate) struct Empty;

impl Constant for Empty {
    fn value(&self) -> Value {
        Map::new().into()
    }
}

impl<T: Copy + Sync + Into<Value>> Constant for T {
    fn value(&self) -> Value {
        (*self).into()
    }
}

impl Rule {
    /// Whether this acts on defaulting rather than on validation.
    pub(super) fn edits(&self) -> bool {
        matches!(self, Self::Default(_) | Self::Fill(_) | Self::Dropped)
    }

    /// Whether this does nothing when its line is run.
    pub(super) fn is_passive(&self) -> bool {
        self.edits() || matches!(self, Self::Unchecked)
    }

    /// Whether this says when the rules of the field's own type run.
    pub(super) fn places_nested(&self) -> bool {
        match self {
            Self::Each(rules) => rules.iter().any(Self::places_nested),
            _ => matches!(self, Self::Nested | Self::Unchecked),
        }
    }
}

/// Runs a line. Returns the cursor, under the name that the line gave it, unless the line ended early.
pub(super) fn apply<'a>(rules: &[Rule], mut at: Cursor<'a>) -> Option<Cursor<'a>> {
    let mut present = !at.value().is_null();
    let proceed = |condition: bool| condition.then_some(());
    for rule in rules {
        match *rule {
            Rule::Default(_) | Rule::Fill(_) | Rule::Dropped | Rule::Unchecked => {}
            Rule::Required => proceed(at.require(""))?,
            Rule::Needed(detail) => proceed(at.require(detail))?,
            Rule::Forbidden(detail) => at.forbid(detail),
            Rule::Immutable => at.immutable(),
            Rule::Fixed(reason) if at.changed() => at.forbidden(reason),
            Rule::Fixed(_) => {}
            Rule::When(test) => proceed(test(&at))?,
            Rule::OnCreate => proceed(!at.is_update())?,
            Rule::OnUpdate => proceed(at.is_update())?,
            Rule::IfChanged => proceed(!at.is_update() || at.value() != at.old().value())?,
            Rule::IfNewGeneration => proceed(at.is_new_generation())?,
            Rule::IfNotZero => proceed(!at.is_zero())?,
            Rule::EvenAbsent => present = true,
            Rule::Named(name) => at = at.named(name),
            _ if !present => {}
            Rule::Form(format) => at.form(format),
            Rule::OneOf(supported) => at.one_of(supported),
            Rule::Between(least, most) => at.between(least, most),
            Rule::AtLeast(least) => at.at_least(least),
            Rule::NonNegative => at.non_negative(),
            Rule::Port => at.port(),
            Rule::MaxBytes(limit) => at.max_bytes(limit),
            Rule::MaxItems(limit) => at.max_items(limit),
            Rule::Limit(limit) => proceed(at.passes(|| at.max_items(limit)))?,
            Rule::Unique(key) => at.unique(key),
            Rule::Labels => at.labels(),
            Rule::Annotations => at.annotations(),
            Rule::Holds(test, detail) => at.ensure(test(at.value()), detail),
            Rule::Warn(warning) if at.is_set() => at.warn(warning),
            Rule::Warn(_) => {}
            Rule::Each(rules) => at.items().chain(at.members().map(|(_, member)| member)).for_each(|each| {
                apply(rules, each);
            }),
            Rule::Check(check) => check(&at),
            Rule::Nested => at.validate(),
        }
    }
    Some(at)
}
