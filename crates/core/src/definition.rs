//! The names in a CRD. Each check is a [`Format`](names::Format).

use crate::names;

/// The annotation in which a CRD of a [protected](is_protected) group says whether it was reviewed.
pub const APPROVAL: &str = "api-approved.kubernetes.io";

/// Checks the name of a group.
pub fn group(text: &str) -> Vec<String> {
    if text.contains('.') { names::dns_subdomain(text) } else { vec!["must be a domain with at least one dot".into()] }
}

/// Checks a kind. That of its lists is four letters longer, and has the same limit.
pub fn kind(text: &str) -> Vec<String> {
    let own = names::dns_1035_label(&text.to_ascii_lowercase());
    if own.is_empty() { names::length(text, 59) } else { own }
}

/// Whether a group belongs to the Kubernetes project.
pub fn is_protected(group: &str) -> bool {
    let domain = format!(".{group}");
    domain.ends_with(".k8s.io") || domain.ends_with(".kubernetes.io")
}

/// The regular English plural of a lowercase noun.
///
/// ```
/// let plurals = ["network", "policy", "gateway", "ingress", "box", "mesh"].map(skeg_core::definition::plural);
/// assert_eq!(plurals, ["networks", "policies", "gateways", "ingresses", "boxes", "meshes"]);
/// ```
pub fn plural(noun: &str) -> String {
    match noun.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'i', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "z", "ch", "sh"].iter().any(|ending| noun.ends_with(ending)) => format!("{noun}es"),
        _ => format!("{noun}s"),
    }
}
