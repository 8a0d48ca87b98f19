use crate::testing::{assert_creates, created, yaml};

const RULE: &str = "{operations: [CREATE], apiGroups: [a], apiVersions: [v1], resources: [b]}";

fn object(kind: &str, fields: &str) -> skeg_core::Value {
    yaml(&format!("{{apiVersion: admissionregistration.k8s.io/v1, kind: {kind}, {fields}}}"))
}

#[test]
fn a_webhook_has_one_secure_address_and_no_redundant_rule() {
    let webhook = format!(
        "{{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], \
         clientConfig: {{url: 'https://127.0.0.1'}}, rules: [{RULE}]}}"
    );
    let configuration = object("MutatingWebhookConfiguration", &format!("webhooks: [{webhook}]"));
    let defaults = created(&configuration)["webhooks"].items()[0].clone();
    assert_eq!((defaults["timeoutSeconds"].int(), defaults["failurePolicy"].text()), (10, "Fail"));
    assert_creates(
        &configuration,
        &[
            ("webhooks.0.name: example.com", "Invalid webhooks[0].name"),
            ("webhooks.0.clientConfig.url: 'http://127.0.0.1'", "Invalid webhooks[0].clientConfig.url"),
            ("webhooks.0.clientConfig.service: {name: a, namespace: b}", "Required webhooks[0].clientConfig"),
            (
                "webhooks.0.clientConfig: {service: {name: a, namespace: b, path: /a//b}}",
                "Invalid webhooks[0].clientConfig.service.path",
            ),
            ("webhooks.0.admissionReviewVersions: [v2]", "Invalid webhooks[0].admissionReviewVersions"),
            ("webhooks.0.rules.0.resources: [b/*, b/status]", "Invalid webhooks[0].rules[0].resources[1]"),
            ("webhooks.0.rules.0.resources: ['*', b]", "Invalid webhooks[0].rules[0].resources"),
            ("webhooks.0.matchConditions: [{name: a, expression: request.dryRun}]", ""),
            (
                "webhooks.0.matchConditions: [{name: a, expression: request.name}]",
                "Invalid webhooks[0].matchConditions[0].expression",
            ),
        ],
    );
}

#[test]
fn a_policys_expressions_see_only_what_it_declares() {
    let spec = format!(
        "spec: {{matchConstraints: {{resourceRules: [{RULE}]}}, variables: [{{name: a, expression: '1'}}], \
         validations: [{{expression: variables.a > 0}}]}}"
    );
    assert_creates(
        &object("ValidatingAdmissionPolicy", &spec),
        &[
            ("spec.variables.1: {name: b, expression: variables.a + 1}", ""),
            ("spec.variables.0.expression: variables.a", "Invalid spec.variables[0].expression"),
            ("spec.variables.0.expression: \"'text'\"", "Invalid spec.validations[0].expression"),
            ("spec.validations.0.expression: params.a > 0", "Invalid spec.validations[0].expression"),
            ("spec.validations.0.expression: params.a > 0, spec.paramKind: {apiVersion: v1, kind: ConfigMap}", ""),
            (
                "spec.validations.0.messageExpression: authorizer.path('/').check('get').reason()",
                "Invalid spec.validations[0].messageExpression",
            ),
            ("spec.validations: []", "Required spec.validations, Required spec.auditAnnotations"),
        ],
    );
}

#[test]
fn a_binding_names_its_parameters_one_way() {
    assert_creates(
        &object("ValidatingAdmissionPolicyBinding", "spec: {policyName: a, validationActions: [Deny]}"),
        &[
            ("spec.validationActions.1: Warn", "Invalid spec.validationActions"),
            ("spec.paramRef: {}", "Required spec.paramRef, Required spec.paramRef.parameterNotFoundAction"),
            (
                "spec.paramRef: {name: a, selector: {}, parameterNotFoundAction: Deny}",
                "Forbidden spec.paramRef.name, Forbidden spec.paramRef.selector",
            ),
        ],
    );
}
