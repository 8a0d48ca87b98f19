//! The attributes of other derives.

use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, Meta};

/// What follows `name =` in another derive's attribute, which is empty for a flag. That derive checks the syntax.
pub(crate) fn foreign_option(attributes: &[Attribute], owner: &str, name: &str) -> Option<TokenStream> {
    attributes.iter().find_map(|attribute| {
        let Meta::List(list) = &attribute.meta else { return None };
        let tokens = Vec::from_iter(list.tokens.clone());
        let mut options = tokens.split(|token| matches!(token, TokenTree::Punct(sign) if sign.as_char() == ','));
        let option = options.find(|option| matches!(option, [TokenTree::Ident(key), ..] if key == name))?;
        list.path.is_ident(owner).then(|| option.iter().skip(2).cloned().collect())
    })
}
