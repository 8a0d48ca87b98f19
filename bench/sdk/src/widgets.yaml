apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.bench.example.com
spec:
  group: bench.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer}
                parts:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      image: {type: string}
                      enabled: {type: boolean}
                      ports: {type: array, items: {type: integer}}
                      settings: {type: object, additionalProperties: {type: string}}
