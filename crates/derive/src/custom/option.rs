//! The syntax of one option in `#[skeg(..)]`.

use std::fmt::Display;

use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, LitStr, Result, Token};

pub(super) type Meta<'a> = ParseNestedMeta<'a>;

pub(super) fn is_own(attribute: &Attribute) -> bool {
    attribute.path().is_ident("skeg")
}

/// Reads every option of an item, by name.
pub(super) fn each(attributes: &[Attribute], mut read: impl FnMut(&str, &Meta<'_>) -> Result<()>) -> Result<()> {
    let mut own = attributes.iter().filter(|attribute| is_own(attribute));
    own.try_for_each(|attribute| attribute.parse_nested_meta(|meta| read(&name(&meta)?, &meta)))
}

/// Reads the options in the parentheses that follow one.
pub(super) fn each_within(outer: &Meta<'_>, mut read: impl FnMut(&str, &Meta<'_>) -> Result<()>) -> Result<()> {
    outer.parse_nested_meta(|meta| read(&name(&meta)?, &meta))
}

fn name(meta: &Meta<'_>) -> Result<String> {
    Ok(meta.path.require_ident()?.to_string())
}

pub(super) fn unknown(meta: &Meta<'_>, known: impl IntoIterator<Item = &'static str>) -> Error {
    meta.error(format_args!("unknown option; here `skeg` takes `{}`", Vec::from_iter(known).join("`, `")))
}

/// Refuses an option that has replaced an `earlier` value.
pub(super) fn once<T>(earlier: Option<T>, meta: &Meta<'_>) -> Result<()> {
    earlier.map_or(Ok(()), |_| Err(meta.error("this option is given twice")))
}

/// `= "text"`
pub(super) fn text(meta: &Meta<'_>) -> Result<LitStr> {
    meta.value()?.parse()
}

/// `("a", "b")`, without repeats.
pub(super) fn texts(meta: &Meta<'_>) -> Result<Vec<LitStr>> {
    let inside;
    syn::parenthesized!(inside in meta.input);
    let mut texts = Vec::new();
    for text in Punctuated::<LitStr, Token![,]>::parse_terminated(&inside)? {
        push_new(&mut texts, text)?;
    }
    if texts.is_empty() { Err(meta.error("give at least one name")) } else { Ok(texts) }
}

pub(super) fn push_new(texts: &mut Vec<LitStr>, text: LitStr) -> Result<()> {
    ensure(texts.iter().all(|earlier| earlier.value() != text.value()), &text, "this is given twice")?;
    texts.push(text);
    Ok(())
}

/// `= "text"`, one of the `choices`.
pub(super) fn choice(meta: &Meta<'_>, choices: &[&str]) -> Result<String> {
    let text = text(meta)?;
    let problem = format!(r#"must be one of "{}""#, choices.join(r#"", ""#));
    ensure(choices.contains(&text.value().as_str()), &text, problem)?;
    Ok(text.value())
}

pub(super) fn ensure(holds: bool, text: &LitStr, problem: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(text.span(), problem)) }
}
