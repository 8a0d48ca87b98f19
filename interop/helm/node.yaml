apiVersion: v1
kind: Node
metadata:
  name: worker
status:
  capacity: {cpu: "4", memory: 8Gi, pods: "110"}
  conditions:
    - {type: Ready, status: "True"}
