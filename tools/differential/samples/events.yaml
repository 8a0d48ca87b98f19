Event:events:
  apiVersion: events.k8s.io/v1
  regarding: {apiVersion: batch/v1, kind: Job, namespace: default, name: audit}
  related: {kind: Node, name: shelf}
  eventTime: "2020-06-07T08:09:10.000000Z"
  series: {count: 3, lastObservedTime: "2020-06-07T09:09:10.000000Z"}
  type: Warning
  action: Count
  reason: Short
  note: One is missing
  reportingController: example.org/auditor
  reportingInstance: auditor-1
Event:deprecated:
  apiVersion: events.k8s.io/v1
  differential: {store: false}
  deprecatedCount: 2
  deprecatedSource: {component: auditor, host: shelf}
  deprecatedFirstTimestamp: "2020-06-07T08:09:10Z"
  deprecatedLastTimestamp: "2020-06-07T09:09:10Z"
