use skeg_core::Value;

use crate::testing::{assert_creates, assert_updates, created, edited, resource, row, yaml};

fn pod(changes: &str) -> Value {
    edited(&yaml("{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: 'app:1'}]}}"), changes)
}

/// Cases whose changes and paths start from the one container.
fn assert_container_creates(sample: &Value, cases: &[(&str, &str)]) {
    let cases: Vec<_> = cases
        .iter()
        .map(|(changes, found)| (format!("spec.containers.0.{changes}"), found.replace('@', "spec.containers[0].")))
        .collect();
    assert_creates(sample, &cases.iter().map(|(changes, found)| (&**changes, &**found)).collect::<Vec<_>>());
}

#[test]
fn a_new_pod_gets_its_defaults_and_first_status() {
    let sent = "spec.hostNetwork: true, spec.serviceAccount: clerk, spec.volumes: [{name: work}], status.phase: Running, \
                spec.containers.0: {name: app, image: app, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.1m}}}";
    let stored = created(&pod(sent));
    let spec = "
        containers:
        - {name: app, image: app, imagePullPolicy: Always, ports: [{containerPort: 80, hostPort: 80, protocol: TCP}],
           resources: {limits: {cpu: 1m}, requests: {cpu: 1m}},
           terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
        dnsPolicy: ClusterFirst
        enableServiceLinks: true
        hostNetwork: true
        restartPolicy: Always
        schedulerName: default-scheduler
        securityContext: {}
        serviceAccount: clerk
        serviceAccountName: clerk
        terminationGracePeriodSeconds: 30
        volumes: [{name: work, emptyDir: {}}]";
    assert_eq!(stored["spec"], yaml(spec));
    assert_eq!(stored["status"], yaml("{phase: Pending, qosClass: Burstable}"));
    assert_eq!(stored.generation(), 1);
}

#[test]
fn fields_behind_feature_gates_are_dropped() {
    let gated = "spec.hostnameOverride: a, spec.containers.0.restartPolicy: Never, spec.volumes: [{name: model, image: {reference: a}}], \
                 spec.containers.0.volumeMounts: [{name: model, mountPath: /m}], spec.containers.0.lifecycle.stopSignal: SIGINT";
    assert_eq!(created(&pod(gated)), created(&pod("")));
}

#[test]
fn the_class_of_service_follows_from_requests_and_limits() {
    let cases = [
        ("", "BestEffort"),
        ("spec.containers.0.resources.requests.cpu: '0'", "BestEffort"),
        ("spec.containers.0.resources.limits.cpu: '1'", "Burstable"),
        ("spec.containers.0.resources.limits: {cpu: '1', memory: 1Gi}", "Guaranteed"),
        (
            "spec.containers.0.resources.limits: {cpu: '1', memory: 1Gi}, spec.initContainers: [{name: a, image: a}]",
            "Burstable",
        ),
        ("spec.resources.limits: {cpu: '1', memory: 1Gi}", "Guaranteed"),
    ];
    for (changes, class) in cases {
        assert_eq!(created(&pod(changes)).at("status.qosClass"), class, "{changes}");
    }
}

#[test]
fn label_keys_and_app_armor_annotations_become_fields() {
    let stored =
        created(&pod("metadata.labels.shard: a, spec.topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, \
         whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [shard, absent]}]"));
    let spread = &stored.at("spec.topologySpreadConstraints").items()[0];
    assert_eq!(spread["labelSelector"], yaml("matchExpressions: [{key: shard, operator: In, values: [a]}]"));

    let annotated = pod("metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/own}");
    let (stored, _) = crate::testing::write(annotated, None, "");
    let context = &stored.at("spec.containers").items()[0]["securityContext"];
    assert_eq!(context["appArmorProfile"], yaml("{type: Localhost, localhostProfile: own}"));
}

#[test]
fn mistakes_in_a_container_are_refused() {
    let sample = pod("spec.volumes: [{name: work}]");
    assert_container_creates(
        &sample,
        &[
            ("name: App", "Invalid @name"),
            ("image: null", "Required @image"),
            ("image: ' app'", "Invalid @image"),
            (
                "ports: [{containerPort: 0, protocol: tcp}]",
                "Required @ports[0].containerPort, NotSupported @ports[0].protocol",
            ),
            (
                "ports: [{containerPort: 1, hostPort: 9}, {containerPort: 2, hostPort: 9}]",
                "Duplicate @ports[1].hostPort",
            ),
            ("env: [{name: A=}]", "Invalid @env[0].name"),
            (
                "env: [{name: A, value: b, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]",
                "Invalid @env[0].valueFrom",
            ),
            ("env: [{name: A, valueFrom: {fieldRef: {fieldPath: \"metadata.labels['a']\"}}}]", ""),
            (
                "env: [{name: A, valueFrom: {fieldRef: {fieldPath: status.phase}}}]",
                "NotSupported @env[0].valueFrom.fieldRef.fieldPath",
            ),
            (
                "env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1k}}}]",
                "Invalid @env[0].valueFrom.resourceFieldRef.divisor",
            ),
            ("envFrom: [{prefix: A}]", "Invalid @envFrom"),
            (
                "volumeMounts: [{name: other, mountPath: /a, subPath: ../a}]",
                "NotFound @volumeMounts[0].name, Invalid @volumeMounts.subPath",
            ),
            ("volumeDevices: [{name: work, devicePath: /a}]", "Invalid @volumeDevices[0].name"),
            ("resources: {requests: {cpu: '2'}, limits: {cpu: '1'}}", "Invalid @resources.requests"),
            ("resources.requests: {example.org/card: '1'}", "Required @resources.limits"),
            ("resources.limits: {hugepages-2Mi: 2Mi}", "Forbidden @resources"),
            ("resources.claims: [{name: card}]", "NotFound @resources.claims[0]"),
            ("livenessProbe: {}", "Required @livenessProbe"),
            ("livenessProbe: {exec: {command: [a]}, grpc: {port: 1}}", "Forbidden @livenessProbe.grpc"),
            ("startupProbe: {tcpSocket: {port: http}, successThreshold: 2}", "Invalid @startupProbe.successThreshold"),
            ("lifecycle.preStop.sleep.seconds: 31", "Invalid @lifecycle.preStop.sleep"),
            ("securityContext.privileged: true", "Forbidden @securityContext.privileged"),
            ("securityContext.procMount: Unmasked", "Invalid @securityContext.procMount"),
            (
                "securityContext.seccompProfile.type: Localhost",
                "Required @securityContext.seccompProfile.localhostProfile",
            ),
            (
                "securityContext.windowsOptions.runAsUserName: 'a\\b\\c'",
                "Invalid @securityContext.windowsOptions.runAsUserName",
            ),
        ],
    );
}

#[test]
fn mistakes_in_a_spec_are_refused() {
    assert_creates(
        &pod(""),
        &[
            ("spec.containers: []", "Required spec.containers"),
            ("spec.initContainers: [{name: app, image: a}]", "Duplicate spec.initContainers[0].name"),
            ("spec.initContainers: [{name: a, image: a, lifecycle: {}}]", "Forbidden spec.initContainers[0].lifecycle"),
            ("spec.initContainers: [{name: a, image: a, lifecycle: {}, restartPolicy: Always}]", ""),
            ("spec.ephemeralContainers: [{name: a, image: a}]", "Forbidden spec.ephemeralContainers"),
            ("spec.volumes: [{name: a}, {name: a}]", "Duplicate spec.volumes[1].name"),
            (
                "spec.volumes: [{name: a, emptyDir: {}, cephfs: {}}]",
                "Forbidden spec.volumes[0].cephFS, Warning spec.volumes[0].cephfs",
            ),
            ("spec.volumes: [{name: a, gcePersistentDisk: {}}]", "Required spec.volumes[0].persistentDisk.pdName"),
            ("spec.volumes: [{name: a, iscsi: {targetPortal: a, iqn: iqn.a}}]", "Invalid spec.volumes[0].iscsi.iqn"),
            ("spec.volumes: [{name: a, downwardAPI: {items: [{path: a}]}}]", "Required spec.volumes[0].downwardAPI"),
            (
                "spec.volumes: [{name: a, secret: {secretName: a, defaultMode: 512}}]",
                "Invalid spec.volumes[0].secret.defaultMode",
            ),
            (
                "spec.volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]",
                "Forbidden spec.volumes[0].projected.sources[0].serviceAccountToken",
            ),
            ("spec.dnsPolicy: None", "Required spec.dnsConfig"),
            ("spec.dnsConfig.searches: [_a.b., A]", "Invalid spec.dnsConfig.searches[1]"),
            ("spec.tolerations: [{key: a, operator: Exists, value: b}]", "Invalid spec.tolerations[0].operator"),
            ("spec.schedulingGates: [{name: a}], spec.nodeName: a", "Forbidden spec.nodeName"),
            ("spec.hostNetwork: true, spec.hostUsers: false", "Forbidden spec.hostNetwork"),
            (
                "spec.hostIPC: true, spec.securityContext.sysctls: [{name: kernel/sem}]",
                "Invalid spec.securityContext.sysctls[0].name",
            ),
            (
                "spec.hostPID: true, spec.shareProcessNamespace: true",
                "Invalid spec.securityContext.shareProcessNamespace",
            ),
            ("spec.os.name: windows, spec.hostPID: true", "Forbidden spec.hostPID"),
            (
                "spec.resources.requests.cpu: '1', spec.containers.0.resources.requests.cpu: '2'",
                "Invalid spec.resources.requests[cpu]",
            ),
            (
                "metadata.annotations: {kubernetes.io/config.mirror: a}",
                "Invalid metadata.annotations[kubernetes.io/config.mirror]",
            ),
        ],
    );
}

#[test]
fn likely_slips_draw_warnings() {
    const APP_ARMOR: &str = "metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}";
    assert_creates(
        &pod(""),
        &[
            ("metadata.name: a.b", "Warning metadata.name"),
            (APP_ARMOR, "Warning metadata.annotations[container.apparmor.security.beta.kubernetes.io/app]"),
            (&format!("{APP_ARMOR}, spec.containers.0.securityContext.appArmorProfile.type: Unconfined"), ""),
            ("spec.nodeSelector: {beta.kubernetes.io/os: linux}", "Warning spec.nodeSelector[beta.kubernetes.io/os]"),
            ("spec.hostAliases: [{ip: 010.0.0.1}]", "Warning spec.hostAliases[0].ip"),
            (
                "spec.containers.0.resources.requests.memory: 1m",
                "Warning spec.containers[0].resources.requests[memory]",
            ),
            (
                "spec.containers.0.env: [{name: A}, {name: A, value: $(A)b}, {name: A}]",
                "Warning spec.containers[0].env[2]",
            ),
            (
                "spec.containers.0.ports: [{containerPort: 1}, {containerPort: 1}]",
                "Warning spec.containers[0].ports[1]",
            ),
            (
                "spec.volumes: [{name: a, configMap: {name: b, items: [{key: a, path: a/b}, {key: a, path: a-}, {key: a, path: a}]}}]",
                r#"Warning volume "a" (ConfigMap "b")"#,
            ),
        ],
    );
}

#[test]
fn an_update_may_change_little() {
    let old = created(&pod("spec.activeDeadlineSeconds: 60, spec.tolerations: [{key: a}], spec.overhead.memory: 1Ki"));
    assert_updates(
        &old,
        "",
        &[
            ("spec.containers.0.image: b, spec.activeDeadlineSeconds: 30, spec.tolerations.1.key: b", ""),
            ("spec.overhead.memory: '1024'", ""),
            ("spec.nodeName: a", "Forbidden spec"),
            ("spec.containers.1: {name: b, image: b}", "Forbidden spec.containers"),
            ("spec.activeDeadlineSeconds: 90", "Invalid spec.activeDeadlineSeconds"),
            ("spec.tolerations: []", "Forbidden spec.tolerations"),
        ],
    );
    let gated = created(&pod("spec.schedulingGates: [{name: a}], spec.nodeSelector.a: b"));
    assert_updates(
        &gated,
        "",
        &[
            ("spec.schedulingGates: null, spec.nodeSelector.c: d", ""),
            ("spec.nodeSelector.a: c", "Invalid spec.nodeSelector"),
            ("spec.schedulingGates.1.name: b", "Forbidden spec.schedulingGates[1].name"),
        ],
    );
}

#[test]
fn debugging_containers_can_only_be_added() {
    let added = "spec.ephemeralContainers: [{name: shell, image: a, targetContainerName: app}], spec.nodeName: ignored";
    let new = created(&pod(""));
    let (old, findings) = crate::testing::write(edited(&new, added), Some(&new), "ephemeralcontainers");
    assert_eq!((findings.errors, old.at("spec.nodeName"), old.generation()), (vec![], &Value::Null, 2));
    assert_updates(
        &old,
        "ephemeralcontainers",
        &[
            ("spec.ephemeralContainers: []", "Forbidden spec.ephemeralContainers"),
            ("spec.ephemeralContainers.0.image: b", "Forbidden spec.ephemeralContainers"),
            (
                "spec.ephemeralContainers.1: {name: b, image: a, lifecycle: {}}",
                "Forbidden spec.ephemeralContainers[1].lifecycle",
            ),
            (
                "spec.ephemeralContainers.1: {name: b, image: a, targetContainerName: shell}",
                "NotFound spec.ephemeralContainers[1].targetContainerName",
            ),
        ],
    );
}

#[test]
fn a_resize_changes_only_cpu_and_memory_within_the_class() {
    let old = created(&pod("spec.containers.0.resources: {requests: {cpu: '1'}, limits: {cpu: '2', memory: 1Gi}}"));
    assert_updates(
        &old,
        "resize",
        &[
            ("spec.containers.0.resources.limits.cpu: '3', spec.containers.0.image: ''", ""),
            ("spec.containers.0.resources.limits.cpu: '1'", "Invalid spec"),
            ("spec.containers.0.resources.limits: {cpu: '2'}", "Forbidden spec.containers[0].resources.limits"),
            ("spec.containers.0.resources.limits.ephemeral-storage: 1Gi", "Forbidden spec"),
            ("spec.containers.0.resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]", "Forbidden spec"),
            ("spec.containers.0.name: other", "Forbidden spec.containers[0].name"),
        ],
    );
}

#[test]
fn a_status_keeps_its_class_and_its_ended_containers() {
    let ended = "status.containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]";
    let old = edited(&created(&pod("spec.restartPolicy: Never")), ended);
    assert_updates(
        &old,
        "status",
        &[
            ("status.qosClass: null, status.podIPs: [{ip: 192.0.2.1}, {ip: '::1'}], spec.containers: []", ""),
            ("status.qosClass: Guaranteed", "Invalid status.qosClass"),
            ("status.podIP: nowhere", "Invalid status.podIPs[0]"),
            ("status.podIPs: [{ip: 192.0.2.1}, {ip: 192.0.2.2}]", "Invalid status.podIPs"),
            ("status.containerStatuses.0.state: {running: {}}", "Forbidden status.containerStatuses[0].state"),
        ],
    );
}

#[test]
fn only_a_pod_that_a_kubelet_runs_gets_time_to_stop() {
    let cases = [
        ("", Some(9), 0),
        ("spec.nodeName: a", None, 30),
        ("spec.nodeName: a", Some(-4), 1),
        ("spec.nodeName: a, status.phase: Failed", None, 0),
    ];
    for (changes, requested, seconds) in cases {
        let pod = edited(&created(&pod("")), changes);
        assert_eq!(resource(&pod).rules.grace_period(&pod, requested), Some(seconds), "{changes}");
    }
}

#[test]
fn a_row_sums_up_the_containers() {
    let stored = created(&pod("spec.initContainers: [{name: proxy, image: a, restartPolicy: Always}]"));
    let cases = [
        ("", "0/2|Pending|0"),
        ("status.initContainerStatuses: [{name: proxy, restartCount: 1}]", "0/2|Init:0/1|1"),
        (
            "status.phase: Running, status.initContainerStatuses: [{name: proxy, started: true, ready: true}]",
            "1/2|Running|0",
        ),
        ("status.containerStatuses: [{state: {terminated: {signal: 9}}}]", "0/2|Signal:9|0"),
        (
            "status.containerStatuses: [{restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, \
             lastState: {terminated: {finishedAt: '2019-12-31T23:55:00Z'}}}]",
            "0/2|CrashLoopBackOff|3 (5m ago)",
        ),
        ("metadata.deletionTimestamp: '2019-12-31T23:55:00Z'", "0/2|Terminating|0"),
    ];
    for (changes, cells) in cases {
        assert_eq!(row(&edited(&stored, changes)), format!("sample|{cells}|<unknown>|<none>|<none>|<none>|<none>"));
    }
}
