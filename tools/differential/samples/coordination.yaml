Lease:
  apiVersion: coordination.k8s.io/v1
  spec:
    holderIdentity: clerk-2
    leaseDurationSeconds: 40
    leaseTransitions: 5
    acquireTime: "2020-06-07T08:09:10.000000Z"
    renewTime: "2020-06-07T08:10:10.500000Z"
    strategy: OldestEmulationVersion
    preferredHolder: clerk-3
