use crate::testing::{assert_creates, assert_updates, created, edited, row, write, yaml};

fn claim() -> skeg_core::Value {
    yaml(
        "{apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], \
         resources: {requests: {storage: 2Gi}}}}",
    )
}

fn volume() -> skeg_core::Value {
    yaml(
        "{apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, \
         csi: {driver: a, volumeHandle: b}}}",
    )
}

#[test]
fn a_claim_asks_for_some_storage_from_one_source() {
    assert_creates(
        &claim(),
        &[
            ("spec.accessModes.1: ReadWriteOncePod", "Forbidden spec.accessModes"),
            ("spec.resources: {}", "Required spec.resources[storage]"),
            ("spec.resources.requests.storage: 0", "Invalid spec.resources[storage]"),
            ("spec.dataSourceRef: {kind: A, name: a}", "Invalid spec.dataSource, Invalid spec.dataSourceRef"),
            (
                "spec.dataSourceRef: {apiGroup: a, kind: A, name: a}, spec.dataSource: {apiGroup: a, kind: A, name: b}",
                "Invalid spec",
            ),
        ],
    );
    let reference = |source: &str| created(&edited(&claim(), source)).at("spec.dataSourceRef").clone();
    assert_eq!(reference("spec.dataSource: {kind: PersistentVolumeClaim, name: a}")["name"], "a");
    assert!(reference("spec.dataSource: {kind: Unknown, name: a}").is_null());
}

#[test]
fn only_a_bound_claim_is_resized_and_never_to_its_capacity_or_less() {
    let pending = created(&claim());
    assert_updates(
        &pending,
        "",
        &[
            ("spec.volumeName: a, spec.storageClassName: b", ""),
            ("spec.resources.requests.storage: 2048Mi", ""),
            ("spec.resources.requests.storage: 3Gi", "Forbidden spec"),
            ("spec.volumeMode: Block", "Forbidden spec, Invalid volumeMode"),
        ],
    );
    assert_updates(
        &edited(&pending, "status: {phase: Bound, capacity: {storage: 1Gi}}"),
        "",
        &[
            ("spec.resources.requests.storage: 3Gi", ""),
            ("spec.resources.requests.storage: 1500Mi", ""),
            ("spec.resources.requests.storage: 1Gi", "Forbidden spec.resources.requests.storage"),
        ],
    );
}

#[test]
fn a_volume_has_one_source_that_never_changes() {
    assert_creates(
        &volume(),
        &[
            ("spec.csi: null", "Required spec"),
            ("spec.hostPath.path: /a", "Forbidden spec.csi"),
            ("spec.csi: null, spec.local.path: /a", "Required spec.nodeAffinity"),
            ("spec.capacity.cpu: 1", "NotSupported spec.capacity"),
            ("spec.csi: null, spec.rbd: {monitors: [a], image: b}", "Warning spec.rbd"),
        ],
    );
    assert_updates(
        &created(&volume()),
        "",
        &[
            ("spec.csi.controllerExpandSecretRef: {name: a, namespace: b}", ""),
            ("spec.csi.volumeHandle: c", "Forbidden spec.persistentvolumesource"),
        ],
    );
}

#[test]
fn a_volumes_affinity_changes_only_to_leave_a_beta_label() {
    let with_key = |key| {
        format!(
            "spec.nodeAffinity.required.nodeSelectorTerms: [{{matchExpressions: [{{key: {key}, operator: Exists}}]}}]"
        )
    };
    let old = write(edited(&volume(), &with_key("beta.kubernetes.io/os")), None, "").0;
    assert_updates(&old, "", &[(&with_key("kubernetes.io/os"), ""), (&with_key("other"), "Invalid nodeAffinity")]);
}

#[test]
fn a_change_of_phase_is_stamped() {
    let old = edited(&created(&volume()), "status.lastPhaseTransitionTime: '2001-01-01T00:00:00Z'");
    let stamp =
        |changes| write(edited(&old, changes), Some(&old), "status").0.at("status.lastPhaseTransitionTime").clone();
    assert_eq!(stamp("status: {phase: Pending}"), "2001-01-01T00:00:00Z");
    assert_eq!(stamp("status.phase: Bound"), crate::testing::NOW);
}

#[test]
fn a_class_keeps_what_its_volumes_were_made_with() {
    let class = yaml("{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/Disk}");
    let twice = "allowedTopologies: [{matchLabelExpressions: [{key: a, values: [b, c]}]}, \
                 {matchLabelExpressions: [{key: a, values: [c, b]}]}]";
    assert_creates(
        &class,
        &[
            ("reclaimPolicy: Recycle", "NotSupported reclaimPolicy"),
            (twice, "Duplicate allowedTopologies[1].matchLabelExpressions"),
        ],
    );
    assert_updates(
        &created(&class),
        "",
        &[("allowVolumeExpansion: true", ""), ("parameters.a: b", "Forbidden parameters")],
    );
    let default =
        edited(&created(&class), "metadata.annotations: {storageclass.kubernetes.io/is-default-class: 'true'}");
    assert_eq!(row(&default), "sample (default)|example.com/Disk|Delete|Immediate|false|<unknown>");
}

#[test]
fn what_a_driver_has_published_stays() {
    let driver = created(&yaml("{apiVersion: storage.k8s.io/v1, kind: CSIDriver}"));
    assert_updates(
        &driver,
        "",
        &[("spec.podInfoOnMount: true", ""), ("spec.attachRequired: false", "Invalid spec.attachedRequired")],
    );
    let node =
        created(&yaml("{apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {drivers: [{name: a, nodeID: b}]}}"));
    assert_updates(
        &node,
        "",
        &[("spec.drivers.0: {name: c, nodeID: d}", ""), ("spec.drivers.0.nodeID: c", "Invalid spec.drivers")],
    );
    let attachment = yaml("{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: a, nodeName: b}}");
    assert_creates(
        &attachment,
        &[
            ("", "Required spec.source"),
            ("spec.source.inlineVolumeSpec: {accessModes: [ReadOnlyMany], csi: {driver: a, volumeHandle: b}}", ""),
        ],
    );
}
