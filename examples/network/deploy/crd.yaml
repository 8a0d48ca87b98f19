apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networks.samplecrd.k8s.io
  annotations:
    # Groups under k8s.io are reserved, and an API server refuses them without this.
    api-approved.kubernetes.io: unapproved, an example only
spec:
  group: samplecrd.k8s.io
  scope: Namespaced
  names:
    kind: Network
    plural: networks
    singular: network
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: CIDR
          type: string
          jsonPath: .spec.cidr
        - name: Gateway
          type: string
          jsonPath: .spec.gateway
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A range of addresses with a gateway.
          type: object
          required: [spec]
          properties:
            spec:
              description: The network that is wanted.
              type: object
              required: [cidr, gateway]
              properties:
                cidr:
                  description: The network's addresses, such as 192.168.0.0/16.
                  type: string
                  format: cidr
                gateway:
                  description: The address through which traffic leaves the network.
                  type: string
