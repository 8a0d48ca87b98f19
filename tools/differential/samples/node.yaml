RuntimeClass:
  apiVersion: node.k8s.io/v1
  handler: crun
  overhead: {podFixed: {memory: 8Mi, example.org/dongle: "1", hugepages-2Mi: 4Mi}}
  scheduling:
    nodeSelector: {beta.kubernetes.io/arch: arm64}
    tolerations:
    - {key: example.org/cold, operator: Equal, value: very, effect: NoExecute, tolerationSeconds: 9}
    - {operator: Exists}
