//! What `#[convert(..)]` says, and the little that other derives' attributes add.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Error, Expr, Field, Ident, LitStr, Path, Result, Token};

use crate::foreign::foreign_option;

/// The attributes of a type or a variant.
#[derive(Default)]
pub(super) struct Container {
    pub(super) hub: Option<Path>,
    pub(super) object: Option<Path>,
    pub(super) rename: Option<Ident>,
    /// The fields that only the hub has, each with its value in an object that never had it.
    pub(super) kept: Vec<(Ident, Option<TokenStream>)>,
}

impl Container {
    /// Reads the attributes, of which only those `allowed` make sense in this place.
    pub(super) fn read(attributes: &[Attribute], allowed: &[&str]) -> Result<Self> {
        let mut own = Self::default();
        each_option(attributes, allowed, |name, meta| match name {
            "hub" => set(&mut own.hub, meta),
            "object" => set(&mut own.object, meta),
            "rename" => set(&mut own.rename, meta),
            _ => meta.parse_nested_meta(|field| {
                own.kept.push((field.path.require_ident()?.clone(), optional_value(&field)?));
                Ok(())
            }),
        })?;
        Ok(own)
    }
}

/// What becomes of a field in the hub.
pub(super) enum Mapping {
    Shared {
        rename: Option<Ident>,
        is_key: bool,
    },
    Functions {
        rename: Option<Ident>,
        into_hub: Box<Expr>,
        from_hub: Box<Expr>,
        keeps: bool,
    },
    /// The hub lacks it. It has this value in an object that never had it.
    Kept(Option<TokenStream>),
}

impl Mapping {
    pub(super) fn read(field: &Field) -> Result<Self> {
        let (mut rename, mut into_hub, mut from_hub, mut keep, mut is_key) = (None, None, None, None, false);
        each_option(&field.attrs, &["rename", "into_hub", "from_hub", "keep", "key"], |name, meta| {
            match name {
                "rename" => set(&mut rename, meta)?,
                "into_hub" => set(&mut into_hub, meta)?,
                "from_hub" => set(&mut from_hub, meta)?,
                "keep" => keep = Some(optional_value(meta)?),
                _ => is_key = true,
            }
            Ok(())
        })?;
        let refuse = |problem| {
            Err(Error::new_spanned(
                field.ident.as_ref().map_or(field.to_token_stream(), Ident::to_token_stream),
                problem,
            ))
        };
        match (into_hub, from_hub, keep) {
            (None, None, None) => Ok(Self::Shared { rename, is_key }),
            _ if is_key => refuse("a key must be the same in both versions, so it takes no functions and no `keep`"),
            (Some(_), Some(_), Some(Some(_))) => refuse("`keep` takes no value beside functions, which give one"),
            (Some(into_hub), Some(from_hub), keep) => {
                Ok(Self::Functions { rename, into_hub, from_hub, keeps: keep.is_some() })
            }
            (None, None, Some(_)) if rename.is_some() => {
                refuse("`keep` alone says that the hub lacks this field, but `rename` names it there")
            }
            (None, None, Some(value)) => Ok(Self::Kept(value.or(serde_default(field)?))),
            _ => refuse("a conversion goes both ways: give `into_hub` and `from_hub`"),
        }
    }
}

/// The object type that `CustomResource`, of skeg or of kube-derive, makes for a spec.
pub(super) struct ObjectType {
    pub(super) name: Ident,
    pub(super) has_status: bool,
}

impl ObjectType {
    pub(super) fn read(attributes: &[Attribute]) -> Result<Option<Self>> {
        let option = |name| ["skeg", "kube"].into_iter().find_map(|owner| foreign_option(attributes, owner, name));
        let Some(name) = option("root").or_else(|| option("kind")) else { return Ok(None) };
        Ok(Some(Self { name: syn::parse2::<LitStr>(name)?.parse()?, has_status: option("status").is_some() }))
    }
}

fn each_option(
    attributes: &[Attribute],
    allowed: &[&str],
    mut read: impl FnMut(&str, &ParseNestedMeta<'_>) -> Result<()>,
) -> Result<()> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("convert")).try_for_each(|attribute| {
        attribute.parse_nested_meta(|meta| match allowed.iter().find(|name| meta.path.is_ident(name)) {
            Some(name) => read(name, &meta),
            None => Err(meta.error(format_args!("unknown option; here `convert` takes `{}`", allowed.join("`, `")))),
        })
    })
}

fn set<T: syn::parse::Parse>(slot: &mut Option<T>, meta: &ParseNestedMeta<'_>) -> Result<()> {
    if slot.is_some() {
        return Err(meta.error("this option is given twice"));
    }
    *slot = Some(meta.value()?.parse()?);
    Ok(())
}

fn optional_value(meta: &ParseNestedMeta<'_>) -> Result<Option<TokenStream>> {
    meta.input.peek(Token![=]).then(|| Ok(meta.value()?.parse::<Expr>()?.into_token_stream())).transpose()
}

fn serde_default(field: &Field) -> Result<Option<TokenStream>> {
    let Some(function) = foreign_option(&field.attrs, "serde", "default") else { return Ok(None) };
    if function.is_empty() {
        return Ok(Some(quote!(::core::default::Default::default())));
    }
    let function: Expr = syn::parse2::<LitStr>(function)?.parse()?;
    Ok(Some(quote!(#function())))
}
