//! The type of a whole object, which `#[derive(CustomResource)]` makes for a spec.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use skeg_core::Value;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Field, Ident, Result, Type};

use super::constraints::json;
use super::option;

struct Object<'a> {
    name: Ident,
    spec: &'a Ident,
    status: Option<&'a Type>,
    outline: Value,
}

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a CRD has one schema, so its spec cannot be generic"));
    }
    let (spec, (definition, constraints)) = (&input.ident, super::read_type(&input.attrs)?);
    let outline = definition.outline(spec)?;
    let object = Object { name: definition.object_type(spec)?, spec, status: definition.status.as_ref(), outline };

    // `JsonSchema` would compile too, and leave the constraints out in silence.
    let is_constrained = !constraints.is_empty() || has_constrained_field(&input.data);
    let guard = is_constrained
        .then(|| quote_spanned!(spec.span()=> const _: () = ::skeg::custom::__derived::has_constraints::<#spec>();));
    let parts = [object.declaration(input), object.standard_traits(), object.resource(), object.accessors()];
    Ok(quote!(#(#parts)* #guard))
}

fn has_constrained_field(data: &Data) -> bool {
    let is_constrained = |field: &Field| field.attrs.iter().any(option::is_own);
    match data {
        Data::Struct(data) => data.fields.iter().any(is_constrained),
        Data::Enum(data) => data.variants.iter().flat_map(|variant| &variant.fields).any(is_constrained),
        Data::Union(_) => false,
    }
}

impl Object<'_> {
    fn declaration(&self, input: &DeriveInput) -> TokenStream {
        let (Self { name, spec, .. }, visibility) = (self, &input.vis);
        let (derived, status) = (quote!(::skeg::custom::__derived), Vec::from_iter(self.status));
        let no_status = self.status.map(|_| quote!(status: ::core::option::Option::None));
        let written = self.status.map_or(quote!(::core::option::Option::None::<&()>), |_| quote!(self.status.as_ref()));
        let doc = format!("The object whose spec is a [`{spec}`].");
        quote! {
            #[doc = #doc]
            #[derive(#derived::serde::Deserialize)]
            #[serde(crate = "::skeg::custom::__derived::serde")]
            #visibility struct #name {
                /// The name, namespace, labels and other metadata.
                #[serde(default)]
                pub metadata: #derived::ObjectMeta,
                /// The desired state.
                pub spec: #spec,
                #(
                    /// The observed state, once there is one.
                    pub status: ::core::option::Option<#status>,
                )*
            }

            impl #name {
                /// An object with only a name and a spec.
                pub fn new(name: &str, spec: #spec) -> Self {
                    Self { metadata: #derived::named(name), spec, #no_status }
                }
            }

            #[automatically_derived]
            impl #derived::serde::Serialize for #name {
                fn serialize<__S: #derived::serde::Serializer>(&self, to: __S) -> ::core::result::Result<__S::Ok, __S::Error> {
                    #derived::serialize(self, &self.spec, #written, to)
                }
            }
        }
    }

    /// The object has each of these if its parts do. Without `for<'a>`, a bound that does not hold is an error.
    fn standard_traits(&self) -> TokenStream {
        let (name, label) = (&self.name, self.name.to_string());
        let fields = ["metadata", "spec"].into_iter().chain(self.status.map(|_| "status"));
        let fields = Vec::from_iter(fields.map(|field| Ident::new(field, proc_macro2::Span::call_site())));
        let (spec, status) = (self.spec, Vec::from_iter(self.status));
        let head = |bound: TokenStream| {
            quote! {
                #[automatically_derived]
                impl #bound for #name where for<'a> #spec: #bound, #(for<'a> ::core::option::Option<#status>: #bound)*
            }
        };
        let (clone, debug) = (head(quote!(::core::clone::Clone)), head(quote!(::core::fmt::Debug)));
        let (default, equal) = (head(quote!(::core::default::Default)), head(quote!(::core::cmp::PartialEq)));
        quote! {
            #clone {
                fn clone(&self) -> Self {
                    Self { #(#fields: ::core::clone::Clone::clone(&self.#fields)),* }
                }
            }

            #debug {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.debug_struct(#label)#(.field(::core::stringify!(#fields), &self.#fields))*.finish()
                }
            }

            #default {
                fn default() -> Self {
                    Self { #(#fields: ::core::default::Default::default()),* }
                }
            }

            #equal {
                fn eq(&self, other: &Self) -> bool {
                    #(self.#fields == other.#fields)&&*
                }
            }
        }
    }

    fn resource(&self) -> TokenStream {
        let (Self { name, spec, .. }, crd) = (self, &self.outline["spec"]);
        let derived = quote!(::skeg::custom::__derived);
        let scope =
            if crd["scope"] == "Cluster" { quote!(ClusterResourceScope) } else { quote!(NamespaceResourceScope) };
        let (group, version) = (crd["group"].text(), crd["versions"].items()[0]["name"].text());
        let api_version = format!("{group}/{version}");
        let methods = [quote!(group), quote!(version), quote!(api_version), quote!(kind), quote!(plural)];
        let texts = [group, version, &api_version, crd.at("names.kind").text(), crd.at("names.plural").text()];
        let outline = json(&self.outline);
        let spec = quote_spanned!(spec.span()=> ::skeg::custom::__derived::Source::of::<#spec>());
        let status = self.status.map_or(
            quote!(None),
            |status| quote_spanned!(status.span()=> Some(::skeg::custom::__derived::Source::of::<#status>())),
        );
        quote! {
            #[automatically_derived]
            impl #derived::kube_core::Resource for #name {
                type DynamicType = ();
                type Scope = #derived::kube_core::#scope;

                #(fn #methods(_: &()) -> ::std::borrow::Cow<'_, str> {
                    ::std::borrow::Cow::Borrowed(#texts)
                })*

                fn meta(&self) -> &#derived::ObjectMeta {
                    &self.metadata
                }

                fn meta_mut(&mut self) -> &mut #derived::ObjectMeta {
                    &mut self.metadata
                }
            }

            #[automatically_derived]
            impl ::skeg::custom::CustomResource for #name {
                fn crd() -> ::core::result::Result<#derived::CustomResourceDefinition, ::skeg::custom::CrdError> {
                    #derived::definition(#derived::json!(#outline), #spec, ::core::option::Option::#status)
                }
            }
        }
    }

    /// The traits through which generic code reaches a spec and a status.
    fn accessors(&self) -> TokenStream {
        let (Self { name, spec, .. }, status) = (self, Vec::from_iter(self.status));
        quote! {
            #[automatically_derived]
            impl ::skeg::custom::__derived::kube_core::object::HasSpec for #name {
                type Spec = #spec;

                fn spec(&self) -> &#spec {
                    &self.spec
                }

                fn spec_mut(&mut self) -> &mut #spec {
                    &mut self.spec
                }
            }

            #(
                #[automatically_derived]
                impl ::skeg::custom::__derived::kube_core::object::HasStatus for #name {
                    type Status = #status;

                    fn status(&self) -> ::core::option::Option<&#status> {
                        self.status.as_ref()
                    }

                    fn status_mut(&mut self) -> &mut ::core::option::Option<#status> {
                        &mut self.status
                    }
                }
            )*
        }
    }
}
