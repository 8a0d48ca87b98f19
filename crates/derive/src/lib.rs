//! The derive macros of `skeg`, which re-exports them. The code that they write names that crate.

mod convert;
mod custom;
mod foreign;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a kind from its spec: the type of the whole object, its registration and its CRD.
///
/// The object has the fields `metadata`, `spec` and, if one is named, `status`. It is `Clone`, `Debug`, `Default` and
/// `PartialEq` whenever its parts are.
///
/// | `#[skeg(..)]` | Meaning |
/// | --- | --- |
/// | `group = ".."`, `version = ".."`, `kind = ".."` | Required. |
/// | `root = ".."` | The name of the object's type, if not the kind. |
/// | `scope = "Cluster"` | Objects have no namespace. |
/// | `plural = ".."`, `singular = ".."`, `short_names("..")`, `categories("..")` | Names for URLs and kubectl. |
/// | `annotation("key" = "value")`, `label("key" = "value")` | Metadata of the CRD. |
/// | `status = TYPE` | The status, with its subresource. |
/// | `scale(spec_replicas = "..", status_replicas = "..", selector = "..")` | The scale subresource. |
/// | `column(name = "..", path = "..")` | A column. It also takes `type`, `format`, `description` and `priority`. |
/// | `selectable = ".spec.field"` | A field for field selectors. |
/// | `deprecated`, `deprecated = "warning"`, `unserved` | The state of this version. |
/// | `object(rule = "..")` | CEL rules whose `self` is the whole object. |
#[proc_macro_derive(CustomResource, attributes(skeg))]
pub fn custom_resource(input: TokenStream) -> TokenStream {
    custom::expand_object(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Implements schemars' `JsonSchema` for a spec, a status or a part of one, with Kubernetes' constraints.
///
/// It follows `#[serde(..)]`, defaults included, and `#[schemars(..)]`. Doc comments become descriptions.
///
/// | `#[skeg(..)]` on a field or a type | Meaning |
/// | --- | --- |
/// | `minimum`, `maximum`, `exclusive_minimum`, `exclusive_maximum`, `multiple_of` `= NUMBER` | Bounds of a number. |
/// | `min_length`, `max_length`, `min_items`, `max_items`, `min_properties`, `max_properties` `= COUNT` | Sizes. |
/// | `pattern = ".."`, `format = ".."` | The form of a string. |
/// | `list_type = ".."`, `list_map_keys("..")`, `map_type = ".."` | How lists and maps merge. |
/// | `items(..)`, `values(..)` | Any of these options, for the items of a list or the values of a map. |
/// | `preserve_unknown_fields`, `embedded_resource` | An object that is not pruned, or is a whole Kubernetes object. |
/// | `immutable` | An update cannot change, add or remove it. |
/// | `rule = ".."` | A CEL rule. After it come `message`, `message_expression`, `reason`, `field_path` and `optional_old_self`. |
#[proc_macro_derive(Schema, attributes(skeg, serde, schemars))]
pub fn schema(input: TokenStream) -> TokenStream {
    custom::expand_schema(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Removes the copy of a type that [`Schema`] writes for schemars.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn discard(_options: TokenStream, _item: TokenStream) -> TokenStream {
    TokenStream::new()
}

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
