//! What an access review asks.

use skeg_core::field::FieldError;
use skeg_core::{Value, map};

use crate::access::{Action, ResourceAction};

const RESOURCE: &str = "spec.resourceAttributes";
const PATH: &str = "spec.nonResourceAttributes";

pub(super) fn action(spec: &Value) -> Action<'_> {
    let (resource, path) = (&spec["resourceAttributes"], &spec["nonResourceAttributes"]);
    if resource.is_null() {
        return Action::Path { verb: path["verb"].text(), path: path["path"].text() };
    }
    let [verb, group, resource, subresource, namespace, name] =
        ["verb", "group", "resource", "subresource", "namespace", "name"].map(|field| resource[field].text());
    Action::Resource(ResourceAction { verb, group, resource, subresource, namespace, name })
}

pub(super) fn errors(review: &Value, needs_subject: bool) -> Vec<FieldError> {
    let (resource, path, mut errors) = (review.at(RESOURCE), review.at(PATH), Vec::new());
    let misplaced_path =
        |why| FieldError::invalid(PATH, map! {"Path": path["path"].text(), "Verb": path["verb"].text()}, why);
    if !resource.is_null() && !path.is_null() {
        errors.push(misplaced_path("cannot be specified in combination with resourceAttributes"));
    }
    if resource.is_null() && path.is_null() {
        let why = "exactly one of nonResourceAttributes or resourceAttributes must be specified";
        errors.push(FieldError::invalid(RESOURCE, Value::Null, why));
    }
    if needs_subject && review.at("spec.user").is_zero() && review.at("spec.groups").is_zero() {
        errors.push(FieldError::invalid("spec.user", "", "at least one of user or group must be specified"));
    }
    for selector in ["fieldSelector", "labelSelector"].into_iter().filter(|name| !resource[name].is_null()) {
        check_selector(&resource[selector], &format!("{RESOURCE}.{selector}"), &mut errors);
    }
    let is_local = !review.namespace().is_empty();
    if review.metadata().members().keys().any(|key| !matches!(key.as_str(), "managedFields" | "namespace")) {
        let why = if is_local { "must be empty except for namespace" } else { "must be empty" };
        errors.push(FieldError::invalid("metadata", review.metadata(), why));
    }
    if is_local && !resource.is_null() && resource["namespace"] != review.namespace() {
        let field = format!("{RESOURCE}.namespace");
        errors.push(FieldError::invalid(field, resource["namespace"].text(), "must match metadata.namespace"));
    }
    if is_local && !path.is_null() {
        errors.push(misplaced_path("disallowed on this kind of request"));
    }
    errors
}

/// RBAC takes no account of selectors, but a review with a malformed one is refused.
fn check_selector(selector: &Value, at: &str, errors: &mut Vec<FieldError>) {
    let (raw, requirements) = (&selector["rawSelector"], selector["requirements"].items());
    if raw.is_zero() && requirements.is_empty() {
        let why = format!("when {at} is specified, requirements or rawSelector is required");
        errors.push(FieldError::required(format!("{at}.requirements"), why));
    } else if !raw.is_zero() && !requirements.is_empty() {
        errors.push(FieldError::invalid(
            format!("{at}.rawSelector"),
            raw,
            "may not specified at the same time as requirements",
        ));
    }
    for (index, requirement) in requirements.iter().enumerate() {
        let field = |name| format!("{at}.requirements[{index}].{name}");
        errors.extend(requirement["key"].is_zero().then(|| FieldError::required(field("key"), "must be specified")));
        errors.extend(match (requirement["operator"].text(), requirement["values"].is_zero()) {
            ("In" | "NotIn", true) => {
                Some(FieldError::required(field("values"), "must be specified when `operator` is 'In' or 'NotIn'"))
            }
            ("Exists" | "DoesNotExist", false) => {
                let why = "may not be specified when `operator` is 'Exists' or 'DoesNotExist'";
                Some(FieldError::forbidden(field("values"), why))
            }
            _ => None,
        });
    }
}
