# For each sample, the states that its row is read in.

Pod:minimal:
  pending: {}
  running:
    spec.nodeName: node-a
    status: {phase: Running, podIP: 192.0.2.5, conditions: [{type: Ready, status: "True"}],
             containerStatuses: [{name: main, ready: true, state: &up {running: {startedAt: "2019-03-01T10:00:00Z"}}}]}
  creating: {status: {containerStatuses: [{name: main, state: {waiting: {reason: ContainerCreating}}}]}}
  crash-loop:
    status:
      phase: Running
      containerStatuses:
      - {name: main, restartCount: 6, state: {waiting: {reason: CrashLoopBackOff}},
         lastState: {terminated: {exitCode: 1, finishedAt: "2019-03-01T10:00:00Z"}}}
  completed: {status: {phase: Succeeded, containerStatuses: [{name: main, state: &done {terminated: {exitCode: 0, reason: Completed}}}]}}
  exit-code: {status: {phase: Failed, containerStatuses: [{name: main, state: {terminated: {exitCode: 3}}}]}}
  evicted: {status: {phase: Failed, reason: Evicted}}
  terminating: {spec.nodeName: node-a, deleted: true, status: {phase: Running}}
Pod:web:
  readiness-gate: {status: {nominatedNodeName: node-b, conditions: [{type: example.com/in-rotation, status: "True"}]}}
Pod:placed:
  gated: {}
Pod:hardened:
  init: {status: {initContainerStatuses: [{name: migrate, state: *up}, {name: mesh, state: {waiting: {reason: PodInitializing}}}]}}
  init-failing: {status: {initContainerStatuses: [{name: migrate, restartCount: 2, state: {waiting: {reason: CrashLoopBackOff}}}]}}
  sidecar:
    status:
      phase: Running
      conditions: [{type: Initialized, status: "True"}]
      initContainerStatuses: [{name: migrate, restartCount: 2, state: *done},
                              {name: mesh, ready: true, started: true, restartCount: 1, state: *up}]
      containerStatuses: [{name: worker, state: *up}]
Deployment:
  rolling: {status: {replicas: 4, updatedReplicas: 1, readyReplicas: 3, availableReplicas: 2}}
StatefulSet:
  starting: {status: {replicas: 2, readyReplicas: 1}}
DaemonSet:
  rolling: {status: {desiredNumberScheduled: 5, currentNumberScheduled: 4, numberReady: 3, updatedNumberScheduled: 2, numberAvailable: 1}}
ReplicaSet:
  starting: {status: {replicas: 3, readyReplicas: 2}}
Job:minimal:
  complete:
    status: {succeeded: 1, startTime: "2019-03-01T10:00:00Z", completionTime: "2019-03-01T10:05:30Z",
             conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}
  work-queue: {spec.parallelism: 3, status: {active: 3, startTime: "2019-03-01T10:00:00Z"}}
CronJob:
  active: {status: {active: [{name: run-1}], lastScheduleTime: "2019-03-01T10:00:00Z"}}
HorizontalPodAutoscaler:
  measured:
    status: {currentReplicas: 3, desiredReplicas: 4,
             currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 85}}}]}
PodDisruptionBudget:
  healthy: {status: {disruptionsAllowed: 2}}
Service:balanced:
  assigned: {status: {loadBalancer: {ingress: [{ip: 192.0.2.80}, {hostname: edge.example.com}]}}}
Ingress:
  assigned: {status: {loadBalancer: {ingress: [{ip: 192.0.2.80}]}}}
Node:
  ready:
    status: {conditions: [{type: Ready, status: "True"}],
             nodeInfo: {kubeletVersion: v1.34.3, osImage: Debian, kernelVersion: 6.1.0, containerRuntimeVersion: "containerd://2"}}
Node:minimal:
  not-ready: {status: {conditions: [{type: Ready, status: Unknown}]}}
PersistentVolumeClaim:
  bound: {spec.volumeName: disk-1, status: {phase: Bound, capacity: {storage: 2Gi}, accessModes: [ReadWriteOnce]}}
  terminating: {deleted: true}
ResourceQuota:
  used: {status: {hard: {pods: "10", limits.memory: 8Gi}, used: {pods: "2", limits.memory: 512Mi}}}
