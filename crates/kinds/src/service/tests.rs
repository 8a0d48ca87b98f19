use crate::testing::{assert_creates, assert_updates, created, edited, row, write, yaml};

fn service(changes: &str) -> skeg_core::Value {
    edited(&yaml("{apiVersion: v1, kind: Service, spec: {ports: [{name: a, port: 80}]}}"), changes)
}

/// A balanced Service after the server has allocated all that it needs.
fn allocated() -> skeg_core::Value {
    created(&service(
        "spec: {type: LoadBalancer, externalTrafficPolicy: Local, clusterIP: 10.0.0.9, ipFamilies: [IPv4], \
         ipFamilyPolicy: SingleStack, healthCheckNodePort: 30001, ports: [{name: a, port: 80, nodePort: 30002}]}",
    ))
}

#[test]
fn a_service_gets_the_defaults_of_its_type() {
    let expected = "{type: NodePort, externalTrafficPolicy: Cluster, internalTrafficPolicy: Cluster, \
                    sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 10800}}, \
                    ports: [{name: a, port: 80, protocol: TCP, targetPort: 80}]}";
    assert_eq!(created(&service("spec.type: NodePort, spec.sessionAffinity: ClientIP"))["spec"], yaml(expected));
}

#[test]
fn a_service_has_only_what_its_type_uses() {
    assert_creates(
        &service(""),
        &[
            ("spec.ports: []", "Required spec.ports"),
            ("spec.ports: [], spec.clusterIP: None", ""),
            ("spec.ports.1: {port: 80}", "Required spec.ports[1].name, Duplicate spec.ports[1]"),
            ("spec.ports.1: {name: a, port: 80, protocol: UDP}", "Duplicate spec.ports[1].name"),
            ("spec.ports.0.nodePort: 30000", "Forbidden spec.ports[0].nodePort"),
            ("spec.type: NodePort, spec.clusterIP: None", "Invalid spec.clusterIPs[0]"),
            ("spec.type: ExternalName, spec.externalName: example.com.", ""),
            (
                "spec.type: ExternalName, spec.ipFamilies: [IPv4]",
                "Forbidden spec.ipFamilies, Required spec.externalName",
            ),
            ("spec.clusterIP: 10.0.0.9, spec.ipFamilies: [IPv6]", "Invalid spec.clusterIPs[0]"),
            ("spec.clusterIPs: [10.0.0.9]", "Invalid spec.clusterIPs"),
            ("spec.externalIPs: [169.254.0.1]", "Invalid spec.externalIPs[0]"),
            ("spec.externalIPs: [192.0.02.1]", "Warning spec.externalIPs[0]"),
            ("spec.externalTrafficPolicy: Local", "Invalid spec.externalTrafficPolicy"),
            ("spec.loadBalancerSourceRanges: [10.0.0.0/8]", "Forbidden spec.LoadBalancerSourceRanges"),
            (
                "spec.type: LoadBalancer, spec.loadBalancerSourceRanges: [' 10.0.0.0/8', x]",
                "Invalid spec.LoadBalancerSourceRanges[1]",
            ),
        ],
    );
}

#[test]
fn an_update_keeps_the_allocations_that_it_omits_and_changes_none() {
    let old = allocated();
    let omitted =
        "spec.clusterIP: null, spec.clusterIPs: null, spec.healthCheckNodePort: null, spec.ports.0.nodePort: null";
    assert_eq!(write(edited(&old, omitted), Some(&old), "").0, old);
    assert_updates(
        &old,
        "",
        &[
            ("spec.clusterIP: 10.0.0.8", "Invalid spec.clusterIPs[0]"),
            ("spec.healthCheckNodePort: 30009", "Forbidden spec.healthCheckNodePort"),
            ("spec.loadBalancerClass: example.com/a", "Invalid spec.loadBalancerClass"),
            ("spec.type: ClusterIP, spec.ports.0.nodePort: 30009", "Forbidden spec.ports[0].nodePort"),
        ],
    );
}

#[test]
fn a_change_of_type_drops_what_the_new_type_has_no_use_for() {
    let old = allocated();
    let (new, findings) = write(edited(&old, "spec.type: ExternalName, spec.externalName: a"), Some(&old), "");
    let expected = "{type: ExternalName, externalName: a, sessionAffinity: None, \
                    ports: [{name: a, port: 80, protocol: TCP, targetPort: 80}]}";
    assert_eq!((&new["spec"], findings.errors), (&yaml(expected), Vec::new()));
}

#[test]
fn only_a_balanced_service_has_a_load_balancer() {
    let entry = "status.loadBalancer.ingress: [{ip: 192.0.2.1}]";
    assert_updates(&created(&service("")), "status", &[(entry, "Forbidden status.loadBalancer.ingress")]);
    assert_updates(
        &allocated(),
        "status",
        &[
            (entry, ""),
            ("status.loadBalancer.ingress: [{hostname: 192.0.2.1}]", "Invalid status.loadBalancer.ingress[0].hostname"),
        ],
    );
    assert_eq!(row(&allocated()), "sample|LoadBalancer|10.0.0.9|<pending>|80:30002/TCP|<unknown>|<none>");
}

#[test]
fn endpoints_are_reachable_addresses() {
    let endpoints = yaml(
        "{apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 192.0.2.1}, {ip: 'fd00::1'}], \
         ports: [{name: a, port: 1}, {name: b, port: 2}]}]}",
    );
    assert_creates(
        &endpoints,
        &[
            ("subsets.0.addresses: []", "Required subsets[0]"),
            ("subsets.0.addresses.0.ip: 127.0.0.1", "Invalid subsets[0].addresses[0].ip"),
            ("subsets.0.ports.0.name: ''", "Required subsets[0].ports[0].name"),
        ],
    );
    assert_eq!(row(&created(&endpoints)), "sample|192.0.2.1:1,[fd00::1]:1,192.0.2.1:2 + 1 more...|<unknown>");
}

#[test]
fn a_slice_has_addresses_of_its_type() {
    let slice = yaml(
        "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv6, \
         endpoints: [{addresses: ['fd00::1']}]}",
    );
    assert_creates(
        &slice,
        &[
            ("addressType: IPv4", "Invalid endpoints[0].addresses"),
            ("endpoints.0.addresses: ['FD00::1']", "Invalid endpoints[0].addresses[0]"),
            ("addressType: FQDN, endpoints.0.addresses: [example.com.]", "Warning spec.addressType"),
            ("ports: [{port: 1}, {port: 2}]", "Duplicate ports[1].name"),
        ],
    );
    let old = created(&slice);
    assert_eq!(write(edited(&old, "metadata.labels.a: b"), Some(&old), "").0.generation(), 2);
}
