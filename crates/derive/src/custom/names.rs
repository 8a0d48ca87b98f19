//! The names in a CRD.

use skeg_core::definition::{APPROVAL, is_protected};
use skeg_core::{Url, names};
use syn::{Error, LitStr, Result};

use super::option::ensure;

/// Refuses a name that lacks the `form` of its `role`.
pub(super) fn check(name: &LitStr, role: &str, form: names::Format) -> Result<()> {
    match form(&name.value()).first() {
        Some(problem) => Err(Error::new(name.span(), format!("{:?} is not a valid {role}: {problem}", name.value()))),
        None => Ok(()),
    }
}

pub(super) fn annotation_key(text: &str) -> Vec<String> {
    names::qualified_name(&text.to_ascii_lowercase())
}

/// The groups of the Kubernetes project must say whether it has reviewed them.
pub(super) fn check_approval(group: &LitStr, approval: Option<&LitStr>) -> Result<()> {
    let is_approved = approval.map(LitStr::value).is_some_and(|text| {
        text.starts_with("unapproved") || Url::parse_request(&text).is_ok_and(|url| !url.host.is_empty())
    });
    let advice = format!(
        "this group belongs to the Kubernetes project: use a domain of your own, or give \
         `annotation({APPROVAL:?} = ..)` the URL of the review or a reason that starts with \"unapproved\""
    );
    ensure(!is_protected(&group.value()) || is_approved, approval.unwrap_or(group), advice)
}
