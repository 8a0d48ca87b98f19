//! What the code from `#[derive(Convert)]` calls.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::kept::json;
use super::{ConversionError, Convert, Kept};

type Converted<T> = Result<T, ConversionError>;

/// Says what a conversion must give, before the compiler chooses how.
type Wanted<T> = PhantomData<T>;

/// A field that both sides have. `How` is inferred, and lets the two ways below exist side by side.
///
/// Both types come in one argument, since the compiler would choose a way as soon as it knew the first.
#[diagnostic::on_unimplemented(
    message = "this field is `{Self}` here, but `{Hub}` in the hub",
    label = "cannot be converted",
    note = "derive `Convert` on its type, or give `#[convert(into_hub = FUNCTION, from_hub = FUNCTION)]`"
)]
pub trait Shared<Hub, How>: Sized {
    /// The hub's value.
    fn up(own: (Wanted<Hub>, Self), kept: &mut Kept) -> Converted<Hub>;
    /// The version's value.
    fn down(hub: (Wanted<Self>, Hub), kept: &mut Kept) -> Converted<Self>;
}

/// The types are the same.
#[derive(Debug)]
pub enum Moved {}

/// The version's type is [`Convert`].
#[derive(Debug)]
pub enum Nested {}

#[diagnostic::do_not_recommend]
impl<T> Shared<T, Moved> for T {
    fn up((_, own): (Wanted<T>, T), _: &mut Kept) -> Converted<T> {
        Ok(own)
    }

    fn down((_, hub): (Wanted<T>, T), _: &mut Kept) -> Converted<T> {
        Ok(hub)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Convert> Shared<T::Hub, Nested> for T {
    fn up((_, own): (Wanted<T::Hub>, T), kept: &mut Kept) -> Converted<T::Hub> {
        own.into_hub(kept)
    }

    fn down((_, hub): (Wanted<T>, T::Hub), kept: &mut Kept) -> Converted<T> {
        T::from_hub(hub, kept)
    }
}

/// Converts the field `name`. The first argument only gives its type.
pub fn field<T>(
    _: Option<T>,
    kept: &mut Kept,
    name: &str,
    convert: impl FnOnce(Wanted<T>, &mut Kept) -> Converted<T>,
) -> Converted<T> {
    kept.within(name, |kept| convert(PhantomData, kept))
}

/// Applies a user's function.
pub fn call<A, T, R: Outcome<T>>(_: Wanted<T>, value: A, function: impl FnOnce(A) -> R) -> Converted<T> {
    function(value).into_result()
}

/// What a user's function returns: the value, or a `Result` of it.
#[diagnostic::on_unimplemented(message = "this function must return `{T}` or a `Result` of it, not `{Self}`")]
pub trait Outcome<T> {
    /// The value, or why there is none.
    fn into_result(self) -> Converted<T>;
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T> for T {
    fn into_result(self) -> Converted<T> {
        Ok(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, E: Display> Outcome<T> for Result<T, E> {
    fn into_result(self) -> Converted<T> {
        self.map_err(ConversionError::new)
    }
}

/// A type whose empty value is a safe guess for a field that an object never had. Zero and false are not.
#[diagnostic::on_unimplemented(
    message = "a kept field of type `{Self}` needs a value for objects that never had it",
    label = "has no empty value",
    note = "write `keep(FIELD = VALUE)` for a field of the hub, and `keep = VALUE` or `#[serde(default)]` on one of this type"
)]
pub trait Empty: Default {}

#[diagnostic::do_not_recommend]
impl<T> Empty for Option<T> {}
#[diagnostic::do_not_recommend]
impl<T> Empty for Vec<T> {}
#[diagnostic::do_not_recommend]
impl<T> Empty for BTreeSet<T> {}
#[diagnostic::do_not_recommend]
impl<K, V> Empty for BTreeMap<K, V> {}
#[diagnostic::do_not_recommend]
impl<K, V> Empty for HashMap<K, V> {}

/// The value of a kept field that nothing else gives one.
pub fn empty<T: Empty>() -> T {
    T::default()
}

/// Keeps a field that the other side lacks, unless `fallback` would bring it back.
pub fn leave<T: Serialize>(value: T, fallback: T, kept: &mut Kept) -> Converted<()> {
    if json(&value)? == json(&fallback)? { Ok(()) } else { kept.keep(&value) }
}

/// Converts with a pair of functions that may lose something, and keeps the value if they do.
///
/// A kept value returns only if the field is still what it was turned into, so that an edit is never undone.
pub fn without_loss<A, B>(
    wanted: Wanted<B>,
    value: A,
    there: impl Fn(Wanted<B>, A) -> Converted<B>,
    back: impl Fn(Wanted<A>, B) -> Converted<A>,
    kept: &mut Kept,
) -> Converted<B>
where
    A: Clone + Serialize,
    B: Clone + Serialize + DeserializeOwned,
{
    let given = json(&value)?;
    let gives_it_back = |converted: &B| {
        back(PhantomData, converted.clone()).and_then(|again| json(&again)).is_ok_and(|again| again == given)
    };
    if let Some(original) = kept.restore().filter(gives_it_back) {
        return Ok(original);
    }
    let converted = there(wanted, value)?;
    if !gives_it_back(&converted) {
        kept.keep(&given)?;
    }
    Ok(converted)
}

/// The key of a list item, from a tuple of its key fields.
pub fn key(fields: &impl Serialize) -> Option<String> {
    Some(json(fields).ok()?.items().iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
}
