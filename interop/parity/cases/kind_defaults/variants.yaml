# For each sample, changes that bring other defaults.

Pod:minimal:
  guaranteed: {container.resources: {limits: {cpu: "1", memory: 1Gi}}}
  pod-level-resources: {spec.resources: {limits: {cpu: "1", memory: 1Gi}}}
  host-network: {spec.hostNetwork: true, container.ports: [{containerPort: 9100}]}
  tolerates-everything: {spec.tolerations: [{operator: Exists}]}
  old-service-account-field: {spec.serviceAccount: builder}
  volume-without-source: {spec.volumes: [{name: scratch}]}
Deployment:minimal:
  recreate: {spec.strategy.type: Recreate, spec.replicas: 0}
Job:minimal:
  manual-selector: {spec.manualSelector: true, spec.selector.matchLabels.job: a, spec.template.metadata.labels.job: a}
  work-queue: {spec.parallelism: 3}
Service:minimal:
  headless-without-selector: {spec.clusterIP: None}
NetworkPolicy:minimal:
  egress-only: {spec.egress: [{ports: [{port: 53}]}]}
