use crate::testing::{assert_creates, assert_updates, created, row, yaml};

#[test]
fn an_ingress_routes_sound_paths_to_one_backend() {
    let ingress = yaml(
        "{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {rules: [{host: a.example.com, \
         http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]}}",
    );
    assert_creates(
        &ingress,
        &[
            ("spec.rules.0.host: '*.example.com'", ""),
            ("spec.rules.0.host: 'a.*.com'", "Invalid spec.rules[0].host"),
            ("spec.rules.0.host: 192.0.2.1", "Invalid spec.rules[0].host"),
            ("spec.rules: []", "Invalid spec"),
            ("spec.rules.0.http.paths.0.path: /a/..", "Invalid spec.rules[0].http.paths[0].path"),
            ("spec.rules.0.http.paths.0.pathType: null", "Required spec.rules[0].http.paths[0].pathType"),
            ("spec.defaultBackend.service: {name: a}", "Required spec.defaultBackend"),
            ("spec.defaultBackend.resource: {kind: A}", "Required spec.defaultBackend.resource.name"),
            (
                "spec.ingressClassName: a, metadata.annotations: {kubernetes.io/ingress.class: b}",
                "Invalid annotations.kubernetes.io/ingress.class",
            ),
        ],
    );
    assert_eq!(row(&created(&ingress)), "sample|<none>|a.example.com||80|<unknown>");
}

#[test]
fn a_class_keeps_its_controller_and_scopes_its_parameters() {
    let class = yaml(
        "{apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/a, \
         parameters: {kind: A, name: a}}}",
    );
    assert_creates(
        &class,
        &[
            ("spec.parameters.namespace: a", "Forbidden spec.parameters.namespace"),
            ("spec.parameters.scope: Namespace", "Required spec.parameters.namespace"),
        ],
    );
    assert_updates(&created(&class), "", &[("spec.controller: example.com/b", "Invalid spec.controller")]);
}

#[test]
fn a_policy_has_sound_peers_and_ports() {
    let policy = yaml(
        "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, \
         spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}}",
    );
    assert_eq!(created(&policy).at("spec.policyTypes"), &yaml("[Ingress, Egress]"));
    assert_creates(
        &policy,
        &[
            (
                "spec.egress.0.to.0.ipBlock.except: [10.1.0.0/16, 10.0.0.0/8]",
                "Invalid spec.egress[0].to[0].ipBlock.except[1]",
            ),
            ("spec.egress.0.to.0.ipBlock.cidr: 010.0.0.0/8", "Warning spec.egress[0].to[0].ipBlock.cidr"),
            ("spec.egress.0.to.0.podSelector: {}", "Forbidden spec.egress[0].to[0]"),
            ("spec.egress.0.to.1: {}", "Required spec.egress[0].to[1]"),
            ("spec.egress.0.ports: [{port: 2, endPort: 1}]", "Invalid spec.egress[0].ports[0].endPort"),
            ("spec.egress.0.ports: [{port: http, endPort: 90}]", "Invalid spec.egress[0].ports[0].endPort"),
        ],
    );
}

#[test]
fn addresses_and_ranges_have_one_spelling() {
    let address = yaml(
        "{apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 'fd00::1'}, \
         spec: {parentRef: {resource: services, name: a}}}",
    );
    assert_creates(
        &address,
        &[("", ""), ("metadata.name: 'fd00:0::1'", "Invalid metadata.name"), ("spec: {}", "Required spec.parentRef")],
    );
    let range = yaml("{apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.1.0.0/24]}}");
    assert_creates(
        &range,
        &[("spec.cidrs.0: 10.1.0.1/24", "Invalid spec.cidrs[0]"), ("spec.cidrs.1: 10.2.0.0/24", "Invalid spec.cidrs")],
    );
    assert_updates(
        &created(&range),
        "",
        &[("spec.cidrs.1: 'fd00::/112'", ""), ("spec.cidrs.0: 10.2.0.0/24", "Invalid spec.cidrs[0]")],
    );
}
