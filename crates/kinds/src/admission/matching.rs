//! Which requests a webhook or a policy applies to.

use skeg_core::names::{path_segment, qualified_name};
use skeg_rules::Type;

use super::expression;
use crate::engine::{Cursor, Declarations, Empty, Seen, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "admissionregistration.v1.MatchResources", "admissionregistration.v1.MutatingWebhook",
        "admissionregistration.v1.ValidatingWebhook" {
            matchPolicy: Default(&"Equivalent"), OneOf(&["Equivalent", "Exact"]);
            namespaceSelector, objectSelector: Default(&Empty), Nested;
        }
        "admissionregistration.v1.NamedRuleWithOperations" {
            resourceNames: Each(&[Form(path_segment)]), Unique("");
        }
        "admissionregistration.v1.RuleWithOperations", "admissionregistration.v1.NamedRuleWithOperations" {
            operations:
                Required, Check(|list| check_lone_star(list, "operations")),
                Each(&[OneOf(&["*", "CONNECT", "CREATE", "DELETE", "UPDATE"])]);
            apiGroups: Required, Check(|list| check_lone_star(list, "API groups"));
            apiVersions: Required, Check(|list| check_lone_star(list, "API versions")), Each(&[Required]);
            resources: Required, Each(&[Required]), Check(check_resources);
            scope: Default(&"*"), OneOf(&["*", "Cluster", "Namespaced"]);
        }
        "admissionregistration.v1.MutatingWebhook", "admissionregistration.v1.ValidatingWebhook",
        "admissionregistration.v1.ValidatingAdmissionPolicySpec" {
            matchConditions: MaxItems(64), Nested, Check(|conditions| conditions.unique_where_set("name"));
        }
        "admissionregistration.v1.MatchCondition" {
            expression: Check(check_condition);
            name: Required, Form(qualified_name);
        }
    },
};

fn check_lone_star(list: &Cursor<'_>, noun: &str) {
    if list.len() > 1 && list.items().any(|item| item.is("*")) {
        list.invalid(format!("if '*' is present, must not specify other {noun}"));
    }
}

/// No resource is covered by a wildcard in the same list.
fn check_resources(resources: &Cursor<'_>) {
    let (mut whole, mut everywhere) = (Seen::default(), Seen::default());
    for entry in resources.items() {
        let Some((resource, subresource)) = entry.text().split_once('/') else { continue };
        if whole.contains(&resource) {
            entry.invalid(format!("if '{resource}/*' is present, must not specify {}", entry.text()));
        }
        if everywhere.contains(&subresource) {
            entry.invalid(format!("if '*/{subresource}' is present, must not specify {}", entry.text()));
        }
        if subresource == "*" {
            whole.insert(resource);
        }
        if resource == "*" {
            everywhere.insert(subresource);
        }
    }
    let has = |wildcard| resources.items().any(|entry| entry.is(wildcard));
    resources.ensure(resources.len() == 1 || !has("*/*"), "if '*/*' is present, must not specify other resources");
    // Kubernetes looks only at the last resource that has no subresource.
    let last = resources.items().rfind(|entry| entry.is_set() && !entry.text().contains('/'));
    let redundant = has("*") && last.is_some_and(|last| !last.is("*"));
    resources.ensure(!redundant, "if '*' is present, must not specify other resources without subresources");
}

fn check_condition(condition: &Cursor<'_>) {
    if expression::require(condition, "") {
        expression::check(
            condition,
            &expression::with_authorizer(expression::environment_at(condition)),
            &[Type::Bool],
        );
    }
}
