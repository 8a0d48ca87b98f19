"""The official Python client, against the server in $KUBECONFIG."""

import itertools
import json
import os
import unittest

from kubernetes import client, config, dynamic, watch


class OfficialClient(unittest.TestCase):
    def setUp(self) -> None:
        self.api = config.new_client_from_config(os.environ["KUBECONFIG"])
        self.addCleanup(self.api.close)
        self.core = client.CoreV1Api(self.api)
        namespace = self.core.create_namespace({"metadata": {"generateName": "py-"}})
        self.namespace = namespace.metadata.name
        self.addCleanup(self.core.delete_namespace, self.namespace)

    def create(self, name: str) -> client.V1ConfigMap:
        body = {"metadata": {"name": name, "labels": {"by": "python"}}}
        return self.core.create_namespaced_config_map(self.namespace, body)

    def test_a_deployment_comes_back_defaulted_and_scales(self) -> None:
        apps, labels = client.AppsV1Api(self.api), {"app": "web"}
        template = {
            "metadata": {"labels": labels},
            "spec": {"containers": [{"name": "web", "image": "web:1"}]},
        }
        spec = {"selector": {"matchLabels": labels}, "template": template}
        body = {"metadata": {"name": "web"}, "spec": spec}
        created = apps.create_namespaced_deployment(self.namespace, body)
        self.assertEqual(created.spec.strategy.rolling_update.max_surge, "25%")

        scale = {"spec": {"replicas": 3}}
        apps.patch_namespaced_deployment_scale("web", self.namespace, scale)
        scaled = apps.read_namespaced_deployment("web", self.namespace)
        self.assertEqual((scaled.spec.replicas, scaled.metadata.generation), (3, 2))

    def test_a_stale_update_is_a_conflict(self) -> None:
        stale = self.create("raced")
        change = {"data": {"k": "v"}}
        self.core.patch_namespaced_config_map("raced", self.namespace, change)
        with self.assertRaises(client.ApiException) as refusal:
            self.core.replace_namespaced_config_map("raced", self.namespace, stale)
        self.assertEqual(json.loads(refusal.exception.body)["reason"], "Conflict")

    def test_pages_cover_a_list_in_order(self) -> None:
        for name in "cab":
            self.create(name)
        pages, token = [], None
        for _ in range(2):
            page = self.core.list_namespaced_config_map(
                self.namespace, label_selector="by=python", limit=2, _continue=token
            )
            pages.append([item.metadata.name for item in page.items])
            token = page.metadata._continue
        self.assertEqual((pages, token), ([["a", "b"], ["c"]], None))

    def test_a_watch_replays_the_changes_since_a_version(self) -> None:
        since = self.create("before").metadata.resource_version
        self.create("after")
        change = [{"op": "add", "path": "/data", "value": {"k": "v"}}]
        self.core.patch_namespaced_config_map("after", self.namespace, change)
        self.core.delete_namespaced_config_map("after", self.namespace)
        events = watch.Watch().stream(
            self.core.list_namespaced_config_map,
            self.namespace,
            label_selector="by=python",
            resource_version=since,
            timeout_seconds=120,
        )
        self.addCleanup(events.close)
        seen = [(e["type"], e["object"].data) for e in itertools.islice(events, 3)]
        data = {"k": "v"}
        self.assertEqual(seen, [("ADDED", None), ("MODIFIED", data), ("DELETED", data)])

    def test_the_dynamic_client_discovers_a_kind_and_applies_it(self) -> None:
        cache = os.environ["KUBECONFIG"] + ".discovery"
        resources = dynamic.DynamicClient(self.api, cache_file=cache).resources
        secrets = resources.get(api_version="v1", kind="Secret")
        body = {"apiVersion": "v1", "kind": "Secret", "stringData": {"k": "v"}}
        applied = secrets.server_side_apply(
            body={**body, "metadata": {"name": "applied"}},
            namespace=self.namespace,
            field_manager="python",
        )
        self.assertEqual(applied.data.k, "dg==")
        self.assertEqual(applied.metadata.managedFields[0].manager, "python")


if __name__ == "__main__":
    unittest.main()
