_version: &v {apiVersion: v1}
_size: &size {capacity: {storage: 3Gi}, accessModes: [ReadWriteOnce]}
_secret: &secret {name: pin, namespace: books}
_where: &where {required: {nodeSelectorTerms: [{matchExpressions: [{key: example.org/room, operator: In, values: [cellar]}]}]}}

PersistentVolumeClaim:
  <<: *v
  spec:
    accessModes: [ReadWriteMany, ReadOnlyMany]
    resources: {requests: {storage: 3Gi}, limits: {storage: 4Gi}}
    volumeMode: Filesystem
    volumeName: shelf
    storageClassName: slow
    volumeAttributesClassName: gold
    selector: {matchLabels: {example.org/room: cellar}, matchExpressions: [{key: age, operator: Exists}]}
    dataSource: {kind: PersistentVolumeClaim, name: older}
    dataSourceRef: {kind: PersistentVolumeClaim, name: older}
  status:
    phase: Bound
    accessModes: [ReadWriteMany]
    capacity: {storage: 2Gi}
    allocatedResources: {storage: 3Gi, example.org/speed: "2"}
    allocatedResourceStatuses: {storage: ControllerResizeInProgress, example.org/speed: NodeResizePending}
    currentVolumeAttributesClassName: silver
    modifyVolumeStatus: {status: Pending, targetVolumeAttributesClassName: gold}
    conditions: [{type: Resizing, status: "True"}]
PersistentVolumeClaim:populated:
  <<: *v
  metadata: {annotations: {volume.beta.kubernetes.io/storage-class: slow}}
  spec:
    accessModes: [ReadWriteOncePod]
    resources: {requests: {storage: 3Gi}}
    dataSourceRef: {apiGroup: example.org, kind: Archive, name: older}
PersistentVolumeClaim:snapshot:
  <<: *v
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 3Gi}}
    volumeMode: Block
    dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: older}
PersistentVolumeClaim:elsewhere:
  <<: *v
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 3Gi}}
    dataSourceRef: {kind: PersistentVolumeClaim, name: older, namespace: books}

PersistentVolume:
  <<: *v
  metadata: {annotations: {volume.beta.kubernetes.io/storage-class: slow}}
  spec:
    capacity: {storage: 3Gi}
    accessModes: [ReadWriteMany, ReadOnlyMany]
    persistentVolumeReclaimPolicy: Retain
    storageClassName: slow
    volumeAttributesClassName: gold
    volumeMode: Block
    mountOptions: [ro]
    claimRef: {namespace: books, name: ledger}
    nodeAffinity: *where
    csi:
      driver: shelf.example.org
      volumeHandle: four
      readOnly: true
      volumeAttributes: {example.org/speed: low}
      controllerPublishSecretRef: *secret
      controllerExpandSecretRef: *secret
      nodeStageSecretRef: *secret
      nodePublishSecretRef: *secret
      nodeExpandSecretRef: *secret
  status: {phase: Bound, reason: Claimed, message: Fine, lastPhaseTransitionTime: "2020-06-07T08:09:10Z"}
PersistentVolume:host:
  <<: *v
  spec: {<<: *size, persistentVolumeReclaimPolicy: Recycle, hostPath: {path: /, type: Directory}}
  differential: {store: false}
PersistentVolume:local:
  <<: *v
  spec:
    capacity: {storage: 3Gi}
    accessModes: [ReadWriteOncePod]
    local: {path: /shelf, fsType: xfs}
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions: [{key: beta.kubernetes.io/os, operator: In, values: [linux]}]
          matchFields: [{key: metadata.name, operator: In, values: [shelf]}]
  status: {phase: Available}
PersistentVolume:nfs:
  <<: *v
  metadata: {annotations: {volume.beta.kubernetes.io/mount-options: ro}}
  spec: {<<: *size, nfs: {server: shelf.example.org, path: /books}}
PersistentVolume:iscsi:
  <<: *v
  spec:
    <<: *size
    iscsi:
      {targetPortal: shelf, iqn: "iqn.2020-06.org.example:shelf", lun: 1, initiatorName: eui.0123456789ABCDEF,
       chapAuthSession: true, secretRef: *secret}
PersistentVolume:fc: {<<: *v, spec: {<<: *size, fc: {targetWWNs: [one], lun: 1}}}
PersistentVolume:wwid: {<<: *v, spec: {<<: *size, fc: {wwids: [one]}}}
PersistentVolume:flex: {<<: *v, spec: {<<: *size, flexVolume: {driver: shelf, options: {example.org/speed: low}}}}
PersistentVolume:aws: {<<: *v, spec: {<<: *size, awsElasticBlockStore: {volumeID: four, partition: 1}}}
PersistentVolume:gce: {<<: *v, spec: {<<: *size, gcePersistentDisk: {pdName: four, partition: 1}}}
PersistentVolume:azure-disk:
  <<: *v
  spec: {<<: *size, azureDisk: {diskName: four, diskURI: /subscriptions/four, kind: Managed, cachingMode: None}}
PersistentVolume:azure-file: {<<: *v, spec: {<<: *size, azureFile: {secretName: pin, shareName: books, secretNamespace: books}}}
PersistentVolume:ceph: {<<: *v, spec: {<<: *size, cephfs: {monitors: [shelf], secretRef: *secret}}}
PersistentVolume:rbd: {<<: *v, spec: {<<: *size, rbd: {monitors: [shelf], image: four}}}
PersistentVolume:cinder: {<<: *v, spec: {<<: *size, cinder: {volumeID: four, secretRef: *secret}}}
PersistentVolume:flocker: {<<: *v, spec: {<<: *size, flocker: {datasetName: four}}}
PersistentVolume:gluster: {<<: *v, spec: {<<: *size, glusterfs: {endpoints: shelf, path: four, endpointsNamespace: books}}}
PersistentVolume:photon: {<<: *v, spec: {<<: *size, photonPersistentDisk: {pdID: four}}}
PersistentVolume:portworx: {<<: *v, spec: {<<: *size, portworxVolume: {volumeID: four}}}
PersistentVolume:quobyte: {<<: *v, spec: {<<: *size, quobyte: {registry: "shelf:7861", volume: four, tenant: books}}}
PersistentVolume:scaleio: {<<: *v, spec: {<<: *size, scaleIO: {gateway: shelf, system: books, volumeName: four, secretRef: *secret}}}
PersistentVolume:storageos: {<<: *v, spec: {<<: *size, storageos: {volumeName: four, volumeNamespace: books, secretRef: *secret}}}
PersistentVolume:vsphere: {<<: *v, spec: {<<: *size, vsphereVolume: {volumePath: four}}}
