//! `#[derive(Convert)]`. It cannot see the hub's type, so it writes code in which the compiler finds each mismatch.

mod attributes;
mod fields;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Error, Ident, Member, Path, Result};

use attributes::{Container, ObjectType};
use fields::{Arms, kept};

/// The arms of each direction's `match`, and any further methods.
struct Body {
    into_hub: TokenStream,
    from_hub: TokenStream,
    methods: TokenStream,
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let object = ObjectType::read(&input.attrs)?;
    let is_struct = matches!(input.data, Data::Struct(_));
    let allowed = [("hub", true), ("keep", is_struct), ("object", object.is_some())];
    let options = Container::read(&input.attrs, &Vec::from_iter(allowed.iter().filter(|it| it.1).map(|it| it.0)))?;
    let name = &input.ident;
    let hub = options
        .hub
        .as_ref()
        .ok_or_else(|| Error::new(name.span(), "name this type's counterpart: `#[convert(hub = TYPE)]`"))?;
    let Body { into_hub, from_hub, methods } = match &input.data {
        Data::Struct(data) => of_struct(&Arms::new(&data.fields, &options.kept)?, hub),
        Data::Enum(data) => of_enum(data, hub)?,
        Data::Union(_) => return Err(Error::new(name.span(), "only structs and enums can be converted")),
    };
    let version = object.map(|object| version(&object, hub, options.object.as_ref()));
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let (kept, result) = (kept(), quote!(::core::result::Result));
    let value = Ident::new("value", kept.span().located_at(hub.span()));
    Ok(quote! {
        #[automatically_derived]
        #[allow(unused_variables)]
        impl #parameters ::skeg::scheme::Convert for #name #arguments #bounds {
            type Hub = #hub;

            fn into_hub(self, #kept: &mut ::skeg::scheme::Kept) -> #result<#hub, ::skeg::scheme::ConversionError> {
                #result::Ok(match self { #into_hub })
            }

            fn from_hub(#value: #hub, #kept: &mut ::skeg::scheme::Kept) -> #result<Self, ::skeg::scheme::ConversionError> {
                #result::Ok(match #value { #from_hub })
            }

            #methods
        }

        #version
    })
}

fn of_struct(arms: &Arms, hub: &Path) -> Body {
    let (own, other) = (quote!(Self), in_expression(hub));
    let (own_keys, hub_keys): (Vec<&Member>, Vec<&Member>) = arms.keys.iter().map(|(own, hub)| (own, hub)).unzip();
    let methods = (!own_keys.is_empty()).then(|| {
        quote! {
            fn key(&self) -> ::core::option::Option<::std::string::String> {
                ::skeg::scheme::__derived::key(&(#(&self.#own_keys,)*))
            }

            fn hub_key(hub: &#hub) -> ::core::option::Option<::std::string::String> {
                ::skeg::scheme::__derived::key(&(#(&hub.#hub_keys,)*))
            }
        }
    });
    Body {
        into_hub: arms.into_hub.tokens(&own, &other),
        from_hub: arms.from_hub.tokens(&other, &own),
        methods: quote!(#methods),
    }
}

fn of_enum(data: &DataEnum, hub: &Path) -> Result<Body> {
    let (mut into_hub, mut from_hub, hub) = (TokenStream::new(), TokenStream::new(), in_expression(hub));
    for variant in &data.variants {
        let options = Container::read(&variant.attrs, &["rename", "keep"])?;
        let arms = Arms::new(&variant.fields, &options.kept)?;
        if let Some((key, _)) = arms.keys.first() {
            return Err(Error::new(key.span(), "only a struct can have a key"));
        }
        let (name, hub_name) = (&variant.ident, options.rename.as_ref().unwrap_or(&variant.ident));
        let (own, other) = (quote!(Self::#name), quote!(#hub::#hub_name));
        into_hub.extend(arms.into_hub.tokens(&own, &other));
        from_hub.extend(arms.from_hub.tokens(&other, &own));
    }
    Ok(Body { into_hub, from_hub, methods: TokenStream::new() })
}

/// Generic arguments are left to inference, since expressions spell them differently.
fn in_expression(path: &Path) -> TokenStream {
    let mut path = path.clone();
    path.segments.iter_mut().for_each(|segment| segment.arguments = syn::PathArguments::None);
    path.into_token_stream()
}

/// The conversion of the whole object that a spec belongs to.
fn version(object: &ObjectType, hub_spec: &Path, hub_object: Option<&Path>) -> TokenStream {
    let ObjectType { name, has_status } = object;
    let hub = hub_object.cloned().unwrap_or_else(|| {
        let mut beside = hub_spec.clone();
        beside
            .segments
            .last_mut()
            .into_iter()
            .for_each(|last| *last = Ident::new(&name.to_string(), last.span()).into());
        beside
    });
    let direction = |target: TokenStream, way| {
        let (span, kept) = (hub.span(), kept());
        let parts = ["spec"].into_iter().chain(has_status.then_some("status")).map(|part| {
            let field = Ident::new(part, span);
            fields::initializer(&field, part, &fields::shared(span, way, &quote_spanned!(span=> object.#field)))
        });
        quote_spanned!(span=> |object, #kept| ::core::result::Result::Ok(#target { metadata: object.metadata, #(#parts,)* }))
    };
    let (into_hub, from_hub) = (direction(quote!(#hub), "up"), direction(quote!(Self), "down"));
    quote! {
        #[automatically_derived]
        impl ::skeg::scheme::Version for #name {
            type Hub = #hub;

            fn into_hub(self) -> ::core::result::Result<#hub, ::skeg::scheme::ConversionError> {
                ::skeg::scheme::Kept::convert(self, #into_hub)
            }

            fn from_hub(hub: #hub) -> ::core::result::Result<Self, ::skeg::scheme::ConversionError> {
                ::skeg::scheme::Kept::convert(hub, #from_hub)
            }
        }
    }
}
