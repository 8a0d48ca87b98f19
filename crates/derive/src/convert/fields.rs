//! The conversion of one struct or variant, as an arm of a `match` in each direction.

use heck::ToLowerCamelCase;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Fields, Ident, Member, Result};

use super::attributes::Mapping;

/// One direction.
#[derive(Default)]
pub(super) struct Arm {
    /// What is taken from the value.
    bindings: Vec<TokenStream>,
    /// What is put into the annotation.
    statements: Vec<TokenStream>,
    initializers: Vec<TokenStream>,
}

/// Both directions, and the names of the key's fields on each side.
#[derive(Default)]
pub(super) struct Arms {
    pub(super) into_hub: Arm,
    pub(super) from_hub: Arm,
    pub(super) keys: Vec<(Member, Member)>,
}

/// The parameter of the generated functions, out of the reach of users' expressions.
pub(super) fn kept() -> Ident {
    Ident::new("kept", Span::mixed_site())
}

impl Arms {
    pub(super) fn new(fields: &Fields, hub_only: &[(Ident, Option<TokenStream>)]) -> Result<Self> {
        let mut arms = Self::default();
        for (field, own) in fields.iter().zip(fields.members()) {
            let (step, span) = (step(&own), field.ident.as_ref().map_or(field.ty.span(), Ident::span));
            let in_hub = |rename: Option<Ident>| rename.map_or(own.clone(), Member::Named);
            match Mapping::read(field)? {
                Mapping::Shared { rename, is_key } => {
                    let hub = in_hub(rename);
                    arms.into_hub.map(&own, &hub, &step, |value| shared(span, "up", value));
                    arms.from_hub.map(&hub, &own, &step, |value| shared(span, "down", value));
                    arms.keys.extend(is_key.then_some((own, hub)));
                }
                Mapping::Functions { rename, into_hub, from_hub, keeps } => {
                    let hub = in_hub(rename);
                    arms.into_hub.map(&own, &hub, &step, |value| call(value, &into_hub, keeps.then_some(&from_hub)));
                    arms.from_hub.map(&hub, &own, &step, |value| call(value, &from_hub, keeps.then_some(&into_hub)));
                }
                Mapping::Kept(fallback) => carry(&own, &step, fallback, &mut arms.into_hub, &mut arms.from_hub),
            }
        }
        for (name, fallback) in hub_only {
            let hub = Member::Named(name.clone());
            // A renamed field may have the name here that another has in the hub.
            let step = step(&hub) + if fields.members().any(|own| own == hub) { "@hub" } else { "" };
            carry(&hub, &step, fallback.clone(), &mut arms.from_hub, &mut arms.into_hub);
        }
        Ok(arms)
    }
}

impl Arm {
    /// The arm that turns a `from` into a `to`. Building `to` names every field, so the compiler finds any left out.
    pub(super) fn tokens(&self, from: &TokenStream, to: &TokenStream) -> TokenStream {
        let Self { bindings, statements, initializers } = self;
        quote!(#from { #(#bindings,)* .. } => { #(#statements)* #to { #(#initializers,)* } })
    }

    fn bind(&mut self, field: &Member) -> Ident {
        let value = format_ident!("__field_{}", self.bindings.len(), span = field.span());
        self.bindings.push(quote!(#field: #value));
        value
    }

    fn map(&mut self, from: &Member, to: &Member, step: &str, convert: impl FnOnce(&Ident) -> TokenStream) {
        let converted = convert(&self.bind(from));
        self.initializers.push(initializer(to, step, &converted));
    }
}

/// Gives a field its `converted` value. The arm that is never taken tells the compiler the field's type beforehand.
/// Otherwise it would take the value to be moved, and report a mismatch in its own words and away from the field.
pub(super) fn initializer(field: &impl ToTokens, step: &str, converted: &TokenStream) -> TokenStream {
    let kept = kept();
    quote! {
        #field: match ::core::option::Option::None {
            ::core::option::Option::Some(__typed) => __typed,
            __typed => ::skeg::scheme::__derived::field(__typed, #kept, #step, |__wanted, #kept| #converted)?,
        }
    }
}

/// Converts a field that both sides have, `up` to the hub or `down` from it.
pub(super) fn shared(span: Span, direction: &str, value: &impl ToTokens) -> TokenStream {
    let (direction, wanted, kept) = (Ident::new(direction, span), quote!(__wanted), kept());
    quote_spanned!(span=> ::skeg::scheme::__derived::Shared::#direction((#wanted, #value), #kept))
}

/// Takes a field that only one side has into the annotation, and out again.
fn carry(field: &Member, step: &str, fallback: Option<TokenStream>, leaving: &mut Arm, returning: &mut Arm) {
    let fallback = fallback.unwrap_or_else(|| quote_spanned!(field.span()=> ::skeg::scheme::__derived::empty()));
    let (value, kept) = (leaving.bind(field), kept());
    leaving
        .statements
        .push(quote!(#kept.within(#step, |#kept| ::skeg::scheme::__derived::leave(#value, #fallback, #kept))?;));
    returning.initializers.push(quote! {
        #field: match #kept.within(#step, |#kept| ::core::result::Result::Ok(#kept.restore()))? {
            ::core::option::Option::Some(restored) => restored,
            ::core::option::Option::None => #fallback,
        }
    });
}

/// Calls a user's function. Given its inverse too, whatever it loses is kept.
fn call(value: &Ident, function: &Expr, inverse: Option<&Expr>) -> TokenStream {
    let wanted = quote!(__wanted);
    let apply =
        |function: &Expr| quote_spanned!(function.span()=> ::skeg::scheme::__derived::call(#wanted, #value, #function));
    let (there, kept) = (apply(function), kept());
    match inverse.map(apply) {
        Some(back) => quote! {
            ::skeg::scheme::__derived::without_loss(#wanted, #value, |#wanted, #value| #there, |#wanted, #value| #back, #kept)
        },
        None => there,
    }
}

/// A field's name in errors and in the annotation: the one that JSON usually has.
fn step(field: &Member) -> String {
    match field {
        Member::Named(name) => name.unraw().to_string().to_lower_camel_case(),
        Member::Unnamed(place) => place.index.to_string(),
    }
}
