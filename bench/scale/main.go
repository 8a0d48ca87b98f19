// Scale grows one server on disk to 100,000 Pods, 2,000 watchers and 500 CRDs, and prints what its work costs at
// several sizes. It reads /proc, so it needs Linux.
//
//	go run bench/scale/*.go [-pods N] [-samples N] SKEG_BINARY
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"time"
)

// The small case, which every size is compared with.
const fewTenants = 5

func main() {
	pods := flag.Int("pods", 100_000, "the largest size, of which watchers and CRDs are fixed parts")
	samples := flag.Int("samples", 5000, "how many writes to Pods each figure is the mean of")
	flag.Parse()
	log.SetFlags(0)
	tenants := *pods / podsPerTenant
	if flag.NArg() != 1 || tenants <= 4*fewTenants || *samples < 100 {
		log.Fatal("usage: scale [-pods N] [-samples N] SKEG_BINARY, with 4200 Pods and 100 samples or more")
	}
	if err := run(flag.Arg(0), []int{fewTenants, tenants / 4, tenants / 2, tenants}, *samples); err != nil {
		log.Fatal(err)
	}
}

func run(binary string, sizes []int, samples int) (err error) {
	folder, err := os.MkdirTemp("", "skeg-scale")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	server, err := start(binary, folder)
	if err != nil {
		return err
	}
	defer server.kill()

	cluster, table := &cluster{server: server}, &table{}
	for _, size := range sizes {
		log.Printf("growing to %d Pods", size*podsPerTenant)
		if err := cluster.grow(size); err != nil {
			return err
		}
		if err := measure(cluster, table, samples); err != nil {
			return err
		}
	}
	table.print()
	server.kill()
	return restart(binary, folder, cluster.tenants)
}

// measure adds a column to the table.
func measure(cluster *cluster, table *table, samples int) error {
	pods := cluster.tenants * podsPerTenant
	table.add("Pods", float64(pods))
	table.add("Watchers", float64(cluster.tenants*watchersPerTenant))
	table.add("CRDs", float64(cluster.tenants))
	for _, work := range workloads {
		count, before := samples/work.rarity, cluster.server.cpu()
		if err := cluster.perform(work, count); err != nil {
			return fmt.Errorf("%s: %w", work.name, err)
		}
		table.add(work.name+", µs", float64((cluster.server.cpu()-before).Microseconds())/float64(count))
	}
	table.add("Resident memory, MiB", cluster.server.residentMiB())
	return nil
}

func restart(binary, folder string, tenants int) error {
	began := time.Now()
	server, err := start(binary, folder)
	if err != nil {
		return err
	}
	defer server.kill()
	fmt.Printf("\nAfter SIGKILL: ready in %.2f s (%.2f s of CPU)", time.Since(began).Seconds(), server.cpu().Seconds())

	cluster := &cluster{server: server, tenants: tenants}
	if err := cluster.perform(createWidget, tenants); err != nil {
		return err
	}
	fmt.Printf(", every CRD written to at %.2f s", time.Since(began).Seconds())
	if err := inParallel(tenants, atOnce, cluster.watchAsTenant); err != nil {
		return err
	}
	fmt.Printf(", every watcher back at %.2f s.\n", time.Since(began).Seconds())
	fmt.Printf("That took %.2f s of CPU and %.0f MiB.\n", server.cpu().Seconds(), server.residentMiB())
	return nil
}
