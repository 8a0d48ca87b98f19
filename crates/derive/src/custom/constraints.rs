//! The options that constrain a field's values, or a type's.

use std::collections::BTreeMap;

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use skeg_core::Value;
use skeg_schema::{Pattern, is_known_format};
use syn::{Error, Expr, Lit, Result};

use super::option::{self, Meta};
use super::rules::{self, Rules};

const BOUNDS: [&str; 5] = ["minimum", "maximum", "exclusive_minimum", "exclusive_maximum", "multiple_of"];
const COUNTS: [&str; 6] = ["min_length", "max_length", "min_items", "max_items", "min_properties", "max_properties"];
const OTHERS: [&str; 10] = [
    "pattern",
    "format",
    "list_type",
    "list_map_keys",
    "map_type",
    "preserve_unknown_fields",
    "embedded_resource",
    "items",
    "values",
    "immutable",
];

pub(super) fn options() -> impl Iterator<Item = &'static str> {
    BOUNDS.into_iter().chain(COUNTS).chain(OTHERS).chain(rules::OPTIONS)
}

pub(super) fn knows(name: &str) -> bool {
    options().any(|option| option == name)
}

/// Part of a schema, which prints as the input of `json!`.
#[derive(Default)]
pub(super) struct Constraints {
    /// Each has an expression, so that a bound may be a constant.
    keywords: BTreeMap<String, TokenStream>,
    rules: Rules,
    is_immutable: bool,
}

impl Constraints {
    pub(super) fn is_empty(&self) -> bool {
        self.keywords.is_empty() && self.rules.0.is_empty() && !self.is_immutable
    }

    pub(super) fn read(&mut self, name: &str, meta: &Meta<'_>) -> Result<()> {
        let (plain, extension) = (name.to_lower_camel_case(), format!("x-kubernetes-{}", name.replace('_', "-")));
        let (keyword, value) = match name {
            _ if rules::OPTIONS.contains(&name) => return self.rules.read(name, meta),
            "immutable" => return option::once(std::mem::replace(&mut self.is_immutable, true).then_some(()), meta),
            _ if BOUNDS.contains(&name) => (plain, bound(meta)?),
            _ if COUNTS.contains(&name) => (plain, count(meta)?),
            "pattern" => (plain, pattern(meta)?),
            "format" => (plain, format(meta)?),
            "items" => (plain, Self::within(meta)?),
            "values" => ("additionalProperties".into(), Self::within(meta)?),
            "list_type" => (extension, option::choice(meta, &["atomic", "set", "map"])?.into_token_stream()),
            "map_type" => (extension, option::choice(meta, &["atomic", "granular"])?.into_token_stream()),
            "list_map_keys" => (extension, option::texts(meta).map(|keys| quote!([#(#keys),*]))?),
            "preserve_unknown_fields" | "embedded_resource" => (extension, quote!(true)),
            _ => return Err(option::unknown(meta, options())),
        };
        option::once(self.keywords.insert(keyword, value), meta)
    }

    fn within(meta: &Meta<'_>) -> Result<TokenStream> {
        let mut inner = Self::default();
        option::each_within(meta, |name, meta| inner.read(name, meta))?;
        Ok(inner.into_token_stream())
    }
}

impl ToTokens for Constraints {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let immutable = self.is_immutable.then(|| quote!(::skeg::custom::__derived::immutable()));
        let rules = Vec::from_iter(immutable.into_iter().chain(self.rules.0.iter().map(json)));
        let rules = (!rules.is_empty()).then(|| quote!("x-kubernetes-validations": [#(#rules),*]));
        let (keywords, values) = (self.keywords.keys(), self.keywords.values());
        tokens.extend(quote!({ #(#keywords: #values,)* #rules }));
    }
}

/// A value as the input of `json!`.
pub(super) fn json(value: &Value) -> TokenStream {
    match value {
        Value::Null => quote!(null),
        Value::Bool(flag) => quote!(#flag),
        Value::Int(number) => quote!(#number),
        Value::Float(number) => quote!(#number),
        Value::String(text) => text.as_str().into_token_stream(),
        Value::List(items) => {
            let items = items.iter().map(json);
            quote!([#((::skeg::custom::__derived::json!(#items))),*])
        }
        Value::Map(members) => {
            // A macro of its own for each part keeps a long definition under the recursion limit.
            let (keys, values) = (members.keys().map(|key| key.as_str()), members.values().map(json));
            quote!({ #(#keys: (::skeg::custom::__derived::json!(#values))),* })
        }
    }
}

fn bound(meta: &Meta<'_>) -> Result<TokenStream> {
    let expression: Expr = meta.value()?.parse()?;
    match syn::parse2(expression.to_token_stream()) {
        // Without a suffix the compiler would take it for an `i32`.
        Ok(Lit::Int(number)) => Ok(number.base10_parse::<i64>()?.into_token_stream()),
        Ok(Lit::Float(number)) => Ok(number.into_token_stream()),
        Ok(other) => Err(Error::new(other.span(), "expected a number")),
        Err(_) => Ok(quote!(((#expression) as f64))),
    }
}

fn count(meta: &Meta<'_>) -> Result<TokenStream> {
    let expression: Expr = meta.value()?.parse()?;
    Ok(quote!(::core::convert::identity::<usize>(#expression)))
}

fn pattern(meta: &Meta<'_>) -> Result<TokenStream> {
    let text = option::text(meta)?;
    Pattern::check(&text.value()).map_err(|error| Error::new(text.span(), error))?;
    Ok(text.into_token_stream())
}

fn format(meta: &Meta<'_>) -> Result<TokenStream> {
    let text = option::text(meta)?;
    option::ensure(is_known_format(&text.value()), &text, "a server does not check this format")?;
    Ok(text.into_token_stream())
}
