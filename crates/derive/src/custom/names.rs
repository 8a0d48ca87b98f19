//! The names in a CRD.

use skeg_core::{Url, names};
use syn::{Error, LitStr, Result};

use super::option::ensure;

pub(super) const APPROVAL: &str = "api-approved.kubernetes.io";

/// Refuses a name that lacks the `form` of its `role`.
pub(super) fn check(name: &LitStr, role: &str, form: names::Format) -> Result<()> {
    match form(&name.value()).first() {
        Some(problem) => Err(Error::new(name.span(), format!("{:?} is not a valid {role}: {problem}", name.value()))),
        None => Ok(()),
    }
}

pub(super) fn group(text: &str) -> Vec<String> {
    if text.contains('.') { names::dns_subdomain(text) } else { vec!["must be a domain with at least one dot".into()] }
}

/// The kind of its lists is four letters longer, and has the same limit.
pub(super) fn kind(text: &str) -> Vec<String> {
    let own = names::dns_1035_label(&text.to_ascii_lowercase());
    if own.is_empty() { names::length(text, 59) } else { own }
}

pub(super) fn annotation_key(text: &str) -> Vec<String> {
    names::qualified_name(&text.to_ascii_lowercase())
}

/// The groups of the Kubernetes project must say whether it has reviewed them.
pub(super) fn check_approval(group: &LitStr, approval: Option<&LitStr>) -> Result<()> {
    let domain = format!(".{}", group.value());
    let is_protected = domain.ends_with(".k8s.io") || domain.ends_with(".kubernetes.io");
    let is_approved = approval.map(LitStr::value).is_some_and(|text| {
        text.starts_with("unapproved") || Url::parse_request(&text).is_ok_and(|url| !url.host.is_empty())
    });
    let advice = format!(
        "this group belongs to the Kubernetes project: use a domain of your own, or give \
         `annotation({APPROVAL:?} = ..)` the URL of the review or a reason that starts with \"unapproved\""
    );
    ensure(!is_protected || is_approved, approval.unwrap_or(group), advice)
}

/// The regular English plural of a lowercase noun.
pub(super) fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|ending| noun.ends_with(ending)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}

#[test]
fn plurals_are_regular_english() {
    let nouns = ["network", "policy", "gateway", "ingress", "box", "mesh"];
    assert_eq!(nouns.map(plural), ["networks", "policies", "gateways", "ingresses", "boxes", "meshes"]);
}
