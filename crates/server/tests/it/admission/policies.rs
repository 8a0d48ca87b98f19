use http::Request;
use skeg_core::{Value, value};

use super::{API, assert_refused, rule, warnings, with};
use crate::harness::{Answer, Api, MAPS, named};

fn policy(spec: &Value) -> Value {
    let constraints = value!({"matchConstraints": {"resourceRules": [rule("configmaps", "CREATE")]}});
    value!({"metadata": {"name": "policy"}, "spec": with(constraints, spec)})
}

fn binding(spec: &Value) -> Value {
    let denying = value!({"policyName": "policy", "validationActions": ["Deny"]});
    value!({"metadata": {"name": "binding"}, "spec": with(denying, spec)})
}

/// Puts a policy in force: for new ConfigMaps, and denying, unless the specs say otherwise.
pub(super) async fn bind(api: &Api, policy_spec: &Value, binding_spec: &Value) {
    api.post(&format!("{API}/validatingadmissionpolicies"), &policy(policy_spec)).await.expect(201);
    api.post(&format!("{API}/validatingadmissionpolicybindings"), &binding(binding_spec)).await.expect(201);
}

/// The answer to a new ConfigMap, on a server that has two Secrets to serve as parameters.
async fn judged(policy_spec: &Value, binding_spec: &Value) -> Answer {
    let api = Api::start().await;
    for name in ["one", "two"] {
        let secret = value!({"metadata": {"name": name, "labels": {"role": "limit"}}});
        api.post("/api/v1/namespaces/default/secrets", &secret).await.expect(201);
    }
    bind(&api, policy_spec, binding_spec).await;
    api.post(MAPS, &with(named("a"), &value!({"data": {"size": "3"}}))).await
}

fn checking(expression: &str) -> Value {
    value!({"validations": [{"expression": expression}]})
}

#[tokio::test]
async fn expressions_see_the_request_and_its_surroundings() {
    let expressions = [
        "object.data.size == '3' && oldObject == null",
        "request.name == 'a' && request.kind.kind == 'ConfigMap' && request.options.kind == 'CreateOptions'",
        "namespaceObject.metadata.labels['kubernetes.io/metadata.name'] == 'default'",
        "variables.double == 6",
        "has(object.data.other) ? variables.other == '' : has(variables.size)",
        "authorizer.group('').resource('secrets').check('get').allowed()",
        "!authorizer.serviceAccount('default', 'default').path('/metrics').check('get').allowed()",
    ];
    let variables =
        [("size", "int(object.data.size)"), ("other", "object.data.other"), ("double", "variables.size * 2")];
    let spec = value!({
        "variables": variables.map(|(name, expression)| value!({"name": name, "expression": expression})),
        "validations": expressions.map(|expression| value!({"expression": expression})),
    });
    judged(&spec, &value!({})).await.expect(201);
}

#[tokio::test]
async fn a_refusal_gives_the_best_message_that_there_is() {
    for (validation, code, message) in [
        (value!({}), 422, "Policy 'policy' with binding 'binding' denied request: failed expression: false"),
        (value!({"message": " plain ", "reason": "Forbidden"}), 403, "request: plain"),
        (value!({"message": "plain", "messageExpression": "'size ' + object.data.size"}), 422, "request: size 3"),
        (value!({"message": "plain", "messageExpression": "'' + object.data.other"}), 422, "request: plain"),
        (value!({"message": "plain", "messageExpression": "'two\\nlines'"}), 422, "request: plain"),
    ] {
        let spec = value!({"validations": [with(value!({"expression": "false"}), &validation)]});
        assert_refused(&judged(&spec, &value!({})).await, code, message);
    }
}

#[tokio::test]
async fn whatever_keeps_a_policy_from_answering_follows_its_failure_policy() {
    let costly = value!({"expression": "authorizer.path('/').check('get').allowed()"});
    let broken = value!([{"name": "other", "key": "k", "expression": "object.other == 1"}]);
    let taking = |kind| with(checking("true"), &value!({"paramKind": {"apiVersion": "v1", "kind": kind}}));
    for (spec, message) in [
        (checking("object.other == 1"), "resulted in error: no such key: other"),
        (with(checking("variables.other"), &value!({"variables": broken})), r#"variable "other" fails to evaluate"#),
        (with(checking("has(variables.other)"), &value!({"variables": broken})), "fails to evaluate"),
        (with(checking("variables.?other.hasValue()"), &value!({"variables": broken})), "fails to evaluate"),
        (with(checking("true"), &value!({"matchConditions": broken})), "no such key: other"),
        (value!({"auditAnnotations": [{"key": "k", "valueExpression": "'' + object.other"}]}), "no such key: other"),
        (value!({"validations": vec![costly; 30]}), "running out of cost budget"),
        (taking("Nothing"), "failed to configure policy: failed to find resource referenced by paramKind"),
        (taking("Secret"), "failed to configure binding: no params found"),
    ] {
        let binding = value!({"paramRef": {"name": "missing", "parameterNotFoundAction": "Deny"}});
        assert_refused(&judged(&spec, &binding).await, 422, message);
        judged(&with(spec, &value!({"failurePolicy": "Ignore"})), &binding).await.expect(201);
    }
}

#[tokio::test]
async fn a_policy_runs_once_for_each_of_its_parameters() {
    let spec = value!({
        "paramKind": {"apiVersion": "v1", "kind": "Secret"},
        "validations": [{"expression": "false", "messageExpression": "'' + params.metadata.name"}],
    });
    for (reference, expected) in [
        (value!({"name": "two"}), &["two"][..]),
        (value!({"selector": {"matchLabels": {"role": "limit"}}}), &["one", "two"]),
        (value!({"selector": {"matchLabels": {"role": "other"}}}), &[]),
        (value!({"name": "two", "namespace": "kube-system"}), &[]),
    ] {
        let reference = with(reference, &value!({"parameterNotFoundAction": "Allow"}));
        let answer = judged(&spec, &value!({"paramRef": reference, "validationActions": ["Warn", "Audit"]})).await;
        answer.expect(201);
        let quoted = warnings(&answer).into_iter().map(|it| it.rsplit(' ').next().unwrap().trim_end_matches('"'));
        assert_eq!(Vec::from_iter(quoted), expected, "{reference}");
    }
}

#[tokio::test]
async fn a_binding_narrows_its_policy() {
    let only = |name| [with(rule("configmaps", "*"), &value!({"resourceNames": [name]}))];
    for (resources, code) in [
        (value!({"resourceRules": only("a")}), 422),
        (value!({"resourceRules": only("b")}), 201),
        (value!({"excludeResourceRules": only("a")}), 201),
        (value!({"excludeResourceRules": only("b")}), 422),
        (value!({"objectSelector": {"matchLabels": {"a": "b"}}}), 201),
    ] {
        assert_eq!(judged(&checking("false"), &value!({"matchResources": resources})).await.code, code, "{resources}");
    }
}

#[tokio::test]
async fn nobody_chooses_parameters_that_they_may_not_read() {
    let (api, rbac) = (Api::start().await, "/apis/rbac.authorization.k8s.io/v1");
    let rules =
        value!({"rules": [{"apiGroups": ["admissionregistration.k8s.io"], "resources": ["*"], "verbs": ["*"]}]});
    api.post(&format!("{rbac}/clusterroles"), &with(named("author"), &rules)).await.expect(201);
    let grant =
        value!({"roleRef": {"kind": "ClusterRole", "name": "author"}, "subjects": [{"kind": "User", "name": "eve"}]});
    api.post(&format!("{rbac}/clusterrolebindings"), &with(named("author"), &grant)).await.expect(201);

    let taking = policy(&with(checking("true"), &value!({"paramKind": {"apiVersion": "v1", "kind": "Secret"}})));
    let giving = binding(&value!({"paramRef": {"name": "key", "parameterNotFoundAction": "Deny"}}));
    for (resource, object) in [("validatingadmissionpolicies", taking), ("validatingadmissionpolicybindings", giving)] {
        let path = format!("{API}/{resource}");
        let answer = api.send(Request::post(&path).header("impersonate-user", "eve"), object.to_string()).await;
        assert_refused(&answer, 422, r#""get" permission"#);
        api.post(&path, &object).await.expect(201);
    }
}
