use skeg_core::Value;

use crate::testing::{assert_creates, assert_updates, created, edited, row, write, yaml};

fn workload(kind: &str) -> Value {
    let spec = "{selector: {matchLabels: {app: web}}, \
                template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'app:1'}]}}}";
    yaml(&format!("{{apiVersion: apps/v1, kind: {kind}, spec: {spec}}}"))
}

#[test]
fn each_kind_has_its_own_defaults() {
    let cases = [
        ("Deployment", "strategy", "{type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}"),
        ("DaemonSet", "updateStrategy", "{type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}"),
        ("StatefulSet", "updateStrategy", "{type: RollingUpdate, rollingUpdate: {partition: 0}}"),
        ("StatefulSet", "persistentVolumeClaimRetentionPolicy", "{whenDeleted: Retain, whenScaled: Retain}"),
        ("ReplicaSet", "replicas", "1"),
    ];
    for (kind, field, default) in cases {
        assert_eq!(created(&workload(kind))["spec"][field], yaml(default), "{kind}");
    }
}

#[test]
fn a_replication_controller_takes_its_selector_and_labels_from_its_template() {
    let stored = created(&edited(&workload("ReplicationController"), "apiVersion: v1, spec.selector: null"));
    assert_eq!([stored.at("spec.selector"), stored.at("metadata.labels")], [&yaml("app: web"); 2]);
    assert_updates(&stored, "", &[("spec.selector.app: other", "Invalid spec.template.metadata.labels")]);
}

#[test]
fn every_kind_selects_its_own_pods_and_keeps_them_running() {
    for kind in ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"] {
        assert_creates(
            &workload(kind),
            &[
                ("spec.selector: {}", "Invalid spec.selector"),
                ("spec.selector.matchLabels.app: other", "Invalid spec.template.metadata.labels"),
                ("spec.template.metadata.labels.tier: a b", "Invalid spec.template.labels"),
                ("spec.template.spec.containers.0.image: null", "Required spec.template.spec.containers[0].image"),
                ("spec.template.spec.restartPolicy: Never", "NotSupported spec.template.spec.restartPolicy"),
                ("spec.template.spec.activeDeadlineSeconds: 9", "Forbidden spec.template.spec.activeDeadlineSeconds"),
                ("spec.minReadySeconds: -1", "Invalid spec.minReadySeconds"),
            ],
        );
        let refusal = if kind == "StatefulSet" { "Forbidden spec" } else { "Invalid spec.selector" };
        let change = "spec.selector.matchLabels.app: b, spec.template.metadata.labels.app: b";
        assert_updates(&created(&workload(kind)), "", &[(change, refusal)]);
    }
}

#[test]
fn a_strategy_must_be_able_to_roll() {
    assert_creates(
        &workload("Deployment"),
        &[
            ("spec.strategy.type: Sometimes", "NotSupported spec.strategy"),
            ("spec.strategy: {type: Recreate, rollingUpdate: {}}", "Forbidden spec.strategy.rollingUpdate"),
            (
                "spec.strategy.rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}",
                "Invalid spec.strategy.rollingUpdate.maxUnavailable",
            ),
            (
                "spec.strategy.rollingUpdate: {maxSurge: 200%, maxUnavailable: 101%}",
                "Invalid spec.strategy.rollingUpdate.maxUnavailable",
            ),
            ("spec.minReadySeconds: 600", "Invalid spec.progressDeadlineSeconds"),
        ],
    );
    assert_creates(
        &workload("DaemonSet"),
        &[
            ("spec.updateStrategy.rollingUpdate.maxSurge: 1", "Invalid spec.updateStrategy.rollingUpdate.maxSurge"),
            (
                "spec.updateStrategy.rollingUpdate.maxUnavailable: 0",
                "Required spec.updateStrategy.rollingUpdate.maxUnavailable",
            ),
        ],
    );
    assert_creates(
        &workload("StatefulSet"),
        &[("spec.updateStrategy: {type: OnDelete, rollingUpdate: {}}", "Invalid spec.updateStrategy.rollingUpdate")],
    );
}

#[test]
fn a_stateful_sets_containers_may_mount_its_claims() {
    let mounting =
        edited(&workload("StatefulSet"), "spec.template.spec.containers.0.volumeMounts: [{name: data, mountPath: /d}]");
    let claim = "spec.volumeClaimTemplates: [{metadata: {name: data}, \
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]";
    assert_creates(&mounting, &[("", "NotFound spec.template.spec.containers[0].volumeMounts[0].name"), (claim, "")]);
}

#[test]
fn the_generation_moves_with_the_spec_and_the_status_stays_apart() {
    let old = created(&edited(&workload("Deployment"), "status.replicas: 7"));
    let cases = [
        ("", "metadata.labels.a: b, status.replicas: 2", "[1, 1, null, b]"),
        ("", "spec.replicas: 2", "[2, 2, null, null]"),
        ("", "metadata.annotations.a: b", "[2, 1, null, null]"),
        (
            "status",
            "spec.replicas: 2, status.replicas: 3, metadata.labels.a: b, metadata.annotations.a: b",
            "[1, 1, 3, null]",
        ),
    ];
    for (subresource, changes, expected) in cases {
        let (new, _) = write(edited(&old, changes), Some(&old), subresource);
        let paths = ["metadata.generation", "spec.replicas", "status.replicas", "metadata.labels.a"];
        assert_eq!(Value::from_iter(paths.map(|path| new.at(path))), yaml(expected), "{changes}");
    }
}

#[test]
fn a_daemon_set_counts_the_changes_to_its_template() {
    let old = created(&workload("DaemonSet"));
    for (changes, count) in [("metadata.annotations: null", "1"), ("spec.template.spec.hostname: a", "2")] {
        let (new, _) = write(edited(&old, changes), Some(&old), "");
        assert_eq!(new.annotation("deprecated.daemonset.template.generation"), Some(count));
    }
}

#[test]
fn the_counts_in_a_status_add_up() {
    for kind in ["Deployment", "ReplicaSet", "StatefulSet"] {
        assert_updates(
            &created(&workload(kind)),
            "status",
            &[
                ("status: {replicas: 2, readyReplicas: 2, availableReplicas: 1}", ""),
                ("status: {replicas: 1, readyReplicas: 2}", "Invalid status.readyReplicas"),
                ("status: {replicas: 2, availableReplicas: 1}", "Invalid status.availableReplicas"),
            ],
        );
    }
    let collided = edited(&created(&workload("DaemonSet")), "status.collisionCount: 2");
    assert_updates(&collided, "status", &[("status.collisionCount: null", "Invalid status.collisionCount")]);
}

#[test]
fn a_revisions_data_is_an_object_that_never_changes() {
    let revision = yaml("{apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: b}}");
    assert_creates(&revision, &[("data: null", "Required data"), ("revision: -1", "Invalid revision")]);
    assert_updates(&created(&revision), "", &[("revision: 2", ""), ("data.a: c", "Invalid data")]);
}

#[test]
fn rows_show_the_counts_and_the_template() {
    let cases = [
        ("Deployment", "sample|0/1|0|0|<unknown>|app|app:1|app=web"),
        ("StatefulSet", "sample|0/1|<unknown>|app|app:1"),
        ("DaemonSet", "sample|0|0|0|0|0|<none>|<unknown>|app|app:1|app=web"),
    ];
    for (kind, cells) in cases {
        assert_eq!(row(&created(&workload(kind))), cells);
    }
}
