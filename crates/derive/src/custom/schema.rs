//! `#[derive(Schema)]`: schemars' own derive, with `#[skeg(..)]` translated for it.
//!
//! A derive cannot change its item. So this writes a copy for schemars to read, under an attribute that then discards
//! the copy, which leaves schemars' `impl` to the original.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DeriveInput, Error, Field, Fields, Ident, Result, Type, Variant, parse_quote};

use super::constraints::Constraints;
use super::option;
use crate::foreign::foreign_option;

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let (name, (_, constraints)) = (&input.ident, super::read_type(&input.attrs)?);
    let mut copy = input.clone();
    constrain(&mut copy.attrs, &constraints);
    let fields: Vec<&mut Field> = match &mut copy.data {
        Data::Struct(data) => data.fields.iter_mut().collect(),
        Data::Enum(data) => {
            data.variants.iter_mut().try_for_each(|variant| translate_variant(variant, &input.attrs))?;
            data.variants.iter_mut().filter(|it| !is_replaced(&it.attrs)).flat_map(|it| &mut it.fields).collect()
        }
        Data::Union(_) => return Err(Error::new(name.span(), "only structs and enums have schemas")),
    };
    for field in fields {
        if !is_replaced(&input.attrs) && !is_replaced(&field.attrs) {
            refuse_recursion(field.ty.to_token_stream(), name)?;
        }
        translate_field(field)?;
    }
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[derive(::skeg::custom::schemars::JsonSchema)]
        #[::skeg::custom::__derived::discard]
        #[schemars(crate = "::skeg::custom::schemars")]
        #copy

        #[automatically_derived]
        impl #parameters ::skeg::custom::__derived::HasConstraints for #name #arguments #bounds {}
    })
}

fn translate_variant(variant: &mut Variant, of_enum: &[Attribute]) -> Result<()> {
    if let Some(attribute) = variant.attrs.iter().find(|attribute| option::is_own(attribute)) {
        return Err(Error::new_spanned(attribute, "a variant takes no options: put them on its fields or on the enum"));
    }
    let is_tagged = foreign_option(&variant.attrs, "serde", "untagged").is_none();
    let Some(content) = foreign_option(of_enum, "serde", "content").filter(|_| is_tagged) else { return Ok(()) };
    // Serde refuses content beside a unit variant's tag, and needs none for an `Option`. Schemars says neither.
    match &variant.fields {
        Fields::Unit => variant.attrs.push(transform(&quote!({"not": {"required": [#content]}}))),
        Fields::Unnamed(fields) if fields.unnamed.len() == 1 && is_option(&fields.unnamed[0].ty) => {
            variant.attrs.push(parse_quote!(#[schemars(transform = ::skeg::custom::__derived::optional(#content))]));
        }
        _ => {}
    }
    Ok(())
}

fn is_option(field_type: &Type) -> bool {
    matches!(field_type, Type::Path(named) if named.path.segments.last().is_some_and(|last| last.ident == "Option"))
}

fn translate_field(field: &mut Field) -> Result<()> {
    let mut constraints = Constraints::default();
    option::each(&field.attrs, |name, meta| constraints.read(name, meta))?;
    if !constraints.is_empty() && foreign_option(&field.attrs, "serde", "flatten").is_some() {
        let problem = "a flattened field has no schema of its own: put the options on its type";
        return Err(Error::new_spanned(&field.ident, problem));
    }
    constrain(&mut field.attrs, &constraints);
    Ok(())
}

fn constrain(attributes: &mut Vec<Attribute>, constraints: &Constraints) {
    attributes.retain(|attribute| !option::is_own(attribute));
    attributes.extend((!constraints.is_empty()).then(|| transform(constraints)));
}

fn transform(schema: &impl ToTokens) -> Attribute {
    parse_quote!(#[schemars(transform = ::skeg::custom::__derived::also(::skeg::custom::__derived::json!(#schema)))])
}

/// Whether the schema of this item, if it has one, comes from something other than its Rust type.
fn is_replaced(attributes: &[Attribute]) -> bool {
    let options = ["skip", "skip_deserializing", "with", "schema_with", "from", "try_from"];
    options
        .iter()
        .any(|name| ["serde", "schemars"].iter().any(|owner| foreign_option(attributes, owner, name).is_some()))
}

/// Longer cycles pass through types that a macro cannot see, and are found when the CRD is made.
fn refuse_recursion(field_type: TokenStream, own: &Ident) -> Result<()> {
    let tokens = Vec::from_iter(field_type);
    let is_colon = |token: Option<&TokenTree>| matches!(token, Some(TokenTree::Punct(sign)) if sign.as_char() == ':');
    tokens.iter().enumerate().try_for_each(|(index, token)| match token {
        TokenTree::Group(group) => refuse_recursion(group.stream(), own),
        _ if is_colon(tokens[..index].last()) || is_colon(tokens.get(index + 1)) => Ok(()),
        TokenTree::Ident(name) if name == own || name == "Self" => Err(Error::new(
            name.span(),
            format!(
                "`{own}` contains itself, and a CRD cannot be recursive; \
                 `#[schemars(with = \"serde_json::Value\")]` leaves this field unchecked"
            ),
        )),
        _ => Ok(()),
    })
}
