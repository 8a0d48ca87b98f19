apiVersion: group.example/v1alpha1
kind: "Widget"
metadata:
  name: example
spec:
  message: Hello
