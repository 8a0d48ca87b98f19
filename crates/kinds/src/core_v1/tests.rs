use crate::testing::{assert_creates, assert_updates, created, edited, row, write, yaml};

#[test]
fn a_namespace_is_labelled_and_its_finalizers_change_only_through_finalize() {
    let namespace = created(&yaml("{apiVersion: v1, kind: Namespace, spec: {finalizers: [example.com/a]}}"));
    assert_eq!(namespace.label("kubernetes.io/metadata.name"), Some("sample"));
    assert_eq!(namespace["spec"], yaml("finalizers: [example.com/a, kubernetes]"));
    let emptied = edited(&namespace, "spec.finalizers: []");
    assert_eq!(write(emptied.clone(), Some(&namespace), "").0["spec"], namespace["spec"]);
    assert_eq!(write(emptied, Some(&namespace), "finalize").0["spec"], yaml("{}"));
    assert_updates(&namespace, "finalize", &[("spec.finalizers: [bare]", "Invalid spec.finalizers[0]")]);
    assert_updates(&namespace, "status", &[("status.phase: Terminating", "Invalid status.Phase")]);
    assert_eq!(row(&namespace), "sample|Active|<unknown>");
}

#[test]
fn a_config_map_has_sound_keys_and_can_be_sealed() {
    let map = yaml("{apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: b}}");
    let large = format!("data.big: {}", "x".repeat(1 << 20));
    assert_creates(
        &map,
        &[("data: {a/b: c}", "Invalid data[a/b]"), ("binaryData.a: AA==", "Invalid data[a]"), (&large, "TooLong []")],
    );
    assert_updates(
        &created(&map),
        "",
        &[("metadata.labels.a: b", ""), ("data.a: c", "Forbidden data"), ("immutable: null", "Forbidden immutable")],
    );
}

#[test]
fn a_secret_has_what_its_type_stands_for() {
    let secret = yaml("{apiVersion: v1, kind: Secret, data: {a: b2xk}, stringData: {a: new}}");
    assert_eq!((&created(&secret)["data"], created(&secret).get("stringData")), (&yaml("a: bmV3"), None));
    assert_creates(
        &secret,
        &[
            ("type: example.com/own", ""),
            ("type: kubernetes.io/basic-auth", "Required data[username], Required data[password]"),
            ("type: kubernetes.io/basic-auth, stringData.password: ''", ""),
            ("type: kubernetes.io/dockercfg, stringData: {.dockercfg: '[]'}", "Invalid data[.dockercfg]"),
            ("type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: '{}'}", ""),
            ("type: kubernetes.io/ssh-auth, stringData.ssh-privatekey: ''", "Required data[ssh-privatekey]"),
            ("type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b}", "Warning tls"),
            (
                "type: kubernetes.io/service-account-token",
                "Required metadata.annotations[kubernetes.io/service-account.name]",
            ),
        ],
    );
    assert_updates(&created(&secret), "", &[("type: example.com/own", "Invalid type")]);
}

#[test]
fn an_account_keeps_only_the_names_of_its_secrets() {
    let account = created(&yaml("{apiVersion: v1, kind: ServiceAccount, secrets: [{name: a, namespace: b}]}"));
    assert_eq!(account["secrets"], yaml("[{name: a}]"));
}

#[test]
fn a_node_keeps_its_blocks_and_has_distinct_taints() {
    let node = yaml("{apiVersion: v1, kind: Node, spec: {podCIDR: 10.1.0.0/24}, status: {capacity: {cpu: 100u}}}");
    let stored = created(&node);
    assert_eq!(stored.at("spec.podCIDRs"), &yaml("[10.1.0.0/24]"));
    assert_eq!(stored.at("status.allocatable"), &yaml("cpu: 1m"));
    assert_creates(
        &node,
        &[
            ("spec.podCIDRs: [10.1.0.0/24, 10.2.0.0/24]", "Invalid spec.podCIDRs"),
            ("spec.podCIDRs: [10.1.0.0/24, 'fd00::/64']", ""),
            ("spec.podCIDR: 10.1.0.1/24", "Warning spec.podCIDRs[0]"),
            (
                "spec.taints: [{key: a, effect: NoSchedule}, {key: a, effect: NoSchedule}]",
                "Duplicate metadata.taints[1]",
            ),
            ("spec.taints: [{key: a}]", "Required metadata.taints[0].effect"),
            ("status.capacity.pods: 500m", "Invalid status.capacity.pods, Invalid status.allocatable.pods"),
        ],
    );
    assert_updates(
        &stored,
        "",
        &[("spec.providerID: a", ""), ("spec.podCIDR: 10.2.0.0/24", "Forbidden spec.podCIDRs")],
    );
    let cordoned = edited(&stored, "spec.unschedulable: true, metadata.labels: {node-role.kubernetes.io/edge: ''}");
    assert!(row(&cordoned).starts_with("sample|Unknown,SchedulingDisabled|edge|"));
}

#[test]
fn a_limit_range_derives_its_defaults_and_keeps_them_in_order() {
    let range = yaml(
        "{apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}}]}}",
    );
    assert_eq!(created(&range).at("spec.limits").items()[0]["defaultRequest"], yaml("{cpu: '2', memory: 1Mi}"));
    assert_creates(
        &range,
        &[
            (
                "spec.limits.0.default.cpu: 3",
                "Invalid spec.limits[0].defaultRequest[cpu], Invalid spec.limits[0].default[cpu]",
            ),
            (
                "spec.limits.0.min.cpu: 1, spec.limits.0.maxLimitRequestRatio.cpu: 3",
                "Invalid spec.limits[0].maxLimitRequestRatio[cpu]",
            ),
            ("spec.limits.1: {type: Container}", "Duplicate spec.limits[1].type"),
            ("spec.limits.1: {type: Pod, default: {cpu: 1}}", "Forbidden spec.limits[1].default"),
            ("spec.limits.1: {type: PersistentVolumeClaim}", "Required spec.limits[1].limits"),
        ],
    );
}

#[test]
fn a_quotas_scopes_suit_its_resources() {
    let quota = yaml("{apiVersion: v1, kind: ResourceQuota, spec: {hard: {cpu: 1}, scopes: [Terminating]}}");
    assert_creates(
        &quota,
        &[
            ("spec.hard: {count/jobs.batch: 1}", ""),
            ("spec.hard.storage: 1", "Invalid spec.hard[storage]"),
            ("spec.hard.secrets: 1", "Invalid spec.scopes"),
            ("spec.scopes.1: NotTerminating", "Invalid spec.scopes"),
            (
                "spec.scopeSelector.matchExpressions: [{scopeName: PriorityClass, operator: In}]",
                "Required spec.scopeSelector.matchExpressions.values",
            ),
        ],
    );
    assert_updates(
        &created(&quota),
        "",
        &[("spec.scopes.1: Terminating", ""), ("spec.scopes: []", "Invalid spec.scopes")],
    );
    let used = edited(&created(&quota), "status: {hard: {cpu: '1', limits.cpu: '2'}, used: {cpu: 1m}}");
    assert_eq!(row(&used), "sample|cpu: 1m/1|limits.cpu: 0/2|<unknown>");
}
