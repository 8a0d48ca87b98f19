"""Sample objects of every built-in kind, and changes to them.

A sample is called `Kind` or `Kind:variant`. In it, $id and $ns stand for the run's own.
A change maps dotted paths to new values; null removes a field.
"""

import copy
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from interop.client import Json, Object
from interop.parity.api import Api

# The keys and indexes that lead to a field.
FieldPath = tuple[str | int, ...]

GROUPS = {  # a star marks a cluster-scoped kind
    "v1": "ConfigMap Endpoints Event LimitRange *Namespace *Node *PersistentVolume "
    "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret "
    "Service ServiceAccount",
    "admissionregistration.k8s.io/v1": "*MutatingWebhookConfiguration *ValidatingAdmissionPolicy "
    "*ValidatingAdmissionPolicyBinding *ValidatingWebhookConfiguration",
    "apps/v1": "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "certificates.k8s.io/v1": "*CertificateSigningRequest",
    "coordination.k8s.io/v1": "Lease",
    "discovery.k8s.io/v1": "EndpointSlice",
    "networking.k8s.io/v1": "Ingress *IngressClass *IPAddress NetworkPolicy *ServiceCIDR",
    "node.k8s.io/v1": "*RuntimeClass",
    "policy/v1": "PodDisruptionBudget",
    "rbac.authorization.k8s.io/v1": "*ClusterRole *ClusterRoleBinding Role RoleBinding",
    "resource.k8s.io/v1": "*DeviceClass ResourceClaim ResourceClaimTemplate *ResourceSlice",
    "scheduling.k8s.io/v1": "*PriorityClass",
    "storage.k8s.io/v1": "*CSIDriver *CSINode CSIStorageCapacity *StorageClass *VolumeAttachment "
    "*VolumeAttributesClass",
}
VERSION = {kind.lstrip("*"): version for version, kinds in GROUPS.items() for kind in kinds.split()}
CLUSTER = {kind[1:] for kinds in GROUPS.values() for kind in kinds.split() if kind[0] == "*"}
# Storing one of these would change the server for other cases, so they are only ever dry runs.
DRY_ONLY = {
    "MutatingWebhookConfiguration",
    "ValidatingWebhookConfiguration",
    "ValidatingAdmissionPolicyBinding",
    "ServiceCIDR",
    "IPAddress",
}
SHORTHAND = {"container": "spec.containers.0", "pod": "spec.template.spec"}


def load(beside: str, name: str) -> Json:
    """The YAML file of this name in the folder of a module."""
    return yaml.safe_load(Path(beside).with_name(name).read_text())


def samples(written: Object) -> Object:
    """Completes the samples in a YAML mapping. Keys that start with _ only hold anchors."""
    found = {}
    for name, body in json.loads(json.dumps(written)).items():
        if not name.startswith("_"):
            kind = name.split(":")[0]
            metadata = {"name": "sample-$id"} | body.get("metadata", {})
            found[name] = {"apiVersion": VERSION[kind], "kind": kind} | body | {"metadata": metadata}
    return found


def rows(written: Object) -> Iterator[tuple[str, Object, Json]]:
    """(case name, sample, row) for each entry of a YAML mapping of sample to label to row."""
    for name, entries in written.items():
        for label, row in entries.items():
            yield f"{name.removesuffix(':minimal')}={label}", SAMPLES[name], row


def split(path: str | FieldPath) -> FieldPath:
    if isinstance(path, tuple):
        return path
    first, dot, rest = path.partition(".")
    words = (SHORTHAND.get(first, first) + dot + rest).split(".")
    return tuple(int(word) if word.isdigit() else word for word in words)


def edited(obj: Object, changes: Mapping[Json, Json]) -> Object:
    obj = copy.deepcopy(obj)
    for path, value in copy.deepcopy(changes).items():
        *parents, last = split(path)
        at: Json = obj
        for step in parents:
            at = at[int(step)] if isinstance(at, list) else at.setdefault(step, {})
        if isinstance(at, list):
            at[int(last) : int(last) + 1] = [] if value is None else [value]
        elif value is None:
            at.pop(last, None)
        else:
            at[last] = value
    return obj


def filled(api: Api, value: Json, namespace: str | None = None) -> Json:
    text = json.dumps(value).replace("$id", api.id)
    return json.loads(text.replace("$ns", namespace or api.ns) if "$ns" in text else text)


def collection(api: Api, obj: Object, namespace: str | None = None) -> str:
    kind, version = obj["kind"], obj["apiVersion"]
    plural = re.sub("ys$", "ies", re.sub("sss$", "sses", kind.lower() + "s")).replace("tss", "ts")
    scope = "" if kind in CLUSTER else f"/namespaces/{namespace or api.ns}"
    return f"/{'api' if version == 'v1' else 'apis'}/{version}{scope}/{plural}"


SAMPLES = samples(load(__file__, "samples.yaml"))


def sample(name: str, changes: Object) -> Object:
    return edited(SAMPLES[name], changes)
