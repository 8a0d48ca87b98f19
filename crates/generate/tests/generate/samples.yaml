# After a change here or in the generator: skeg gen types samples.yaml > samples.rs
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: workers.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Worker, plural: workers}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: &worker
      openAPIV3Schema:
        description: Runs jobs.
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [replicas]
            properties:
              replicas: {type: integer, format: int32, default: 1}
              load: {type: number}
              port: {x-kubernetes-int-or-string: true}
              paused: {type: boolean, nullable: true}
              action: {type: string, enum: [drop, Drop, "!=", "", "1.2", Other, self]}
              config: {x-kubernetes-preserve-unknown-fields: true, nullable: true}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              affinity:
                type: object
                properties:
                  nodeAffinity:
                    type: object
                    properties:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        type: object
                        required: [nodeSelectorTerms]
                        properties:
                          nodeSelectorTerms:
                            type: array
                            items:
                              type: object
                              properties:
                                matchExpressions: &expressions
                                  type: array
                                  items:
                                    type: object
                                    required: [key, operator]
                                    properties:
                                      key: {type: string}
                                      operator: {type: string}
                                      values: {type: array, items: {type: string}}
                  podAffinity: &pods
                    type: object
                    properties:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        type: array
                        items:
                          type: object
                          required: [topologyKey]
                          properties:
                            labelSelector:
                              type: object
                              properties:
                                matchExpressions: *expressions
                                matchLabels: &labels {type: object, additionalProperties: {type: string}}
                            namespaces: {type: array, items: {type: string}}
                            topologyKey: {type: string}
                  podAntiAffinity: *pods
              selector:
                type: object
                oneOf: [{required: [matchLabels]}, {required: [matchExpressions]}]
                properties:
                  matchExpressions: *expressions
                  matchLabels: *labels
              sources:
                type: array
                items:
                  type: object
                  required: [name]
                  oneOf: [{required: [git]}, {required: [image]}]
                  properties:
                    name: {type: string}
                    git: {type: string, description: The URL of a repository.}
                    image: {type: string}
          status:
            type: object
            properties:
              since: {type: string, format: date-time}
  - {name: v1beta1, served: true, storage: false, schema: *worker}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: results.3-way.example.com}
spec:
  group: 3-way.example.com
  scope: Cluster
  names: {kind: Result, plural: results}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: |
          */ [unlinked] <b> `Vec<T>` https://example.com/a_b
          ```
          panic!()
          ```

              panic!()

          -     panic!()
          > ~~~
          > panic!()
        type: object
        x-kubernetes-preserve-unknown-fields: true
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              "": {type: string, description: "a\rb\u202e\0"}
              "\"]{}\n\\\u202e": {type: string}
              2xx: {type: string}
              größe: {type: string}
              max-size: {type: integer}
              maxSize: {type: integer}
              max_size: {type: integer}
              other: {type: string}
              self: {type: string}
              type: {type: string}
              box: &box {type: object, properties: {option: &option {type: object}}}
              boxes: {type: array, items: *box}
              option: *option
              string: &string {type: string, enum: [a]}
              strings: {type: object, additionalProperties: *string}
