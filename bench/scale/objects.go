package main

import (
	"fmt"
	"strings"
)

const definitions = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

func within(api string, tenant int, rest string) string {
	return fmt.Sprintf("%s/namespaces/tenant-%d/%s", api, tenant, rest)
}

func podPath(tenant, number int) string {
	return within("/api/v1", tenant, fmt.Sprintf("pods/web-%d", number))
}

func node(tenant, number int) string {
	return fmt.Sprintf("node-%d", tenant*nodesPerTenant+number%nodesPerTenant)
}

func podsOfNode(tenant, number int) string {
	return "/api/v1/pods?fieldSelector=spec.nodeName=" + node(tenant, number)
}

// Five CRDs share a group.
func group(tenant int) string {
	return fmt.Sprintf("group%d.example.com", tenant/5)
}

// series joins the format's results for the numbers below count, with commas.
func series(count int, format string) string {
	parts := make([]string, count)
	for number := range parts {
		parts[number] = fmt.Sprintf(format, number)
	}
	return strings.Join(parts, ",")
}

func namespace(tenant int) string {
	return fmt.Sprintf(`{"metadata": {"name": "tenant-%d"}}`, tenant)
}

func replicaSet(tenant int) string {
	return fmt.Sprintf(`{"metadata": {"name": "web"}, "spec": {"selector": {"matchLabels": {"tenant": "%[1]d"}},
		"template": {"metadata": {"labels": {"tenant": "%[1]d"}}, "spec": {"containers": [%[2]s]}}}}`, tenant, containers)
}

var containers = series(2, `{"name": "web-%[1]d", "image": "registry.example.com/shop/web:1.42.0",
	"args": ["--log-level=info", "--config=/etc/web/settings.yaml"],
	"env": [`+series(10, `{"name": "SETTING_%[1]d", "value": "the-value-of-setting-%[1]d"}`)+`],
	"ports": [{"name": "http-%[1]d", "containerPort": 808%[1]d}],
	"resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
	"readinessProbe": {"httpGet": {"path": "/healthz", "port": 808%[1]d}}}`)

// pod is about 3 KB as sent.
func pod(tenant, number int, owner string) string {
	return fmt.Sprintf(`{"metadata": {"name": "web-%d",
		"labels": {"app": "web", "tenant": "%d", "tier": "front", "version": "1.42.0", "pod-template-hash": "7d4b9c8f6d"},
		"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": %q, "controller": true}]},
		"spec": {"nodeName": %q, "containers": [%s]}}`, number, tenant, owner, node(tenant, number), containers)
}

func definition(tenant int) string {
	return fmt.Sprintf(`{"metadata": {"name": "widgets%[1]d.%[2]s"}, "spec": {"group": %[2]q, "scope": "Namespaced",
		"names": {"kind": "Widget%[1]d", "plural": "widgets%[1]d"}, "versions": %[3]s}}`, tenant, group(tenant), versions(""))
}

// versions has a schema of about 20 KB, with a hundred fields and a rule.
func versions(description string) string {
	field := `"field%d": {"type": "string", "maxLength": 63, "description": "` + strings.Repeat("What it is for. ", 8) + `"}`
	return fmt.Sprintf(`[{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {
		"type": "object", "description": %q, "properties": {"spec": {"type": "object", "properties": {%s},
		"x-kubernetes-validations": [{"rule": "self.field0 != self.field1"}]}}}}}]`, description, series(100, field))
}

func widget(tenant, number int) string {
	return fmt.Sprintf(`{"apiVersion": "%s/v1", "kind": "Widget%d", "metadata": {"name": "widget-%d"}, "spec": {%s}}`,
		group(tenant), tenant, number, series(10, `"field%[1]d": "value-%[1]d"`))
}
