_version: &v {apiVersion: storage.k8s.io/v1}

StorageClass:
  <<: *v
  metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "false"}}
  provisioner: example.org/Shelf
  parameters: {example.org/speed: low}
  reclaimPolicy: Delete
  allowVolumeExpansion: false
  volumeBindingMode: Immediate
  mountOptions: [ro]
  allowedTopologies:
  - matchLabelExpressions: [{key: example.org/room, values: [cellar, attic]}, {key: beta.kubernetes.io/os, values: [linux]}]
CSIDriver:
  <<: *v
  spec:
    attachRequired: true
    podInfoOnMount: false
    storageCapacity: false
    requiresRepublish: true
    seLinuxMount: true
    fsGroupPolicy: None
    nodeAllocatableUpdatePeriodSeconds: 60
    volumeLifecycleModes: [Ephemeral]
    tokenRequests: [{audience: shelf, expirationSeconds: 700}, {audience: ""}]
CSINode:
  <<: *v
  spec:
    drivers:
    - {name: shelf.example.org, nodeID: four, topologyKeys: [example.org/room], allocatable: {count: 8}}
    - {name: box.example.org, nodeID: five}
CSIStorageCapacity:
  <<: *v
  storageClassName: slow
  capacity: 9Gi
  maximumVolumeSize: 3Gi
  nodeTopology: {matchLabels: {beta.kubernetes.io/os: linux}, matchExpressions: [{key: room, operator: In, values: [cellar]}]}
VolumeAttachment:
  <<: *v
  spec: {attacher: shelf.example.org, nodeName: shelf, source: {persistentVolumeName: four}}
  status:
    attached: true
    attachmentMetadata: {example.org/device: vdb}
    attachError: {message: Stuck, time: "2020-06-07T08:09:10Z", errorCode: 4}
    detachError: {message: Stuck}
VolumeAttachment:inline:
  <<: *v
  spec:
    attacher: shelf.example.org
    nodeName: shelf
    source:
      inlineVolumeSpec:
        accessModes: [ReadOnlyMany]
        persistentVolumeReclaimPolicy: Retain
        volumeMode: Filesystem
        csi: {driver: shelf.example.org, volumeHandle: four}
VolumeAttachment:overfull:
  <<: *v
  differential: {store: false}
  spec:
    source:
      inlineVolumeSpec:
        capacity: {storage: 1Gi}
        claimRef: {name: ledger}
        storageClassName: slow
        volumeAttributesClassName: gold
        volumeMode: Block
        nfs: {server: shelf, path: /books}
        nodeAffinity: {}
VolumeAttributesClass: {<<: *v, driverName: shelf.example.org, parameters: {example.org/speed: low}}
