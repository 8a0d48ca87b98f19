package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// The cluster grows by tenants. Each has a namespace, a CRD, a ReplicaSet that owns its Pods, and nodes of its own.
// Its Pods are watched by a kubelet on each node, an operator in its namespace, and one that selects them by label in
// all namespaces. So at any size a write to a Pod concerns three watchers.
const (
	podsPerTenant     = 200
	nodesPerTenant    = 2
	watchersPerTenant = nodesPerTenant + 2
	watchersPerPod    = 3
	atOnce            = 32
)

type cluster struct {
	server  *server
	tenants int
	// The uid of each tenant's ReplicaSet.
	owners []string
	// How many events have reached the watchers.
	events atomic.Int64
}

func (c *cluster) grow(tenants int) error {
	first := c.tenants
	c.owners, c.tenants = append(c.owners, make([]string, tenants-first)...), tenants
	return inParallel(tenants-first, atOnce, func(index int) error { return c.addTenant(first + index) })
}

func (c *cluster) addTenant(tenant int) error {
	_, namespaceErr := c.server.send("POST", "/api/v1/namespaces", namespace(tenant))
	_, definitionErr := c.server.send("POST", definitions, definition(tenant))
	reply, err := c.server.send("POST", within("/apis/apps/v1", tenant, "replicasets"), replicaSet(tenant))
	var owner struct{ Metadata struct{ UID string } }
	if err := errors.Join(namespaceErr, definitionErr, err, json.Unmarshal(reply, &owner)); err != nil {
		return err
	}
	c.owners[tenant] = owner.Metadata.UID
	if !eventually(func() bool {
		_, err = c.server.send("GET", within("/api/v1", tenant, "serviceaccounts/default"), "")
		return err == nil
	}) {
		return err
	}
	for number := range podsPerTenant {
		if _, err := c.createPod(tenant, number); err != nil {
			return err
		}
	}
	return c.watchAsTenant(tenant)
}

func (c *cluster) createPod(tenant, number int) ([]byte, error) {
	return c.server.send("POST", within("/api/v1", tenant, "pods"), pod(tenant, number, c.owners[tenant]))
}

func (c *cluster) watchAsTenant(tenant int) error {
	err := errors.Join(
		c.watch(within("/api/v1", tenant, "pods?"), podsPerTenant),
		c.watch(fmt.Sprintf("/api/v1/pods?labelSelector=app=web,tenant=%d&", tenant), podsPerTenant))
	for number := range nodesPerTenant {
		err = errors.Join(err, c.watch(podsOfNode(tenant, number)+"&", podsPerTenant/nodesPerTenant))
	}
	return err
}

// watch starts as an informer does, and returns once the Pods that it expects have come.
func (c *cluster) watch(path string, pods int) error {
	const query = "watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
	body, err := c.server.open(c.server.connection(), "GET", path+query, "")
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(body)
	for lines.Scan() && isChange(lines.Bytes()) {
		pods--
	}
	if pods != 0 {
		return fmt.Errorf("%s: %d Pods are missing", path, pods)
	}
	go c.count(lines, body)
	return nil
}

func (c *cluster) count(lines *bufio.Scanner, body io.Closer) {
	defer body.Close()
	for lines.Scan() {
		if isChange(lines.Bytes()) {
			c.events.Add(1)
		}
	}
}

func isChange(event []byte) bool {
	return !bytes.HasPrefix(event, []byte(`{"type":"BOOKMARK"`)) && !bytes.HasPrefix(event, []byte(`{"type":"ERROR"`))
}

// perform spreads requests over the tenants, and waits for the events that they must cause.
func (c *cluster) perform(work workload, count int) error {
	expected := c.events.Load() + int64(count*work.podEvents*watchersPerPod)
	err := inParallel(count, work.atOnce, func(index int) error {
		_, err := work.request(c, index%c.tenants, index/c.tenants)
		return err
	})
	if err == nil && !eventually(func() bool { return c.events.Load() == expected }) {
		return fmt.Errorf("the watchers got %d events, not %d", c.events.Load(), expected)
	}
	return err
}

// inParallel calls work with each index below count, unless a call fails.
func inParallel(count, workers int, work func(int) error) error {
	var next atomic.Int64
	var running sync.WaitGroup
	failures := make([]error, workers)
	for worker := range workers {
		running.Go(func() {
			for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
				if failures[worker] = work(index); failures[worker] != nil {
					next.Store(int64(count))
				}
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}
