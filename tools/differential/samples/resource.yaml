_version: &v {apiVersion: resource.k8s.io/v1}
_selectors: &selectors [{cel: {expression: 'device.attributes["example.org"].colour == "red"'}}]
_opaque: &opaque {driver: dongle.example.org, parameters: {speed: low}}
_nodes: &nodes {nodeSelectorTerms: [{matchExpressions: [{key: example.org/room, operator: In, values: [cellar]}]}]}
_tolerations: &tolerations [{key: example.org/worn, operator: Equal, value: much, effect: NoSchedule}]

DeviceClass:
  <<: *v
  spec: {selectors: *selectors, config: [{opaque: *opaque}], extendedResourceName: example.org/dongle}
DeviceClass:expressions:
  <<: *v
  differential: {store: false}
  spec:
    selectors:
    - cel: {expression: 'cel.bind(d, device.capacity["example.org"], d.size.isLessThan(quantity("1Gi")))'}
    - cel: {expression: 'device.attributes["example.org"].firmware.isGreaterThan(semver("1.0.0"))'}
    - cel: {expression: 'device.attributes["example.org"].colour'}
    - cel: {expression: device.driver}
    - cel: {expression: device.missing}
    - cel: {expression: 'device.attributes.all(a, device.attributes.all(b, device.attributes.all(c, device.attributes.all(d, a == d))))'}
ResourceClaim:
  <<: *v
  spec:
    devices:
      requests:
      - name: main
        exactly:
          {deviceClassName: dongles, selectors: *selectors, allocationMode: ExactCount, count: 2, adminAccess: false,
           tolerations: *tolerations, capacity: {requests: {size: 1Gi}}}
      - name: spare
        firstAvailable:
        - {name: all, deviceClassName: dongles, allocationMode: All, selectors: *selectors, tolerations: *tolerations}
        - {name: one, deviceClassName: dongles, count: 1}
      constraints: [{requests: [main, spare/all], matchAttribute: example.org/colour}]
      config: [{requests: [spare], opaque: *opaque}]
  status:
    allocation:
      nodeSelector: *nodes
      allocationTimestamp: "2020-06-07T08:09:10Z"
      devices:
        results:
        - {request: main, driver: dongle.example.org, pool: cellar/shelf, device: first, adminAccess: false, bindingConditions: [Plugged]}
        - {request: spare/one, driver: dongle.example.org, pool: cellar/shelf, device: second, tolerations: *tolerations}
        config: [{source: FromClaim, requests: [main], opaque: *opaque}]
    reservedFor: [{apiGroup: example.org, resource: ledgers, name: main, uid: one}]
    devices:
    - driver: dongle.example.org
      pool: cellar/shelf
      device: first
      data: {speed: low}
      networkData: {interfaceName: eth1, hardwareAddress: 02-00-00-00-00-01, ips: [203.0.113.4/24]}
      conditions: [{type: Ready, status: "True", reason: Plugged, message: Fine, lastTransitionTime: "2020-06-07T08:09:10Z"}]
ResourceClaimTemplate:
  <<: *v
  spec:
    metadata: {labels: {example.org/team: books}, annotations: {example.org/note: kept}}
    spec:
      devices:
        requests: [{name: main, exactly: {deviceClassName: dongles, tolerations: *tolerations}}]
        constraints: [{matchAttribute: example.org/colour, distinctAttribute: example.org/serial}]
ResourceSlice:
  <<: *v
  spec:
    driver: dongle.example.org
    nodeName: shelf
    pool: {name: cellar/shelf, generation: 3, resourceSliceCount: 2}
    sharedCounters: [{name: power, counters: {watts: {value: "9"}}}]
    devices:
    - name: first
      attributes:
        {example.org/colour: {string: red}, firmware: {version: 2.0.1-rc.1+7}, slot: {int: 4}, worn: {bool: true}}
      capacity: {example.org/size: {value: 1Gi, requestPolicy: {default: 1Mi}}}
      consumesCounters: [{counterSet: power, counters: {watts: {value: "1"}}}]
      taints: [{key: example.org/worn, effect: NoSchedule, timeAdded: "2020-06-07T08:09:10Z"}]
      nodeName: shelf
      bindsToNode: true
      bindingConditions: [Plugged]
      bindingFailureConditions: [Broken]
      allowMultipleAllocations: true
    - name: second
ResourceSlice:selected:
  <<: *v
  spec: {driver: dongle.example.org, nodeSelector: *nodes, pool: {name: cellar, resourceSliceCount: 1}}
ResourceSlice:everywhere:
  <<: *v
  spec: {driver: dongle.example.org, allNodes: true, perDeviceNodeSelection: true, pool: {name: all, resourceSliceCount: 1}}
