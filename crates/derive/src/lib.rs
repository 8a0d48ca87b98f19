//! The derive macros of `skeg`, which re-exports them. The code that they write names that crate.

mod convert;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Converts a struct or an enum to and from its counterpart in the hub version.
///
/// Fields and variants go to those of the same name. Their types are the same, or are `Convert` themselves, also
/// within `Option`, `Box`, `Vec` and maps. One that neither side accounts for does not compile. On the spec of a
/// custom kind, the whole object becomes a `Version`, with its metadata and status.
///
/// | On | `#[convert(..)]` | Meaning |
/// | --- | --- | --- |
/// | type | `hub = v2::NetworkSpec` | The counterpart. |
/// | spec | `object = v2::Net` | The hub's object type, unless it is beside that spec and named as this one is. |
/// | struct, variant | `keep(a, b = VALUE)` | Fields that only the hub has travel in an annotation. |
/// | field | `keep`, `keep = VALUE` | This field, which the hub lacks, travels in an annotation. |
/// | field, variant | `rename = other` | The hub's name for it. |
/// | field | `into_hub = f, from_hub = g` | Functions from value to value, or to a `Result`. With `keep`, whatever they lose travels in the annotation. |
/// | field | `key` | Identifies an item of a list. Items need one in order to keep fields. |
///
/// `VALUE` is what a kept field is in an object that never had it. Options, lists and maps need none, nor does a field
/// of this type with `#[serde(default)]`.
#[proc_macro_derive(Convert, attributes(convert))]
pub fn convert(input: TokenStream) -> TokenStream {
    convert::expand(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}
