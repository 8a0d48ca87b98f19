_version: &v {apiVersion: admissionregistration.k8s.io/v1}
_rule: &rule {apiGroups: [$id.example.org, other.example.org], apiVersions: [v1, v2], operations: [DELETE, CONNECT], scope: Cluster,
              resources: [ledgers, ledgers/status, books/*, "*/scale"]}
_selector: &selector {matchLabels: {example.org/team: books}, matchExpressions: [{key: tier, operator: In, values: [back]}]}
_conditions: &conditions [{name: example.org/real, expression: "!request.dryRun && authorizer.path('/').check('get').allowed()"}]
_hook: &hook
  name: audit.example.org
  rules: [*rule]
  failurePolicy: Fail
  matchPolicy: Equivalent
  sideEffects: NoneOnDryRun
  timeoutSeconds: 30
  admissionReviewVersions: [v1beta1, v9]
  namespaceSelector: *selector
  objectSelector: *selector
  matchConditions: *conditions
_match: &match
  matchPolicy: Exact
  namespaceSelector: *selector
  objectSelector: *selector
  resourceRules: [{<<: *rule, resourceNames: [main]}]
  excludeResourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"]}]

ValidatingWebhookConfiguration: {<<: *v, webhooks: [{<<: *hook, clientConfig: {url: "https://127.0.0.1/audit", caBundle: AAEC}}]}
ValidatingWebhookConfiguration:service:
  <<: *v
  webhooks:
  - {name: audit.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: books, name: audit}}}
MutatingWebhookConfiguration:
  <<: *v
  webhooks:
  - {<<: *hook, reinvocationPolicy: Never, clientConfig: {service: {namespace: books, name: audit, path: /seal/it, port: 7000}}}
ValidatingAdmissionPolicy:
  <<: *v
  spec:
    failurePolicy: Fail
    paramKind: {apiVersion: example.org/v1, kind: Limit}
    matchConstraints: *match
    matchConditions: *conditions
    variables: [{name: pages, expression: size(object.pages)}, {name: many, expression: variables.pages > params.limit}]
    validations:
    - {expression: "!variables.many", message: Too thick, messageExpression: "'has ' + string(variables.pages)", reason: Invalid}
    - {expression: "oldObject == null || namespaceObject.metadata.name != request.userInfo.username"}
    auditAnnotations: [{key: pages, valueExpression: string(variables.pages)}]
  status:
    observedGeneration: 1
    typeChecking: {expressionWarnings: [{fieldRef: "spec.validations[0].expression", warning: Odd}]}
    conditions: [{type: Checked, status: "True", reason: Done, message: Fine, lastTransitionTime: "2020-06-07T08:09:10Z"}]
ValidatingAdmissionPolicyBinding:
  <<: *v
  spec:
    policyName: absent-$id
    validationActions: [Audit, Deny]
    matchResources: *match
    paramRef: {selector: *selector, namespace: books, parameterNotFoundAction: Deny}
ValidatingAdmissionPolicyBinding:named:
  <<: *v
  spec: {policyName: absent-$id, validationActions: [Warn], paramRef: {name: main, parameterNotFoundAction: Allow}}
