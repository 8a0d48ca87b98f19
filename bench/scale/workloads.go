package main

import (
	"crypto/rand"
	"fmt"
)

type workload struct {
	name   string
	atOnce int
	// It is run once for this many samples.
	rarity int
	// How many changes to a Pod one request makes.
	podEvents int
	// number counts the requests of one tenant.
	request func(c *cluster, tenant, number int) ([]byte, error)
}

var createWidget = workload{"Create and delete a custom object", atOnce, 1, 0,
	func(c *cluster, tenant, number int) ([]byte, error) {
		widgets := within("/apis/"+group(tenant)+"/v1", tenant, fmt.Sprintf("widgets%d", tenant))
		if _, err := c.server.send("POST", widgets, widget(tenant, number)); err != nil {
			return nil, err
		}
		return c.server.send("DELETE", fmt.Sprintf("%s/widget-%d", widgets, number), "")
	}}

// Together they leave the cluster at its size.
var workloads = []workload{
	{"Patch a Pod, 32 at a time", atOnce, 1, 1, patchPod},
	{"Patch a Pod, one at a time", 1, 1, 1, patchPod},
	{"Create a Pod", atOnce, 1, 1, func(c *cluster, tenant, number int) ([]byte, error) {
		return c.createPod(tenant, podsPerTenant+number)
	}},
	// As in Kubernetes, the Pod is marked first.
	{"Delete a Pod", atOnce, 1, 2, func(c *cluster, tenant, number int) ([]byte, error) {
		return c.server.send("DELETE", podPath(tenant, podsPerTenant+number)+"?gracePeriodSeconds=0", "")
	}},
	createWidget,
	{"Change a CRD's schema", 1, 5, 0, func(c *cluster, tenant, _ int) ([]byte, error) {
		path := fmt.Sprintf("%s/widgets%d.%s", definitions, tenant, group(tenant))
		return c.server.send("PATCH", path, fmt.Sprintf(`{"spec": {"versions": %s}}`, versions(rand.Text())))
	}},
	{"List the Pods of a node", 1, 20, 0, func(c *cluster, tenant, number int) ([]byte, error) {
		return c.server.send("GET", podsOfNode(tenant, number), "")
	}},
}

func patchPod(c *cluster, tenant, number int) ([]byte, error) {
	patch := fmt.Sprintf(`{"metadata": {"annotations": {"example.com/touched": %q}}}`, rand.Text())
	return c.server.send("PATCH", podPath(tenant, number%podsPerTenant), patch)
}
